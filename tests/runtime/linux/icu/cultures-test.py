"""Cultures and their settings. ICU's data changes with its version, so .NET on this machine says what is right."""

import json
import os
from collections.abc import Mapping
from ctypes.util import find_library
from pathlib import Path
from signal import SIGABRT

from harness.assemblies import runtime_config
from harness.commands import pencil, place
from harness.common import TESTS, Outcome, difference, must, run
from harness.projects import project, write_files

SOURCES = TESTS / "runtime/linux/icu/cultures"
GERMAN = {"LANG": "de_DE.UTF-8"}
INVARIANT = "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"
PREDEFINED = "DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY"
APP_LOCAL = "DOTNET_SYSTEM_GLOBALIZATION_APPLOCALICU"
# An SDK from conda-forge has a newer ICU beside it, and would choose that.
SYSTEM_ICU = {"DOTNET_ICU_VERSION_OVERRIDE": str(find_library("icuuc")).rpartition(".")[2]}
Variables = Mapping[str, str]


def environment(variables: Variables) -> dict[str, str]:
    return {name: os.environ[name] for name in ("PATH", "HOME", "DOTNET_ROOT") if name in os.environ} | dict(variables)


def build(folder: Path, name: str, *flags: str, **switches: object) -> Path:
    """Each keyword is a setting under System.Globalization."""
    place(folder, f"{name}.cs", (SOURCES / f"{name}.cs").read_text())
    config = runtime_config({f"System.Globalization.{key}": value for key, value in switches.items()})
    (folder / f"{name}.runtimeconfig.json").write_text(json.dumps(config))
    pencil(folder, "build", f"{name}.dll", "--strict", *flags)
    return folder / name


def start(program: Path, variables: Variables, *arguments: str) -> Outcome:
    return run([program, *arguments], env=environment(variables))


def check_as_dotnet(program: Path, variables: Variables, *arguments: str, typed: bytes = b"") -> str:
    expected = run(["dotnet", f"{program}.dll", *arguments], stdin=typed, env=SYSTEM_ICU | environment(variables))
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
    assert "Deutsch" in check_as_dotnet(build(folder, "facts", "-O0"), GERMAN, "60")


def test_random_texts_under_every_option(folder: Path) -> None:
    assert check_as_dotnet(build(folder, "texts"), {"LANG": "C.UTF-8"}, "1", "30", "", "da-DK")


def test_the_locale_and_the_switches_are_read_as_on_dotnet(folder: Path) -> None:
    program = build(folder, "settings", Invariant=False)
    assert check_as_dotnet(program, GERMAN).startswith("[de-DE] -1,5 ä b Z")
    for name in "", "C", "POSIX", "C.UTF-8", "C@euro", "en_US_POSIX", "und", "de_DE@euro", "sv", "xx_YY":
        check_as_dotnet(program, {"LANG": name})
    others: list[Variables] = [
        {"LC_ALL": ""},
        {"LC_MESSAGES": "tr_TR"},
        {"LC_NUMERIC": "en_US"},
        {INVARIANT: "TRUE"},
        {INVARIANT: "yes"},
        {INVARIANT: "1", PREDEFINED: "0"},
        {PREDEFINED: "1"},
        {"DOTNET_ICU_VERSION_OVERRIDE": "nonsense"},
    ]
    for variables in others:
        check_as_dotnet(program, {**GERMAN, **variables})
    for way in "switch", "variable":
        assert check_as_dotnet(program, GERMAN, way).startswith("[] -1.5 Z b ä")


def test_a_program_without_cultures_stops_if_the_environment_asks_for_them(folder: Path) -> None:
    program = build(folder, "settings", "-O0", Invariant=True)
    assert check_as_dotnet(program, GERMAN).startswith("[] -1.5 Z b ä")
    check_as_dotnet(program, {PREDEFINED: "false"})
    outcome = start(program, {INVARIANT: "false"})
    assert (
        outcome.code == -SIGABRT and INVARIANT in outcome.stderr and "InvariantGlobalization" in outcome.stderr
    ), outcome


def test_the_flag_leaves_cultures_out_for_good(folder: Path) -> None:
    with_cultures = build(folder, "sorting", Invariant=False).stat().st_size
    pencil(folder, "build", "sorting.dll", "--invariant")
    assert 0 < with_cultures - (folder / "sorting").stat().st_size < 300_000
    outcome = start(folder / "sorting", {INVARIANT: "0", **GERMAN, **without_icu(folder)})
    assert outcome.code == 0 and outcome.stdout == "Z b ä 1,234.50 01/02/2020\n", outcome
    assert pencil(folder, "run", "sorting.dll", "-O0").stdout.startswith("ä b Z")
    assert pencil(folder, "run", "sorting.dll", "-O0", "--invariant").stdout.startswith("Z b ä")


def test_a_directive_or_a_library_project_can_leave_them_out(folder: Path) -> None:
    sorting = (SOURCES / "sorting.cs").read_text()
    entry = '[System.Runtime.InteropServices.UnmanagedCallersOnly(EntryPoint = "order")]'
    write_files(
        folder,
        {
            "file/app.cs": "#:property InvariantGlobalization=true\n#:property PublishAot=false\n" + sorting,
            "lib/lib.csproj": project("<InvariantGlobalization>True</InvariantGlobalization>"),
            "lib/Lib.cs": f'static class Lib {{ {entry} static int Order() => "a".CompareTo("B"); }}',
        },
    )
    assert pencil(folder, "run", "file/app.cs", "-O0").stdout.startswith("Z b ä")
    pencil(folder, "build", "lib", "--emit", "shared", "-o", "lib.so")
    assert b"libicu" not in (folder / "lib.so").read_bytes()


def test_icu_is_loaded_only_when_it_is_needed(folder: Path) -> None:
    hidden = without_icu(folder)
    program = build(folder, "plain")
    needless: list[Variables] = [{}, {"LANG": "C.UTF-8"}, {"LC_ALL": "POSIX", **GERMAN}, {INVARIANT: "1", **GERMAN}]
    for variables in needless:
        outcome = start(program, {**hidden, **variables})
        assert outcome.stdout == "hello\n-1,234.50 12.5 Thursday, 02 January 2020 TITLE True 2 True\n", outcome
    outcome = start(program, {**hidden, **GERMAN})
    assert outcome.code == -SIGABRT and outcome.stdout == "hello\n", outcome
    assert "libicuuc.so" in outcome.stderr and "--invariant" in outcome.stderr, outcome


def test_a_program_has_only_the_parts_of_a_culture_that_it_uses(folder: Path) -> None:
    date_format = "CultureInfo.CurrentCulture.GetFormat(Array.Empty<DateTimeFormatInfo>().GetType().GetElementType())"
    for expression, printed, parts in [
        ('"hello"', "hello", []),
        ('$"{1.5} {"ab".IndexOf("B", StringComparison.OrdinalIgnoreCase)}"', "1,5 1", [b"unum_open"]),
        (f"{date_format} is DateTimeFormatInfo", "True", [b"unum_open", b"udatpg_open"]),
    ]:
        place(folder, "app.cs", f"using System.Globalization; Console.Write({expression});")
        # Going through text after each pass takes long, so only the smallest program does.
        pencil(folder, "build", "app.dll", "--verify", *([] if parts else ["--verify-text"]))
        assert start(folder / "app", GERMAN).stdout == printed
        image = (folder / "app").read_bytes()
        assert [part for part in (b"unum_open", b"udatpg_open") if part in image] == parts, expression
        assert b"udatpg_open" in image or b"ucol_open" not in image, expression


def test_the_settings_that_choose_an_icu(folder: Path) -> None:
    program = build(folder, "settings", "-O0")
    system = Path(start(program, GERMAN, "library").stdout.splitlines()[-1])
    # No system has this version of a file, and the symbols end with the major version alone.
    major = system.name.split(".")[2]
    for part in "data", "uc", "i18n":
        (folder / f"libicu{part}.so.{major}.99").symlink_to(system.with_name(f"libicu{part}.so.{major}"))
    overridden = {"DOTNET_ICU_VERSION_OVERRIDE": f"{major}.99", "LD_LIBRARY_PATH": str(folder)}
    for variables in {APP_LOCAL: f"{major}.99"}, overridden:
        outcome = start(program, {"LD_DEBUG": "files", **variables, **GERMAN})
        assert outcome.stdout.startswith("[de-DE]") and f"init: {folder}/libicui18n" in outcome.stderr, outcome
    outcome = start(build(folder, "sorting", "-O0", AppLocalIcu="mine:1.2"), GERMAN)
    assert outcome.code == -SIGABRT and "libicudatamine.so.1.2" in outcome.stderr, outcome


def test_static_constructors_see_the_culture_of_the_run(folder: Path) -> None:
    program = build(folder, "statics")
    outputs = {check_as_dotnet(program, variables) for variables in (GERMAN, {"LANG": "sv_SE"}, {INVARIANT: "1"})}
    assert len(outputs) == 3


def test_threads_share_a_culture(folder: Path) -> None:
    assert start(build(folder, "threads", "-O0"), GERMAN).stdout == "0 differences\n"


def test_the_console_has_the_charset_of_the_locale(folder: Path) -> None:
    program = build(folder, "charsets", "-O0", Invariant=True)
    typed = b"a\xe9\xc3\xa9\n"
    for name in "de_DE.ISO-8859-1", "fr.Latin1@euro", "C.ANSI_X3.4-1968", "de.iso88591", "de.ISO-8859-15", "us", "":
        check_as_dotnet(program, {"LC_ALL": "", "LC_MESSAGES": name, "LANG": "en_US.ASCII"}, typed=typed)
    for moment in "early", "late":
        check_as_dotnet(program, {"LANG": "ru_RU.KOI8-R"}, moment, typed=typed)
