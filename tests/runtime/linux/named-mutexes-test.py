"""A program that pencil has compiled and one on .NET exclude each other with a named mutex."""

import os
import random
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.assemblies import assemble
from harness.commands import pencil
from harness.common import Command

# It answers each line. Its commands run on one thread, which `end` replaces.
PROGRAM = """
var handles = new Stack<Mutex>();
for (bool hasInput = true; hasInput;)
{
    var thread = new Thread(() => hasInput = Serve());
    thread.Start();
    thread.Join();
    if (hasInput)
        Console.WriteLine("ended");
}

bool Serve()
{
    string? line;
    while ((line = Console.ReadLine()) is not (null or "end"))
    {
        try
        {
            Console.WriteLine(Obey(line.Split(' ')));
        }
        catch (Exception e)
        {
            Console.WriteLine(e.GetType().Name);
        }
    }
    return line is not null;
}

string Obey(string[] words)
{
    var options = new NamedWaitHandleOptions
    {
        CurrentUserOnly = words.Contains("user"), CurrentSessionOnly = words.Contains("session"),
    };
    switch (words[0])
    {
        case "create":
            handles.Push(new Mutex(words.Contains("owned"), words[1], options, out bool isNew));
            return isNew ? "new" : "old";
        case "open":
            handles.Push(Mutex.OpenExisting(words[1], options));
            return "old";
        case "take":
            return handles.Peek().WaitOne(words.Contains("patiently") ? -1 : 0) ? "taken" : "busy";
        case "release":
            handles.Peek().ReleaseMutex();
            return "released";
        default:
            handles.Pop().Dispose();
            return "closed";
    }
}
"""
ABANDONED, ABSENT = "AbandonedMutexException", "WaitHandleCannotBeOpenedException"


class Peer:
    def __init__(self, command: Command) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)

    def __call__(self, line: str) -> str:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(line + "\n")
        return self.process.stdout.readline().strip()


@contextmanager
def peers(*commands: Command) -> Iterator[list[Peer]]:
    started = [Peer(command) for command in commands]
    try:
        yield started
    finally:
        for peer in started:
            peer.process.communicate()


def programs(folder: Path) -> tuple[Command, Command]:
    assembly = assemble("peer.cs", PROGRAM)
    pencil(folder, "build", assembly, "-o", "peer", "--strict")
    return [folder / "peer"], ["dotnet", assembly]


def files_of(name: str) -> list[Path]:
    return list(Path("/tmp").glob(f".dotnet*/shm/*/{name}"))


def test_each_scope_is_shared_and_a_dead_owner_abandons(folder: Path) -> None:
    ours, theirs = programs(folder)
    scopes = ["", "user", "session", "user session"]
    for commands in [(ours, theirs), (theirs, ours)]:
        name = f"é{uuid.uuid4()}"
        with peers(*commands) as (first, second):
            for scope in scopes:
                assert second(f"open {name} {scope}") == ABSENT
                assert first(f"create {name} owned {scope}") == "new"
                assert [second(f"create {name} {scope}"), second("take")] == ["old", "busy"]
            first.process.kill()
            first.process.wait()
            for _ in scopes:
                answers = [second("take patiently"), second("release"), second("close")]
                assert answers == [ABANDONED, "released", "closed"]
            assert [second(f"create {name}"), second(f"create {name} user")] == ["new", "new"]
            assert sorted(path.stat().st_mode & 0o777 for path in files_of(name)) == [0o600, 0o666]
        assert not files_of(name)


def answers_to(script: list[tuple[int, str]], *commands: Command) -> list[str]:
    name = str(uuid.uuid4())
    with peers(*commands) as started:
        return [started[who](line.replace("NAME", name)) for who, line in script]


def test_random_commands_are_answered_as_on_dotnet(folder: Path) -> None:
    ours, theirs = programs(folder)
    chance = random.Random(1)
    lines = ["create NAME", "create NAME owned", "open NAME", "end"] + ["take", "release"] * 2 + ["close"] * 4
    script = [(chance.randrange(2), chance.choice(lines)) for _ in range(1500)]
    script += [(0, f"{verb} {name}") for verb in ("create", "open") for name in ("a/b", "Global\\", "..", "x" * 256)]
    expected = answers_to(script, theirs, theirs)
    assert {ABANDONED, ABSENT, "busy", "new", "old", "ApplicationException"} <= set(expected)
    for commands in [(ours, theirs), (ours, ours)]:
        for step, (answer, wanted) in enumerate(zip(answers_to(script, *commands), expected)):
            assert answer == wanted, (answer, wanted, script[max(step - 12, 0) : step + 1])


def test_a_file_that_holds_something_else_is_left_alone(folder: Path) -> None:
    name = str(uuid.uuid4())
    with peers(*programs(folder)) as (ours, theirs):
        assert theirs(f"create {name} user") == "new"
        (path,) = files_of(name)
        with path.open("r+b") as file:
            os.pwrite(file.fileno(), b"\x02", 1)  # Its version.
        assert ours(f"create {name} user") == ABSENT and path.read_bytes()[1] == 2
