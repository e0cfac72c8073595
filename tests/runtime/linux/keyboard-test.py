"""A program on a terminal: what it shows for the same keys is what .NET shows, and it leaves the terminal as it was."""

import os
import pty
import re
import select
import signal
import subprocess
import termios
from pathlib import Path

from harness.assemblies import assemble
from harness.commands import pencil
from harness.common import HANG_SECONDS, Command

PROGRAM = """
Console.ForegroundColor = ConsoleColor.Red;
Console.WriteLine($"{Console.IsInputRedirected} {Console.WindowWidth}x{Console.WindowHeight} {Console.KeyAvailable}");
Console.ResetColor();
for (int i = 0; i < 4; i++)
{
    Console.Write("key?");
    ConsoleKeyInfo key = Console.ReadKey(intercept: i > 0);
    Console.WriteLine($"{key.Key} {key.Modifiers} {(int)key.KeyChar}");
}
Console.Write("line?");
Console.WriteLine($"[{Console.ReadLine()}]");
bool isFirst = true;
Console.CancelKeyPress += (_, e) =>
{
    (e.Cancel, isFirst) = (isFirst, false);
    if (e.Cancel)
        Console.Write($"{e.SpecialKey} again?");
};
Console.Write("stop?");
Thread.Sleep(Timeout.Infinite);
"""
# One for each question mark.
ANSWERS = ["Q", "\x1bOA", "é", "\x01", "héllp\x7fo\r", "\x03", "\x03"]
WHERE_IS_CURSOR = b"\x1b[6n"
KEYPAD_MODES = re.compile(rb"\x1b\[\?1[hl]\x1b[=>]")
ERASING = re.compile(rb"\x1b\[6n|\x08 \x08|\x1b\[\d+;\d+H ?")


def converse(command: Command) -> bytes:
    near, far = pty.openpty()
    termios.tcsetwinsize(far, (30, 100))
    before = termios.tcgetattr(far)
    environment = {**os.environ, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
    on_terminal: Command = ["setsid", "--ctty", "env", "--default-signal=INT", *command]
    process = subprocess.Popen(on_terminal, stdin=far, stdout=far, stderr=far, env=environment)
    try:
        shown = b""
        for answer in ANSWERS:
            start = len(shown)
            while not KEYPAD_MODES.sub(b"", shown[start:]).endswith(b"?"):
                assert select.select([near], [], [], HANG_SECONDS)[0], shown
                shown += os.read(near, 4096)
                if shown.endswith(WHERE_IS_CURSOR):
                    os.write(near, b"\x1b[9;9R")
            os.write(near, answer.encode())
        assert process.wait(HANG_SECONDS) == -signal.SIGINT
        assert termios.tcgetattr(far) == before
        return ERASING.sub(b"", KEYPAD_MODES.sub(b"", shown))
    finally:
        process.kill()
        os.close(near)
        os.close(far)


def test_keys_colours_and_control_c_are_as_on_dotnet(folder: Path) -> None:
    assembly = assemble("keys.cs", PROGRAM)
    pencil(folder, "build", assembly, "-o", "keys", "--strict", "--verify")
    shown, expected = converse([folder / "keys"]), converse(["dotnet", assembly])
    assert b"UpArrow" in expected and "[héllo]".encode() in expected, expected
    assert shown == expected, (shown, expected)


SHARES_TERMINAL = """
Console.TreatControlCAsInput = true;
System.Diagnostics.Process.Start("/bin/sh", ["-c", "printf child?; read line"]).WaitForExit();
Console.Write("back?");
Console.Write($"{Console.ReadKey(intercept: true).Key}?");
"""


def test_the_mode_returns_after_a_child_and_after_a_suspension(folder: Path) -> None:
    assembly = assemble("shares.cs", SHARES_TERMINAL)
    pencil(folder, "build", assembly, "-o", "shares", "--strict")
    commands: list[Command] = [[folder / "shares"], ["dotnet", assembly]]
    for command in commands:
        near, far = pty.openpty()
        before = termios.tcgetattr(far)
        process = subprocess.Popen(["setsid", "--ctty", *command], stdin=far, stdout=far, stderr=far)

        def flags_at(prompt: bytes) -> int:
            shown = b""
            while prompt not in shown:
                assert select.select([near], [], [], HANG_SECONDS)[0], shown
                shown += os.read(near, 4096)
            return int(termios.tcgetattr(far)[3] & (termios.ICANON | termios.ISIG))

        try:
            assert flags_at(b"child?") == termios.ICANON
            os.write(near, b"\n")
            assert flags_at(b"back?") == 0
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            termios.tcsetattr(far, termios.TCSANOW, before)  # As a shell does.
            process.send_signal(signal.SIGCONT)
            os.write(near, b"q")
            flags_at(b"Q?")
            assert process.wait(HANG_SECONDS) == 0 and termios.tcgetattr(far) == before
        finally:
            process.kill()
            os.close(near)
            os.close(far)
