"""A tool's .nupkg as the input. tests/driver/input/projects-test.py has one from `dotnet pack`."""

import random
import struct
import zipfile
from pathlib import Path
from unittest import mock

from harness.assemblies import assemble
from harness.commands import HELLO, output_of, pencil, refused
from harness.common import PENCIL, run
from harness.projects import nuspec, write_package

Entries = dict[str, str | bytes]
MANIFEST: Entries = {"Tool.nuspec": nuspec("Tool", '<packageTypes><packageType name="dotnettool"/></packageTypes>')}


def tool(framework: str = "net8.0", name: str = "greet", code: bytes = b"", entry: str = "my tool.dll") -> Entries:
    command = f'<Command Name="{name}" EntryPoint="{entry}" Runner="dotnet" />'
    return {
        f"tools/{framework}/any/DotnetToolSettings.xml": f"<DotNetCliTool><Commands>{command}</Commands></DotNetCliTool>",
        f"tools/{framework}/any/my%20tool.dll": code,
    }


def test_the_newest_framework_that_fits_is_chosen(folder: Path) -> None:
    code = assemble("hello.cs", HELLO).read_bytes()
    entries = MANIFEST | tool("netcoreapp3.1") | tool("net9.0", code=code) | tool("net11.0") | tool("net6.0")
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        write_package(folder / "tool.NUPKG", entries, method)
        pencil(folder, "build", "tool.NUPKG")
        assert output_of(folder / "greet") == "hello\n"


def test_packages_that_are_refused(folder: Path) -> None:
    cases: dict[str, Entries] = {
        "it has no .nuspec": tool(),
        "the package Library is no .NET tool": {"Library.nuspec": nuspec("Library")},
        "Tool.nuspec:2: it is not well-formed XML": {"Tool.nuspec": "<package>\n</pack>"},
        "it has no DotnetToolSettings.xml": MANIFEST,
        "its tool is for net11.0": MANIFEST | tool("net11.0"),
        "has no usable command": MANIFEST | tool(name="../greet"),
        "it lacks the assembly other.dll": MANIFEST | tool(entry="other.dll"),
        "'tools/net8.0/any/../out' leads out": MANIFEST | tool() | {"tools/net8.0/any/%2E%2E\\out": ""},
    }
    for phrase, entries in cases.items():
        write_package(folder / "tool.nupkg", entries)
        refused(folder, ["build", "tool.nupkg"], "tool.nupkg", phrase)
    for start in (b"", b"not an archive", (folder / "tool.nupkg").read_bytes()[:-30]):
        (folder / "tool.nupkg").write_bytes(start)
        refused(folder, ["build", "tool.nupkg"], "tool.nupkg: it is no ZIP archive")
    write_package(folder / "tool.nupkg", MANIFEST | tool(), zipfile.ZIP_BZIP2)
    refused(folder, ["build", "tool.nupkg"], "tool.nupkg", "a method other than deflate")


def write_zip64(path: Path, entries: Entries) -> bytearray:
    """Each size and offset, and the list of entries, gets the wide form."""
    with mock.patch("zipfile.ZIP64_LIMIT", 0):
        write_package(path, entries)
    image = bytearray(path.read_bytes())
    assert b"PK\6\6" in image
    return image


def test_zip64(folder: Path) -> None:
    entries = MANIFEST | tool(code=assemble("hello.cs", HELLO).read_bytes())
    write_zip64(folder / "wide.nupkg", entries)
    padding: Entries = {f"other/{number}": "" for number in range(1 << 16)}
    write_package(folder / "many.nupkg", padding | entries, zipfile.ZIP_STORED)
    for name in ("wide", "many"):
        pencil(folder, "build", f"{name}.nupkg", "-o", name)
        assert output_of(folder / name) == "hello\n"


def test_zip64_numbers_that_lie(folder: Path) -> None:
    image = write_zip64(folder / "tool.nupkg", MANIFEST | tool(code=bytes(100_000)))
    size = image.rindex(struct.pack("<Q", 100_000))  # The packed size follows.
    counts = image.rindex(b"PK\6\6") + 24
    for offset, numbers, phrase in [
        (size, [1 << 32], "more than 1024 MB"),
        (size, [(1 << 64) - 1], "more than 1024 MB"),
        (size, [1000 << 20, 1 << 40], "list of entries is damaged"),
        (counts, [1 << 28, 1 << 28], "list of entries is damaged"),
    ]:
        changed = image.copy()
        struct.pack_into(f"<{len(numbers)}Q", changed, offset, *numbers)
        (folder / "tool.nupkg").write_bytes(changed)
        refused(folder, ["build", "tool.nupkg"], "tool.nupkg", phrase)


def test_an_entry_unpacks_to_its_stated_size_within_the_limit(folder: Path) -> None:
    write_package(folder / "tool.nupkg", MANIFEST | tool(code=bytes(100_000)))
    image = bytearray((folder / "tool.nupkg").read_bytes())
    for size, phrase in {1 << 31: "more than 1024 MB", 10: "is damaged", 200_000: "is damaged"}.items():
        struct.pack_into("<I", image, image.rindex(b"PK\1\2") + 24, size)
        (folder / "tool.nupkg").write_bytes(image)
        refused(folder, ["build", "tool.nupkg"], "tool.nupkg", phrase)


def test_an_entry_has_its_checksum(folder: Path) -> None:
    write_package(folder / "tool.nupkg", MANIFEST | tool(code=b"contents"), zipfile.ZIP_STORED)
    (folder / "tool.nupkg").write_bytes((folder / "tool.nupkg").read_bytes().replace(b"contents", b"Contents"))
    refused(folder, ["build", "tool.nupkg"], "my tool.dll is damaged")


def test_a_damaged_package_gets_one_error(folder: Path) -> None:
    write_package(folder / "tool.nupkg", MANIFEST | tool(code=b"no assembly"), zipfile.ZIP_STORED)
    image = (folder / "tool.nupkg").read_bytes()
    chance = random.Random(1)
    for _ in range(150):
        offset, value = chance.randrange(len(image)), chance.randrange(256)
        (folder / "tool.nupkg").write_bytes(image[:offset] + bytes([value]) + image[offset + 1 :])
        outcome = run([PENCIL, "build", "tool.nupkg"], folder)
        assert outcome.code == 1 and outcome.stderr.count("\n") == 1, (offset, value, outcome)
