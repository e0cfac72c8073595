"""What a measure is told and what it gives back, and how that gets into the docs."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.common import ROOT, Failure, must

DOCS = ROOT / "docs"
BENCH = ROOT / "bench/programs"
EVERYDAY = ROOT / "tests/programs/everyday"


@dataclass(frozen=True)
class Settings:
    only: str
    runs: int
    with_aot: bool

    def sources(self, folder: Path) -> list[Path]:
        return [source for source in sorted(folder.glob("*.cs")) if self.only in source.stem]


@dataclass(frozen=True)
class Report:
    text: str  # Markdown.
    page: str = "performance.md"
    chart: str | None = None  # SVG.


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |" for cells in [heads, *rows]]
    return "\n".join([lines[0], "|---" + "|--:" * (len(heads) - 1) + "|", *lines[1:]])


def machine() -> str:
    facts = dict(re.findall(r"^([^\t:]+)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    processor = f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']})"
    sdk = must(["dotnet", "--version"]).stdout.strip()
    gcc = must(["gcc", "-dumpfullversion"]).stdout.strip()
    return f"Measured on {processor} with {len(os.sched_getaffinity(0))} threads, .NET SDK {sdk} and gcc {gcc}."


def record(name: str, report: Report) -> None:
    """Replaces what the page has between the marks of this measure."""
    page = DOCS / report.page
    before, opening, rest = page.read_text().partition(f"<!-- bench/run {name} -->\n")
    _, closing, after = rest.partition("<!-- end -->\n")
    if not closing:
        raise Failure(f"{page} has no place for the measure '{name}'")
    page.write_text(f"{before}{opening}{report.text}\n{closing}{after}")
    if report.chart:
        (DOCS / f"{name}.svg").write_text(report.chart)
