"""pencil size."""

import json
from pathlib import Path
from typing import Any

from harness.browser import in_chromium
from harness.commands import pencil, place, refused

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


def test_the_treemap_has_true_areas_and_names_stay_text(folder: Path) -> None:
    name = "<b>&amp;<!--<script>"
    place(folder, "shop.cs", TABLES).rename(folder / f"{name}.dll")
    pencil(folder, "size", f"{name}.dll", "--format", "html", "-o", "map.html")
    found = in_chromium(
        folder / "map.html",
        """
        const area = (element) => element.offsetWidth * element.offsetHeight;
        const box = (name) => all(".box").find((each) => each.textContent.startsWith(name + " "));
        const share = area(box("shop")) / area(map), wanted = root.children.find((node) => node.name == "shop").bytes / root.bytes;
        box("Prices").click();
        const inside = all("nav button").map((button) => button.textContent.split(" ")[0]), hasMethod = !!box("Letter");
        dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
        return [Math.abs(share - wanted) < 0.01, inside, hasMethod, all("nav button").length];
        """,
    )
    assert found == [True, [name, "shop", "Shop.Stock", "Prices"], True, 3], found
