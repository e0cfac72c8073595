"""The command line itself."""

import re
from pathlib import Path

from harness.commands import pencil, refused
from harness.common import ROOT

COMMANDS = "build run ir why size opt passes help version".split()


def flags_of(folder: Path, command: str) -> list[str]:
    return re.findall(r"^  (--[-a-z]+|-\w)", pencil(folder, "help", command).stdout, re.MULTILINE)


def test_help_names_every_command_and_each_has_examples(folder: Path) -> None:
    general = pencil(folder, "--help").stdout
    assert re.findall(r"^  (\w+) ", general.split("Commands:")[1].split("\n\n")[0], re.MULTILINE) == COMMANDS
    for command in COMMANDS:
        shown = pencil(folder, "help", command).stdout
        assert shown == pencil(folder, command, "--help").stdout == pencil(folder, command, "a.dll", "-h").stdout
        assert re.search(rf"Examples:.*\n  pencil (--)?{command}", shown, re.DOTALL), shown
    assert "--gdb" in flags_of(folder, "run") and "--gdb" not in flags_of(folder, "build")


def test_version(folder: Path) -> None:
    assert re.fullmatch(r"pencil \d+\.\d+\.\d+\n", pencil(folder, "--version").stdout)


def test_the_manual_has_every_flag_of_the_help(folder: Path) -> None:
    manual = (ROOT / "docs/command-line.md").read_text()
    flags = {flag for command in COMMANDS for flag in flags_of(folder, command)}
    assert flags and [flag for flag in flags if f"`{flag}" not in manual] == []


def test_bad_usage_exits_with_2(folder: Path) -> None:
    for arguments, phrase in {
        "": "a command is needed",
        "compile a.dll": "unknown command 'compile'",
        "biuld a.dll": "Did you mean 'build'?",
        "hello.cs": "Did you mean 'pencil run hello.cs'?",
        "help nothing": "unknown command 'nothing'",
        "build a.dll --traget=uefi": "unknown flag --traget. Did you mean '--target'?",
        "build a.dll --stirp": "Did you mean '--strip'?",
        "build a.dll -r linux-arm64": "cannot compile for the runtime 'linux-arm64', only for linux-x64 and",
        "run a.dll --runtime=windows": "the runtime 'windows'",
        "build a.dll -r linux-musl-x64 --emit shared": "--static cannot go with --emit",
        "build a.dll --emit obj --target uefi": "for Linux only",
        "run a.dll --name=x": "Put the program's own flags after --",
        "run a.dll --emit shared": "does not take --emit",
        "build a.dll b.dll": "does not expect 'b.dll'",
        "build a.dll --fast": "unknown flag --fast",
        "build -p Name": "-p takes NAME=VALUE",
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
        "ir a.dll --against -Os --format dot": "cannot show --against",
        "ir a.dll --against Os": "--against: it takes flags",
        "ir a.dll --against -O3": "--against: -O takes",
        "ir a.dll --against '-Os": "--against: a quote is not closed",
        "ir a.dll --against $(true)": "needs quotes",
        "ir a.dll --against --after=asm": "--after does not change how a program is compiled",
        "ir a.dll --against -pName=1": "-p cannot differ",
        "ir a.dll --open --against --closed": "--against: --closed cannot go with --open",
        "build a.dll --against -Os": "does not take --against",
        "why a.dll": "needs a part of the name",
        "opt a.ir --passes ssa,nothing": "no pass named 'nothing'",
    }.items():
        refused(folder, arguments.split(), phrase, code=2)
