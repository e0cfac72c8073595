"""Programs in F# and Visual Basic: tests/languages/NAME.fs or .vb must print NAME.out, here and on .NET."""

import json
import os
import re
import shutil
from pathlib import Path

from harness.assemblies import RUNTIME_CONFIG
from harness.commands import pencil
from harness.common import TESTS, must, run
from harness.programs import CONFIGURATIONS, check_run


def compile_source(folder: Path, source: Path) -> Path:
    version, root = re.findall(r"^(10\.\S*) \[(.*)\]$", must(["dotnet", "--list-sdks"]).stdout, re.MULTILINE)[-1]
    sdk = Path(root) / version
    references = max(sdk.parents[1].glob("packs/Microsoft.NETCore.App.Ref/10.*/ref/net10.0"))
    assembly = folder / source.with_suffix(".dll").name
    flags = ["--nologo", f"--out:{assembly}", "--optimize+", *(f"-r:{path}" for path in references.glob("*.dll"))]
    if source.suffix == ".fs":
        core = shutil.copy(sdk / "FSharp/FSharp.Core.dll", folder)
        flags += [f"-r:{core}", "--noframework", "--targetprofile:netcore", "--tailcalls+", "--nocopyfsharpcore"]
        compiler = sdk / "FSharp/fsc.dll"
    else:
        flags = [flag.replace("--", "-", 1) if flag.startswith("--") else flag for flag in flags]
        flags += [
            "-noconfig",
            "-optioninfer+",
            "-nostdlib",
            f"-vbruntime:{references}/Microsoft.VisualBasic.Core.dll",
            '-define:_MYTYPE="Empty"',
        ]
        compiler = sdk / "Roslyn/bincore/vbc.dll"
    outcome = run(
        ["dotnet", compiler, *flags, source], env={**os.environ, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    )
    assert outcome.code == 0, outcome
    assembly.with_suffix(".runtimeconfig.json").write_text(json.dumps(RUNTIME_CONFIG))
    return assembly


def check(folder: Path, name: str, configurations: list[str], *flags: str) -> None:
    source = TESTS / "languages" / name
    assembly = compile_source(folder, source)
    check_run(source, ["dotnet", assembly], None)
    for configuration in configurations:
        pencil(folder, "build", assembly, "-o", "program", *flags, *CONFIGURATIONS[configuration])
        check_run(source, [folder / "program"], {})


def test_fsharp_tail_calls_take_no_stack(folder: Path) -> None:
    check(folder, "tail_calls.fs", ["O2", "O0"], "--strict")


def test_fsharp(folder: Path) -> None:
    check(folder, "expressions.fs", ["O0"], "--strict")


def test_visual_basic(folder: Path) -> None:
    check(folder, "library_loans.vb", ["O0"], "--strict")
