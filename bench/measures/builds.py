"""Builds a program with each compiler, and times commands."""

import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.common import PENCIL, ROOT, Command, Failure, must
from harness.programs import assembly_of

PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework><ImplicitUsings>enable</ImplicitUsings>
<Nullable>annotations</Nullable><AllowUnsafeBlocks>true</AllowUnsafeBlocks><NuGetAudit>false</NuGetAudit>
<PublishAot>true</PublishAot><InvariantGlobalization>true</InvariantGlobalization>{}
</PropertyGroup></Project>"""
FOR_SPEED = "<OptimizationPreference>Speed</OptimizationPreference><IlcInstructionSet>x86-64-v3</IlcInstructionSet>"
PUBLISH = "dotnet publish --disable-build-servers -r linux-x64 -o out".split()


@dataclass(frozen=True)
class Cost:
    seconds: float
    kilobytes: int  # The peak resident size.


def timed_command(command: Command, report: Path) -> Command:
    """A child inherits the peak size of a large parent, so GNU time stands between."""
    return ["time", "--quiet", "--format=%M", f"--output={report}", *command]


def cost_of(command: Command, cwd: Path = ROOT) -> Cost:
    with tempfile.NamedTemporaryFile() as report:
        start = time.perf_counter()
        must(timed_command(command, Path(report.name)), cwd)
        return Cost(time.perf_counter() - start, int(Path(report.name).read_text()))


def processor_cost_of(command: Command, cwd: Path = ROOT) -> Cost:
    """Its seconds are those of all threads together."""
    with tempfile.NamedTemporaryFile() as report:
        must(["time", "--quiet", "--format=%U %S %M", f"--output={report.name}", *command], cwd)
        user, system, kilobytes = Path(report.name).read_text().split()
        return Cost(float(user) + float(system), int(kilobytes))


def publish(project: Path) -> Path:
    """Gives its main assembly. The project is copied, so that the SDK writes only under build/."""
    folder = ROOT / "build/bench" / project.name
    shutil.copytree(project, folder / "source", dirs_exist_ok=True)
    must(["dotnet", "publish", "--disable-build-servers", "-o", folder / "out"], folder / "source")
    return folder / "out" / f"{next(project.glob('*.csproj')).stem}.dll"


def least(costs: Sequence[Cost]) -> Cost:
    return Cost(min(cost.seconds for cost in costs), min(cost.kilobytes for cost in costs))


def pencil_command(source: Path, executable: Path, *flags: str) -> Command:
    return [PENCIL, "build", assembly_of(source), "--strip", "-o", executable, *flags]


def build_with_gcc(source: Path, executable: Path) -> None:
    must(["gcc", "-O2", "-march=x86-64-v3", "-ffp-contract=off", source, "-o", executable, "-lm"])


def build_with_aot(source: Path, for_speed: bool) -> Path:
    """The project stays in build/bench, so that publishing it again is quick."""
    folder = ROOT / "build/bench" / f"{source.stem}-{'speed' if for_speed else 'default'}"
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {"app.csproj": PROJECT.format(FOR_SPEED * for_speed), "app.cs": source.read_text()}.items():
        if not (folder / name).exists() or (folder / name).read_text() != text:
            (folder / name).write_text(text)
    try:
        must(PUBLISH, folder)
    except Failure as failure:
        raise Failure(f"NativeAOT cannot build {source.name}; --no-aot leaves it out.\n{failure}") from None
    return folder / "out/app"


def aot_native_seconds(executable: Path) -> float:
    """A publish that redoes only the native step, less one that does nothing."""
    folder = executable.parents[1]
    idle = least([cost_of(PUBLISH, folder) for _ in range(2)])
    for output in [*folder.glob("obj/**/native"), *folder.glob("bin/**/native")]:
        shutil.rmtree(output)
    seconds = cost_of(PUBLISH, folder).seconds - idle.seconds
    if seconds <= 0:
        raise Failure(f"the machine is too busy to time NativeAOT on {folder.name}")
    return seconds
