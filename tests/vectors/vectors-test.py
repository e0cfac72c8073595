"""Vector instructions give what .NET does. docs/vectors.md names the variables that ask for a longer run."""

import os
from pathlib import Path

from harness.assemblies import assemble
from harness.commands import output_of, pencil
from harness.common import TESTS, difference, must, run
from vectors.loops import generate


def compare_with_dotnet(folder: Path, text: str, line_count: int) -> Path:
    assembly = assemble("vectors.cs", text)
    expected = run(["dotnet", assembly], env=os.environ | {"DOTNET_EnableAVX512": "0"}).stdout
    assert expected.count("\n") == line_count
    pencil(folder, "build", assembly, "--verify", "--strict", "-o", "vectors")
    actual = output_of(folder / "vectors")
    assert actual == expected, difference(expected, actual)
    return assembly


def test_every_method_on_vectors(folder: Path) -> None:
    generator = TESTS / "vectors/every-method.cs"
    stride = os.environ.get("PENCIL_LANE_STRIDE", "5")
    text = must(["dotnet", assemble(generator.name, generator.read_text()), stride]).stdout
    compare_with_dotnet(folder, text, text.count("&Case"))


def test_random_loops(folder: Path) -> None:
    count = int(os.environ.get("PENCIL_SEEDS", "300"))
    assembly = compare_with_dotnet(folder, generate(range(count)), count)
    functions = pencil(folder, "ir", assembly, "--method", "Program.Loop", "--after", "vectorise").stdout
    assert sum("v32" in function for function in functions.split("\nfunction ")) > count / 4
