"""Compiles C# and IL into assemblies, which are kept in build/assemblies under a hash of all that goes into them."""

import hashlib
import json
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from .common import ROOT, must

CACHE = ROOT / "build/assemblies"
CSC = ROOT / "tools/csc"
USINGS = "System System.Collections.Generic System.IO System.Linq System.Threading System.Threading.Tasks".split()


def runtime_config(switches: Mapping[str, object]) -> dict[str, object]:
    framework = {"name": "Microsoft.NETCore.App", "version": "10.0.0"}
    return {"runtimeOptions": {"tfm": "net10.0", "framework": framework, "configProperties": switches}}


RUNTIME_CONFIG = runtime_config({"System.Globalization.Invariant": True})

# Two tests of one program may ask for it at once.
locks: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)
locks_lock = threading.Lock()


@cache
def toolchain() -> str:
    return must(["dotnet", "--list-sdks"]).stdout + CSC.read_text() + Path(__file__).read_text()


def compile_into(assembly: Path, source: Path, flags: Sequence[str]) -> None:
    if source.suffix == ".il":
        must(["ilasm", "-exe", *flags, f"-output:{assembly}", source])
        return
    usings = assembly.with_name("global-usings.cs")
    usings.write_text("".join(f"global using {name};\n" for name in USINGS))
    # The compiler server stays warm between programs, and ends by itself once it is idle.
    server = ["-shared", "-keepalive:20"]
    must([CSC, *server, "-nullable:annotations", "-debug:portable", *flags, f"-out:{assembly}", usings, source])


def assemble(file_name: str, text: str, flags: Sequence[str] = ()) -> Path:
    """The assembly for a source called NAME.cs or NAME.il. `dotnet` can run it.

    It is for invariant globalization, unless the source has a line `// locale: NAME`.
    """
    folder = CACHE / hashlib.sha256(json.dumps([toolchain(), file_name, text, list(flags)]).encode()).hexdigest()[:16]
    source = folder / file_name
    assembly = source.with_suffix(".dll")
    config = source.with_suffix(".runtimeconfig.json")  # It is written last, so it marks a finished folder.
    with locks_lock:
        lock = locks[folder]
    with lock:
        if not config.exists():
            folder.mkdir(parents=True, exist_ok=True)
            source.write_bytes(text.encode())
            compile_into(assembly, source, flags)
            config.write_text(json.dumps(runtime_config({}) if "\n// locale: " in f"\n{text}" else RUNTIME_CONFIG))
    return assembly
