"""Assemblies that an open program loads while it runs."""

import json
import shutil
from pathlib import Path

from harness.assemblies import assemble
from harness.commands import pencil
from harness.common import TESTS, must, run

SOURCES = TESTS / "late/loading/plug-ins"
SETTINGS = {"System.Globalization.Invariant": True, "System.Globalization.PredefinedCulturesOnly": False}


def compiled(name: str, *flags: str) -> Path:
    return assemble(f"{name}.cs", (SOURCES / f"{name}.cs").read_text(), flags)


def put(path: Path, source: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, path)


def lay_out(folder: Path) -> None:
    """The host goes in app/, and what it loads in plug-ins/."""
    contract, helper, extra = (compiled(name, "-t:library") for name in ("contract", "helper", "extra"))
    host = compiled("host", f"-r:{contract}", f"-r:{extra}")
    italian = assemble("plugin.resources.cs", '[assembly: System.Reflection.AssemblyCulture("it")]', ["-t:library"])
    for place, source in {
        "app/host.dll": host,
        "app/contract.dll": contract,
        "plug-ins/extra.dll": extra,
        "plug-ins/old/helper.dll": compiled("helper", "-t:library", "-d:OLD"),
        "plug-ins/new/plugin.dll": compiled("plugin", "-t:library", f"-r:{contract}", f"-r:{helper}"),
        "plug-ins/new/plugin.deps.json": SOURCES / "plugin.deps.json",
        "plug-ins/new/helper.dll": helper,
        "plug-ins/new/contract.dll": contract,
        "plug-ins/new/it/plugin.resources.dll": italian,
        "plug-ins/new/portable.dll": extra,
        "plug-ins/new/runtimes/unix/lib/net8.0/portable.dll": extra,
        "plug-ins/new/runtimes/linux-x64/native/libnumbers.so": extra,
    }.items():
        put(folder / place, source)
    config = json.loads(host.with_suffix(".runtimeconfig.json").read_text())
    config["runtimeOptions"]["configProperties"] = SETTINGS
    (folder / "app/host.runtimeconfig.json").write_text(json.dumps(config))


def test_plug_ins_load_as_on_dotnet(folder: Path) -> None:
    lay_out(folder)
    expected = must(["dotnet", "app/host.dll", folder / "plug-ins"], folder).stdout
    assert "own helpers: helper 2 Money" in expected, expected
    pencil(folder, "build", "app/host.dll", "-O0", "-o", "host")
    shutil.rmtree(folder / "app")
    assert must([folder / "host", folder / "plug-ins"], folder).stdout == expected


def test_damaged_plug_ins_only_throw(folder: Path) -> None:
    pencil(folder, "build", compiled("prober"), "-o", "prober")
    outcome = run([folder / "prober", compiled("victim", "-t:library"), "1", "100"], folder)
    assert outcome.code == 0, f"with the seed {outcome.stderr[-300:]}"
    faults, count, last = outcome.stdout.splitlines()
    assert {"BadImageFormatException", "InvalidProgramException", "TypeLoadException"} <= set(faults.split()), faults
    assert "NullReference" not in faults and "AccessViolation" not in faults, faults
    assert int(count.split()[1]) > 1000, count
    assert last == "0 shape 9 63 1 4 2", last
