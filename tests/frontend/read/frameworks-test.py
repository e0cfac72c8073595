"""Assemblies that were built for something other than .NET 10."""

import json
from pathlib import Path

from harness.commands import output_of, pencil, place, place_hello, refused
from harness.common import must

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
