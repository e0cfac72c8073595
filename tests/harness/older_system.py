"""Runs programs as a system with glibc 2.28, OpenSSL 1.1.1 and ICU 60 would. tools/setup fetches those libraries."""

import re
from pathlib import Path

from .common import ROOT, Skipped, must

LIBRARIES = ROOT / ".older-system"


def on_older_system(executable: Path) -> list[str | Path]:
    """The command. The machine's own libraries need its glibc, so the older loader cannot use them."""
    if not LIBRARIES.is_dir():
        raise Skipped("tools/setup needs micromamba to fetch an older glibc")
    return [LIBRARIES / "ld-linux-x86-64.so.2", "--library-path", LIBRARIES, executable]


def needed_libraries(file: Path) -> set[str]:
    return set(re.findall(r"NEEDED +(\S+)", must(["objdump", "--private-headers", file]).stdout))


def newest_glibc(file: Path) -> tuple[int, ...]:
    versions = re.findall(r"GLIBC_([\d.]+)", must(["objdump", "--dynamic-syms", file]).stdout)
    return max(tuple(map(int, version.split("."))) for version in versions)
