"""The runtime beside .NET's: pools, locks, threads, awkward heaps, and the collector's longest pause."""

import tempfile
from pathlib import Path

from harness.common import ROOT, Command, must
from harness.programs import assembly_of

from .builds import pencil_command
from .race import take_turns
from .report import Report, Settings, machine, progress, table

PAUSES = ROOT / "bench/pauses/large_cache.cs"


def commands_for(source: Path, folder: Path) -> dict[str, Command]:
    progress(f"costs {source.stem}")
    must(pencil_command(source, folder / "pencil"))
    return {"pencil": [folder / "pencil"], "JIT": ["dotnet", assembly_of(source)]}


def measure(settings: Settings) -> Report | None:
    rows = []
    parts = []
    with tempfile.TemporaryDirectory() as scratch:
        for source in settings.sources(ROOT / "bench/costs"):
            ours, theirs = take_turns(source, commands_for(source, Path(scratch)), settings.runs).values()
            ratios = ours.seconds / theirs.seconds, ours.kilobytes / theirs.kilobytes
            rows.append([f"`{source.stem}`", *(f"{ratio:.2f}" for ratio in ratios)])
        if rows:
            parts.append(table(["Program", "Time / JIT", "Memory / JIT"], rows))
        if settings.only in PAUSES.stem:
            own, peer = (float(must(command).stdout) for command in commands_for(PAUSES, Path(scratch)).values())
            parts.append(f"The longest pause is {own:.0f} ms, which is {own / peer:.2f} of `dotnet`'s.")
    return Report("\n\n".join([*parts, machine()])) if parts else None
