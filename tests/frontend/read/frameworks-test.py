"""Assemblies that were built for something other than .NET 10, or that need further frameworks."""

import json
import re
from pathlib import Path

from harness.commands import output_of, pencil, place, place_hello, refused
from harness.common import PENCIL, must
from harness.projects import write_files

MONO = "/usr/lib/mono/4.5"


def built_for(framework: str) -> str:
    return f'[assembly: System.Runtime.Versioning.TargetFramework("{framework}")]\n'


def test_a_net_framework_program_with_a_net_standard_library(folder: Path) -> None:
    (folder / "lib.il").write_text(
        """.assembly extern netstandard { .ver 2:0:0:0 .publickeytoken = (CC 7B 13 FF CD 2D DD 51) }
        .assembly lib { }
        .class public Lib extends [netstandard]System.Object {
            .method public static string Shout(string text) {
                ldarg.0 callvirt instance string [netstandard]System.String::ToUpperInvariant() ret
            }
        }"""
    )
    must(["ilasm", "-dll", "lib.il"], folder)
    (folder / "old.cs").write_text(
        "using System.Collections.Generic; using System.Linq;\n"
        + built_for(".NETFramework,Version=v4.8")
        + """class Old { static void Main() {
            System.Console.WriteLine(string.Join(" ", new SortedSet<string> { "b", "a" }.Select(Lib.Shout)));
        } }"""
    )
    must(["mcs", "old.cs", "-r:lib.dll", f"-r:{MONO}/Facades/netstandard.dll"], folder)
    pencil(folder, "build", "old.exe")
    assert output_of(folder / "old") == "A B\n"


def test_an_older_net_compiles_and_a_newer_or_other_one_is_refused(folder: Path) -> None:
    place(folder, "app.cs", built_for(".NETCoreApp,Version=v6.0") + "Console.Write(6);")
    assert pencil(folder, "run", "app.dll").stdout == "6"
    for framework in (".NETCoreApp,Version=v11.0", "MonoAndroid,Version=v9.0"):
        place(folder, "app.cs", built_for(framework) + "Console.Write(6);")
        refused(folder, ["build", "app.dll"], f"app.dll: it is built for {framework}")


def test_the_runtime_config_names_what_is_needed(folder: Path) -> None:
    place_hello(folder)
    config = folder / "hello.runtimeconfig.json"
    core = {"name": "Microsoft.NETCore.App", "version": "8.0.0"}
    for phrase, settings in {
        "hello.dll: it needs .NET 11.0.0": {"framework": core | {"version": "11.0.0"}},
        "has STARTUP_HOOKS": {"framework": core, "configProperties": {"STARTUP_HOOKS": "hook.dll"}},
        "the framework Absent.App 8.0.0, which is not": {"frameworks": [core, core | {"name": "Absent.App"}]},
    }.items():
        config.write_text(json.dumps({"runtimeOptions": settings}))
        refused(folder, ["build", "hello.dll"], phrase)
    config.write_text('{ /* "one\ntwo */ "a": "//" // three\n,, }', encoding="utf-8-sig")
    refused(folder, ["build", "hello.dll"], "hello.runtimeconfig.json:3: it is not valid JSON")


def place_part(folder: Path, name: str, text: str, version: str = "1.0.0.0") -> Path:
    """Puts Part.dll in a folder, with the NAME.deps.json that lists it."""
    source = f"""[assembly: System.Reflection.AssemblyVersion("{version}")]
        public static class Part {{
            public static string Say() => "{text}" + abs(-1);
            [System.Runtime.InteropServices.DllImport("libc")] static extern int abs(int number);
        }}"""
    part = place(folder, "Part.cs", source, ["-target:library"])
    assets = {"Part/1": {"runtime": {"Part.dll": {"assemblyVersion": version}}}}
    (folder / f"{name}.deps.json").write_text(json.dumps({"runtimeTarget": {"name": "t"}, "targets": {"t": assets}}))
    return part


def test_further_frameworks_are_found_beside_the_runtime_and_yield_to_a_newer_copy(folder: Path) -> None:
    def needing(name: str) -> str:
        return json.dumps({"runtimeOptions": {"framework": {"name": name, "version": "10.0.0"}}})

    shared = folder / "root/shared"
    runtimes = re.findall(r"NETCore\.App 10\.\S+ \[(.*)\]", must(["dotnet", "--list-runtimes"]).stdout)
    write_files(shared, {"Top.App/10.0.0/Top.App.runtimeconfig.json": needing("Middle.App")})
    (shared / "Microsoft.NETCore.App").symlink_to(runtimes[0])
    for version in ("10.0.9", "10.0.10", "11.0.0"):
        part = place_part(shared / "Middle.App" / version, "Middle.App", f"{version} ")
    place(folder, "app.cs", "Console.Write(Part.Say());", [f"-r:{part}"])
    (folder / "app.runtimeconfig.json").write_text(needing("Top.App"))

    def printed() -> str:
        return must(["env", f"DOTNET_ROOT={shared.parent}", PENCIL, "run", "app.dll", "--strict"], folder).stdout

    assert printed() == "10.0.10 1"
    place_part(shared / "Middle.App/10.0.11", "Middle.App", "10.0.11 ")
    place_part(folder, "app", "own ")
    assert printed() == "10.0.11 1"
    place_part(folder, "app", "own ", "2.0.0.0")
    assert printed() == "own 1"
