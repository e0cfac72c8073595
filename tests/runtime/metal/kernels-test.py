"""Boots kernels in QEMU through `pencil run`, and uses their keyboard, screen and serial port as a person would."""

import json
import os
import re
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.commands import pencil
from harness.common import HANG_SECONDS, PENCIL, TESTS, Outcome, must, run
from harness.kernels import EXAMPLES, boot, place_kernel, place_text

KERNELS = TESTS / "runtime/metal/kernels"
QEMU = (
    "qemu-system-x86_64 -m 256 -display none -nic none -no-reboot -serial stdio "
    "-device isa-debug-exit,iobase=0xf4,iosize=4"
).split()


@dataclass
class Screen:
    width: int
    height: int
    pixels: bytes

    def at(self, x: int, y: int) -> tuple[int, ...]:
        return tuple(self.pixels[3 * (y * self.width + x) :][:3])


class Session:
    """A running kernel, and QEMU's monitor."""

    def __init__(self, process: subprocess.Popen[bytes], monitor: socket.socket, folder: Path) -> None:
        assert process.stdin and process.stdout
        self.process, self.input, self.output, self.folder = process, process.stdin, process.stdout, folder
        self.monitor = monitor.makefile("rw")
        self.ask("qmp_capabilities")

    def ask(self, command: str, **arguments: object) -> None:
        print(json.dumps({"execute": command, "arguments": arguments}), file=self.monitor, flush=True)
        reply = next(reply for reply in map(json.loads, self.monitor) if "return" in reply or "error" in reply)
        assert "return" in reply, reply

    def read_through(self, end: str) -> str:
        text = b""
        while not text.endswith(end.encode()):
            byte = self.output.read(1)
            assert byte, f"the output ended before {end!r}: {text!r}"
            text += byte
        return text.decode()

    def send(self, text: str) -> None:
        self.input.write(text.encode())
        self.input.flush()

    def press(self, *chords: str) -> None:
        for chord in chords:
            self.ask("send-key", keys=[{"type": "qcode", "data": key} for key in chord.split("+")], **{"hold-time": 1})

    def screen(self) -> Screen:
        self.ask("screendump", filename=str(self.folder / "screen.ppm"))
        _, size, _, pixels = (self.folder / "screen.ppm").read_bytes().split(b"\n", 3)
        width, height = map(int, size.split())
        return Screen(width, height, pixels)


@contextmanager
def session(folder: Path, kernel: Path, *flags: str, code: int = 0) -> Iterator[Session]:
    """The kernel must end with this code after the block."""
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(folder / "monitor"))
        server.listen()
        server.settimeout(HANG_SECONDS)
        environment = {**os.environ, "PENCIL_QEMU_FLAGS": "-qmp unix:monitor"}
        pipe = subprocess.PIPE
        with subprocess.Popen(
            [PENCIL, "run", kernel, *flags], 0, None, pipe, pipe, cwd=folder, env=environment
        ) as process:
            watchdog = threading.Timer(HANG_SECONDS, process.kill)
            watchdog.start()
            try:
                with server.accept()[0] as monitor:
                    yield Session(process, monitor, folder)
                    process.wait()
                assert process.returncode == code, process.returncode
            finally:
                watchdog.cancel()
                process.kill()


def test_hello_is_small_and_boots_from_source(folder: Path) -> None:
    pencil(folder, "build", place_kernel(folder, EXAMPLES / "hello.cs"), "--target", "multiboot", "--strict", "-o", "k")
    assert (folder / "k").stat().st_size <= 85_000
    assert run([*QEMU, "-m", "8", "-kernel", "k"], folder).stdout.endswith("gave me 7 MB.\r\n")
    outcome = boot(folder, EXAMPLES / "hello.cs", "--target", "multiboot")
    assert outcome == Outcome(0, "Hello from bare metal!\nMultiboot gave me 511 MB.\n", ""), outcome


def test_boots_from_a_uefi_disk_and_prints_once(folder: Path) -> None:
    (folder / "disk/EFI/BOOT").mkdir(parents=True)
    kernel = place_kernel(folder, EXAMPLES / "hello.cs")
    pencil(folder, "build", kernel, "--target", "uefi", "-o", "disk/EFI/BOOT/BOOTX64.EFI")
    outcome = run([*QEMU, "-bios", "/usr/share/ovmf/OVMF.fd", "-drive", "format=raw,file=fat:rw:disk"], folder)
    assert outcome.code == 1 and outcome.stdout.count("Hello") == 1 and "\r\nUEFI gave me 2" in outcome.stdout, outcome


def test_boots_through_grub(folder: Path) -> None:
    text = """
        var screen = Pencil.Metal.Framebuffer.Open();
        Console.WriteLine($"{screen.Width}x{screen.Height} {string.Join('|', args)}");
        return 5;
    """
    (folder / "disk/boot/grub").mkdir(parents=True)
    (folder / "disk/boot/grub/grub.cfg").write_text("insmod all_video\nmultiboot /boot/kernel one 'and two'\nboot\n")
    pencil(folder, "build", place_text(folder, text), "--target", "multiboot", "-o", "disk/boot/kernel")
    must(["grub-mkrescue", "--locales=", "--fonts=", "--themes=", "-o", "kernel.iso", "disk"], folder)
    outcome = run([*QEMU, "-cdrom", "kernel.iso"], folder)
    assert outcome.code == 2 * 5 + 1 and outcome.stdout.endswith("1024x768 one|and two\r\n"), outcome


def check_machine(folder: Path, *flags: str) -> None:
    """Half of the memory lies above 4 GB."""
    arguments = ["plain", "two words", "", 'a"b\\', "é"]
    kernel = place_kernel(folder, KERNELS / "machine.cs")
    start = int(time.time())
    outcome = boot(
        folder, kernel, *flags, "--strict", "--", *arguments, qemu_flags="-m 2G -machine max-ram-below-4g=1G"
    )
    lines = outcome.stdout.splitlines()
    assert (outcome.code, outcome.stderr, lines[:-1]) == (200, "", ["|".join(arguments), "tick"]), outcome
    assert start - 5 <= int(lines[-1]) <= time.time() + 5, (start, outcome)


def test_machine_under_multiboot(folder: Path) -> None:
    check_machine(folder, "--target", "multiboot", "-O0")
    check_machine(folder, "--target", "multiboot", "--cpu", "x86-64-v3")


def test_machine_under_uefi(folder: Path) -> None:
    check_machine(folder, "--target", "uefi", "--verify")


def test_panics(folder: Path) -> None:
    pencil(folder, "build", place_kernel(folder, KERNELS / "panics.cs"), "--target", "multiboot", "-o", "kernel")
    reports = {
        "throw": r" finally\npanic: Unhandled exception. System.InvalidOperationException: no way\n   at Panics.Throw\(\)",
        "recurse": r"\npanic: Stack overflow.*rsp=.*at Panics.Recurse\(Int32 depth\)\n   \(\d+ times\)",
        "wild": r"\npanic: Page fault at 0xffff800000000008 .*rip=.*r15=.*at Panics.Poke\(\)",
        "protection": r"\npanic: General protection fault.*=40{15}.*at Panics.PokeNowhere\(\)",
        "handler": r"\npanic: An interrupt handler threw an exception.\n   at Panics.*ThrowInHandler",
        "code": r"\npanic: Page fault at .*error code 0x3\).*at Panics.PokeCode\(\)",
        "thread": r"\npanic: Stack overflow.*at Panics.Recurse\(Int32 depth\)\n   \(\d+ times\)",
        "memory": r"\npanic: Unhandled exception. System.OutOfMemoryException.*at Panics.Exhaust\(\)",
    }
    for way, report in reports.items():
        outcome = run([*QEMU, "-m", "64", "-smp", "2", "-kernel", "kernel", "-append", way], folder)
        assert outcome.code == (2 * 134 + 1) % 256, outcome
        assert re.match("before" + report, outcome.stdout.replace("\r", ""), re.DOTALL), outcome
    outcome = run([*QEMU, "-cpu", "qemu32", "-kernel", "kernel"], folder)
    assert outcome.stdout == "panic: This processor has no 64-bit mode.\n", outcome


def test_shell_takes_keys_and_counts_ticks_in_a_collection(folder: Path) -> None:
    with session(folder, place_kernel(folder, EXAMPLES / "shell.cs"), "--target", "multiboot", "--strict") as shell:
        shell.read_through("> ")
        shell.press(*"s u m spc 4 0 spc 3 backspace 2 ret".split())
        assert shell.read_through("> ") == "sum 40 3\b \b2\n42\n> "
        shell.send("sum x\rcollect\r")
        assert "'x' was not in a correct format" in shell.read_through("> ")
        # Only one tick could wait while interrupts were disabled.
        assert int(shell.read_through("> ").split()[1]) > 2
        shell.input.close()


def test_json_needs_no_operating_system(folder: Path) -> None:
    text = """
        var options = new System.Text.Json.JsonDocumentOptions { AllowDuplicateProperties = false };
        string members = string.Join(',', Enumerable.Range(0, 40).Select(i => $"\\"{i}\\": {i}"));
        return System.Text.Json.JsonDocument.Parse($"{{{members}}}", options).RootElement.GetProperty("7").GetInt32();
    """
    assert boot(folder, place_text(folder, text), "--target", "multiboot", "--strict") == Outcome(7, "", "")


def check_open_kernel(folder: Path, target: str) -> None:
    arguments = ["Clock", "Start", "System.DayOfWeek", "Unchecked"]
    outcome = boot(
        folder,
        place_kernel(folder, KERNELS / "open.cs"),
        "--target",
        target,
        "--strict",
        "--",
        *arguments,
        qemu_flags="-smp 2",
    )
    said = "DayOfWeek 1 paging=1 0.625\nTrue\npanic: An interrupt handler needs a method or a type"
    assert outcome.code == 134 and outcome.stdout.startswith(said), outcome


def test_late_code_under_multiboot(folder: Path) -> None:
    check_open_kernel(folder, "multiboot")


def test_late_code_under_uefi(folder: Path) -> None:
    check_open_kernel(folder, "uefi")


def test_pci_listing(folder: Path) -> None:
    kernel = place_kernel(folder, EXAMPLES / "pci.cs")
    outcome = boot(folder, kernel, "--target", "multiboot", "--strict", qemu_flags="-device qemu-xhci,addr=9")
    lines = outcome.stdout.splitlines()
    assert lines[0] == "00:00.0 8086:1237 Host bridge" and lines[-1] == "00:09.0 1b36:000d USB controller", outcome
    assert "00:01.1 8086:7010 IDE controller" in lines, outcome


def test_sunset_reaches_the_screen(folder: Path) -> None:
    for target in "multiboot", "uefi":
        with session(
            folder / target, place_kernel(folder / target, EXAMPLES / "sunset.cs"), "--target", target
        ) as kernel:
            said = kernel.read_through("\n")
            screen = kernel.screen()
            assert said.startswith(f"Drew {screen.width} by {screen.height} pixels."), said
            assert screen.at(0, 0) == (0, 0, 96)
            assert screen.at(screen.width // 2, screen.height // 2) == (255, 224, 128)
            assert screen.at(screen.width - 1, screen.height - 1) == (12, 16, 40)
            kernel.press("spc")
            assert kernel.output.read() == b""


def test_console_has_colours_keys_and_lines(folder: Path) -> None:
    for target, size, cell in ("multiboot", "80,25", (9, 16)), ("uefi", "106,44", (12, 18)):
        with session(
            folder / target, place_kernel(folder / target, KERNELS / "terminal.cs"), "--target", target, "--strict"
        ) as kernel:
            assert kernel.read_through("\n") == f" 3,1 of {size}\n"
            screen = kernel.screen()
            red, green, blue = screen.at(2 * cell[0] + 1, cell[1] + 1)
            assert (red, green, blue // 16) == (0, 0, 10)
            assert any(screen.at(3 * cell[0] + x, cell[1] + y)[0] for x in range(cell[0]) for y in range(cell[1]))
            for chord, said in ("shift+a", "Shift A 65\n"), ("left", "None LeftArrow 0\n"), ("ret", "None Enter 13\n"):
                kernel.press(chord)
                assert kernel.read_through("\n") == said
            kernel.send("\x1b[A\x1b[3~\x03é.día\x7f\x7fos\r\nlast")
            kernel.input.close()
            keys = "None UpArrow 0\nNone Delete 0\nControl C 3\nNone None 233\n"
            assert kernel.output.read().decode() == keys + "día\b \b\b \bos\n[dos]\nlast[last]\n"


def test_gdb_sees_method_names_past_an_interrupt(folder: Path) -> None:
    for target in "multiboot", "uefi":
        with socket.create_server(("127.0.0.1", 0)) as probe:
            environment = {**os.environ, "PENCIL_GDB_PORT": str(probe.getsockname()[1])}
        command = [str(PENCIL), "run", str(place_kernel(folder, KERNELS / "debugged.cs")), "--target", target, "--gdb"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, 0, None, pipe, pipe, pipe, cwd=folder, env=environment, text=True) as process:
            try:
                assert process.stderr
                gdb = process.stderr.readline().removeprefix("pencil: waiting for: ").strip()
                said = must(
                    ["sh", "-c", f"""{gdb} -batch -ex "break 'Kernel.OnTick()'" -ex c -ex bt -ex detach"""], folder
                ).stdout
                frames = r"#0 .*Kernel.OnTick\(\).* in interrupt .*Kernel.Spin\(\).*Kernel.Wait\(\).*(Main|Startup)"
                assert re.search(frames, said, re.DOTALL), said
                assert process.communicate(timeout=HANG_SECONDS)[0] == "42\n"
            finally:
                process.kill()


def test_handler_that_could_allocate_is_refused(folder: Path) -> None:
    start = "using Pencil.Metal;\nInterrupts.SetHandler(32, Device.Handler);\n"
    devices = {
        "can make a new int[]\n    from Device.OnTick()\n    via  Device.Grow()": """
            static class Device {
                public static readonly InterruptHandler Handler = OnTick;
                static int[] log = [];
                static void OnTick() => Grow();
                static void Grow() => log = new int[log.Length + 1];
            }""",
        "can make a new object\n    from Worse.OnTick()": """
            class Device {
                public static InterruptHandler Handler => (Environment.TickCount > 0 ? new Worse() : new Device()).OnTick;
                public virtual void OnTick() { }
            }
            class Worse : Device { public static object? Last; public override void OnTick() => Last = new object(); }""",
        "can wait for a thread": """
            static class Device {
                static readonly InterruptSignal signal = new();
                public static InterruptHandler Handler => signal.Wait;
            }""",
        "can make a new int[]\n    from Device.OnFault(": """
            static class Device {
                public static InterruptHandler Handler { get { Faults.SetHandler(Fault.Page, OnFault); return () => { }; } }
                static int[]? log;
                static bool OnFault(ref Registers registers) => Grow(0) && Grow((int)registers.Rax);
                static bool Grow(int count) => count == 0 || (log = new int[count]) != null;
            }""",
        "calls a delegate": """
            static class Device {
                public static Action? Next = Environment.TickCount > 0 ? null : Console.WriteLine;
                public static InterruptHandler Handler => () => Next?.Invoke();
            }""",
    }
    for phrase, device in devices.items():
        outcome = run([PENCIL, "build", place_text(folder, start + device), "--target", "multiboot", "-o", "k"], folder)
        assert outcome.code == 1 and "an interrupt handler must not allocate" in outcome.stderr, outcome
        assert phrase in outcome.stderr and not (folder / "k").exists(), outcome


def test_what_needs_an_operating_system_is_reported(folder: Path) -> None:
    text = """
        static class Program {
            static void Main() => Launch();
            static void Launch() => System.Diagnostics.Process.Start("/bin/sh");
        }"""
    said = pencil(folder, "build", place_text(folder, text), "--target", "uefi", "-o", "k").stderr
    chain = "\n    from Program.Main()\n    via  Program.Launch()\n    via  System.Diagnostics.Process.Start(string)"
    assert "needs an operating system" + chain in said, said
    said = pencil(folder, "build", place_text(folder, "Pencil.Metal.Cpu.Halt();"), "-o", "k").stderr
    assert "Pencil.Metal needs --target multiboot or uefi" in said, said
