"""pencil size."""

import json
import re
from pathlib import Path
from typing import Any

from harness.commands import pencil, place, refused
from harness.common import TESTS

TABLES = """
namespace Shop.Stock;
static class Prices
{
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    static char Letter(int index) => "%s"[index];
    static int Main(string[] args) => Letter(args.Length) + new List<string>(args).Count;
}""" % (
    "x" * 20_000
)
ADDER = """
static class Program
{
    static System.Func<int, int> Adder(int amount) => value => value + amount;
    static int Main(string[] args) => Adder(args.Length)(1);
}
"""


def child(node: Any, *names: str) -> Any:
    for name in names:
        (node,) = [each for each in node["children"] if each["name"] == name]
    return node


def check_sums(node: Any) -> None:
    sizes = [each["bytes"] for each in node.get("children", [node])]
    assert sum(sizes) == node["bytes"] >= node["code"] and sizes == sorted(sizes, reverse=True), node["name"]
    for each in node.get("children", []):
        check_sums(each)


def test_every_byte_of_the_file_has_one_owner(folder: Path) -> None:
    place(folder, "shop.cs", TABLES)
    for flags in (["-O0"], ["-Os", "--strip"], ["--target", "uefi"]):
        tree = json.loads(pencil(folder, "size", "shop.dll", "--format", "json", *flags).stdout)
        pencil(folder, "build", "shop.dll", *flags)
        assert tree["bytes"] == (folder / "shop").stat().st_size
        check_sums(tree)
        assert 40_000 < child(tree, "shop", "Shop.Stock", "Prices", "Letter")["bytes"] < 41_000
        assert child(tree, "[runtime]")["code"] > 0 and child(tree, "[stack traces and tables]")["bytes"] > 0
        assert child(tree, "System.Private.CoreLib", "System.Collections.Generic", "List`1")["bytes"] > 0
    text = pencil(folder, "size", "shop.dll", "--invariant").stdout
    assert text.split("Type\n")[1].splitlines()[0].endswith("%  Shop.Stock.Prices"), text
    refused(folder, ["size", "shop.dll", "-o", "shop.dll"], "one of the inputs")


def test_against_names_what_has_grown_and_what_is_gone(folder: Path) -> None:
    flags = ["-O0", "--invariant"]
    place(folder, "shop.cs", TABLES.replace("Letter", "Glyph").replace("x" * 15_000, ""))
    report = pencil(folder, "size", "shop.dll", "--format", "json", *flags).stdout
    (folder / "last week.json").write_text(report.replace("\n", "\r\n"), encoding="utf-16")
    against = ["size", "shop.dll", "--against", "last week.json", *flags]
    assert re.fullmatch(r"shop has \d+ bytes, as in last week.json.\n", pencil(folder, *against).stdout)
    place(folder, "shop.cs", TABLES)
    text = pencil(folder, *against).stdout
    members = text.split("Member\n")[1].splitlines()
    assert re.match(r"shop has \d+ bytes, \d{5} \(.*%\) more than in last week.json.\n", text), text
    assert re.fullmatch(r" +\+(40\d+) +0 +\1  Shop.Stock.Prices.Letter \(new\)", members[0]), text
    assert re.fullmatch(r" +-(10\d+) +\1 +0  Shop.Stock.Prices.Glyph \(gone\)", members[-1]), text
    tree = json.loads(pencil(folder, *against, "--format", "json").stdout)
    check_sums(tree)
    assert tree["before"] == json.loads(report)["bytes"], tree["before"]
    refused(folder, [*against, "-o", "last week.json"], "one of the inputs")


def test_against_reads_a_report_of_the_last_release_and_refuses_other_files(folder: Path) -> None:
    place(folder, "stored.cs", ADDER)
    stored = TESTS / "driver/views/stored/sizes.json"
    tree = json.loads(pencil(folder, "size", "stored.dll", "-O0", "--against", stored, "--format", "json").stdout)
    earlier = child(json.loads(stored.read_text()), "stored", "[global]")
    (program,) = child(tree, "stored", "[global]")["children"]
    lambda_bytes = child(earlier, "Program.<>c__DisplayClass0_0", "<Adder>b__0")["bytes"]
    assert program["before"] == earlier["bytes"] and child(program, "Adder.lambda0")["before"] == lambda_bytes, program
    assert all(member["bytes"] and member["before"] for member in program["children"]), program
    part = '{"name": "a", "bytes": 1, "children": [%s]}'
    for text, cause in {
        "stored has 100 bytes": "line 1",
        "[" * 100_000: "line 1",
        "[]": "it lacks a name",
        part % '{"name": "b", "bytes": -1}': "a part lacks",
        part % '{"name": "b", "bytes": 2}': "the parts of 'a' do not add up",
        part % (part % (part % (part % (part % "{}")))): "nest too deeply",
    }.items():
        (folder / "bad.json").write_text(text)
        refused(folder, ["size", "stored.dll", "--against", "bad.json"], "bad.json: it is no report", cause)
    refused(folder, ["size", "stored.dll", "--against", "missing.json"], "missing.json: cannot read it")
