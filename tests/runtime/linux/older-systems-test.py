"""What an output needs of the machine that runs it: docs/shipping.md."""

import re
from pathlib import Path

from harness.commands import pencil, place, place_hello
from harness.common import TESTS, must, run
from harness.older_system import LIBRARIES, needed_libraries, newest_glibc, on_older_system

PROGRAM = TESTS / "runtime/linux/older-systems/needs.cs"
LIBRARY = TESTS / "backend/formats/libraries/shapes.cs"
GLIBC = {"libc.so.6", "libm.so.6", "libpthread.so.0", "libdl.so.2", "librt.so.1"}
EXPECTED = "7 1,414\nFalse\n4096\n42\n2\n1 4 -1\n2D711642\n1.2.840.10045.3.1.7 {kmac}\nTls13 CN=localhost\n"


def imports_of(file: Path) -> set[tuple[str, str]]:
    """Each is a library, and `symbol@version`."""
    libraries: dict[str, str] = {}
    for library, versions in re.findall(r"File: (\S+)(.*(?:\n.*Name: .*)+)", must(["readelf", "-VW", file]).stdout):
        libraries |= dict.fromkeys(re.findall(r"Version: (\d+)$", versions, re.MULTILINE), library)
    symbols = re.findall(r" UND (\S+) \((\d+)\)", must(["readelf", "--dyn-syms", "-W", file]).stdout)
    return {(libraries[number], symbol) for symbol, number in symbols}


def test_an_open_program_and_a_library_need_only_what_2018_had(folder: Path) -> None:
    """An open program has the whole runtime, and so every import that any output can have."""
    program, library = folder / "needs", folder / "shapes.so"
    pencil(folder, "build", place(folder, PROGRAM.name, PROGRAM.read_text()), "-O0", "--open")
    pencil(folder, "build", place(folder, LIBRARY.name, LIBRARY.read_text(), ["-target:library"]), "--emit", "shared")
    assert needed_libraries(program) == {"libc.so.6", "libm.so.6"} and needed_libraries(library) <= GLIBC
    assert newest_glibc(program) <= (2, 27) and newest_glibc(library) <= (2, 27)
    german = {"LANG": "de_DE.UTF-8"}
    outcome = run([program], folder, env=german)
    assert outcome.stdout == EXPECTED.format(kmac=True), outcome
    outcome = run(on_older_system(program), folder, env=german)
    assert outcome.stdout == EXPECTED.format(kmac=False), outcome

    # The older loader stops if it comes to the library that an import names, and that lacks it.
    offered = {
        (name, symbol.replace("@@", "@"))
        for name in GLIBC
        for symbol in must(["nm", "--dynamic", "--defined-only", "--just-symbols", LIBRARIES / name]).stdout.split()
    }
    imports = imports_of(program) | imports_of(library)
    assert len(imports) > 200 and imports <= offered, imports - offered

    # The others have no version, and so get the first that there was. That must be the one that glibc 2.27 had.
    weak = re.findall(r" WEAK .* UND (\w+)$", must(["readelf", "--dyn-syms", "-W", program]).stdout, re.MULTILINE)
    versions = [{symbol for _, symbol in offered if symbol.startswith(f"{name}@")} for name in weak]
    assert len(weak) > 20 and all(len(each) == 1 for each in versions), versions


def test_an_older_processor_is_told_what_it_lacks(folder: Path) -> None:
    pencil(folder, "build", place_hello(folder))
    outcome = run(["qemu-x86_64", "-cpu", "Nehalem", "hello"], folder)
    lacking = "FMA, MOVBE, AVX, F16C, BMI1, AVX2, BMI2, LZCNT, OSXSAVE"
    assert (outcome.code, outcome.stdout) == (1, ""), outcome
    assert outcome.stderr == f"This processor lacks {lacking}. Build the program with --cpu baseline to run it here.\n"
    pencil(folder, "build", "hello.dll", "--cpu", "baseline")
    assert must(["qemu-x86_64", "-cpu", "Opteron_G1", "hello"], folder).stdout == "hello\n"


def test_runtime_identifiers(folder: Path) -> None:
    pencil(folder, "build", place_hello(folder), "-O0", "-r", "linux-x64")
    assert "libc.so.6" in needed_libraries(folder / "hello")
    pencil(folder, "build", "hello.dll", "-O0", "-r", "linux-musl-x64")
    assert not needed_libraries(folder / "hello") and must([folder / "hello"]).stdout == "hello\n"
