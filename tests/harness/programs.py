"""Whole programs: tests/programs/GROUP/NAME.cs or .il, with NAME.out and perhaps NAME.in."""

import os
import re
import shlex
import signal
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from .assemblies import assemble
from .common import PENCIL, TESTS, Command, Failure, Test, decode, difference, must, name_of, run, shortened

# "half" or "all": how much of each program to leave to the late compiler. What it compiles draws no warnings.
LATE_SHARE = os.environ.get("PENCIL_COMPILE_LATE")
CONFIGURATIONS = {"O2": ["-O2", "--verify"], "O0": ["-O0", "--cpu", "baseline"]}


def headers(source: Path, key: str) -> list[str]:
    return re.findall(rf"^// {key}: (.*)$", source.read_text(), re.MULTILINE)


def words(source: Path, key: str) -> list[str]:
    return [word for line in headers(source, key) for word in shlex.split(line)]


def assembly_of(source: Path) -> Path:
    return assemble(source.name, decode(source.read_bytes()))


def require_mentions(what: str, output: str, phrases: list[str]) -> None:
    for phrase in phrases:
        if phrase not in output:
            raise Failure(f"{what} lacks {phrase!r}\n{shortened(output)}")


def exit_code(source: Path) -> int:
    """As in an Outcome. The header gives a number, or the name of a signal."""
    text = next(iter(headers(source, "exit")), "0")
    return int(text) if text.isdigit() else -signal.Signals[text]


def check_run(source: Path, command: Command, env: Mapping[str, str] | None) -> str:
    """Runs the program in an empty folder, and returns its standard error."""
    typed = source.with_suffix(".in")
    printed = source.with_suffix(".out")
    if not printed.exists():
        raise Failure(f"there is no {printed.name}")
    for name in headers(source, "locale"):
        env = {**(os.environ if env is None else env), "LC_ALL": name}
    with tempfile.TemporaryDirectory() as empty:
        outcome = run(
            [*command, *words(source, "args")], Path(empty), typed.read_bytes() if typed.exists() else b"", env
        )
    expected = decode(printed.read_bytes())
    code = exit_code(source)
    if outcome.stdout != expected or outcome.code != code:
        parts = [
            f"exited with {outcome.code}, expected {code}",
            difference(expected, outcome.stdout),
            shortened(outcome.stderr),
        ]
        raise Failure("\n".join(filter(None, parts)))
    return outcome.stderr


def check_on_pencil(source: Path, flags: list[str], stress: str | None = os.environ.get("PENCIL_GC_STRESS")) -> None:
    env = {"PENCIL_GC_STRESS": stress} if stress else {}
    with tempfile.TemporaryDirectory() as folder:
        executable = Path(folder) / source.stem
        flags = [*flags, *words(source, "flags")]
        is_late = LATE_SHARE is not None and "--closed" not in flags
        late_flags = [f"--compile-late={LATE_SHARE}"] if is_late else []
        built = must([PENCIL, "build", assembly_of(source), "-o", executable, *flags, *late_flags])
        require_mentions("pencil's standard error", built.stderr, [] if is_late else headers(source, "warning"))
        require_mentions("standard error", check_run(source, [executable], env), headers(source, "stderr"))


def check_on_dotnet(source: Path) -> None:
    check_run(source, ["dotnet", assembly_of(source)], None)


def sources() -> list[Path]:
    return sorted(path for path in TESTS.glob("programs/*/*") if path.suffix in (".cs", ".il"))


def find() -> list[Test]:
    return [
        Test(f"{name_of(source)}:{label}", partial(check_on_pencil, source, flags))
        for label, flags in CONFIGURATIONS.items()
        for source in sources()
    ]


def find_on_dotnet() -> list[Test]:
    """A program that expects a warning does what pencil cannot, so .NET would behave otherwise."""
    comparable = [source for source in sources() if not headers(source, "warning")]
    return [Test(name_of(source), partial(check_on_dotnet, source), None) for source in comparable]
