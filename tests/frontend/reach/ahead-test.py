"""What an open program compiles ahead of time, what shares a body, and what it leaves to the late compiler."""

import json
import re
from collections import Counter
from pathlib import Path

from harness.assemblies import RUNTIME_CONFIG
from harness.commands import pencil, place
from harness.common import PENCIL, TESTS, difference, must, run

SOURCES = TESTS / "frontend/reach/ahead"
ARGUMENTS = ["Unregistered", "Addendum"]


def place_app(folder: Path) -> None:
    library = place(folder, "library.cs", (SOURCES / "library.cs").read_text(), ["-target:library"])
    place(folder, "app.cs", (SOURCES / "app.cs").read_text(), [f"-r:{library}"])
    (folder / "app.runtimeconfig.json").write_text(json.dumps(RUNTIME_CONFIG))


def test_likely_code_is_early_and_the_rest_late_with_the_same_bytes_on_any_threads(folder: Path) -> None:
    place_app(folder)
    pencil(folder, "build", "app.dll", "-j1", "--verify", "-o", "one")
    pencil(folder, "build", "app.dll", "-j4", "-o", "app")
    assert (folder / "one").read_bytes() == (folder / "app").read_bytes()

    log = folder / "log"
    expected = must(["dotnet", "app.dll", *ARGUMENTS], folder).stdout
    actual = must(["env", f"PENCIL_LATE_LOG={log}", folder / "app", *ARGUMENTS]).stdout
    assert actual == expected, difference(expected, actual)
    late = Counter(line.split(" bytes  ")[1].split("(")[0] for line in log.read_text().splitlines())
    assert not {
        "Registered..ctor",
        "Registered.Serve",
        "Log<Registered>.get_Name",
        "Addendum.Run",
        "Container.Demand",
    } & set(late), late
    assert {"Unregistered.Serve", "Container.Complaint", "Container.Apology"} <= set(late), late
    assert late["Container.Sum"] == 2, "a package's loop starts as quick code, and its rounds count"
    assert "Exercises.Try<" in pencil(folder, "why", "app.dll", "Chain<Pencil.AnyClass>.get_Second").stdout


def test_quick_code_shares_bodies_too(folder: Path) -> None:
    place_app(folder)
    pencil(folder, "build", "app.dll", "--compile-late", "all", "-o", "app")
    log = folder / "log"
    expected = must(["dotnet", "app.dll", *ARGUMENTS], folder).stdout
    actual = must(["env", f"PENCIL_LATE_LOG={log}", folder / "app", *ARGUMENTS]).stdout
    assert actual == expected, difference(expected, actual)
    shared = set(re.findall(r"bytes  Chain<Pencil.AnyClass>\.(\w+)", log.read_text()))
    assert shared == {"get_Head", "get_Last", "get_Second", "Put", "DescribeHead", "Apply"}, shared


def test_a_build_without_memory_names_the_phase_and_the_largest_families(folder: Path) -> None:
    place_app(folder)
    outcome = run(["prlimit", f"--data={60 << 20}", PENCIL, "build", "app.dll", "-j1"], folder)
    assert outcome.code == 1 and not (folder / "app").exists(), outcome
    first, title, *families = outcome.stderr.splitlines()
    assert re.fullmatch(r"pencil: error: app.dll: out of memory while [a-z ]+, with \d+ methods reached", first), first
    assert "generic families" in title and len(families) == 5, outcome.stderr
    assert any(line.endswith("  System.Collections.Generic.List`1") for line in families), families


def test_one_cause_draws_one_warning(folder: Path) -> None:
    calls = "".join(f"Make{i}(args[0]);" for i in range(3))
    methods = "".join(f"static void Make{i}(string name) => Console.Write(Type.GetType(name));" for i in range(3))
    place(folder, "app.cs", calls + methods)
    said = pencil(folder, "build", "app.dll", "--closed", "-O0").stderr
    assert said.count("warning:") == 1 and "and in 2 more places" in said, said
    strict = run([PENCIL, "build", "app.dll", "--closed", "--strict", "-O0"], folder)
    assert strict.code == 1 and strict.stderr.count("warning:") == 3, strict
