"""Past each stated limit, pencil refuses, or cuts and warns, with little time and memory."""

import os
import struct
import zipfile
import zlib
from pathlib import Path

from harness.assemblies import assemble
from harness.commands import HELLO, output_of, place, place_hello
from harness.common import PENCIL, Outcome, run
from harness.projects import nuspec, write_package

OBJECT = "[mscorlib]System.Object"
VALUE = "[mscorlib]System.ValueType"


def capped(folder: Path, *arguments: str | Path) -> Outcome:
    """Runs pencil with 1 GB and 5 s of the processor. A sanitizer needs far more of both."""
    caps = "" if b"__sanitizer" in PENCIL.read_bytes() else "ulimit -v 1048576 && ulimit -t 5 && "
    return run(["sh", "-c", caps + 'exec "$@"', "sh", PENCIL, *arguments], folder)


def build_il(folder: Path, types: str, body: str) -> Outcome:
    main = f".method static void Main() {{ .entrypoint .maxstack 8\n{body}\nret }}"
    text = f".assembly extern mscorlib {{}}\n.assembly extern self {{}}\n.assembly app {{}}\n{types}\n.class P extends {OBJECT} {{ {main} }}"
    assembly = place(folder, "app.il", text)
    assembly.write_bytes(assembly.read_bytes().replace(b"self\0", b"app\0\0"))  # ilasm refuses the cycles that it sees.
    return capped(folder, "build", assembly.name)


def build_cs(folder: Path, text: str, *flags: str) -> Outcome:
    return capped(folder, "build", place(folder, "app.cs", text).name, *flags)


def assert_refused(folder: Path, outcome: Outcome, phrase: str) -> None:
    assert outcome.code == 1 and outcome.stderr.count("\n") == 1 and not (folder / "app").exists(), outcome
    assert outcome.stderr.startswith("pencil: error: app.") and phrase in outcome.stderr, outcome


def assert_warned(outcome: Outcome, phrase: str) -> None:
    assert outcome.code == 0 and outcome.stderr.startswith("pencil: warning: ") and phrase in outcome.stderr, outcome


def show(type_name: str) -> str:
    return f"ldc.i4.1 newarr {type_name} call void [mscorlib]System.Console::WriteLine(object)"


def test_types_that_are_made_of_themselves(folder: Path) -> None:
    for types in (
        ".class A extends B {} .class B extends [self]A {}",
        ".class interface abstract A implements [self]A {}",
        f".class sealed A extends {VALUE} {{ .field valuetype B b }} .class sealed B extends {VALUE} {{ .field valuetype A a }}",
    ):
        assert_refused(folder, build_il(folder, types, show("A")), "itself")


def chain(depth: int) -> str:
    return f".class C0 extends {OBJECT} {{}}" + "".join(f".class C{i + 1} extends C{i} {{}}\n" for i in range(depth))


def test_deep_inheritance(folder: Path) -> None:
    assert_refused(folder, build_il(folder, chain(2100), show("C2100")), "2000 deep")
    assert build_il(folder, chain(1900), show("C1900")) == Outcome(0, "", "")
    assert output_of(folder / "app") == "C1900[]\n"


def test_deep_nested_types_and_signatures(folder: Path) -> None:
    nested = f".class A extends {OBJECT} {{" + f".class nested public A extends {OBJECT} {{\n" * 2100 + "}" * 2101
    assert_refused(folder, build_il(folder, nested, show("/".join("A" * 2101))), "2000 deep")
    assert_refused(folder, build_il(folder, "", show("int32" + "[]" * 5000)), "2000 deep")
    assert_warned(build_il(folder, "", show("int32" + "[]" * 300)), "256 deep")


def test_generic_types_that_grow_for_ever(folder: Path) -> None:
    wrap = f".class W`1<T> extends {OBJECT} {{}} .class V`2<T, U> extends {OBJECT} {{}}"
    for types in (
        f".class sealed A`1<T> extends {VALUE} {{ .field valuetype A`1<class W`1<!T>> next }}",
        f".class sealed A`1<T> extends {VALUE} {{ .field valuetype A`1<class W`1<!T>> a .field valuetype A`1<!T[]> b }}",
        ".class A`1<T> extends class [self]A`1<class V`2<!T, !T>> {}",
        ".class interface abstract A`1<T> implements class [self]A`1<class W`1<!T>>, class [self]A`1<!T[]> {}",
    ):
        outcome = build_il(folder, wrap + types, show(f"{'valuetype' if VALUE in types else 'class'} A`1<int32>"))
        # An array of references needs nothing of its element's type.
        assert outcome.code == 0 and ("256 deep" in outcome.stderr) == (VALUE in types), (types, outcome)


def test_too_many_types(folder: Path) -> None:
    tree = f".class W`1<T> extends {OBJECT} {{}} .class sealed S40`1<T> extends {VALUE} {{}}" + "".join(
        f".class sealed S{i}`1<T> extends {VALUE} {{ .field valuetype S{i + 1}`1<class W`1<!T>> a .field valuetype S{i + 1}`1<!T[]> b }}"
        for i in range(40)
    )
    assert_refused(folder, build_il(folder, tree, show("valuetype S0`1<int32>")), "1000000 types")


def test_generic_methods_that_grow_for_ever(folder: Path) -> None:
    main = """
        class A<T>; class B<T>; struct C<T>; class Two<T, U>;
        static class Program {
            static void Main() {
                Console.WriteLine(Start(2));
                try { Start(1000); } catch (NotSupportedException) { Console.WriteLine("cut"); }
            }
    """
    ring = "".join(
        f"static int F{i}<T>(int n) => n == 0 ? 4 : n > 0 ? F{(i + 1) % 30}<A<T>>(n - 1) : F{(i + 7) % 30}<B<T>>(n);"
        for i in range(30)
    )
    for methods in (
        "static int F0<T>(int n) => n == 0 ? 4 : n > 0 ? F0<A<T>>(n - 1) : F0<B<T>>(n) + F0<C<T>>(n) + F0<T[]>(n);",
        "static int F0<T>(int n) => n == 0 ? 4 : F0<Two<T, T>>(n - 1);",
        ring,
        """class Node<T> { public virtual int Go(int n) => n == 0 ? 4 : n > 0 ? new Node<A<T>>().Go(n - 1) : new Node<B<T>>().Go(n); }
           static int F0<T>(int n) => new Node<T>().Go(n);""",
    ):
        text = main + methods + "static int Start(int n) => F0<int>(n); }"
        assert_warned(build_cs(folder, text, "--closed"), "")
        assert output_of(folder / "app") == "4\ncut\n", methods
        # Only a name that doubles at each step is too much for the late compiler.
        assert build_cs(folder, text).code == 0, methods
        assert output_of(folder / "app") == ("4\ncut\n" if "Two<T, T>" in methods else "4\n"), methods


def test_huge_structs(folder: Path) -> None:
    doubling = f".class sealed S0 extends {VALUE} {{ .field int64 a }}" + "".join(
        f".class sealed S{i + 1} extends {VALUE} {{ .field valuetype S{i} a .field valuetype S{i} b }}\n"
        for i in range(70)
    )
    assert_warned(build_il(folder, doubling, show("S70")), "large")
    assert_warned(build_il(folder, doubling, show("S14")), "too large to be the element of an array")


def test_many_exception_clauses(folder: Path) -> None:
    clauses = "".join(f".try {{ leave L{i} }} finally {{ endfinally }} L{i}:\n" for i in range(20_001))
    assert_refused(folder, build_il(folder, "", clauses), "clauses")
    nested = "".join(
        f".try {{ call void [mscorlib]System.Console::WriteLine() leave L{i} }} finally {{\n" for i in range(40)
    )
    ends = "".join(f"endfinally }} L{i}:\n" for i in reversed(range(40)))
    assert_refused(folder, build_il(folder, "", nested + ends), "finally blocks nest too deeply")


def test_invalid_cil_names_the_method_and_the_offset(folder: Path) -> None:
    for body in (
        "nop nop pop",
        "nop nop .emitbyte 0xf7",
        "nop nop ldloc.3",
        "nop nop .emitbyte 0x2b .emitbyte 0x70",
        "ldc.i4.1 ldc.i4.8 localloc pop pop",
        "nop ldc.i4.0 call instance int32 int32[,]::Get(int32, int32) pop",
        "nop ldc.i4.1 refanyval int32 pop",
        "nop ldc.i4.1 refanytype pop",
        "nop nop call instance int32 valuetype [mscorlib]System.Span`1<int64>::get_Length() pop",
    ):
        outcome = build_il(folder, "", body)
        assert_refused(folder, outcome, "P.Main()")
        assert "offset 0x2" in outcome.stderr, outcome


def test_localloc_in_a_handler_is_invalid(folder: Path) -> None:
    body = ".try { leave.s DONE } finally { ldc.i4.8 localloc pop endfinally } DONE:"
    assert_refused(folder, build_il(folder, "", body), "offset 0x3: localloc is in a handler")


def test_a_number_that_overlaps_a_reference(folder: Path) -> None:
    text = """using System.Runtime.InteropServices;
        Console.Write(new Both {{ Text = "a" }}.Number);
        [StructLayout(LayoutKind.Explicit)] struct Both {{
            [FieldOffset(8)] public string Text; [FieldOffset(8)] public object Same; [FieldOffset({})] public int Number;
        }}"""
    for offset in 5, 8, 15:
        assert_warned(build_cs(folder, text.format(offset)), "the field Number of Both overlaps a reference")
    for offset in 4, 16:
        assert build_cs(folder, text.format(offset)).stderr == "" and output_of(folder / "app") == "0"


def test_generic_elements_that_need_conversion(folder: Path) -> None:
    text = """Console.Write(strlen(new byte?[2]));
        [System.Runtime.InteropServices.DllImport("libc")] static extern nint strlen(byte?[] text);"""
    assert_warned(build_cs(folder, text), "is generic and needs conversion")


def test_huge_files(folder: Path) -> None:
    os.truncate(place_hello(folder).rename(folder / "app.dll"), 5 << 30)
    assert_refused(folder, capped(folder, "build", "app.dll"), "over 2 GB")
    (folder / "app.ir").symlink_to("/dev/zero")
    assert_refused(folder, capped(folder, "opt", "app.ir"), "over 128 MB")


def test_package_that_claims_to_be_large(folder: Path) -> None:
    settings = (
        '<DotNetCliTool><Commands><Command Name="a" EntryPoint="a.dll" Runner="dotnet" /></Commands></DotNetCliTool>'
    )
    entries = {"a.nuspec": nuspec("a", '<packageTypes><packageType name="DotnetTool" /></packageTypes>')}
    entries |= {"tools/net10.0/any/DotnetToolSettings.xml": settings, "tools/net10.0/any/a.dll": "MZ"}
    for large, phrase in zip(entries, ["over 16 MB", "over 16 MB", "a.dll is damaged"]):
        with zipfile.ZipFile(folder / "app.nupkg", "w", zipfile.ZIP_DEFLATED) as package:
            for name, text in entries.items():
                package.writestr(name, text)
            package.getinfo(large).file_size = 1020 << 20
        assert_refused(folder, capped(folder, "build", "app.nupkg"), phrase)


def test_package_with_thousands_of_ends(folder: Path) -> None:
    write_package(folder / "app.nupkg", {str(number): "" for number in range(20_000)}, zipfile.ZIP_STORED)
    image = (folder / "app.nupkg").read_bytes()
    (folder / "app.nupkg").write_bytes(image + image[image.rindex(b"PK\5\6") :] * 2900)
    assert_refused(folder, capped(folder, "build", "app.nupkg"), "no .nuspec")


def test_embedded_pdb_that_unpacks_to_gigabytes(folder: Path) -> None:
    image = bytearray(assemble("hello.cs", HELLO, ["-debug:embedded"]).read_bytes())
    entry = image.index(struct.pack("<HHI", 0x100, 0x100, 17))  # The version and type of its debug directory entry.
    packer = zlib.compressobj(wbits=-15)
    bomb = (
        b"MPDB"
        + struct.pack("<I", 2 << 30)
        + (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)) * 2048
    )
    struct.pack_into("<III", image, entry + 8, len(bomb), 0, len(image))
    (folder / "app.dll").write_bytes(image + bomb)
    assert_warned(capped(folder, "build", "app.dll", "-g"), "the PDB in app.dll: it unpacks to over 256 MB")


def test_static_constructors_cannot_harm_the_build(folder: Path) -> None:
    actions = [
        "*(long*)0x400000 = 1;",
        "int[] a = new int[1]; fixed (int* p = a) for (long i = -9000; i < 9000; i++) p[i] = -1;",
        "byte* p = stackalloc byte[8]; new Span<byte>(p, int.MaxValue).Fill(7);",
        'fixed (char* p = "constant") *p = (char)0;',
        "Unsafe.As<long[]>(new object())[1 << 20] = 1;",
        "((delegate*<void>)0x401000)();",
        "while (true) Value++;",
        "for (object kept = null; ; ) kept = new object[] { kept, new byte[1 << 20] };",
        "Value = new long[int.MaxValue / 2].Length;",
        "static int Dive(int n) => Dive(n + 1) + 1; Value = Dive(0);",
        'File.WriteAllText("escaped", "");',
        "Environment.Exit(3);",
    ]
    classes = "".join(
        f"unsafe class C{i} {{ public static int Value; static C{i}() {{ {act} }} }}" for i, act in enumerate(actions)
    )
    uses = " + ".join(f"C{i}.Value" for i in range(len(actions)))
    text = f'using System.Runtime.CompilerServices; Console.Write("constant"); return args.Length > 0 ? {uses} : 0; {classes}'
    assert build_cs(folder, text) == Outcome(0, "", "")
    assert sorted(os.listdir(folder)) == ["app", "app.dll"] and output_of(folder / "app") == "constant"


def test_many_threads_under_a_cap_on_memory(folder: Path) -> None:
    assert capped(folder, "build", place_hello(folder), "-j", "64") == Outcome(0, "", "")
