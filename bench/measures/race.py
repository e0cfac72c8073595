"""Run time and peak memory. The contestants take turns, and each run's output is checked."""

import statistics
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from harness.common import Command, must
from harness.programs import assembly_of, check_run

from .builds import Cost, build_with_aot, build_with_gcc, least, pencil_command, timed_command
from .chart import ratio_chart
from .report import BENCH, Report, Settings, machine, progress, table

LEAST_RATIO = 0.5  # In a mean, so that one large win cannot carry the rest.
UNTIERED = ["env", "DOTNET_TieredCompilation=0", "DOTNET_ReadyToRun=0"]


def build_with_profile(source: Path, folder: Path) -> Path:
    """The profile is of the very run that is timed."""
    executable, profile = folder / "profiled", folder / "profile"
    must(pencil_command(source, executable, "--instrument"))
    check_run(source, ["env", f"PENCIL_PROFILE={profile}", executable], None)
    must(pencil_command(source, executable, "--profile", str(profile)))
    return executable


def contestants(source: Path, folder: Path, with_aot: bool) -> dict[str, Command]:
    must(pencil_command(source, folder / "pencil"))
    commands: dict[str, Command] = {"pencil": [folder / "pencil"], "profiled": [build_with_profile(source, folder)]}
    if with_aot:
        commands["NativeAOT"] = [build_with_aot(source, for_speed=True)]
    else:
        commands["untiered JIT"] = [*UNTIERED, "dotnet", assembly_of(source)]
    commands["JIT"] = ["dotnet", assembly_of(source)]
    if source.with_suffix(".c").exists():
        build_with_gcc(source.with_suffix(".c"), folder / "gcc")
        commands["gcc"] = [folder / "gcc"]
    return commands


def take_turns(source: Path, commands: Mapping[str, Command], runs: int) -> dict[str, Cost]:
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    with tempfile.NamedTemporaryFile() as file:
        report = Path(file.name)
        for _ in range(runs):
            for name, command in commands.items():
                start = time.perf_counter()
                check_run(source, timed_command(command, report), None)
                costs[name].append(Cost(time.perf_counter() - start, int(report.read_text())))
    return {name: least(each) for name, each in costs.items()}


def race(source: Path, settings: Settings) -> dict[str, Cost]:
    progress(f"race {source.stem}")
    with tempfile.TemporaryDirectory() as scratch:
        return take_turns(source, contestants(source, Path(scratch), settings.with_aot), settings.runs)


def cell(ratios: Mapping[str, float], program: str) -> str:
    return f"{ratios[program]:.2f}" if program in ratios else ""


def measure(settings: Settings) -> Report | None:
    results = {source.stem: race(source, settings) for source in settings.sources(BENCH)}
    if not results:
        return None
    peers = list(
        dict.fromkeys(name for costs in results.values() for name in costs if name not in ("pencil", "profiled"))
    )
    times = {
        peer: {name: costs["pencil"].seconds / costs[peer].seconds for name, costs in results.items() if peer in costs}
        for peer in peers
    }
    memory = {name: costs["pencil"].kilobytes / costs[peers[0]].kilobytes for name, costs in results.items()}
    profiled = {name: costs["profiled"].seconds / costs["JIT"].seconds for name, costs in results.items()}
    columns = [*times.values(), profiled]
    rows = [
        [f"`{name}`", f"{costs['pencil'].seconds:.3f}", *(cell(ratios, name) for ratios in [*columns, memory])]
        for name, costs in results.items()
    ]
    means = [statistics.geometric_mean(max(ratio, LEAST_RATIO) for ratio in each.values()) for each in columns]
    means.append(statistics.geometric_mean(memory.values()))
    rows.append(["Geometric mean", "", *(f"**{mean:.2f}**" for mean in means)])
    heads = [
        "Program",
        "pencil, s",
        *(f"Time / {peer}" for peer in peers),
        "With a profile / JIT",
        f"Memory / {peers[0]}",
    ]
    chart = ratio_chart("pencil's run time over each peer's: shorter is faster", list(results), times)
    return Report(f"{table(heads, rows)}\n\n{machine()}", chart=chart)
