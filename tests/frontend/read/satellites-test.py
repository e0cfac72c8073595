"""Satellite assemblies: those of a project, of its references and packages, and of a tool."""

import json
import shutil
from pathlib import Path

from harness.assemblies import assemble
from harness.commands import pencil, place, refused
from harness.common import PENCIL, must, run
from harness.projects import nuspec, project, use_feed, write_files, write_package

APP = """
using System.Globalization;
using System.Resources;

var own = new ResourceManager("app.Texts", typeof(Program).Assembly);
var theirs = new ResourceManager("lib.Texts", typeof(Lib).Assembly);
Console.WriteLine(AppDomain.CurrentDomain.GetAssemblies().Count(each => each.FullName!.Contains(".resources")));
Console.WriteLine($"{own.GetString("Hello")} {own.GetString("Bye")} {theirs.GetString("Hello")} {Motto.Read()}");
foreach (string name in new[] { "de-AT", "DE-ch", "zh-CN", "fr", "en-GB", "" })
{
    var culture = new CultureInfo(name);
    Console.WriteLine($"{own.GetString("Hello", culture)} {own.GetString("Bye", culture)} " +
        $"{theirs.GetString("Hello", culture)} {own.GetResourceSet(culture, true, false) is null}");
}
var satellite = typeof(Program).Assembly.GetSatelliteAssembly(new CultureInfo("de"));
Console.WriteLine($"{satellite} {satellite.GetName().CultureName} {satellite.GetManifestResourceNames()[0]}");
try { typeof(Program).Assembly.GetSatelliteAssembly(new CultureInfo("fr")); }
catch (FileNotFoundException) { Console.WriteLine("none"); }
"""

MOTTO = """public static class Motto {
    public static string Read() => new StreamReader(typeof(Motto).Assembly
        .GetSatelliteAssembly(new("it")).GetManifestResourceStream("motto")!).ReadLine()!;
}"""


def table(**texts: str) -> str:
    rows = "".join(f'<data name="{name}"><value>{text}</value></data>' for name, text in texts.items())
    return f'<root><resheader name="resmimetype"><value>text/microsoft-resx</value></resheader>{rows}</root>'


def italian_motto(folder: Path) -> Path:
    (folder / "motto.txt").write_text("piano")
    source = '[assembly: System.Reflection.AssemblyCulture("it")]'
    return assemble("Motto.resources.cs", source, ["-target:library", f"-resource:{folder}/motto.txt,motto"])


def test_a_project_and_its_packed_tool_carry_every_translation(folder: Path) -> None:
    write_package(
        folder / "feed/Motto.1.0.0.nupkg",
        {
            "Motto.nuspec": nuspec("Motto"),
            "lib/net10.0/Motto.dll": assemble("Motto.cs", MOTTO, ["-target:library"]).read_bytes(),
            "lib/net10.0/it/Motto.resources.dll": italian_motto(folder).read_bytes(),
        },
    )
    use_feed(folder, folder / "feed")
    write_files(
        folder,
        {
            "app/app.csproj": project(
                "<OutputType>Exe</OutputType><PackAsTool>true</PackAsTool><NeutralLanguage>en</NeutralLanguage>",
                '<ProjectReference Include="../lib/lib.csproj" /><PackageReference Include="Motto" Version="1.0.0" />',
            ),
            "app/Program.cs": APP,
            "app/Texts.resx": table(Hello="Hello", Bye="Bye"),
            "app/Texts.de.resx": table(Hello="Hallo", Bye="Tschüss"),
            "app/Texts.de-AT.resx": table(Hello="Servus"),
            "app/Texts.zh-Hans.resx": table(Hello="你好"),
            "lib/lib.csproj": project(""),
            "lib/Lib.cs": "using System.Resources;\n"
            '[assembly: NeutralResourcesLanguage("es", UltimateResourceFallbackLocation.Satellite)]\n'
            "public class Lib;",
            "lib/Texts.es.resx": table(Hello="Hola"),
            "lib/Texts.de.resx": table(Hello="Moin"),
        },
    )
    must(["dotnet", "pack", "-nodeReuse:false", "app", "-o", "packed"], folder)
    austrian = ["env", "LC_ALL=de_AT.UTF-8"]
    expected = must([*austrian, "dotnet", "app/bin/Release/net10.0/app.dll"], folder).stdout
    assert expected.startswith("0\nServus Tschüss Moin piano\n"), expected
    pencil(folder, "build", "app", "--strict", "-o", "from-project")
    pencil(folder, "build", "packed/app.1.0.0.nupkg", "--strict", "-o", "from-tool")
    for built in "app", "packed", "packages":
        shutil.rmtree(folder / built)
    for name in "from-project", "from-tool":
        assert must([*austrian, folder / name]).stdout == expected


def test_only_a_sound_satellite_in_the_folder_of_its_culture_counts(folder: Path) -> None:
    library = place(folder, "Motto.cs", MOTTO, ["-target:library"])
    place(folder, "app.cs", "Console.Write(Motto.Read());", [f"-r:{library}"])
    (folder / "backup").mkdir()
    shutil.copy(italian_motto(folder), folder / "backup")
    assert "FileNotFoundException" in run([PENCIL, "run", "app.dll", "-O0"], folder).stderr

    (folder / "backup").rename(folder / "it")
    assert pencil(folder, "run", "app.dll", "-O0").stdout == "piano"
    pencil(folder, "build", "app.dll", "-O0", "--invariant")
    assert b"piano" not in (folder / "app").read_bytes()

    settings = {"runtimeOptions": {"configProperties": {"System.Globalization.Invariant": True}}}
    (folder / "app.runtimeconfig.json").write_text(json.dumps(settings))
    pencil(folder, "build", "app.dll", "-O0")
    assert run([folder / "app"], env={"DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY": "0"}).stdout == "piano"

    (folder / "it/Motto.resources.dll").write_text("no assembly")
    refused(folder, ["build", "app.dll"], "it/Motto.resources.dll")
