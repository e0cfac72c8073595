"""--emit shared and --emit obj, as C, C++ and Python use them."""

import shutil
import sys
from pathlib import Path
from signal import SIGABRT, SIGSEGV

from harness.assemblies import assemble
from harness.commands import output_of, pencil, place, place_hello, refused
from harness.common import TESTS, must, run

SOURCES = TESTS / "backend/formats/libraries"
STRICT = ["-I.", "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Wl,--fatal-warnings"]
HOST_IN_C = ["gcc", "-std=c11", "-x", "c", str(SOURCES / "host.cc"), "-x", "none"]
HOST_IN_CPP = ["g++", "-std=c++11", str(SOURCES / "host.cc")]
EXPECTED = "Hello, Zoë!\n3 4 54319.5 107.25 55 2\n" + "right\n" * 4


def shapes() -> Path:
    return assemble("shapes.cs", (SOURCES / "shapes.cs").read_text(), ["-target:library"])


def place_exports(folder: Path, *names: str) -> Path:
    methods = "".join(
        f'[UnmanagedCallersOnly(EntryPoint = "{name}")] static int M{index}() => {index};'
        for index, name in enumerate(names)
    )
    return place(
        folder, "lib.cs", f"using System.Runtime.InteropServices; class A {{ {methods} }}", ["-target:library"]
    )


def test_shared_library_from_c_and_python(folder: Path) -> None:
    assert pencil(folder, "build", shapes(), "--emit", "shared", "--verify", "-o", "shapes.so").stderr == ""
    must([*HOST_IN_C, *STRICT, folder / "shapes.so", "-o", "host"], folder)
    assert output_of(folder / "host") == EXPECTED
    thrown = run([folder / "host", "throw"], folder)
    assert thrown.code == -SIGABRT, thrown
    assert "InvalidOperationException: no way\n   at Exports.Fail()" in thrown.stderr, thrown
    crashed = run([folder / "host", "fault"], folder)
    assert (crashed.code, crashed.stderr) == (-SIGSEGV, ""), crashed
    offered = must(["nm", "--dynamic", "--defined-only", "--just-symbols", "shapes.so"], folder).stdout.split()
    assert offered == "add churn fail fold greet in_pool length_of_null scale unpack weigh".split()

    shutil.copy(folder / "shapes.so", folder / "copy.so")
    outcome = run([sys.executable, SOURCES / "host.py"], folder)
    assert outcome.stdout == "42 Hello, Zoë!\n55 55\n{(49995000, -1)}\n", outcome
    assert outcome.code == -SIGSEGV and outcome.stderr.count("Fatal Python error") == 1, outcome


def test_object_file_from_c_and_cpp(folder: Path) -> None:
    pencil(folder, "build", shapes(), "--emit", "obj", "-g", "-O0")
    for compiler in [*HOST_IN_C, "-no-pie"], [*HOST_IN_CPP, "-Wl,--gc-sections"]:
        must([*compiler, *STRICT, "shapes.o", "-lm", "-o", "host"], folder)
        assert output_of(folder / "host") == EXPECTED
    said = must(["gdb", "-nx", "-batch", "-ex", "break Exports.Add", "-ex", "run", "-ex", "bt", "host"], folder).stdout
    assert "Exports.Add (a=0, b=1) at " in said and " in main ()" in said, said


def test_two_objects_in_one_program(folder: Path) -> None:
    pencil(folder, "build", place_exports(folder, "zero", "one"), "--emit", "obj", "--strip", "-o", "first.o")
    pencil(folder, "build", place_exports(folder, "a", "b", "two"), "--emit", "obj", "-o", "second.o")
    text = '#include "first.h"\n#include "second.h"\nint main(void) { return 10 * one() + two(); }'
    (folder / "host.c").write_text(text)
    must(["gcc", *STRICT, "host.c", "first.o", "second.o", "-lm", "-o", "host"], folder)
    assert run([folder / "host"]).code == 12


def test_exports_that_cannot_be(folder: Path) -> None:
    refused(folder, ["build", place_hello(folder), "--emit", "shared"], "hello.dll", "exports nothing")
    for names, phrase in {
        ("same", "same"): 'A.M1() is exported as "same", but so is A.M0()',
        ("not(void); int c",): "no name for a C function",
        ("calloc",): "would hide the C library's",
    }.items():
        refused(folder, ["build", place_exports(folder, *names), "--emit", "shared"], "lib.dll", phrase)


def test_header_replaces_only_its_own_kind(folder: Path) -> None:
    for name in "one", "other":
        pencil(folder, "build", place_exports(folder, name), "--emit", "shared", "-o", "libx.so.1")
        assert f"int32_t {name}(void);" in (folder / "libx.h").read_text()
    (folder / "libx.h").write_text("int mine(void);\n")
    refused(folder, ["build", "lib.dll", "--emit", "shared", "-o", "libx.so.1"], "libx.h", "pencil did not write")
    refused(folder, ["build", "lib.dll", "--emit", "obj", "-o", "new.h"], "new.h", "different names")
