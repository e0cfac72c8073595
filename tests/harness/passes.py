"""Pass tests: tests/opt/NAME.ir, where `-` lines are input only and `+` lines are output only.

Both sides go through pencil's parser and printer, so layout, comments and defaults do not matter.
"""

import re
import shlex
from functools import partial
from pathlib import Path

from .common import PENCIL, TESTS, Failure, Test, difference, must, name_of, run, shortened


def one_side(text: str, left_out: str) -> str:
    """Lines keep their numbers, so that errors point into the test."""
    return "\n".join("" if line.startswith(left_out) else re.sub(r"^[-+]", " ", line) for line in text.split("\n"))


def through_pencil(text: str, side: str, flags: list[str]) -> str:
    outcome = run([PENCIL, "opt", "/dev/stdin", *flags], stdin=text.encode())
    if outcome.code != 0:
        raise Failure(shortened(outcome.stderr.replace("/dev/stdin", side) or f"pencil exited with {outcome.code}"))
    return outcome.stdout


def renumbered(function: str) -> str:
    """Numbers what has no name in order of appearance, so that a test does not depend on the ids that a pass takes."""
    numbers: dict[str, dict[str, int]] = {"t": {}, "b": {}, "$s": {}}

    def replacement(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        seen = numbers[found[1]]
        return f"{found[1]}{seen.setdefault(found[2], len(seen) + 1)}"

    return re.sub(r'"(?:\\.|[^"\\])*"|(?<![\w.$@])(t|b|\$s)(\d+)\b', replacement, function)


def functions_of(module: str, keeps_positions: bool) -> str:
    if not keeps_positions:
        module = re.sub(r" !at \d+( in \w+)?$|^    site .*\n", "", module, flags=re.MULTILINE)
    functions = re.split(r"^(?=function )", module, flags=re.MULTILINE)[1:]
    return "".join(map(renumbered, functions))


def check(path: Path) -> None:
    text = path.read_text()
    header = re.search(r"^\s*; run: (.*)$", text, re.MULTILINE)
    if not header:
        raise Failure("there is no `; run: PASS,...` line")
    flags = ["--passes", *shlex.split(re.sub(r",\s+", ",", header[1]))]
    keeps_positions = "!at" in text
    actual = functions_of(through_pencil(one_side(text, "+"), "input", flags), keeps_positions)
    if not actual:
        raise Failure("there is no function")
    try:
        expected = functions_of(through_pencil(one_side(text, "-"), "expected output", []), keeps_positions)
    except Failure as failure:
        raise Failure(f"{failure}\nThe passes gave:\n{actual}") from None
    if actual != expected:
        raise Failure(difference(expected, actual))


def check_each_pass_has_test() -> None:
    """A pass has a test if a file of IR runs it first, or if a test in C is named for it."""
    tested = {path.name.removesuffix("-test.c") for path in TESTS.glob("opt/**/*-test.c")}
    for path in TESTS.glob("opt/**/*.ir"):
        tested.update(re.findall(r"^\s*; run: ([\w-]+)", path.read_text(), re.MULTILINE))
    names = [line.split()[0] for line in must([PENCIL, "passes"]).stdout.splitlines()]
    untested = [name for name in names if name not in tested]
    if untested:
        raise Failure(f"these passes have no test in tests/opt: {', '.join(untested)}")


def find() -> list[Test]:
    return [
        *(Test(name_of(path), partial(check, path)) for path in sorted(TESTS.glob("opt/**/*.ir"))),
        Test("opt/each-pass-has-a-test", check_each_pass_has_test),
    ]
