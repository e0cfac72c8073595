"""Checks that includes point one way, as docs/architecture.md lays the folders out."""

import re
from functools import partial

from .common import ROOT, Failure, Test

# Besides itself and abi/.
MAY_INCLUDE = {
    "abi": "",
    "base": "",
    "ir": "base",
    "frontend": "base ir",
    "opt": "base ir",
    "backend": "base ir",
    "driver": "base ir frontend opt backend",
    "runtime": "build",  # The list of lazy imports is generated.
}


def check(folder: str) -> None:
    allowed = {folder, "abi", *MAY_INCLUDE[folder].split()}
    sources = sorted((ROOT / folder).rglob("*.[chS]"))
    if not sources:
        raise Failure("there are no sources")
    faults = [
        f"{source.relative_to(ROOT)} includes {header}"
        for source in sources
        for header in re.findall(r'^\s*#\s*include "(.*)"', source.read_text(), re.MULTILINE)
        if header.split("/")[0] not in allowed or ".." in header
    ]
    if faults:
        raise Failure("\n".join(faults))


def find() -> list[Test]:
    return [Test(f"layers/{folder}", partial(check, folder), None) for folder in MAY_INCLUDE]
