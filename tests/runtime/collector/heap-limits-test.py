"""The collector's settings, from runtimeconfig.json and from the environment."""

import json
from pathlib import Path

from harness.assemblies import runtime_config
from harness.commands import pencil, place
from harness.common import run

REPORT = """
GCMemoryInfo info = GC.GetGCMemoryInfo();
var kept = new List<byte[]>();
try
{
    while (kept.Count < 100)
        kept.Add(new byte[1 << 20]);
}
catch (OutOfMemoryException)
{
    kept.Clear();
}
Console.WriteLine($"{info.TotalAvailableMemoryBytes >> 20} {info.HighMemoryLoadThresholdBytes >> 20} "
    + $"{kept.Count > 0} {System.Runtime.GCSettings.LatencyMode}");
"""

GIGABYTE = {"DOTNET_GCTotalPhysicalMemory": "40000000"}


def build(folder: Path, settings: dict[str, object]) -> Path:
    assembly = place(folder, "report.cs", REPORT)
    switches = settings | {"System.Globalization.Invariant": True}
    assembly.with_suffix(".runtimeconfig.json").write_text(json.dumps(runtime_config(switches)))
    pencil(folder, "build", assembly, "-o", "report")
    return folder / "report"


def report(program: Path, **variables: str) -> str:
    outcome = run([program], env={**GIGABYTE, **variables})
    assert outcome.code == 0, outcome
    return outcome.stdout.strip()


def test_the_environment_limits_the_heap(folder: Path) -> None:
    program = build(folder, {})
    assert report(program) == "768 921 True Interactive"
    assert report(program, DOTNET_GCHeapHardLimit="0x4000000") == "64 921 False Interactive"
    assert report(program, COMPlus_GCHeapHardLimitPercent="8") == "81 921 False Interactive"
    assert report(program, DOTNET_GCHighMemPercent="32", DOTNET_gcConcurrent="0") == "768 512 True Batch"
    parts = {"DOTNET_GCHeapHardLimitSOH": "2000000", "DOTNET_GCHeapHardLimitLOH": "3000000"}
    assert report(program, **parts) == "80 921 False Interactive"


def test_the_configuration_limits_the_heap_unless_the_environment_does(folder: Path) -> None:
    program = build(folder, {"System.GC.HeapHardLimit": 50 << 20, "System.GC.Concurrent": False})
    assert report(program) == "50 921 False Batch"
    assert report(program, DOTNET_GCHeapHardLimit="10000000") == "256 921 True Batch"
    program = build(folder, {"System.GC.HeapHardLimitPercent": "25", "System.GC.HighMemoryPercent": 50})
    assert report(program) == "256 512 True Interactive"
