"""Programs that do real work with popular packages print what they print on .NET."""

import shutil
from pathlib import Path

from harness.assemblies import assemble
from harness.commands import pencil
from harness.common import ROOT, TESTS, difference, must

TARGET = "build/nuget/lib/packages.dll"
PACKAGES = (ROOT / TARGET).parent


def check(folder: Path, name: str) -> None:
    libraries = sorted(PACKAGES.glob("*.dll"))
    source = TESTS / "nuget" / f"{name}.cs"
    assembly = assemble(source.name, source.read_text(), [f"-r:{library}" for library in libraries])
    for file in [*libraries, assembly, assembly.with_suffix(".runtimeconfig.json")]:
        shutil.copy(file, folder)
    pencil(folder, "build", assembly.name, "--strict")
    expected, actual = must(["dotnet", assembly.name], folder).stdout, must([folder / name], folder).stdout
    assert expected and actual == expected, difference(expected, actual)


def test_newtonsoft_json(folder: Path) -> None:
    check(folder, "newtonsoft")


def test_markdig(folder: Path) -> None:
    check(folder, "markdown")


def test_yamldotnet(folder: Path) -> None:
    check(folder, "yaml")


def test_csvhelper(folder: Path) -> None:
    check(folder, "csv")


def test_spectre_console(folder: Path) -> None:
    check(folder, "spectre")


def test_system_commandline(folder: Path) -> None:
    check(folder, "command_line")


def test_hosting_with_dependency_injection(folder: Path) -> None:
    check(folder, "hosting")
