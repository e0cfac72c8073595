"""Compiles C# and IL into assemblies, which are kept in build/assemblies under a hash of all that goes into them."""

import hashlib
import json
import os
import subprocess
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from .common import ROOT, TESTS, Failure, must, shortened

CACHE = ROOT / "build/assemblies"
CSC = ROOT / "tools/csc"
CLIENT_SOURCE = TESTS / "harness/compiler-client.cs"
# The compiler server stays warm between programs, and ends by itself once it is idle.
SERVER = ["-shared", "-keepalive:90"]
USINGS = "System System.Collections.Generic System.IO System.Linq System.Threading System.Threading.Tasks".split()


def runtime_config(switches: Mapping[str, object]) -> dict[str, object]:
    framework = {"name": "Microsoft.NETCore.App", "version": "10.0.0"}
    return {"runtimeOptions": {"tfm": "net10.0", "framework": framework, "configProperties": switches}}


RUNTIME_CONFIG = runtime_config({"System.Globalization.Invariant": True})

# Two tests of one program may ask for it at once.
locks: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)
locks_lock = threading.Lock()
# Each thread has its own, which ends when its input does.
clients: dict[int, subprocess.Popen[str]] = {}


@cache
def toolchain() -> str:
    return must(["dotnet", "--list-sdks"]).stdout + CSC.read_text() + Path(__file__).read_text()


def run_compiler(arguments: Sequence[str]) -> None:
    if threading.get_ident() not in clients:
        env = os.environ | {"CSC_CLIENT": str(assemble(CLIENT_SOURCE.name, CLIENT_SOURCE.read_text()))}
        clients[threading.get_ident()] = subprocess.Popen(
            [CSC], cwd=ROOT, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )
    client = clients[threading.get_ident()]
    assert client.stdin and client.stdout
    print("\0".join(arguments), file=client.stdin, flush=True)
    code, *printed = client.stdout.readline().split("\0")
    if code != "0":
        raise Failure(shortened("\n".join(["the C# compiler failed", *printed])))


def compile_into(assembly: Path, source: Path, flags: Sequence[str]) -> None:
    if source.suffix == ".il":
        must(["ilasm", "-exe", *flags, f"-output:{assembly}", source])
        return
    usings = assembly.with_name("global-usings.cs")
    usings.write_text("".join(f"global using {name};\n" for name in USINGS))
    arguments = [
        *SERVER,
        "-nullable:annotations",
        "-debug:portable",
        *flags,
        f"-out:{assembly}",
        f"{usings}",
        f"{source}",
    ]
    if source.name == CLIENT_SOURCE.name:
        must([CSC, *arguments])
    else:
        run_compiler(arguments)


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
