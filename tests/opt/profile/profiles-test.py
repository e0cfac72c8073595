"""Taking a profile, building with it, and what happens to one that is stale, merged or damaged."""

import os
import random
import re
from pathlib import Path

from harness.commands import pencil, place, place_hello, refused
from harness.common import PENCIL, TESTS, must, run

SOURCES = TESTS / "opt/profile/profiles"
SHAPES = (SOURCES / "shapes.cs").read_text()


def profiled(folder: Path, *runs: list[str]) -> Path:
    place(folder, "shapes.cs", SHAPES)
    pencil(folder, "build", "shapes.dll", "--invariant", "--instrument", "--verify", "-o", "counting")
    for arguments in runs:
        must([folder / "counting", *arguments], folder)
    return folder / "shapes.profile"


def total_ir(folder: Path, *flags: str | Path) -> str:
    return pencil(folder, "ir", "shapes.dll", "--invariant", "--method", "Survey.Total", *flags).stdout


def tested_types(ir: str) -> set[str]:
    return set(re.findall(r"branch (?:eq|ne) \S+, typeof\((\w+)\)", ir))


def test_counts_are_exact_and_runs_add_up(folder: Path) -> None:
    (folder / "elsewhere").mkdir()
    text = profiled(folder, ["1"], ["4", "elsewhere"]).read_text()
    assert text.count("pencil-profile 1\n") == text.count("\nend\n") == 2
    first, second = re.findall(r"^method 1 Survey\.Total.*\n((?:(?:branch|call|target) .*\n)*)", text, re.MULTILINE)
    assert re.search(r"^branch \d+ lt 5000 1$", first, re.MULTILINE), first
    assert "target 5000 Circle\n" in first and "target 5000 Blob\n" in second
    assert not list((folder / "elsewhere").iterdir())


def test_it_guards_calls_and_gives_odds_and_changes_no_result(folder: Path) -> None:
    profiled(folder, ["1"])
    assert not tested_types(total_ir(folder))
    ir = total_ir(folder, "--profile", "shapes.profile", "--verify-text")
    assert tested_types(ir) == {"Circle"} and "call Circle.Area" not in ir and "!odds 10000" in ir, ir
    weighed = total_ir(folder, "--profile", "shapes.profile", "--weights")
    assert "; runs 1, measured" in weighed and "; weight 5e+03" in weighed, weighed
    assert "estimated" in total_ir(folder, "--weights")

    pencil(folder, "build", "shapes.dll", "--invariant", "--profile", "shapes.profile", "-j1", "-o", "one")
    pencil(folder, "build", "shapes.dll", "--invariant", "--profile", "shapes.profile", "-j4", "--verify")
    assert (folder / "one").read_bytes() == (folder / "shapes").read_bytes()
    pencil(folder, "build", "shapes.dll", "--invariant", "-o", "plain")
    for kind in "01234":
        assert must([folder / "shapes", kind]).stdout == must([folder / "plain", kind]).stdout


def test_profiles_merge_by_flag_and_by_joining_files(folder: Path) -> None:
    profiled(folder, ["1"])
    must(["env", "PENCIL_PROFILE=other run.txt", folder / "counting", "2"], folder)
    both = total_ir(folder, "--profile", "shapes.profile", "--profile", "other run.txt")
    assert tested_types(both) == {"Circle", "Line"}
    joined = (folder / "shapes.profile").read_text() + (folder / "other run.txt").read_text()
    for saved in joined.encode(), joined.replace("\n", "\r\n").encode("utf-8-sig"), joined.encode("utf-16"):
        (folder / "joined").write_bytes(saved)
        assert total_ir(folder, "--profile", "joined") == both


def test_a_profile_survives_edits(folder: Path) -> None:
    profiled(folder, ["1"])
    edited = SHAPES.replace("static class Survey\n{", "class Added { public int Field; }\nstatic class Survey\n{")
    edited = edited.replace("Console.WriteLine(", "Console.WriteLine(new Added().Field);\nConsole.WriteLine(")
    place(folder, "shapes.cs", edited)
    assert tested_types(total_ir(folder, "--profile", "shapes.profile")) == {"Circle"}

    place_hello(folder)
    outcome = pencil(folder, "run", "hello.dll", "--profile", "shapes.profile")
    assert outcome.stdout == "hello\n" and "shapes.profile: the profile has none of this" in outcome.stderr, outcome


def test_the_stored_format_of_version_1_is_read(folder: Path) -> None:
    place(folder, "shapes.cs", SHAPES)
    assert tested_types(total_ir(folder, "--profile", SOURCES / "version-1.profile")) == {"Dot"}


def test_late_methods_are_then_compiled_ahead(folder: Path) -> None:
    place(folder, "lists.cs", (SOURCES / "lists.cs").read_text())

    def late_methods(*flags: str) -> list[str]:
        pencil(folder, "build", "lists.dll", "--invariant", "--verify", *flags)
        log = folder / "log"
        log.write_text("")
        assert must(["env", f"PENCIL_LATE_LOG={log}", folder / "lists", "System.Guid"], folder).stdout == "Guid 6\n"
        return [line for line in log.read_text().splitlines() if "Guid" in line and "[" not in line.split(")")[-1]]

    assert len(late_methods("--instrument")) >= 4
    assert late_methods("--profile", "lists.profile") == []
    assert must([folder / "lists", "System.Half"]).stdout == "Half 6\n"

    # Words that are missing, doubled or out of place name nothing, and are no error.
    chance, lines = random.Random(1), (folder / "lists.profile").read_text().splitlines()
    recipes = [line.split(" ")[1:] for line in lines if line.startswith("late ")]
    words = [word for recipe in recipes for word in recipe] + ["[]", "99", "%", "System.Void", "../x", "+"]
    for recipe in recipes * 40:
        changed, at = list(recipe), chance.randrange(len(recipe))
        changed[at : at + chance.randrange(2)] = chance.choices(words, k=chance.randrange(3))
        lines.insert(-1, f"late {' '.join(changed)}")
    (folder / "lists.profile").write_text("\n".join(lines))
    assert late_methods("--profile", "lists.profile") == []


def test_a_damaged_profile_is_one_error(folder: Path) -> None:
    place_hello(folder)
    start = "pencil-profile 1\nmethod 5 Program.Main(string[])\n"
    for text, phrase in {
        "": "bad: the profile is empty",
        "hello\n": "bad: it is not a profile",
        "pencil-profile 1\n\0end\n": "bad: it is not a profile",
        "pencil-profile 2\nend\n": "bad:1: the profile has version '2', and this pencil reads version 1",
        start: "bad:2: the profile is damaged: it is cut short",
        start + "branch 3 lt 7\nend\n": "bad:3: the profile is damaged: a number is missing",
        start + "branch 3 less 7 1\nend\n": "a condition is missing",
        start + "call 99999999999 1\nend\n": "a number is too large",
        start + "target 3 Account\nend\n": "the line does not belong here",
        start + "end\nmethod 1 A\n": "bad:4: the profile is damaged: a run does not start with",
    }.items():
        (folder / "bad").write_text(text)
        refused(folder, ["build", "hello.dll", "--profile", "bad"], phrase)
    refused(folder, ["build", "hello.dll", "--profile", "absent"], "absent: No such file")
    (folder / "good").write_text(start + "end\n")
    refused(folder, ["build", "hello.dll", "--profile", "good", "-o", "good"], "it is one of the inputs")
    refused(folder, ["build", "hello.dll", "--instrument", "--target", "uefi"], "--instrument is for Linux executables")


def test_no_change_to_a_profile_crashes_the_compiler(folder: Path) -> None:
    original = profiled(folder, ["1"]).read_bytes()
    chance = random.Random(2)
    for _ in range(12):
        changed = bytearray(original)
        for _ in range(chance.choice([1, 30])):
            at = chance.choice([match.start() for match in re.finditer(rb"\d", original)])
            changed[at] = chance.choice(b"0123456789999 \n-")
        (folder / "changed").write_bytes(changed)
        outcome = run([PENCIL, "build", "shapes.dll", "--invariant", "--profile", "changed"], folder)
        assert outcome.code == 0 or (outcome.code == 1 and "error: changed:" in outcome.stderr), outcome


def test_a_file_that_is_no_profile_is_left_alone(folder: Path) -> None:
    profiled(folder)
    (folder / "shapes.profile").write_text("my notes")
    outcome = must([folder / "counting"], folder)
    assert "it is not a profile, so it is left as it is" in outcome.stderr, outcome
    assert (folder / "shapes.profile").read_text() == "my notes"
    outcome = run([folder / "counting"], folder, env={**os.environ, "PENCIL_PROFILE": "absent/file"})
    assert outcome.code == 0 and "absent/file: the profile cannot be written" in outcome.stderr, outcome


def test_a_project_has_the_same_settings(folder: Path) -> None:
    source = folder / "shapes.cs"
    source.write_text("#:property PencilInstrument=true\n#:property PencilCpu=native\n" + SHAPES)
    expected = pencil(folder, "run", source, "1").stdout
    assert "target 5000 Circle" in (folder / "shapes.profile").read_text()
    source.write_text("#:property PencilProfile=shapes.profile\n" + SHAPES)
    assert tested_types(pencil(folder, "ir", source, "--method", "Survey.Total").stdout) == {"Circle"}
    assert pencil(folder, "run", source, "--cpu", "native", "1").stdout == expected
