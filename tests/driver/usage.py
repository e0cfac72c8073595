"""The command line itself."""

from pathlib import Path

from harness.commands import pencil, refused
from harness.common import ROOT


def test_help_names_every_command(folder: Path) -> None:
    for arguments in (["--help"], ["help"], ["build", "app.dll", "-h"]):
        shown = pencil(folder, *arguments).stdout
        assert all(f"pencil {command} " in shown for command in ("build", "ir", "why", "opt", "passes"))


def test_the_manual_has_every_flag_of_the_help(folder: Path) -> None:
    manual = (ROOT / "docs/command-line.md").read_text()
    flags = [
        line.split()[0].rstrip(",") for line in pencil(folder, "--help").stdout.splitlines() if line.startswith("  -")
    ]
    assert flags and [flag for flag in flags if f"`{flag}" not in manual] == []


def test_bad_usage_exits_with_2(folder: Path) -> None:
    for arguments, phrase in {
        "": "a command is needed",
        "compile a.dll": "unknown command 'compile'",
        "build": "needs an assembly",
        "build a.dll b.dll": "does not expect 'b.dll'",
        "build a.dll --fast": "unknown flag --fast",
        "build a.dll -x": "unknown flag -x",
        "build a.dll -o": "-o needs a value",
        "build a.dll --strip=yes": "--strip takes no value",
        "build a.dll -O3": "not '3'",
        "build a.dll -j 0": "-j takes a number",
        "build a.dll -j two": "not 'two'",
        "build a.dll --cpu arm": "not 'arm'",
        "build a.dll --disable nothing": "no pass named 'nothing'",
        "build a.dll --disable ssa": "cannot be disabled",
        "build a.dll --method Main": "does not take --method",
        "ir a.dll --after nothing": "no pass named 'nothing'",
        "ir a.dll --after gnv": "Did you mean 'gvn'",
        "ir a.dll --after Reg-Alloc": "Did you mean 'regalloc'?",
        "build a.dll --disable inlining": "Did you mean 'inline'?",
        "build a.dll --bisect -1": "--bisect takes a number",
        "ir a.dll --diff --format dot": "cannot show --diff",
        "why a.dll": "needs a part of the name",
        "opt a.ir --passes ssa,nothing": "no pass named 'nothing'",
    }.items():
        refused(folder, arguments.split(), phrase, code=2)


def test_what_is_not_built_is_refused_by_name(folder: Path) -> None:
    for flag in ("-g", "--emit obj"):
        refused(folder, ["ir", "a.dll", *flag.split()], f"{flag} is not supported", code=2)
    refused(folder, ["size", "a.dll"], "'pencil size' is not supported", code=2)
