"""What opens a program, and the flags and reports about that."""

import json
from pathlib import Path

from harness.commands import HELLO, output_of, pencil, place, refused
from harness.common import PENCIL, must, run
from harness.projects import use_feed

LIST = """
static class Program
{
    static object Make(string name) => Activator.CreateInstance(typeof(List<>).MakeGenericType(Type.GetType(name)));
    static void Main() => Console.WriteLine(Make("System." + nameof(Guid)));
    static int Unreached(Type type) => type.GetMethods().Length;
}"""

LIBRARY = """
static class Sizes
{
    [System.Runtime.InteropServices.UnmanagedCallersOnly(EntryPoint = "count_nested")]
    static int CountNested(int depth)
    {
        Type type = typeof(int);
        for (int i = 0; i < depth; i++) type = typeof(ValueTuple<,>).MakeGenericType(type, type);
        return Activator.CreateInstance(type).ToString().Count(letter => letter == '0');
    }
}"""
HOST = '#include "sizes.h"\nint main(void) { return count_nested(3) != 8; }\n'


def test_why_late_names_the_call_that_opens_a_program(folder: Path) -> None:
    place(folder, "hello.cs", HELLO)
    assert pencil(folder, "why", "hello.dll", "--late").stdout.startswith("The program is closed")
    place(folder, "list.cs", LIST)
    lines = pencil(folder, "why", "list.dll", "--late", "--closed").stdout.splitlines()
    assert lines[0].startswith("The program is open, as System.") and lines[0].endswith("needs the late compiler")
    assert [line.split() for line in lines[1:]] == [["from", "Program.Main()"], ["via", "Program.Make(string)"]]


def test_closed_warns_and_strict_refuses(folder: Path) -> None:
    place(folder, "list.cs", LIST)
    outcome = run([PENCIL, "build", "list.dll", "--closed", "--strict"], folder)
    assert outcome.code == 1 and "MakeGenericType needs the late compiler" in outcome.stderr, outcome
    assert not (folder / "list").exists()
    refused(folder, ["build", "list.dll", "--closed", "--open"], "--closed cannot go with --open", code=2)


def test_a_project_can_ask_to_stay_closed(folder: Path) -> None:
    (folder / "list.cs").write_text("#:property PencilClosed=true" + LIST)
    use_feed(folder, folder)
    assert "MakeGenericType needs the late compiler" in pencil(folder, "build", "list.cs", "-O0").stderr


def test_the_reports_show_what_is_carried(folder: Path) -> None:
    place(folder, "list.cs", LIST)
    built = pencil(folder, "build", "list.dll", "-O0", "--strict", "--stats", "--depfile", "list.d")
    assert output_of(folder / "list") == "System.Collections.Generic.List`1[System.Guid]\n"
    assert "assemblies carried" in built.stderr and "via  Program.Make(string)" in built.stderr
    tree = json.loads(pencil(folder, "size", "list.dll", "-O0", "--format", "json").stdout)
    assert sum(part["bytes"] for part in tree["children"]) == (folder / "list").stat().st_size
    (cargo,) = [part for part in tree["children"] if part["name"] == "[carried assemblies]"]
    names = [part["name"] for part in cargo["children"]]
    assert names[0] == "System.Private.CoreLib" and "list" in names
    read = (folder / "list.d").read_text()
    assert all(f"{name}.dll" in read for name in names if name.startswith("System."))


def test_an_unreached_method_does_not_open_what_is_shown(folder: Path) -> None:
    place(folder, "list.cs", LIST.replace('Make("System." + nameof(Guid))', "1"))
    shown = pencil(folder, "ir", "list.dll", "-O0", "--method", "Unreached")
    assert "GetMethods" in shown.stdout and not shown.stderr, shown


def test_a_library_for_c_compiles_late(folder: Path) -> None:
    place(folder, "sizes.cs", LIBRARY, ["-target:library"])
    (folder / "host.c").write_text(HOST)
    for kind, output in ("shared", "sizes.so"), ("obj", "sizes.o"):
        pencil(folder, "build", "sizes.dll", "-O0", "--strict", "--emit", kind)
        must(["cc", "host.c", f"./{output}", "-lm", "-o", "host"], folder)
        must([folder / "host"], folder)
