"""A tool's .nupkg as the input. tests/driver/input/projects-test.py has one from `dotnet pack`."""

import random
import struct
import zipfile
from pathlib import Path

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
    (folder / "tool.nupkg").write_text("not an archive")
    refused(folder, ["build", "tool.nupkg"], "tool.nupkg: it is no ZIP archive")


def test_an_entry_unpacks_to_its_stated_size_within_the_limit(folder: Path) -> None:
    write_package(folder / "tool.nupkg", MANIFEST | tool(code=bytes(100_000)))
    image = bytearray((folder / "tool.nupkg").read_bytes())
    for size, phrase in {1 << 31: "more than 1024 MB", 10: "is damaged", 200_000: "is damaged"}.items():
        struct.pack_into("<I", image, image.rindex(b"PK\1\2") + 24, size)
        (folder / "tool.nupkg").write_bytes(image)
        refused(folder, ["build", "tool.nupkg"], "tool.nupkg", phrase)


def test_a_damaged_package_gets_one_error(folder: Path) -> None:
    write_package(folder / "tool.nupkg", MANIFEST | tool(code=b"no assembly"), zipfile.ZIP_STORED)
    image = (folder / "tool.nupkg").read_bytes()
    chance = random.Random(1)
    for _ in range(150):
        offset, value = chance.randrange(len(image)), chance.randrange(256)
        (folder / "tool.nupkg").write_bytes(image[:offset] + bytes([value]) + image[offset + 1 :])
        outcome = run([PENCIL, "build", "tool.nupkg"], folder)
        assert outcome.code == 1 and outcome.stderr.count("\n") == 1, (offset, value, outcome)
