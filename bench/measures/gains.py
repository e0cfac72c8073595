"""What each of the defining passes saves: every program is built with it and without it."""

import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.common import must

from .builds import pencil_command
from .report import BENCH, EVERYDAY, Report, Settings, progress, table

OPTIONAL = ["forward", "forward-late", "fold-memory", "preinit", "simplify-phis", "gvn", "merge-functions"]
REQUIRED = ["split-edges", "dead-blocks", "order"]


@dataclass
class Totals:
    instructions: int = 0
    size_in_bytes: int = 0
    changes: Counter[str] = field(default_factory=Counter)  # By pass: its runs that changed a method.
    growth: Counter[str] = field(default_factory=Counter)  # By pass: the instructions that it added to the IR.


def count_instructions(executable: Path) -> int:
    """Padding is left out."""
    listing = must(["objdump", "--disassemble", "--no-show-raw-insn", "--no-addresses", executable]).stdout
    return len(re.findall(r"^\t(?!int3|nop|xchg +%ax,%ax|cs nop|data16)", listing, re.MULTILINE))


def build_all(sources: Sequence[Path], *flags: str) -> Totals:
    totals = Totals()
    with tempfile.TemporaryDirectory() as scratch:
        executable = Path(scratch) / "app"
        for source in sources:
            statistics = must(pencil_command(source, executable, "--stats", *flags)).stderr
            totals.instructions += count_instructions(executable)
            totals.size_in_bytes += executable.stat().st_size
            for name, count, growth in re.findall(r"^  (\S+) +\S+ +\d+ +(\d+) +([-+]\d+)$", statistics, re.MULTILINE):
                totals.changes[name] += int(count)
                totals.growth[name] += int(growth)
    return totals


def saving(without: int, with_it: int) -> str:
    return f"{without - with_it:,} ({(without - with_it) / without:.1%})"


def measure(settings: Settings) -> Report | None:
    groups = {name: settings.sources(folder) for name, folder in {"everyday": EVERYDAY, "bench": BENCH}.items()}
    usual = {name: build_all(sources) for name, sources in groups.items() if sources}
    if not usual:
        return None
    rows = []
    for name in OPTIONAL + REQUIRED:
        progress(f"gains {name}")
        row = [f"`{name}`", f"{sum(totals.changes[name] for totals in usual.values()):,}"]
        row.append(f"{sum(totals.growth[name] for totals in usual.values()):+,}")
        for group, totals in usual.items():
            if name in REQUIRED:
                row += ["required"] * 2
                continue
            other = build_all(groups[group], "--disable", name)
            row += [saving(other.instructions, totals.instructions), saving(other.size_in_bytes, totals.size_in_bytes)]
        rows.append(row)
    wholes = [f"{whole:,}" for totals in usual.values() for whole in (totals.instructions, totals.size_in_bytes)]
    heads = [f"{group}: {unit} saved" for group in usual for unit in ("instructions", "bytes")]
    return Report(
        table(["Pass", "Changes", "IR instructions", *heads], [*rows, ["Left with all passes", "", "", *wholes]]),
        "passes.md",
    )
