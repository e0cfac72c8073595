"""Tests through the command line: each `test_` function of a NAME-test.py under tests/, which gets an empty folder.

A file whose tests need more than build/pencil names a target for Make in `TARGET`.
"""

import runpy
import tempfile
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .common import PENCIL_TARGET, TESTS, Failure, Skipped, Test, name_of


def check(function: Callable[[Path], None]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        try:
            function(Path(folder))
        except Skipped:
            raise
        except Exception as error:
            raise Failure("".join(traceback.format_exception(error)[2:])) from None


def find() -> list[Test]:
    return [
        Test(
            f"{name_of(path).removesuffix('-test')}:{name.removeprefix('test_')}",
            partial(check, function),
            module.get("TARGET", PENCIL_TARGET),
        )
        for path in sorted(TESTS.glob("**/*-test.py"))
        for module in [runpy.run_path(str(path))]
        for name, function in module.items()
        if name.startswith("test_")
    ]
