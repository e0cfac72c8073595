"""What all kinds of test share."""

import difflib
import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TESTS = ROOT / "tests"
PENCIL_TARGET = os.environ.get("PENCIL_UNDER_TEST", "build/pencil")
PENCIL = ROOT / PENCIL_TARGET

HANG_SECONDS = 300
MOST_LINES_SHOWN = 40

Command = Sequence[str | Path]


class Failure(Exception):
    """A test fell short; the message says how."""


class Skipped(Exception):
    """The machine lacks something that tools/setup cannot always install; the message says what."""


@dataclass(frozen=True)
class Test:
    name: str
    run: Callable[[], None]
    target: str | None = PENCIL_TARGET  # What Make must build first.


@dataclass(frozen=True)
class Outcome:
    code: int  # -N for a death by signal N.
    stdout: str
    stderr: str


def name_of(path: Path) -> str:
    return str(path.relative_to(TESTS).with_suffix(""))


def decode(output: bytes) -> str:
    return output.decode(errors="backslashreplace")


def run(command: Command, cwd: Path = ROOT, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> Outcome:
    try:
        done = subprocess.run(
            command, cwd=cwd, input=stdin, env=env, capture_output=True, timeout=HANG_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{command[0]} did not end in {HANG_SECONDS} s") from None
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}") from None
    return Outcome(done.returncode, decode(done.stdout), decode(done.stderr))


def shortened(text: str) -> str:
    lines = text.splitlines()
    rest = [f"... and {len(lines) - MOST_LINES_SHOWN} more lines"] if len(lines) > MOST_LINES_SHOWN else []
    return "\n".join(lines[:MOST_LINES_SHOWN] + rest)


def must(command: Command, cwd: Path = ROOT, stdin: bytes = b"") -> Outcome:
    """Runs a command that has to succeed."""
    outcome = run(command, cwd, stdin)
    if outcome.code != 0:
        raise Failure(
            f"{Path(command[0]).name} exited with {outcome.code}\n{shortened(outcome.stderr or outcome.stdout)}"
        )
    return outcome


def difference(expected: str, actual: str) -> str:
    lines = difflib.unified_diff(expected.split("\n"), actual.split("\n"), "expected", "actual", lineterm="")
    return shortened("\n".join(lines))
