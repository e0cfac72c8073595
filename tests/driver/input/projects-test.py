"""Projects and their folders as the input, built by the real SDK."""

import os
import shutil
from pathlib import Path

from harness.assemblies import assemble
from harness.commands import output_of, pencil, refused, without_sdk
from harness.common import PENCIL, must, run
from harness.projects import nuspec, project, use_feed, write_files, write_package


def needs_sdk(folder: Path, *flags: str) -> bool:
    """Whether `pencil run` would ask MSBuild again. It leaves no stamp behind if so."""
    return "it needs the .NET 10 SDK" in without_sdk(folder, "run", *flags).stderr


def test_a_new_project_runs_and_msbuild_runs_again_only_after_a_change(folder: Path) -> None:
    home = folder / "mes données/crème brûlée"
    home.mkdir(parents=True)
    must(["dotnet", "new", "console", "--no-restore"], home)
    outcome = pencil(home, "run")
    assert (outcome.stdout, outcome.stderr) == ("Hello, World!\n", ""), outcome
    pencil(home.parent, "build", home.name)
    assert output_of(home / home.name) == "Hello, World!\n"
    assert "Console.WriteLine" in pencil(home, "why", "Console.WriteLine").stdout
    assert not needs_sdk(home)

    write_files(home, {"more/Broken.cs": "\nclass Broken { int number = null; }"})
    outcome = run([PENCIL, "run"], home)
    assert outcome.code == 1 and outcome.stderr.count("Broken.cs(2,29): error CS0037") == 1, outcome


def write_platform_package(folder: Path) -> None:
    """It has an assembly for all platforms, one that replaces it on Unix, and a native library."""
    (folder / "twice.c").write_text("int twice(int n) { return 2 * n; }")
    must(["gcc", "-shared", "twice.c", "-o", "libtwice.so"], folder)
    text = """public static class Place {
        public static string Name() => "%s";
        [System.Runtime.InteropServices.DllImport("twice", EntryPoint = "twice")] public static extern int Twice(int n);
    }"""
    versions = {name: assemble("Place.cs", text % name, ["-target:library"]).read_bytes() for name in ("any", "unix")}
    write_package(
        folder / "feed/Place.1.0.0.nupkg",
        {
            "Place.nuspec": nuspec("Place"),
            "lib/net10.0/Place.dll": versions["any"],
            "runtimes/unix/lib/net10.0/Place.dll": versions["unix"],
            "runtimes/win/lib/net10.0/Place.dll": b"",
            "runtimes/linux-x64/native/libtwice.so": (folder / "libtwice.so").read_bytes(),
            "runtimes/linux-arm64/native/libtwice.so": b"",
        },
    )
    use_feed(folder, folder / "feed")


def test_references_packages_and_settings_come_along_and_into_a_packed_tool(folder: Path) -> None:
    write_platform_package(folder)
    items = """<ProjectReference Include="../lib/lib.csproj" />
        <None Update="motto.txt" CopyToOutputDirectory="Always" />
        <RdXmlFile Include="rd.xml" />
        <RuntimeHostConfigurationOption Include="App.HasMotto" Value="True" />"""
    properties = """<OutputType>Exe</OutputType><PackAsTool>True</PackAsTool><ToolCommandName>greet</ToolCommandName>
        <PencilOptimize Condition="'$(Configuration)' == 'Release'"> $(Level) </PencilOptimize>"""
    write_files(
        folder,
        {
            "Directory.Build.props": "<Project><PropertyGroup><Level>SIZE</Level></PropertyGroup></Project>",
            "lib/lib.csproj": project("", '<PackageReference Include="Place" Version="1.0.0" />'),
            "lib/Lib.cs": 'public static class Lib { public static string Say() => $"{Place.Name()} {Place.Twice(21)}"; }',
            "app/rd.xml": "<Directives />",
            "app/motto.txt": "excelsior",
            "app/Program.cs": """var motto = Path.Join(AppContext.BaseDirectory, "motto.txt");
                AppContext.TryGetSwitch("App.HasMotto", out bool has);
                Console.WriteLine($"{Lib.Say()} {(has && args.Length > 0 ? File.ReadAllText(motto) : "")}");""",
        },
    )
    (folder / "app/app.csproj").write_text(project(properties, items).replace("\n", "\r\n"), encoding="utf-16")
    assert pencil(folder, "run", "app", "--", "motto").stdout == "unix 42 excelsior\n"
    assert must(["dotnet", "app/bin/Release/net10.0/app.dll", "motto"], folder).stdout == "unix 42 excelsior\n"

    out = folder / "out"
    out.mkdir()
    pencil(out, "build", "../app/app.csproj", "--depfile", "app.d")
    assert sorted(os.listdir(out)) == ["app", "app.d", "libtwice.so", "motto.txt"]
    assert output_of(out / "app") == "unix 42 \n"
    assert all(
        name in (out / "app.d").read_text() for name in ("Lib.cs", "lib.csproj", "Directory.Build.props", "rd.xml")
    )
    for level in ("s", "2"):
        pencil(out, "build", "../app", f"-O{level}", "-o", level)
    assert (out / "app").read_bytes() == (out / "s").read_bytes() != (out / "2").read_bytes()

    assert not needs_sdk(folder / "app")
    (folder / "lib/Lib.cs").touch()
    assert needs_sdk(folder / "app")

    must(["dotnet", "pack", "app", "--no-build", "--output", "."], folder)
    shutil.rmtree(folder / "app")
    pencil(folder, "build", "app.1.0.0.nupkg")
    assert output_of(folder / "greet") == "unix 42 \n"
    assert pencil(folder, "run", "app.1.0.0.nupkg", "--", "motto").stdout == "unix 42 excelsior\n"


def test_a_kernel_project_with_several_frameworks_and_a_bad_setting(folder: Path) -> None:
    properties = """<OutputType>Exe</OutputType><TargetFramework></TargetFramework><PencilTarget>Multiboot</PencilTarget>
        <TargetFrameworks>net10.0;net10.0-windows</TargetFrameworks>
        <PencilCpu>$(CPU_FOR_TEST)pentium</PencilCpu>"""
    source = "#if !WINDOWS\nreturn Pencil.Metal.Boot.MemoryMap.IsEmpty ? 1 : 5;\n#endif"
    write_files(folder, {"kernel.csproj": project(properties), "Kernel.cs": source})
    use_feed(folder, folder)
    assert run([PENCIL, "run", "--cpu", "baseline"], folder).code == 5
    refused(folder, ["run"], "kernel.csproj:5: PencilCpu takes baseline, x86-64-v3 or native, not 'pentium'")
    assert not needs_sdk(folder)
    changed = run([PENCIL, "run"], folder, env={**os.environ, "PATH": "/nonexistent", "CPU_FOR_TEST": "x"})
    assert "it needs the .NET 10 SDK" in changed.stderr, changed


def test_a_source_file_with_directives_goes_through_msbuild(folder: Path) -> None:
    settings = ("DefineConstants=SEEN", "RunArguments=a b;c", "RunWorkingDirectory=data")
    source = "#if SEEN\nConsole.Write(File.ReadAllText(args[0]) + args[1]);\n#endif"
    write_files(folder, {"app.cs": "".join(f"#:property {line}\n" for line in settings) + source, "data/a": "1"})
    use_feed(folder, folder)
    assert pencil(folder, "run", "app.cs").stdout == "1b;c"
    assert not needs_sdk(folder, "app.cs")
    assert needs_sdk(folder, "app.cs", "-p:Other=1")


def test_folders_and_projects_that_cannot_be_built(folder: Path) -> None:
    refused(folder, ["run"], "the current folder has no .csproj")
    write_files(folder, {"lone/hello.cs": "", "two/a.csproj": "", "two/b.fsproj": "", "all.sln": ""})
    refused(folder, ["run", "lone"], "lone: it has no .csproj", "such as lone/hello.cs")
    refused(folder, ["build", "two/"], "several projects", "two/a.csproj")
    refused(folder, ["build", "all.sln"], "all.sln: it is a solution")
    refused(folder, ["build", "absent.csproj"], "absent.csproj: No such file")
    for text, phrase in {
        "": "a.csproj:1: it is not well-formed XML",
        "<Project>\n<ItemGroup>\n</Project>": "a.csproj:3: it is not well-formed XML",
        '\n<!DOCTYPE p [<!ENTITY e SYSTEM "b.fsproj">]><Project>&e;</Project>': "a.csproj:2: it has a DOCTYPE",
        "<html/>": "a.csproj:1: it is no project",
        "<Project>" + "<a>" * 1000: "a.csproj:1: it is not well-formed XML",
    }.items():
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            (folder / "two/a.csproj").write_text(text, encoding=encoding)
            refused(folder, ["build", "two/a.csproj"], phrase)
    for encoding, phrase in {"windows-1252": "cœur", "none": "Unsupported encoding"}.items():
        text = f'<?xml version="1.0" encoding="{encoding}"?><cœur a="ÿ"/>'
        (folder / "two/a.csproj").write_text(text, encoding="cp1252")
        refused(folder, ["build", "two/a.csproj"], "a.csproj:1", phrase)
