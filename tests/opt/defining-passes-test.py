"""What docs/passes.md says of the passes, on its own examples and on C#."""

import re
from pathlib import Path

from harness import passes
from harness.commands import output_of, pencil, place
from harness.common import ROOT, must

PAGE = ROOT / "docs/passes.md"

PROGRAM = """
using static System.Runtime.CompilerServices.MethodImplOptions;
using Impl = System.Runtime.CompilerServices.MethodImplAttribute;

class A { }
class B { }

unsafe class Counter
{
    public int count, other;
    static short total, second;
    [Impl(NoInlining)] public void Field(int n) => this.count += n;
    [Impl(NoInlining)] public static void Element(int[] a, int i, int n) => a[i] += n;
    [Impl(NoInlining)] public static void Pointer(byte* p) { p[0]++; p[1] = 5; p[0] += 2; p[1] -= 1; p[0]++; }
    [Impl(NoInlining)] public void Fields() { count++; other = 5; count += 2; other -= 1; count++; }
    [Impl(NoInlining)] public static void Statics() { total++; second = 5; total += 2; second -= 1; total++; }
    [Impl(NoInlining)] public static void Elements(byte[] p) { p[1] = 5; p[0]++; p[0] += 2; p[1] -= 1; p[0]++; }
}

static class Crc
{
    static readonly uint[] Table = new uint[256];

    static Crc()
    {
        for (uint n = 0; n < 256; n++)
        {
            uint c = n;
            for (int k = 0; k < 8; k++) c = (c & 1) != 0 ? 0xEDB88320 ^ (c >> 1) : c >> 1;
            Table[n] = c;
        }
    }

    [Impl(NoInlining)] public static uint Step(uint crc, byte b) => Table[(crc ^ b) & 255] ^ (crc >> 8);
}

static unsafe class Program
{
    [Impl(NoInlining)] static int Shorten<T>(List<T> list, int n) { list.RemoveRange(0, n); return list.Count; }

    static void Main(string[] args)
    {
        var counter = new Counter();
        byte[] bytes = new byte[2];
        counter.Field(args.Length);
        counter.Fields();
        Counter.Element(new int[2], args.Length, 1);
        Counter.Statics();
        Counter.Elements(bytes);
        fixed (byte* p = bytes) Counter.Pointer(p);
        int left = Shorten<A>([new(), new()], args.Length) + Shorten<B>([new()], args.Length);
        Console.WriteLine($"{counter.count} {left} {~Crc.Step(~0u, bytes[0]):x}");
    }
}
"""


def test_each_example_is_what_its_pass_does(folder: Path) -> None:
    examples = re.findall(r"^```diff\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    assert len(examples) >= 10, examples
    for example in examples:
        (folder / "example.ir").write_text(example)
        passes.check(folder / "example.ir")


def test_the_page_lists_each_pass(folder: Path) -> None:
    names = {line.split()[0] for line in pencil(folder, "passes").stdout.splitlines()}
    assert names <= set(re.findall(r"^\| \[?`([a-z-]+)`", PAGE.read_text(), re.MULTILINE)), names


def functions_of(executable: Path) -> dict[str, list[str]]:
    listing = must(["objdump", "--disassemble", "-Mintel", "--no-show-raw-insn", "--no-addresses", executable]).stdout
    bodies = re.findall(r"^<(.*)>:\n((?:\t.*\n)*)", listing, re.MULTILINE)
    return {name: [" ".join(line.split()) for line in body.splitlines()] for name, body in bodies}


def test_they_do_it_to_csharp(folder: Path) -> None:
    pencil(folder, "build", place(folder, "defining.cs", PROGRAM), "-o", "app")
    assert output_of(folder / "app") == "4 3 dcd967bf\n"
    functions = functions_of(folder / "app")

    def writes(method: str) -> list[str]:
        (body,) = [body for name, body in functions.items() if name.startswith(method + "(")]
        return sorted(line.split()[0] for line in body if re.match(r"(mov|add|inc) \w+ PTR", line))

    assert writes("Counter.Field") == writes("Counter.Element") == ["add"], functions
    for method in ["Pointer", "Fields", "Statics"]:
        assert writes(f"Counter.{method}") == ["add", "mov"], method
    assert writes("Counter.Elements") == ["add", "mov"]
    assert not any("Crc..cctor" in name for name in functions)
    assert not any(line.startswith(("call", "j")) for line in functions["Crc.Step(uint, byte)"])
    assert sum(name.startswith("Program.Shorten<") for name in functions) == 1
    assert sum(".RemoveRange(" in name for name in functions) <= 1
