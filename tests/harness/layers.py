"""Checks that includes and calls point one way, as docs/architecture.md lays the folders out."""

import re
from functools import partial
from pathlib import Path

from .common import PENCIL_TARGET, ROOT, Failure, Test, must

# Besides itself and abi/.
MAY_INCLUDE = {
    "abi": "",
    "base": "",
    "ir": "base",
    "frontend": "base ir",
    "opt": "base ir",
    "backend": "base ir",
    "driver": "base ir frontend opt backend",
    "late": "base ir frontend opt backend runtime",
    "runtime": "build",  # The list of lazy imports is generated.
}

# The parts of each layer, lowest first. A part may use those before it. It is a folder, or files of the layer's own
# folder without their extensions, joined by `+`. All files there that are not named make up the part `*`.
PARTS: dict[str, str] = {
    "ir": "* text+verify",
    "opt": "common analysis scalar loops program profile preinit schedule schedule-rules pipeline",
    "frontend": "* read load cargo import intrinsics interop bodies shared-instances reflection reach debug frontend",
    "backend": "codegen link native debug formats x86 *",
    "driver": "version support usage+options input reports compilation views commands crash+main",
    "late": "* reflection loading emit request x86 linux metal",
    "runtime": "* exceptions objects collector threads processor+start linux metal c-library",
}


def includes_of(source: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include "(.*)"', source.read_text(), re.MULTILINE)


def sources_of(layer: str) -> list[Path]:
    sources = sorted((ROOT / layer).rglob("*.[chS]"))
    if not sources:
        raise Failure("there are no sources")
    return sources


def report(faults: list[str]) -> None:
    if faults:
        raise Failure("\n".join(faults))


def check_layer(layer: str) -> None:
    allowed = {layer, "abi", *MAY_INCLUDE[layer].split()}
    report(
        [
            f"{source.relative_to(ROOT)} includes {header}"
            for source in sources_of(layer)
            for header in includes_of(source)
            if header.split("/")[0] not in allowed or ".." in header
        ]
    )


def rank_of(path: Path) -> int:
    """The place in PARTS of the part that has this file, whose path starts with its layer."""
    layer, first = path.parts[:2]
    parts = [part.split("+") for part in PARTS[layer].split()]
    is_folder = len(path.parts) > 2
    for name in [first] if is_folder else [path.name, path.stem, "*"]:
        for rank, names in enumerate(parts):
            if name in names:
                return rank
    raise Failure(f"{path} is in no part of {layer}")


def check_includes(layer: str) -> None:
    report(
        [
            f"{source.relative_to(ROOT)} includes {header}"
            for source in sources_of(layer)
            for header in includes_of(source)
            if header.startswith(f"{layer}/") and rank_of(Path(header)) > rank_of(source.relative_to(ROOT))
        ]
    )


def symbols_of(source: Path, which: str) -> list[str]:
    compiled = Path("build", source.with_suffix(".o"))
    return must(["nm", "--extern-only", which, "--format=just-symbols", compiled]).stdout.split()


def check_calls(layer: str) -> None:
    """A header may declare what a later part defines, so this reads the objects."""
    sources = [source.relative_to(ROOT) for source in sources_of(layer) if source.suffix == ".c"]
    homes = {symbol: source for source in sources for symbol in symbols_of(source, "--defined-only")}
    report(
        [
            f"{source} uses {symbol} of {homes[symbol]}"
            for source in sources
            for symbol in symbols_of(source, "--undefined-only")
            if symbol in homes and rank_of(homes[symbol]) > rank_of(source)
        ]
    )


def find() -> list[Test]:
    # These two call upwards by design, to the platform that implements their platform.h.
    compiler = [layer for layer in PARTS if layer not in ("runtime", "late")]
    return [
        *(Test(f"layers/{layer}", partial(check_layer, layer), None) for layer in MAY_INCLUDE),
        *(Test(f"layers/{layer}:includes", partial(check_includes, layer), None) for layer in PARTS),
        *(Test(f"layers/{layer}:calls", partial(check_calls, layer), PENCIL_TARGET) for layer in compiler),
    ]
