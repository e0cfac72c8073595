"""Compiles kernels and boots them through `pencil run`."""

import os
from pathlib import Path

from .commands import place
from .common import PENCIL, ROOT, Outcome, run

EXAMPLES = ROOT / "examples/kernels"


def place_text(folder: Path, text: str, name: str = "kernel.cs") -> Path:
    return place(folder, name, text, [f"-r:{ROOT / 'build/Pencil.Metal.dll'}"])


def place_kernel(folder: Path, *sources: Path) -> Path:
    return place_text(folder, "".join(source.read_text() for source in sources), sources[0].name)


def boot(folder: Path, kernel: Path, *arguments: str | Path, qemu_flags: str = "", typed: bytes = b"") -> Outcome:
    return run([PENCIL, "run", kernel, *arguments], folder, typed, {**os.environ, "PENCIL_QEMU_FLAGS": qemu_flags})
