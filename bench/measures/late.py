"""What it costs to be open: size, start-up, and the speed of late and of early code. Each run's output is checked."""

import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from harness.common import ROOT, Command, must
from harness.programs import assembly_of, check_run

from .builds import cost_of, pencil_command
from .report import BENCH, Report, Settings, machine, progress, table

LATE = ROOT / "bench/late"
REFLECTION = ROOT / "tests/programs/reflection"
REFLECTING = ["expression_filter", "json_save_game", "mini_test_runner", "service_container"]
CHURNED = 200_000

Row = tuple[str, float]


def build(source: Path, executable: Path, *flags: str) -> Path:
    progress(f"late {source.stem} {' '.join(flags)}")
    must(pencil_command(source, executable, *flags))
    return executable


def time_ratio(source: Path, commands: Sequence[Command], runs: int) -> float:
    """The first command's fastest run over the second's. They take turns."""
    seconds: list[list[float]] = [[] for _ in commands]
    for _ in range(runs):
        for command, times in zip(commands, seconds):
            start = time.perf_counter()
            check_run(source, command, None)
            times.append(time.perf_counter() - start)
    return min(seconds[0]) / min(seconds[1])


def megabytes(executable: Path) -> float:
    return executable.stat().st_size / 1e6


def list_rows(source: Path, folder: Path, runs: int) -> list[Row]:
    executable = build(source, folder / "app")
    ratio = time_ratio(source, [[executable], ["dotnet", assembly_of(source)]], runs)
    return [("`list_of`: size, MB", megabytes(executable)), ("`list_of`: time / `dotnet`'s", ratio)]


def loop_rows(source: Path, folder: Path, runs: int) -> list[Row]:
    executable = build(source, folder / "app")
    ratio = time_ratio(source, [[executable, "Late"], [executable, "Early"]], runs)
    return [("`hot_loop`: time in a late instance / in an early one", ratio)]


def dynamic_loop_rows(source: Path, folder: Path, runs: int) -> list[Row]:
    executable = build(source, folder / "app")
    ratio = time_ratio(source, [[executable, "Late"], [executable, "Early"]], runs)
    return [("`dynamic_loop`: time in a `DynamicMethod` / compiled ahead", ratio)]


def churn_rows(source: Path, folder: Path, _runs: int) -> list[Row]:
    """It runs long, and its peak hardly varies, so once is enough. It fails if a method gives a wrong result."""
    executable = build(source, folder / "app")
    ours, fewer = (cost_of([executable, str(count)]) for count in (CHURNED, CHURNED // 10))
    theirs = cost_of(["dotnet", assembly_of(source), str(CHURNED)])
    return [
        (f"`dynamic_churn`: peak memory for {CHURNED:,} methods / `dotnet`'s", ours.kilobytes / theirs.kilobytes),
        ("`dynamic_churn`: that memory / the same for a tenth of them", ours.kilobytes / fewer.kilobytes),
        ("`dynamic_churn`: time / `dotnet`'s", ours.seconds / theirs.seconds),
    ]


def open_ratio(source: Path, folder: Path, runs: int) -> float:
    return time_ratio(source, [[build(source, folder / "open", "--open")], [build(source, folder / "closed")]], runs)


FIGURES = {"list_of": list_rows, "hot_loop": loop_rows, "dynamic_loop": dynamic_loop_rows, "dynamic_churn": churn_rows}


def measure(settings: Settings) -> Report | None:
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, measure_one in FIGURES.items():
            if settings.only in name:
                rows += measure_one(LATE / f"{name}.cs", folder, settings.runs)
        for source in settings.sources(REFLECTION):
            if source.stem in REFLECTING:
                rows.append((f"`{source.stem}`: size, MB", megabytes(build(source, folder / "app"))))
        ratios = {source.stem: open_ratio(source, folder, settings.runs) for source in settings.sources(BENCH)}
    rows += [(f"`{name}`: time open / closed", ratio) for name, ratio in ratios.items()]
    if ratios:
        rows.append(("Geometric mean of those", statistics.geometric_mean(ratios.values())))
    cells = [[name, f"{value:.2f}"] for name, value in rows]
    return Report(f"{table(['Figure', 'Value'], cells)}\n\n{machine()}") if rows else None
