"""What a user sees on a terminal, and after a fault in pencil itself."""

import contextlib
import os
import pty
import re
import shlex
import subprocess
from pathlib import Path

from harness.commands import pencil, place_hello
from harness.common import HANG_SECONDS, PENCIL, run


def on_terminal(folder: Path, arguments: list[str], **variables: str) -> str:
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    subprocess.run([str(PENCIL), *arguments], cwd=folder, env=env, stdout=theirs, stderr=theirs, timeout=HANG_SECONDS)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    return shown.decode()


def test_colour_follows_the_terminal_and_no_color(folder: Path) -> None:
    for arguments in (["build", "absent.dll"], ["--help"]):
        assert "\033[1m" in on_terminal(folder, arguments)
        assert "\033" not in on_terminal(folder, arguments, NO_COLOR="1") + on_terminal(folder, arguments, TERM="dumb")


def test_a_slow_step_shows_progress_and_wipes_it(folder: Path) -> None:
    (folder / "dotnet").write_text("#!/bin/sh\n/bin/sleep 1.4\nexit 1")
    (folder / "dotnet").chmod(0o755)
    for part in "host/fxr", "sdk/10.0.100", "packs/Microsoft.NETCore.App.Ref/10.0.0/ref/net10.0":
        (folder / part).mkdir(parents=True)
    (folder / "app.cs").touch()
    shown = on_terminal(folder, ["build", "app.cs"], PATH=str(folder), NO_COLOR="1")
    assert re.match(r"(\r\033\[Kpencil: compiling with the .NET SDK \d+\.\d s)+\r\033\[Kpencil: error: ", shown), shown


def test_a_crash_names_the_method_and_the_pass_and_its_advice_works(folder: Path) -> None:
    place_hello(folder)
    steps = ["handle SIGSEGV nostop", "tbreak number_values", "run", "signal SIGSEGV"]
    debugger = ["gdb", "-batch", *(f"-ex={step}" for step in steps)]
    report = run([*debugger, "--args", PENCIL, "build", "hello.dll", "-j1"], folder).stderr
    assert "pencil: internal error: Segmentation fault, in the stage 'gvn' of " in report, report
    assert "add: --disable gvn" in report and not (folder / "hello").exists(), report
    pencil(folder, *shlex.split(report.split("for a report: pencil ")[1].splitlines()[0]))
    assert "function " in pencil(folder, "opt", "report.ir", "--passes", "gvn").stdout


def test_many_warnings_show_few_chains_and_name_the_input(folder: Path) -> None:
    magic = "[System.Runtime.CompilerServices.MethodImpl((short)0x1000)] static extern void M%d();"
    calls = "".join(f"if (args.Length == {index + 1}) M{index}();" for index in range(8))
    members = "".join(magic % index for index in range(8))
    (folder / "app.cs").write_text(f"class P {{ {members} static void Main(string[] args) {{ {calls} }} }}")
    for flag, chain_count in (("-O0", 5), ("--strict", 8)):
        shown = run([PENCIL, "run", "app.cs", flag], folder).stderr
        assert shown.count("warning: app.cs: not supported") == 8 and shown.count("from P.Main") == chain_count, shown
