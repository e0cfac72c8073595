"""Whole applications with packages: what their builds cost, and their jobs beside `dotnet`. Each output is checked."""

import re
import statistics
import tempfile
import time
from pathlib import Path

from harness.common import PENCIL, ROOT, Command, Failure, difference, must

from .builds import build_with_aot, processor_cost_of, publish
from .report import EVERYDAY, Report, Settings, machine, progress, table

APPS = sorted([*(ROOT / "bench/apps").iterdir(), ROOT / "tests/nuget/orders"], key=lambda folder: folder.name)

Figures = dict[str, float]


def folders_of(assembly: Path) -> list[Path]:
    """Those whose assemblies `dotnet` needs for it: its own, and its frameworks."""
    wanted = assembly.with_suffix(".runtimeconfig.json").read_text() + "Microsoft.NETCore.App"
    installed = re.findall(r"^(\S+) (10\.\S+) \[(.*)\]$", must(["dotnet", "--list-runtimes"]).stdout, re.MULTILINE)
    newest = {name: Path(folder, version) for name, version, folder in installed if name in wanted}
    return [assembly.parent, *newest.values()]


def aot_seconds(assembly: Path, scratch: Path) -> float:
    """NativeAOT's compiler gets the options that the SDK gives it for hello. What it makes need not work."""
    project = build_with_aot(EVERYDAY / "hello.cs", for_speed=False).parents[1]
    options = next(project.rglob("*.ilc.rsp")).read_text().splitlines()[1:]
    options = [
        line for line in options if not re.match(r"-o:|-g$|--exportsfile|--root:|--(no)?singlewarnassembly", line)
    ]
    references = [
        dll for folder in folders_of(assembly) if "NETCore" not in str(folder) for dll in folder.glob("*.dll")
    ]
    lines = [str(assembly), f"-o:{scratch}/aot.o", *options, *(f"-r:{dll}" for dll in references)]
    (scratch / "options").write_text("\n".join(lines))
    packages = next(line for line in options if "nativeaot" in line and line.startswith("-r:"))[3:].split(
        "/microsoft.netcore"
    )[0]
    compiler = max(Path(packages).glob("runtime.linux-x64.microsoft.dotnet.ilcompiler/10.*/tools/ilc"))
    return processor_cost_of([compiler, f"@{scratch}/options"], project).seconds


def timed_job(command: Command, folder: Path) -> tuple[float, str]:
    start = time.perf_counter()
    output = must(command, folder).stdout
    return time.perf_counter() - start, output


def job_figures(assembly: Path, executable: Path, runs: int) -> Figures:
    folder, log = executable.parent, executable.with_name("late.log")
    jobs = [(timed_job([executable], folder), timed_job(["dotnet", assembly], folder)) for _ in range(runs)]
    for (_, ours), (_, theirs) in jobs:
        if ours != theirs:
            raise Failure(f"{assembly.stem} differs from dotnet\n{difference(theirs, ours)}")
    logged_seconds, _ = timed_job(["env", f"PENCIL_LATE_LOG={log}", executable], folder)
    late_seconds = sum(float(line.split()[0]) for line in log.read_text().splitlines()) / 1000
    return {
        "Job / `dotnet`": min(ours for (ours, _), _ in jobs) / min(theirs for _, (theirs, _) in jobs),
        "Share compiling late": late_seconds / logged_seconds,
    }


def figures_of(app: Path, settings: Settings) -> Figures:
    progress(f"apps {app.name}")
    assembly = publish(app)
    with tempfile.TemporaryDirectory() as scratch:
        executable = Path(scratch, assembly.stem)
        build = processor_cost_of([PENCIL, "build", assembly, "--strip", "-o", executable])
        size = executable.stat().st_size
        needed = sum(dll.stat().st_size for folder in folders_of(assembly) for dll in folder.glob("*.dll"))
        figures = {"Build, CPU s": build.seconds, "Peak, GB": build.kilobytes / 1e6, "File, MB": size / 1e6}
        if settings.with_aot:
            figures["Compile / NativeAOT"] = build.seconds / aot_seconds(assembly, Path(scratch))
        return figures | {"Size / `dotnet`": size / needed} | job_figures(assembly, executable, settings.runs)


def measure(settings: Settings) -> Report | None:
    rows = {f"`{app.name}`": figures_of(app, settings) for app in APPS if settings.only in app.name}
    if not rows:
        return None
    heads = list(next(iter(rows.values())))
    rows["Geometric mean"] = {head: statistics.geometric_mean(row[head] for row in rows.values()) for head in heads}
    cells = [[name, *(f"{value:.{2 if value < 3 else 1}f}" for value in row.values())] for name, row in rows.items()]
    return Report(f"{table(['Application', *heads], cells)}\n\n{machine()}")
