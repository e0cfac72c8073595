"""--link: objects and archives as compilers make them, in programs and kernels, and the files that are refused."""

import os
from pathlib import Path

from harness.commands import output_of, pencil, place, refused
from harness.common import PENCIL, TESTS, must, run

SOURCES = TESTS / "backend/native/linking"
ANYWHERE = "129 strong\n0 6415 48 21005 xxx\n-4 8 green 42\n48 21007 yyy\n"
ON_LINUX = ANYWHERE + "6 9 1 2 5\n133 157 133 ADDED=yes value 3\natexit\ndestructor\n"


def links(*files: str) -> list[str]:
    return [word for file in files for word in ("--link", file)]


def cpp_library() -> str:
    return must(["g++", "-print-file-name=libstdc++.a"]).stdout.strip()


def compile_portable(folder: Path, *flags: str, archiving: str = "rcs") -> list[str]:
    sources = [SOURCES / name for name in ("portable.c", "member.c", "unused.c", "registers.s")]
    must(["gcc", "-c", "-O2", "-fcommon", "-ffunction-sections", *flags, *sources], folder)
    (folder / "member.o").rename(folder / "a member with a long name.o")
    must(["ar", archiving, "libmore.a", "unused.o", "a member with a long name.o", "registers.o"], folder)
    return links("libmore.a", "portable.o")


def compile_hosted(folder: Path, *flags: str) -> list[str]:
    must(["gcc", "-c", "-O2", *flags, SOURCES / "hosted.c"], folder)
    for name in "one", "two":
        must(["g++", "-c", "-O1", *flags, f"-DNAME={name}", SOURCES / "shapes.cc", "-o", f"{name}.o"], folder)
    return links("hosted.o", "one.o", "two.o", cpp_library())


def program(folder: Path, *flags: str) -> Path:
    return place(folder, "program.cs", (SOURCES / "program.cs").read_text(), ["-debug:embedded", *flags])


def calling(folder: Path, function: str) -> Path:
    declaration = f'[System.Runtime.InteropServices.DllImport("small")] static extern int {function}();'
    return place(folder, "caller.cs", f"class A {{ {declaration} static int Main() => {function}(); }}")


def compile_small(folder: Path, text: str, *flags: str, language: str = "c") -> None:
    must(["gcc", "-c", "-O2", *flags, "-x", language, "-", "-o", "small.o"], folder, text.encode())


def test_c_and_cpp_with_the_shared_and_the_static_c_library(folder: Path) -> None:
    files = compile_portable(folder, "-g") + compile_hosted(folder, "-D_FORTIFY_SOURCE=2", "-fstack-protector-all")
    for flags in ["--verify"], ["--static", "--invariant", "-g"]:
        assert pencil(folder, "build", program(folder, "-d:LINUX"), *files, *flags).stderr == ""
        assert output_of(folder / "program") == ON_LINUX, flags


def test_code_for_a_shared_library_from_late_code(folder: Path) -> None:
    files = compile_portable(folder, "-fPIC", archiving="rcT") + compile_hosted(folder, "-fPIC", "-fno-plt")
    pencil(folder, "build", program(folder, "-d:LINUX"), *files, "--compile-late", "all")
    assert output_of(folder / "program") == ON_LINUX


def test_kernels_with_absolute_addresses(folder: Path) -> None:
    files = compile_portable(folder, "-fno-pic", "-fstack-protector-all", "-U_FORTIFY_SOURCE")
    for flags in ["--target", "multiboot"], ["--target", "uefi", "--cores", "2"]:
        outcome = pencil(folder, "run", program(folder), *files, *flags)
        assert outcome.stdout.endswith(ANYWHERE) and outcome.stderr == "", outcome
    text = "int value(void) { char a[8]; for (volatile int i = 0; i < 16; i++) ((volatile char *)a)[i] = 7; return 0; }"
    compile_small(folder, text, "-fstack-protector-all")
    outcome = run([PENCIL, "run", calling(folder, "value"), "--link", "small.o", "--target", "multiboot"], folder)
    assert outcome.code == 134 and "overflowed a buffer" in outcome.stdout, outcome


def test_run_follows_the_files_and_the_flags(folder: Path) -> None:
    caller = calling(folder, "value")
    text = "_Thread_local int a = 1; static _Thread_local int b = N, c; int value(void) { return a++ + b++ + c++; }"
    for number, dialect in (3, "gnu"), (4, "gnu2"):
        compile_small(folder, text, "-fPIC", f"-DN={number}", f"-mtls-dialect={dialect}")
        assert run([PENCIL, "run", caller, "--link", "small.o"], folder).code == number + 1
    for flags in "", "--link small.o --bind other":
        assert "DllNotFoundException" in run([PENCIL, "run", caller, *flags.split()], folder).stderr
    pencil(folder, "build", caller, "--link", "small.o", "--depfile", "caller.d")
    assert "\n  small.o" in (folder / "caller.d").read_text()


def test_what_cannot_be_linked(folder: Path) -> None:
    build: list[str | Path] = ["build", calling(folder, "value"), "--link", "small.o"]
    variable = "int a[9], i; int value(void) { return a[i]; }"
    for text, compiling, flags, phrases in [
        ("int gone(void); int value(void) { return gone(); }", "", "", ["small.o: it needs gone"]),
        ("int other(void) { return 0; }", "", "", ["A.value calls value in small", "no linked file"]),
        (variable, "-fno-pic", "", ["small.o: .text", "R_X86_64_32S for a", "-fPIC"]),
        (variable, "-fPIC -mcmodel=large", "", ["small.o: .text", "unsupported relocation, R_X86_64_GOT"]),
        (variable, "-flto", "", ["small.o", "without -flto"]),
        (variable, "-m32", "", ["small.o", "x86-64"]),
        (variable, "", "--link small.o", ["small.o: it defines", "and so does small.o"]),
        ("_Thread_local int t; int value(void) { return t; }", "", "--target multiboot", ["t is thread-local"]),
        ('int puts(const char *); int value(void) { return puts(""); }', "", "--target uefi", ["it needs puts"]),
        ("void *malloc(unsigned long n) { return 0; } int value(void) { return 0; }", "", "", ["malloc", "--static"]),
    ]:
        compile_small(folder, text, *compiling.split())
        refused(folder, [*build, *flags.split()], *phrases)
    compile_small(folder, '#include <iostream>\nextern "C" int value() { return !(std::cout << 1); }', language="c++")
    refused(folder, [*build, "--static", *links(cpp_library())], "libstdc++.a(", "built for musl")
    compile_small(folder, variable)
    refused(folder, [*build, "-o", "small.o", "--static"], "small.o: it is one of the inputs")

    must(["ar", "rcs", "whole.a", "small.o"], folder)
    whole = (folder / "small.o").read_bytes()
    for contents, phrase in [
        (whole[: len(whole) // 2], "it is damaged"),
        ((folder / "whole.a").read_bytes()[:-9], "it is damaged"),
        (b"", "neither an ELF object nor an archive"),
        (b"GROUP ( libm-2.36.a )", "script for ld"),
        (Path(os.path.realpath("/bin/sh")).read_bytes(), "shared library or a program"),
    ]:
        (folder / "small.o").write_bytes(contents)
        refused(folder, build, "small.o: ", phrase)
    refused(folder, [*build[:-1], "absent.a"], "absent.a: No such file")
