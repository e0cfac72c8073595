"""A program with Entity Framework Core and SQLite prints what it prints on .NET."""

import os
from pathlib import Path

from harness.commands import pencil
from harness.common import ROOT, difference, must

TARGET = "build/nuget-orders/out/orders.dll"


def test_entity_framework_core(folder: Path) -> None:
    pencil(folder, "build", ROOT / TARGET, "--strict")
    assert sorted(os.listdir(folder)) == ["libe_sqlite3.so", "orders"]
    expected, actual = must(["dotnet", ROOT / TARGET], folder).stdout, must([folder / "orders"], folder).stdout
    assert "Left: 7 orders" in expected and actual == expected, difference(expected, actual)
