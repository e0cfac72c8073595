"""-g, as gdb, binutils and stack traces see it."""

import re
from pathlib import Path

from harness.assemblies import assemble
from harness.commands import output_of, pencil, place_hello, refused
from harness.common import TESTS, must

SOURCES = TESTS / "backend/debug/debugging"
BANK = (SOURCES / "bank.cs").read_text()


def bank(*flags: str) -> Path:
    return assemble("bank.cs", BANK, flags)


def line_of(mark: str) -> int:
    return next(number for number, line in enumerate(BANK.splitlines(), 1) if line.endswith(f"// {mark}"))


def gdb(folder: Path, *commands: str) -> str:
    flags = [flag for command in commands for flag in ("-ex", command)]
    settings = ["-iex", "set charset UTF-8", "-iex", "set filename-display basename", "-iex", "set print address off"]
    outcome = must(["env", "LC_ALL=C.UTF-8", "gdb", "-nx", "-batch", *settings, *flags, "./app"], folder)
    assert "Error" not in outcome.stderr, outcome
    return outcome.stdout + outcome.stderr


def assert_in_order(text: str, *phrases: str) -> None:
    rest = text
    for phrase in phrases:
        assert phrase in rest, f"{phrase!r} is missing from its place in:\n{text}"
        rest = rest.partition(phrase)[2]


def test_gdb_prints_arguments_locals_and_fields(folder: Path) -> None:
    pencil(folder, "build", bank("-optimize-"), "-g", "-O0", "--verify", "-o", "app")
    checks = [
        (f"break bank.cs:{line_of('deposit')}", "Breakpoint 1"),
        (
            "run one two",
            f"Account.Deposit (this=, amount=50, rate=1.5, note=..., fee=..., count=0) at bank.cs:{line_of('deposit')}",
        ),
        ("backtrace 2", f"#1  Program.Main (args=...) at bank.cs:{line_of('call')}"),
        ("next", "// counted"),
        ("print total", "= 300"),
        ("print note", 'u"rent"'),
        ("print fee", "{Cents = 9, Currency = 36 u'$'}"),
        ("print *this", "kind = Closed, balance = {Cents = 250, Currency = 8364 u'€'}"),
        ("print Name", 'u"Zoë"'),
        ("print history._items[1]", "= 8"),
        ("print Account.Opened", "= 3"),
        ("finish", "= 291"),
        ("print args[1]", 'u"two"'),
        ("print primes", "{2, 3, 5}"),
        *(("next", f"// {mark}") for mark in ("loop", "body", "loop", "body")),
        ("print i", "= 1"),
        (f"advance {line_of('second')}", "// second"),
        ("print i", "= 10"),
        (f"advance {line_of('print')}", "// print"),
        ("print captured", "= 42"),
        ("step", "// lambda"),
        ("print x + captured", "= 43"),
    ]
    assert_in_order(gdb(folder, *(command for command, _ in checks)), *(phrase for _, phrase in checks))


def test_gdb_follows_optimised_code(folder: Path) -> None:
    pencil(folder, "build", bank(), "-g", "-o", "app")
    said = gdb(folder, "handle SIGSEGV nostop noprint pass", "break Program.Divide", "run", "backtrace")
    places = (f"at bank.cs:{line_of(mark)}\n" for mark in ("divide", "outer", "action", "outer"))
    assert_in_order(said, "#0  Program.Divide ()", *places)
    assert not must(["readelf", "--all", "--debug-dump", "app"], folder).stderr


def test_traces_have_the_lines_that_dotnet_gives(folder: Path) -> None:
    expected = must(["dotnet", bank("-optimize-")]).stdout
    assert f"bank.cs:line {line_of('bounds')}\n" in expected
    for level in "-O0", "-O2":
        pencil(folder, "build", bank("-optimize-"), "-g", level, "-j1", "-o", "app")
        assert output_of(folder / "app") == expected
    pencil(folder, "build", bank("-optimize-"), "-g", "-j3", "-o", "again")
    assert (folder / "again").read_bytes() == (folder / "app").read_bytes()
    pencil(folder, "build", bank("-optimize-"), "-g", "--strip", "-o", "app")
    assert output_of(folder / "app") == expected and ".debug" not in must(["readelf", "-S", "app"], folder).stdout


def test_stack_can_be_walked_at_every_instruction(folder: Path) -> None:
    """That is what a profiler needs."""
    pencil(folder, "build", assemble("busy.cs", (SOURCES / "busy.cs").read_text()), "-g", "-o", "app")
    assert "walked" in gdb(folder, "break Program.Middle", "run", "delete", f"source {SOURCES}/walk-stack.py")


def test_kernels_have_lines_too(folder: Path) -> None:
    for target in "multiboot", "uefi":
        pencil(folder, "build", bank("-optimize-"), "-g", "-O0", "--target", target, "-o", "app")
        said = gdb(folder, "info line Account.Last", "info scope Account.Last")
        assert re.search(r'Line \d+ of "bank.cs"', said) and "Symbol back is" in said, said


def test_missing_pdb_is_a_warning(folder: Path) -> None:
    hello = place_hello(folder)
    assert "hello.dll: there is no portable PDB" in pencil(folder, "build", hello, "-g", "-o", "app").stderr
    hello.with_suffix(".pdb").write_bytes(bank().with_suffix(".pdb").read_bytes())
    said = pencil(folder, "build", hello, "-g", "-o", "app").stderr
    assert "hello.pdb: it is from another build" in said and said.count("\n") == 1, said
    assert output_of(folder / "app") == "hello\n"
    refused(folder, ["build", hello, "-g", "-o", "hello.pdb"], "hello.pdb", "one of the inputs")


def test_gdb_and_perf_know_late_code(folder: Path) -> None:
    pencil(folder, "build", assemble("late.cs", (SOURCES / "late.cs").read_text(), ()), "-o", "app")
    said = gdb(folder, "break pencil_throw", "run System.Guid", "backtrace")
    assert_in_order(said, "Ledger<System.Guid>.Pick(", "Ledger<System.Guid>.Add(", ".ToString()", "Startup.Run(")
    # The map must replace a link that someone has laid in its way, and leave the link's target alone.
    script = "ln -s victim perf-$$.map; DOTNET_PerfMapEnabled=3 DOTNET_PerfMapJitDumpPath=. exec ./app System.Guid"
    assert "Ledger`1.Pick" in must(["sh", "-c", script], folder).stdout
    (perf_map,) = folder.glob("perf-*.map")
    assert re.search(r"^[0-9a-f]+ [0-9a-f]+ Ledger<System.Guid>.Add\(int\)$", perf_map.read_text(), re.MULTILINE)
    assert not (folder / "victim").exists()


def test_late_code_has_lines_and_variables(folder: Path) -> None:
    late = assemble("late.cs", (SOURCES / "late.cs").read_text(), ("-optimize-",))
    pencil(folder, "build", late, "-g", "-O0", "-o", "app")
    said = gdb(folder, "break pencil_throw", "run System.Guid", "frame function 'Ledger<System.Guid>.Add'", "print sum")
    assert_in_order(said, "Ledger<System.Guid>.Add (this=, amount=2) at late.cs:14", "= 42")
    assert_in_order(must(["./app", "System.Guid"], folder).stdout, "late.cs:line 8", "late.cs:line 14")
