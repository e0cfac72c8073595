"""cmocka programs: tests/FOLDER/NAME-test.c. They run in the project's root."""

from functools import partial

from .common import ROOT, TESTS, Failure, Test, name_of, run, shortened


def check(executable: str) -> None:
    outcome = run([ROOT / executable])
    if outcome.code != 0:
        progress = [line for line in outcome.stdout.splitlines() if not line.startswith(("[ RUN ", "[       OK"))]
        raise Failure(shortened("\n".join([f"exited with {outcome.code}", outcome.stderr.rstrip(), *progress])))


def find() -> list[Test]:
    names = [name_of(source) for source in sorted(TESTS.glob("**/*-test.c"))]
    return [Test(name, partial(check, f"build/tests/{name}"), f"build/tests/{name}") for name in names]
