"""A minimal API under load from wrk, on loopback, beside the same on `dotnet` once its JIT has warmed up."""

import http.client
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.common import PENCIL, ROOT, Command, Failure, must

from .builds import publish
from .report import Report, Settings, machine, progress, table

HOST, PATH = "127.0.0.1", "/items/7"
ANSWER = b'{"id":7,"name":"Hinge","price":3.8,"tags":["brass","left"]}'
CONNECTIONS = 32
WARMING_SECONDS, ROUND_SECONDS, MOST_START_SECONDS = 20, 4, 30


@dataclass(frozen=True)
class Server:
    pid: int
    port: int
    first_answer_seconds: float

    def requests_a_second(self, seconds: int) -> float:
        report = must(["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", f"http://{HOST}:{self.port}{PATH}"]).stdout
        if "Non-2xx" in report or "Socket errors" in report:
            raise Failure(f"the service fails under load\n{report}")
        return float(report.split("Requests/sec:")[1].split()[0])

    def peak_megabytes(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) / 1000


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def wait_for_answer(port: int, start: float) -> float:
    while time.perf_counter() - start < MOST_START_SECONDS:
        connection = http.client.HTTPConnection(HOST, port, timeout=MOST_START_SECONDS)
        try:
            connection.request("GET", PATH)
            answer = connection.getresponse().read()
        except ConnectionRefusedError:
            time.sleep(0.002)
            continue
        finally:
            connection.close()
        if answer != ANSWER:
            raise Failure(f"the service answers {answer!r}")
        return time.perf_counter() - start
    raise Failure(f"the service does not answer in {MOST_START_SECONDS} s")


@contextmanager
def serving(command: Command, folder: Path) -> Iterator[Server]:
    port, start = free_port(), time.perf_counter()
    with subprocess.Popen([*command, "--urls", f"http://{HOST}:{port}"], cwd=folder) as process:
        try:
            yield Server(process.pid, port, wait_for_answer(port, start))
        finally:
            process.terminate()


def first_answer_seconds(command: Command, folder: Path) -> float:
    with serving(command, folder) as server:
        return server.first_answer_seconds


def build_with_profile(assembly: Path, folder: Path) -> Path:
    """The instrumented service writes its profile as it is stopped."""
    executable = folder / "profiled"
    must([PENCIL, "build", assembly, "--instrument", "-o", executable])
    with serving([executable], folder) as server:
        server.requests_a_second(ROUND_SECONDS)
    must([PENCIL, "build", assembly, "--profile", folder / "service.profile", "--strip", "-o", executable])
    return executable


def measure(settings: Settings) -> Report | None:
    if settings.only not in "service":
        return None
    progress("serve")
    assembly = publish(ROOT / "bench/service")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        must([PENCIL, "build", assembly, "--strip", "-o", folder / "service"])
        commands: list[Command] = [[folder / "service"], [build_with_profile(assembly, folder)], ["dotnet", assembly]]
        starts = [[first_answer_seconds(command, folder) for command in commands] for _ in range(settings.runs)]
        with ExitStack() as stack:
            servers = [stack.enter_context(serving(command, folder)) for command in commands]
            for server in servers:
                server.requests_a_second(WARMING_SECONDS)
            rates = [[server.requests_a_second(ROUND_SECONDS) for server in servers] for _ in range(settings.runs)]
            rows = {
                "Requests a second": [max(column) for column in zip(*rates)],
                "Peak memory, MB": [server.peak_megabytes() for server in servers],
                "First answer, ms": [1000 * min(column) for column in zip(*starts)],
            }
    cells = [
        [name, f"{plain:,.0f}", f"{peer:,.0f}", f"{plain / peer:.2f}", f"{profiled / peer:.2f}"]
        for name, (plain, profiled, peer) in rows.items()
    ]
    return Report(f"{table(['Figure', 'pencil', 'JIT', 'Ratio', 'With a profile'], cells)}\n\n{machine()}")
