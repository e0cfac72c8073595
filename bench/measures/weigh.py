"""What a build costs and gives: compile time, the size without a symbol table, and the whole of a short run."""

import json
import shlex
import statistics
import tempfile
from pathlib import Path

from harness.common import Failure, must
from harness.programs import check_run, exit_code, words

from .builds import aot_native_seconds, build_with_aot, cost_of, least, pencil_command
from .report import EVERYDAY, Report, Settings, machine, progress, table

Figures = tuple[float, float, float]  # Milliseconds to compile, kilobytes, and milliseconds to run.


def figures(source: Path, executable: Path, compile_seconds: float, folder: Path) -> Figures:
    command = shlex.join([str(executable), *words(source, "args")])
    runs = ["--shell=none", "--ignore-failure", "--min-runs=3", "--max-runs=200"]
    must(["hyperfine", *runs, "--export-json=times.json", command], folder)
    result = json.loads((folder / "times.json").read_text())["results"][0]
    if set(result["exit_codes"]) != {exit_code(source)}:
        raise Failure(f"{executable} exited with {set(result['exit_codes'])}, expected {exit_code(source)}")
    return compile_seconds * 1000, executable.stat().st_size / 1000, result["min"] * 1000


def weigh(source: Path, settings: Settings) -> list[float]:
    """pencil's figures, and then those over NativeAOT's."""
    progress(f"weigh {source.stem}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        build = pencil_command(source, folder / "app")
        compile_seconds = least([cost_of(build) for _ in range(settings.runs)]).seconds
        # Of NativeAOT's run only the exit code is checked: some of its exception messages are not .NET's.
        check_run(source, [folder / "app"], None)
        ours = figures(source, folder / "app", compile_seconds, folder)
        if not settings.with_aot:
            return list(ours)
        executable = build_with_aot(source, for_speed=False)
        theirs = figures(source, executable, aot_native_seconds(executable), folder)
    return [*ours, *(mine / other for mine, other in zip(ours, theirs))]


def measure(settings: Settings) -> Report | None:
    sources = [source for source in settings.sources(EVERYDAY) if not source.with_suffix(".in").exists()]
    results = {f"`{source.stem}`": weigh(source, settings) for source in sources}
    if not results:
        return None
    results["Geometric mean"] = [statistics.geometric_mean(column) for column in zip(*results.values())]
    columns = {"Compile, ms": 0, "Size, kB": 0, "Run, ms": 2}  # With the digits after the point.
    if settings.with_aot:
        columns |= {"Compile / NativeAOT": 3, "Size / NativeAOT": 2, "Run / NativeAOT": 2}
    rows = [
        [name, *(f"{value:.{digits}f}" for value, digits in zip(values, columns.values()))]
        for name, values in results.items()
    ]
    return Report(f"{table(['Program', *columns], rows)}\n\n{machine()}")
