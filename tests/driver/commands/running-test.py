"""`pencil run`, and a single C# file as the input."""

import json
import os
from pathlib import Path

from harness.commands import output_of, pencil, place, place_hello, refused, without_sdk
from harness.common import PENCIL, run

ECHO = """#!/usr/bin/env -S pencil run
Console.WriteLine($"é {string.Join('|', args)} {Console.ReadLine()}");
return 3;
"""


def test_a_source_file_gets_arguments_and_input_and_gives_its_code(folder: Path) -> None:
    home = folder / "mes données; a,b"
    home.mkdir()
    (home / "crème brûlée.CS").write_text(ECHO.replace("\n", "\r\n"), encoding="utf-8-sig")
    outcome = run([PENCIL, "run", "crème brûlée.CS", "a b", "--", "--help", ""], home, b"typed\n")
    assert (outcome.code, outcome.stdout, outcome.stderr) == (3, "é a b|--help| typed\n", ""), outcome
    assert os.listdir(home) == ["crème brûlée.CS"]


def test_the_sdk_runs_again_only_after_a_change(folder: Path) -> None:
    source = folder / "app.cs"
    source.write_text('Console.WriteLine("one");')
    assert pencil(folder, "run", "app.cs").stdout == "one\n"
    assert without_sdk(folder, "run", "app.cs").stdout == "one\n"
    before = source.stat()
    source.write_text('Console.WriteLine("two");')
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "app.cs: it needs the .NET 10 SDK" in without_sdk(folder, "run", "app.cs").stderr
    pencil(folder, "build", "app.cs", "--depfile", "app.d")
    assert output_of(folder / "app") == pencil(folder, "run", "app.cs").stdout == "two\n"
    assert "app.cs" in (folder / "app.d").read_text()
    built = (folder / "app").stat()
    pencil(folder, "build", "app.cs", "--depfile", "app.d")
    assert (folder / "app").stat().st_ctime_ns == built.st_ctime_ns
    for name in ("app", "app.d"):
        (folder / name).unlink()
        pencil(folder, "build", "app.cs", "--depfile", "app.d")
        assert (folder / name).exists()
    refused(folder, ["build", "app.cs", "-o", "app.cs"], "one of the inputs")


def test_the_executable_is_kept_for_each_set_of_flags_until_an_assembly_changes(folder: Path) -> None:
    def identity(*flags: str) -> tuple[str, int]:
        path = pencil(folder, "run", "where.dll", *flags).stdout.strip()
        return path, os.stat(path).st_ino

    place(folder, "where.cs", "Console.WriteLine(Environment.ProcessPath);")
    first = identity()
    assert identity("-O0")[0] != first[0]
    assert identity() == first
    place_hello(folder).replace(folder / "where.dll")
    assert pencil(folder, "run", "where.dll").stdout == "hello\n"


def test_a_launch_profile_gives_variables_and_arguments(folder: Path) -> None:
    text = """var names = "A DOTNET_LAUNCH_PROFILE".Split();
        Console.Write(string.Join('|', [.. args, .. names.Select(Environment.GetEnvironmentVariable)]));"""
    (folder / "app.cs").write_text(text)
    words = r"""a  "b c" "" d\"e "f""g" h\\"i j" k\\l %HOME%"""
    profile = {"commandName": "Project", "commandLineArgs": words, "environmentVariables": {"A": "%HOME%%UNSET%"}}
    (folder / "app.run.json").write_text(json.dumps({"profiles": {"iis": {"commandName": "IIS"}, "mine": profile}}))
    home = os.environ["HOME"]
    assert pencil(folder, "run", "app.cs").stdout == rf'a|b c||d"e|f"g|h\i j|k\\l|{home}|{home}%UNSET%|mine'
    assert pencil(folder, "run", "app.cs", "own").stdout == f"own|{home}%UNSET%|mine"
    (folder / "app.run.json").write_text("{")
    outcome = pencil(folder, "run", "app.cs")
    assert outcome.stdout == "|" and "app.run.json:1: it is not valid JSON" in outcome.stderr, outcome


def test_the_compilers_errors_come_through(folder: Path) -> None:
    (folder / "wrong.cs").write_text('\nint number = "text";')
    outcome = run([PENCIL, "run", "wrong.cs"], folder)
    assert outcome.code == 1 and outcome.stderr.startswith("wrong.cs(2,14): error CS0029: "), outcome
    refused(folder, ["run", "absent.cs"], "absent.cs", "No such file")


def test_a_file_without_main_can_be_shown_but_not_run(folder: Path) -> None:
    (folder / "maths.cs").write_text("static class Maths { static int Next(int n) => n + 1; }")
    assert "add n, 1" in pencil(folder, "ir", "maths.cs").stdout
    refused(folder, ["run", "maths.cs"], "error: maths.cs: it has no entry point")


def test_a_kernel_boots_from_its_source(folder: Path) -> None:
    (folder / "kernel.cs").write_text(
        "Console.WriteLine(Pencil.Metal.Boot.MemoryMap.Length > 0 ? args[0] : null); return 7;"
    )
    outcome = run([PENCIL, "run", "--target", "multiboot", "kernel.cs", "--", "a b"], folder)
    assert (outcome.code, outcome.stdout) == (7, "a b\n"), outcome


def test_gdb_gets_the_program_and_its_arguments(folder: Path) -> None:
    place(folder, "echo.cs", 'Console.WriteLine($"got {args[0]}");')
    assert "got a b\n" in run([PENCIL, "run", "echo.dll", "--gdb", "--", "a b"], folder, b"run\n").stdout
