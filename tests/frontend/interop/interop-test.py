"""Calls between C# and a library that the C compiler builds, with seeded random structs and signatures."""

import os
import random
import re
from dataclasses import dataclass
from pathlib import Path

from harness.assemblies import assemble
from harness.commands import pencil
from harness.common import must, run

SCALARS = {"sbyte": "int8_t", "byte": "uint8_t", "short": "int16_t", "int": "int32_t", "long": "int64_t"}
SCALARS |= {"float": "float", "double": "double"}
FUNCTION_COUNT = 60

GENERATED_STUBS = """
static partial class Generated
{
    [LibraryImport("libc", StringMarshalling = StringMarshalling.Utf8, SetLastError = true)]
    public static partial Microsoft.Win32.SafeHandles.SafeFileHandle fopen(string path, string mode);
    [LibraryImport("libc", StringMarshalling = StringMarshalling.Utf8)]
    public static partial string strdup(string text);
    [LibraryImport("libc")]
    public static partial void swab(ReadOnlySpan<byte> from, [Out] byte[] to, nint count);
}
"""
GENERATED_CALLS = """
byte[] swapped = new byte[4];
Generated.swab("abcd"u8, swapped, 4);
Console.WriteLine($"{Generated.fopen("/no/file", "r").IsInvalid} {Marshal.GetLastPInvokeError()} {Generated.strdup("żółw")} {swapped[0]}");
"""


@dataclass
class Shape:
    name: str
    leaves: list[str]  # The path to each number in it.


def add_struct(chance: random.Random, shapes: list[Shape], c: list[str], sharp: list[str]) -> None:
    name = f"S{len(shapes)}"
    small = [shape for shape in shapes if len(shape.leaves) <= 2]
    fields = list(enumerate(chance.choices(small, k=chance.choice([1, 2, 2, 3, 4]))))
    pack = chance.choice([1, 2, 8, 8, 8, 8])
    body = " ".join(f"{shape.name} f{i};" for i, shape in fields)
    c.append(f"#pragma pack({pack})\ntypedef struct {{ {body} }} {name};")
    body = " ".join(f"public {shape.name} f{i};" for i, shape in fields)
    sharp.append(f"[StructLayout(LayoutKind.Sequential, Pack = {pack})] struct {name} {{ {body} }}")
    shapes.append(Shape(name, [f".f{i}{leaf}" for i, shape in fields for leaf in shape.leaves]))


def add_function(chance: random.Random, name: str, shapes: list[Shape], c: list[str], members: list[str]) -> str:
    """C hands its arguments on to a callback, and that one's result back. Each side adds one to every number."""
    result = chance.choice(shapes)
    arguments = list(enumerate(chance.choices(shapes, k=chance.randint(1, 12))))
    parameters = ", ".join(f"{shape.name} a{i}" for i, shape in arguments)
    names = ", ".join(f"a{i}" for i, _ in arguments)
    inputs = [f"a{i}{leaf}" for i, shape in arguments for leaf in shape.leaves]
    outputs = [f"r{leaf}" for leaf in result.leaves]

    def each(template: str, places: list[str]) -> str:
        return " ".join(template.format(place=place, n=n) for n, place in enumerate(places))

    def check(places: list[str], added: int) -> str:
        return each(f'if ({{place}} != {{n}} + {added}) Console.WriteLine("{name} {{place}}");', places)

    c.append(
        f"{result.name} {name}({parameters}, {result.name} (*back)({parameters})) {{ {each('{place}++;', inputs)}"
        f" {result.name} r = back({names}); {each('{place}++;', outputs)} return r; }}"
    )
    pointer = f"delegate* unmanaged<{', '.join(shape.name for _, shape in arguments)}, {result.name}>"
    members += [
        f'[DllImport("shapes")] static extern {result.name} {name}({parameters}, {pointer} back);',
        f"[UnmanagedCallersOnly] static {result.name} Back_{name}({parameters})"
        f" {{ {check(inputs, 1)} {result.name} r; {each('{place} = {n};', outputs)} return r; }}",
        f"public static void Try_{name}() {{ {' '.join(f'{shape.name} a{i};' for i, shape in arguments)}"
        f" {each('{place} = {n};', inputs)} var r = {name}({names}, &Back_{name}); {check(outputs, 1)} }}",
    ]
    return f"Native.Try_{name}();"


def test_arguments_and_results_cross_as_the_c_compiler_passes_them(folder: Path) -> None:
    chance = random.Random(1)
    shapes = [Shape(name, [""]) for name in [*SCALARS, "float", "double"]]
    c = ["#include <stdint.h>", *(f"#define {name} {native}" for name, native in SCALARS.items() if name != native)]
    structs: list[str] = []
    members: list[str] = []
    for _ in range(25):
        add_struct(chance, shapes, c, structs)
    calls = [add_function(chance, f"f{i}", shapes, c, members) for i in range(FUNCTION_COUNT)]
    (folder / "shapes.c").write_text("\n".join(c))
    must(["cc", "-shared", "-fPIC", "shapes.c", "-o", "libshapes.so"], folder)

    sdks = re.findall(r"\[(.*)\]", must(["dotnet", "--list-sdks"]).stdout)
    generators = max(Path(sdks[-1]).parent.glob("packs/Microsoft.NETCore.App.Ref/10.*/analyzers/dotnet/cs"))
    flags = [
        f"-analyzer:{generators}/Microsoft.Interop.{name}.dll"
        for name in ("LibraryImportGenerator", "SourceGeneration")
    ]
    source = ["using System.Runtime.InteropServices;", *calls, GENERATED_CALLS, GENERATED_STUBS, *structs]
    assembly = assemble("shapes.cs", "\n".join([*source, "static unsafe class Native {", *members, "}"]), flags)
    pencil(folder, "build", assembly, "-o", "shapes", "--strict", "--verify")
    outcome = run([folder / "shapes"])
    assert (outcome.code, outcome.stdout) == (0, "False 2 żółw 98\n"), outcome
    assert run(["dotnet", assembly], env={**os.environ, "LD_LIBRARY_PATH": str(folder)}) == outcome
