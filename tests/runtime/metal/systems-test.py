"""Boots kernels that have threads, cores, contexts, fault handlers and ring 3."""

from pathlib import Path

from harness.common import TESTS, Outcome, must
from harness.kernels import EXAMPLES, boot, place_kernel, place_text

KERNELS = TESTS / "runtime/metal/kernels"


def check_threads(folder: Path, target: str, cores: int, *flags: str) -> None:
    kernel = place_kernel(folder, KERNELS / "threads.cs")
    outcome = boot(folder, kernel, "--target", target, "--cores", str(cores), "--strict", *flags, typed=b"typed\n")
    assert outcome == Outcome(0, f"typed\n{cores} of {cores} cores, typed\n", ""), outcome


def test_threads_under_multiboot(folder: Path) -> None:
    check_threads(folder, "multiboot", 3, "--cpu", "x86-64-v3")


def test_threads_under_uefi(folder: Path) -> None:
    check_threads(folder, "uefi", 2)


def test_first_thread_ends_boot_services_that_nothing_uses(folder: Path) -> None:
    text = "Pencil.Metal.Cores.Start(1, () => Console.WriteLine(Pencil.Metal.Cores.Current));"
    assert boot(folder, place_text(folder, text), "--target", "uefi", "--cores", "2") == Outcome(0, "1\n", "")


def check_system(folder: Path, target: str, *flags: str | Path, read: str = "") -> None:
    (folder / "a module").write_text("module! " * 131072 + "x")
    (folder / "empty").touch()
    modules = ["--module", "a module", "--module", "empty"]
    kernel = place_kernel(folder, KERNELS / "system.cs")
    outcome = boot(folder, kernel, "--target", target, "--strict", *modules, *flags, qemu_flags="-m 256")
    start = f"a module: 1 of 1048577\nempty: 0 of 0\n{read}"
    numbers = outcome.stdout.removeprefix(start).splitlines()
    assert (outcome.code, outcome.stderr, len(numbers)) == (0, "", 34) and numbers[::2] == numbers[1::2], outcome


def test_system_under_multiboot(folder: Path) -> None:
    check_system(folder, "multiboot", "-O0")


def test_system_under_uefi(folder: Path) -> None:
    (folder / "disk").write_bytes(b"D" * (6 << 20))
    check_system(folder, "uefi", "--disk", "disk", read="read the disk\n")


def test_timer_ticks_on_a_small_machine_without_a_bios(folder: Path) -> None:
    text = """
        using Pencil.Metal;
        long ticks = 0;
        Interrupts.SetHandler(Interrupts.Timer, () => ticks++);
        while (ticks < 2)
            Cpu.WaitForInterrupt();
        return (int)(Pages.FreeBytes >> 20);"""
    for machine in "microvm", "microvm,pic=off":
        outcome = boot(folder, place_text(folder, text), "--target", "multiboot", qemu_flags=f"-M {machine} -m 16")
        assert outcome.code >= 10 and outcome.code < 16 and not outcome.stdout, outcome


def check_example(folder: Path, name: str, *flags: str) -> list[str]:
    outcome = boot(folder, place_kernel(folder, EXAMPLES / name), "--target", "multiboot", "--strict", *flags)
    assert (outcome.code, outcome.stderr) == (0, ""), outcome
    return outcome.stdout.splitlines()


def test_scheduler_example(folder: Path) -> None:
    *tasks, end = check_example(folder, "scheduler.cs")
    assert sorted(tasks) == ["The waiter saw the sprinter finish.", "There are 3245 primes below 30000."], tasks
    assert end == "All tasks have ended."


def test_paging_example(folder: Path) -> None:
    lines = check_example(folder, "paging.cs")
    assert lines[0] == "Page 1 is at ffff800000000000." and len(lines) == 4, lines
    assert lines[3] == "The sum is 111111111111. 1024 GB took 10 pages.", lines


def test_user_mode_example(folder: Path) -> None:
    must(["gcc", "-nostdlib", "-static-pie", EXAMPLES / "user-program.S", "-o", "program"], folder)
    lines = check_example(folder, "user-mode.cs", "--module", "program")
    greeting = "Hello from ring 3!"
    assert lines == [greeting, "It exited with -1.", greeting, "It was stopped for touching 0x100000."], lines
