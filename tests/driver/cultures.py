"""Cultures and their settings. ICU's data changes with its version, so .NET on this machine says what is right."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from signal import SIGABRT

from harness.assemblies import runtime_config
from harness.commands import pencil, place
from harness.common import TESTS, Outcome, difference, must, run

SOURCES = TESTS / "driver/cultures"
GERMAN = {"LANG": "de_DE.UTF-8"}
INVARIANT = "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"
PREDEFINED = "DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY"
APP_LOCAL = "DOTNET_SYSTEM_GLOBALIZATION_APPLOCALICU"
Variables = Mapping[str, str]


def environment(variables: Variables) -> dict[str, str]:
    return {name: os.environ[name] for name in ("PATH", "HOME", "DOTNET_ROOT") if name in os.environ} | dict(variables)


def build(folder: Path, name: str, switches: Mapping[str, object] = {}, flags: Sequence[str] = ()) -> Path:
    place(folder, f"{name}.cs", (SOURCES / f"{name}.cs").read_text())
    (folder / f"{name}.runtimeconfig.json").write_text(json.dumps(runtime_config(switches)))
    pencil(folder, "build", f"{name}.dll", "--strict", *flags)
    return folder / name


def start(program: Path, variables: Variables, *arguments: str) -> Outcome:
    return run([program, *arguments], env=environment(variables))


def check_as_dotnet(program: Path, variables: Variables, *arguments: str, typed: bytes = b"") -> str:
    expected = run(["dotnet", f"{program}.dll", *arguments], stdin=typed, env=environment(variables))
    actual = run([program, *arguments], stdin=typed, env=environment(variables))
    assert expected.code == actual.code == 0, (variables, expected.stderr, actual.stderr)
    assert expected.stdout == actual.stdout, (variables, arguments, difference(expected.stdout, actual.stdout))
    assert expected.stderr == actual.stderr, (variables, arguments, difference(expected.stderr, actual.stderr))
    return actual.stdout


def without_icu(folder: Path) -> Variables:
    """The variables of a machine on which no library of ICU can be loaded."""
    must(["gcc", "-shared", "-fPIC", SOURCES / "hide-icu.c", "-o", "hide-icu.so"], folder)
    return {"LD_PRELOAD": str(folder / "hide-icu.so")}


def test_the_facts_of_cultures_and_time_zones(folder: Path) -> None:
    assert "Deutsch" in check_as_dotnet(build(folder, "facts"), GERMAN, "40")


def test_random_texts_under_every_option(folder: Path) -> None:
    assert check_as_dotnet(build(folder, "texts"), {"LANG": "C.UTF-8"}, "1", "30", "", "da-DK", "ja-JP")


def test_the_locale_is_read_as_on_dotnet(folder: Path) -> None:
    program = build(folder, "settings")
    assert check_as_dotnet(program, GERMAN).startswith("[de-DE] -1,5 ä b Z")
    for name in "", "C", "POSIX", "C.UTF-8", "C@euro", "und", "de_DE@euro", "sv", "en_US_POSIX", "xx_YY":
        check_as_dotnet(program, {"LANG": name})
    for variables in {"LC_ALL": "", **GERMAN}, {"LC_MESSAGES": "tr_TR", **GERMAN}, {"LC_NUMERIC": "de_DE"}:
        check_as_dotnet(program, variables)


def test_the_environment_and_the_program_overrule_the_runtime_config(folder: Path) -> None:
    program = build(folder, "settings", {"System.Globalization.Invariant": False})
    assert check_as_dotnet(program, {INVARIANT: "TRUE", **GERMAN}).startswith("[] -1.5 Z b ä")
    for variables in {INVARIANT: "yes"}, {INVARIANT: "1", PREDEFINED: "0"}, {PREDEFINED: "1"}:
        check_as_dotnet(program, {**GERMAN, **variables})
    for way in "switch", "variable":
        assert check_as_dotnet(program, GERMAN, way).startswith("[] ")


def test_a_program_without_cultures_stops_if_the_environment_asks_for_them(folder: Path) -> None:
    program = build(folder, "settings", {"System.Globalization.Invariant": True})
    assert check_as_dotnet(program, GERMAN).startswith("[] -1.5 Z b ä")
    check_as_dotnet(program, {PREDEFINED: "false"})
    outcome = start(program, {INVARIANT: "false"})
    assert (
        outcome.code == -SIGABRT and INVARIANT in outcome.stderr and "InvariantGlobalization" in outcome.stderr
    ), outcome


def test_the_flag_leaves_cultures_out_for_good(folder: Path) -> None:
    with_cultures = build(folder, "settings", {"System.Globalization.Invariant": False}).stat().st_size
    pencil(folder, "build", "settings.dll", "--invariant")
    assert 0 < with_cultures - (folder / "settings").stat().st_size < 300_000
    outcome = start(folder / "settings", {INVARIANT: "0", **GERMAN, **without_icu(folder)})
    assert outcome.code == 0 and outcome.stdout.startswith("[] -1.5 Z b ä"), outcome
    assert pencil(folder, "run", "settings.dll").stdout.startswith("[] -1.5 ä b Z")
    assert pencil(folder, "run", "settings.dll", "--invariant").stdout.startswith("[] -1.5 Z b ä")


def test_icu_is_loaded_only_when_it_is_needed(folder: Path) -> None:
    hidden = without_icu(folder)
    program = build(folder, "plain")
    for variables in {}, {"LANG": "C.UTF-8"}, {"LC_ALL": "POSIX", **GERMAN}, {INVARIANT: "1", **GERMAN}:
        outcome = start(program, {**hidden, **variables})
        assert outcome.stdout == "hello\n-1,234.50 12.5 Thursday, 02 January 2020 TITLE True 2 True\n", outcome
    outcome = start(program, {**hidden, **GERMAN})
    assert outcome.code == -SIGABRT and outcome.stdout == "hello\n", outcome
    assert "libicuuc.so" in outcome.stderr and "--invariant" in outcome.stderr, outcome


def test_hello_has_no_cultures_in_it(folder: Path) -> None:
    place(folder, "hello.cs", 'Console.WriteLine("hello");')
    pencil(folder, "build", "hello.dll")
    pencil(folder, "build", "hello.dll", "--invariant", "-o", "invariant")
    assert (folder / "hello").stat().st_size == (folder / "invariant").stat().st_size


def test_the_settings_that_choose_an_icu(folder: Path) -> None:
    program = build(folder, "settings")
    system = Path(start(program, GERMAN, "library").stdout.splitlines()[-1])
    major = system.name.split(".")[2]
    for version in major, "61", "nonsense":
        assert check_as_dotnet(program, {"DOTNET_ICU_VERSION_OVERRIDE": version, **GERMAN}).startswith("[de-DE]")

    # No system has this version of a file, and the symbols end with the major version alone.
    for part in "data", "uc", "i18n":
        (folder / f"libicu{part}.so.{major}.99").symlink_to(system.with_name(f"libicu{part}.so.{major}"))
    assert start(program, {APP_LOCAL: f"{major}.99", **GERMAN}).stdout.startswith("[de-DE]")
    outcome = start(build(folder, "settings", {"System.Globalization.AppLocalIcu": "mine:1.2"}), GERMAN)
    assert outcome.code == -SIGABRT and "libicudatamine.so.1.2" in outcome.stderr, outcome


def test_static_constructors_see_the_culture_of_the_run(folder: Path) -> None:
    program = build(folder, "statics")
    outputs = {check_as_dotnet(program, variables) for variables in (GERMAN, {"LANG": "sv_SE"}, {INVARIANT: "1"})}
    assert len(outputs) == 3


def test_threads_share_a_culture(folder: Path) -> None:
    assert start(build(folder, "threads"), GERMAN).stdout == "0 differences\n"
