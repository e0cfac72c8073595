"""What `pencil build` writes, and what it leaves alone."""

import os
from pathlib import Path

from harness.commands import contents, output_of, pencil, place_hello, refused
from harness.common import PENCIL, must, run


def test_default_name_and_silence(folder: Path) -> None:
    outcome = pencil(folder, "build", place_hello(folder / "bin"))
    assert outcome.stdout + outcome.stderr == ""
    assert output_of(folder / "hello") == "hello\n"
    assert sorted(os.listdir(folder)) == ["bin", "hello"]


def test_paths_with_spaces_and_accents(folder: Path) -> None:
    assembly = place_hello(folder / "mes données").rename(folder / "mes données/crème brûlée.dll")
    pencil(folder, "build", assembly, "-o", "mes données/le goûter")
    assert output_of(folder / "mes données/le goûter") == "hello\n"


def test_existing_output_outlives_a_failure_and_yields_to_a_success(folder: Path) -> None:
    (folder / "app").write_text("precious")
    refused(folder, ["build", "absent.dll", "-o", "app"], "absent.dll")
    refused(folder, ["build", place_hello(folder), "-o", "app", "--depfile", "absent/app.d"], "absent/app.d")
    pencil(folder, "build", "hello.dll", "-o", "app")
    assert output_of(folder / "app") == "hello\n"


def test_a_write_that_fails_halfway_leaves_nothing(folder: Path) -> None:
    place_hello(folder)
    before = contents(folder)
    outcome = run(["sh", "-c", 'ulimit -f 4 && exec "$0" build hello.dll', PENCIL], folder)
    assert outcome.code == 1 and "hello: cannot write" in outcome.stderr, outcome
    assert contents(folder) == before


def test_never_writes_over_an_input(folder: Path) -> None:
    (folder / "link").symlink_to(place_hello(folder))
    for flags in (["-o", "hello.dll"], ["-o", "./link"], ["--depfile", "hello.dll"]):
        refused(folder, ["build", "hello.dll", *flags], flags[1], "one of the inputs")
    refused(folder, ["build", "hello.dll", "--depfile", "./hello"], "different names")


def test_output_that_cannot_be_written(folder: Path) -> None:
    place_hello(folder / "bin")
    refused(folder, ["build", "bin/hello.dll", "-o", "absent/app"], "absent/app", "No such file")
    refused(folder, ["build", "bin/hello.dll", "-o", "bin"], "bin", "Is a directory")


def test_make_understands_the_depfile(folder: Path) -> None:
    assembly = place_hello(folder / "a b#$")
    pencil(folder, "build", assembly, "-o", "app", "--depfile", "app.d")
    assert "System.Private.CoreLib.dll" in (folder / "app.d").read_text()
    (folder / "Makefile").write_text("include app.d\napp: ; false\n")
    assert run(["make", "--question", "app"], folder).code == 0
    os.utime(assembly, (0, (folder / "app").stat().st_mtime + 1))
    assert run(["make", "--question", "app"], folder).code == 1


def test_same_bytes_on_any_number_of_threads(folder: Path) -> None:
    for count in ("1", "2", "7"):
        pencil(folder, "build", place_hello(folder), "-j", count, "-o", count)
    assert (folder / "1").read_bytes() == (folder / "2").read_bytes() == (folder / "7").read_bytes()


def test_strip_drops_the_symbols(folder: Path) -> None:
    pencil(folder, "build", place_hello(folder), "-o", "named")
    pencil(folder, "build", "hello.dll", "-o", "stripped", "-Os", "--strip")
    assert "Account.Deposit" in must(["readelf", "-sW", folder / "named"]).stdout
    assert "Account.Deposit" not in must(["readelf", "-sW", folder / "stripped"]).stdout
    assert output_of(folder / "stripped") == "hello\n"


def test_each_optional_pass_can_be_disabled(folder: Path) -> None:
    optional = [
        line.split()[0] for line in pencil(folder, "passes").stdout.splitlines() if line.split()[1] == "optional"
    ]
    assert optional
    for name in optional:
        pencil(folder, "build", place_hello(folder), "--verify", "--disable", name)
        assert output_of(folder / "hello") == "hello\n", name


def test_ninja_understands_the_depfile(folder: Path) -> None:
    assembly = place_hello(folder / "a b")
    command = f"{PENCIL} build 'a b/hello.dll' -O0 -o app --depfile app.d"
    (folder / "build.ninja").write_text(f"rule pencil\n command = {command}\n depfile = app.d\nbuild app: pencil\n")
    must(["ninja"], folder)
    assert "no work to do" in must(["ninja", "-n"], folder).stdout
    os.utime(assembly, (0, (folder / "app").stat().st_mtime + 1))
    assert "no work to do" not in must(["ninja", "-n"], folder).stdout
