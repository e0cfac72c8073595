"""What the tests in Python use to make inputs and to run pencil."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from .assemblies import assemble
from .common import PENCIL, Outcome, must, run

HELLO = """
class Account
{
    int balance;
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    public int Deposit(int amount) => balance += amount;
    public void NeverCalled() => balance = 0;
}

static class Program
{
    static Account Open() => new Account();
    static void Main(string[] args) => Console.WriteLine(Open().Deposit(args.Length + 42) == 42 ? "hello" : "wrong");
}
"""


def place(folder: Path, source_name: str, text: str, flags: Sequence[str] = ()) -> Path:
    """Compiles the source, and copies its assembly into the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(assemble(source_name, text, flags), folder))


def place_hello(folder: Path) -> Path:
    return place(folder, "hello.cs", HELLO)


def pencil(folder: Path, *arguments: str | Path) -> Outcome:
    """Runs a command that has to succeed."""
    return must([PENCIL, *arguments], folder)


def without_sdk(folder: Path, *arguments: str | Path) -> Outcome:
    """Runs pencil where it cannot start `dotnet`, so that it succeeds only if it has no need to."""
    return run([PENCIL, *arguments], folder, env={**os.environ, "PATH": "/nonexistent"})


def output_of(executable: Path) -> str:
    return must([executable]).stdout


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def refused(folder: Path, arguments: Sequence[str | Path], *phrases: str, code: int = 1) -> None:
    """pencil must give this exit code and one line with these phrases, and leave the folder as it was."""
    before = contents(folder)
    outcome = run([PENCIL, *arguments], folder)
    assert outcome.code == code and not outcome.stdout, outcome
    assert outcome.stderr.startswith("pencil: error: ") and outcome.stderr.count("\n") == 1, outcome
    assert all(phrase in outcome.stderr for phrase in phrases), (phrases, outcome)
    assert contents(folder) == before, "the folder has changed"
