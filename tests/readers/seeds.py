"""What each fuzzer starts from: small files that the other tests build."""

import io
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import passes, programs
from harness.assemblies import assemble
from harness.commands import HELLO
from harness.common import TESTS, must
from harness.projects import nuspec

LARGEST_SOURCE = 5000


def compiled() -> Iterator[Path]:
    yield assemble("hello.cs", HELLO, ["-embed"])
    yield assemble("hello.cs", HELLO, ["-debug:embedded"])
    yield assemble("bank.cs", (TESTS / "backend/debug/debugging/bank.cs").read_text(), ["-optimize-"])
    for source in programs.sources():
        if source.suffix == ".il" or source.stat().st_size <= LARGEST_SOURCE:
            yield programs.assembly_of(source)


def assemblies() -> Iterator[bytes]:
    return (path.read_bytes() for path in compiled())


def pdbs() -> Iterator[bytes]:
    return (pdb.read_bytes() for path in compiled() for pdb in path.parent.glob("*.pdb"))


def ir_texts() -> Iterator[bytes]:
    return (passes.one_side(path.read_text(), "+").encode() for path in sorted(TESTS.glob("opt/**/*.ir")))


def packages() -> Iterator[bytes]:
    command = '<Commands><Command Name="greet" EntryPoint="a.dll" Runner="dotnet" /></Commands>'
    others = '<RuntimeIdentifierPackages><P RuntimeIdentifier="win-x64" Id="Other" /></RuntimeIdentifierPackages>'
    entries = {"Tool.nuspec": nuspec("Tool", '<packageTypes><packageType name="DotnetTool" /></packageTypes>')}
    for folder in "tools/net9.0/any", "tools/netcoreapp3.1/any", "tools/any/linux-x64":
        entries[f"{folder}/DotnetToolSettings.xml"] = f"<DotNetCliTool>{command}{others}</DotNetCliTool>"
        entries[f"{folder}/de/.%2E./a.dll"] = "MZ"
        for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
            archive = io.BytesIO()
            with zipfile.ZipFile(archive, "w") as package:
                for name, contents in entries.items():
                    package.writestr(zipfile.ZipInfo(name), contents, method)
            yield archive.getvalue()


def objects() -> Iterator[bytes]:
    sources = sorted((TESTS / "backend/native/linking").glob("*.[cs]*"))
    with tempfile.TemporaryDirectory() as folder:
        for flag in "-fPIC", "-fPIE", "-fno-pic":
            for source in sources:
                if source.suffix != ".cs":
                    must(["gcc", "-c", "-O2", "-fcommon", flag, source], Path(folder))
            must(["ar", "rcs", "more.a", "member.o", "registers.o"], Path(folder))
            yield from (path.read_bytes() for path in sorted(Path(folder).iterdir()))


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "assembly": assemblies,
    "pdb": pdbs,
    "package": packages,
    "ir": ir_texts,
    "object": objects,
}
