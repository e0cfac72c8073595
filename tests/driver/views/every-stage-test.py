"""`pencil ir` shows every stage of every test program and benchmark.

One run lists all stages, and every format is drawn from those listings. So the programs take the formats in turn.
"""

import base64
import json
import re
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness.commands import pencil, place
from harness.common import PENCIL, ROOT, must
from harness.programs import assembly_of, sources

# These are about code. The other groups' time would go into compiling the framework, which is not shown, so they
# show only Main with its lambdas and local functions, unoptimised. The benchmarks are in `programs`.
WHOLE_GROUPS = ("backend", "everyday", "frontend", "il", "language", "optimiser", "programs")
SUM = (
    "static class C { public static int Sum(int[] all) { int sum = 0; foreach (int n in all) sum += n; return sum; } }"
)


def stages_in(pattern: str, shown: str) -> set[str]:
    return set(re.findall(pattern, shown, re.MULTILINE))


def check_text(shown: str) -> None:
    assert stages_in(r"^; .* after (\S+)$", shown) >= {"cil", "import", "regalloc", "asm"}
    assert not re.search(r"^    db 0x", shown, re.MULTILINE), "some bytes are no instruction"


def check_diff(shown: str) -> None:
    assert re.search(r"^\+ ", shown, re.MULTILINE) and "; unchanged by " in shown


def check_graph(shown: str) -> None:
    assert stages_in(r'^        label=".* after (\S+)\\l"', shown) >= {"cil", "import", "regalloc", "asm"}
    assert shown.endswith("    }\n}\n")


def sheets_of(page: str) -> dict[str, str]:
    methods = json.loads(re.split(r'<script id="data"[^>]*>|</script>', page)[1])["methods"]
    return {method["name"]: zlib.decompress(base64.b64decode(method["sheet"] + "==")).decode() for method in methods}


def check_page(shown: str) -> None:
    sheets = sheets_of(shown)
    assert sheets
    for name, text in sheets.items():
        sheet = json.loads(text)
        names = [stage["name"] for stage in sheet["stages"]]
        labels = [block[0] for block in sheet["stages"][-1]["blocks"]]
        assert len(labels) == len(set(labels)), (name, labels)
        assert names[0] == "cil" and names[-2:] == ["regalloc", "asm"], (name, names)


FORMS: list[tuple[list[str], Callable[[str], None]]] = [
    (["--after", "all"], check_text),
    (["--format", "html"], check_page),
    (["--after", "all", "--format", "dot"], check_graph),
    (["--after", "all", "--diff"], check_diff),
]


def show(source: Path, turn: int, folder: Path) -> None:
    flags, check = FORMS[turn % len(FORMS)]
    extent = [] if source.parent.name in WHOLE_GROUPS else ["-O0", "--method", "Main"]
    check(pencil(folder, "ir", assembly_of(source), "-j1", *extent, *flags).stdout)


for turn, path in enumerate(sources() + sorted(ROOT.glob("bench/programs/*.cs"))):
    globals()[f"test_{path.parent.name}/{path.stem}"] = partial(show, path, turn)


def test_a_vectorised_loop_at_each_stage_and_in_each_format(folder: Path) -> None:
    place(folder, "sum.cs", SUM, ["-target:library"])
    for flags in (["--after", "regalloc"], ["--after", "asm"], *(flags for flags, _ in FORMS)):
        shown = pencil(folder, "ir", "sum.dll", *flags).stdout
        assert "vpaddd" in (sheets_of(shown)["C.Sum(int[])"] if "html" in flags else shown), flags
    for line in must([PENCIL, "passes"]).stdout.splitlines():
        name = line.split()[0]
        if name not in ("preinit", "merge-functions"):  # They work on the program, not on one method.
            assert f"; C.Sum(int[]) after {name}\n" in pencil(folder, "ir", "sum.dll", "--after", name).stdout
