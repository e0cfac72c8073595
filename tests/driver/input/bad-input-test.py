"""Each fault gets one line that names the file and the cause, and exit code 1."""

import random
import shutil
from pathlib import Path

from harness.assemblies import assemble
from harness.commands import HELLO, output_of, pencil, place, place_hello, refused
from harness.common import PENCIL, run

LIBRARY = 'public static class Greeter { public static string Greeting() => "hello"; }'


def test_missing_file(folder: Path) -> None:
    refused(folder, ["build", "absent.dll"], "absent.dll", "No such file")


def test_files_that_are_no_assembly(folder: Path) -> None:
    (folder / "empty.dll").touch()
    (folder / "notes.dll").write_text("These are notes.\n" * 100)
    (folder / "folder.dll").mkdir()
    shutil.copy(PENCIL, folder / "elf.dll")
    for name in ("empty.dll", "notes.dll", "folder.dll", "elf.dll"):
        refused(folder, ["build", name], name)


def test_native_dll(folder: Path) -> None:
    image = bytearray(place_hello(folder).read_bytes())
    # ECMA-335 II.25.2.3.3: a PE32 file is managed if the directory at offset 208 of its optional header is not empty.
    cli_directory = int.from_bytes(image[0x3C:0x40], "little") + 24 + 208
    image[cli_directory : cli_directory + 8] = bytes(8)
    (folder / "plain.dll").write_bytes(image)
    refused(folder, ["build", "plain.dll"], "plain.dll", "native")


def test_truncated_assembly(folder: Path) -> None:
    image = place_hello(folder).read_bytes()
    for length in range(130, len(image) // 2, 97):
        (folder / "cut.dll").write_bytes(image[:length])
        refused(folder, ["build", "cut.dll"], "cut.dll", "cut short")


def test_damaged_assembly_never_crashes_pencil(folder: Path) -> None:
    image = place_hello(folder).read_bytes()
    used = [offset for offset, byte in enumerate(image) if byte]
    chance = random.Random(1)
    for _ in range(40):
        offset, value = chance.choice(used), chance.randrange(256)
        (folder / "bad.dll").write_bytes(image[:offset] + bytes([value]) + image[offset + 1 :])
        outcome = run([PENCIL, "build", "bad.dll", "-O0"], folder)
        assert outcome.code == 0 or (outcome.code == 1 and outcome.stderr.count("\n") == 1), (offset, value, outcome)


def test_library_without_an_entry_point(folder: Path) -> None:
    place(folder, "greeter.cs", LIBRARY, ["-target:library"])
    refused(folder, ["build", "greeter.dll"], "greeter.dll", "entry point")


def test_reference_assembly(folder: Path) -> None:
    place(folder, "hello.cs", HELLO, ["-refonly"])
    refused(folder, ["build", "hello.dll"], "hello.dll", "reference assembly")


def test_missing_dependency_and_the_ways_to_give_it(folder: Path) -> None:
    library = assemble("greeter.cs", LIBRARY, ["-target:library"])
    place(folder, "app.cs", "Console.WriteLine(Greeter.Greeting());", [f"-r:{library}"])
    assert "app.dll: app needs greeter.dll, which is missing" in pencil(folder, "build", "app.dll").stderr
    for reference in (library, library.parent):
        pencil(folder, "build", "app.dll", "-r", reference)
        assert output_of(folder / "app") == "hello\n"
    shutil.copy(library, folder)
    pencil(folder, "build", "app.dll", "-o", "beside")
    assert output_of(folder / "beside") == "hello\n"
    refused(folder, ["build", "app.dll", "-o", "greeter.dll"], "greeter.dll", "one of the inputs")


def test_missing_reference(folder: Path) -> None:
    refused(folder, ["build", place_hello(folder), "-r", "absent.dll"], "absent.dll")


def test_missing_framework(folder: Path) -> None:
    (folder / "nothing-here").mkdir()
    refused(
        folder, ["build", place_hello(folder), "--framework", "nothing-here"], "nothing-here", "System.Private.CoreLib"
    )


def test_unsupported_member_warns_or_with_strict_fails(folder: Path) -> None:
    text = """
    static class Program
    {
        [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.InternalCall)]
        static extern void Magic();
        static void Attempt() => Magic();
        static void Main() { try { Attempt(); } catch (Exception) { Console.WriteLine("threw"); } }
    }"""
    place(folder, "app.cs", text)
    strict = run([PENCIL, "build", "app.dll", "--strict"], folder)
    assert strict.code == 1 and "Program.Magic" in strict.stderr and not (folder / "app").exists(), strict
    warning = pencil(folder, "build", "app.dll").stderr
    assert all(
        phrase in warning for phrase in ("pencil: warning: ", "Program.Main", "Program.Attempt", "Program.Magic")
    ), warning
    assert output_of(folder / "app") == "threw\n"
