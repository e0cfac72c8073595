"""A build that cannot finish leaves the earlier output whole, and one that does gives the same bytes anywhere."""

import os
from pathlib import Path

from harness import programs
from harness.commands import contents, pencil, place_hello
from harness.common import PENCIL, TESTS, must, run

EARLIER = "the earlier output"


def prepare(folder: Path) -> list[str | Path]:
    (folder / "app").write_text(EARLIER)
    (folder / "app.d").write_text(EARLIER)
    return [PENCIL, "build", place_hello(folder), "-o", "app", "--depfile", "app.d"]


def test_full_disk(folder: Path) -> None:
    """A limit on the size of files makes a write fail halfway, as a full disk does."""
    build = prepare(folder)
    before = contents(folder)
    for command, phrase in (
        (["sh", "-c", 'ulimit -f 20 && exec "$@"', "sh", *build], "app: cannot write it: File too large"),
        ([*build[:-1], "/dev/full"], "/dev/full: cannot write it: No space left on device"),
    ):
        outcome = run(command, folder)
        assert (outcome.code, outcome.stderr) == (1, f"pencil: error: {phrase}\n"), outcome
        assert contents(folder) == before


def test_folder_that_cannot_be_written(folder: Path) -> None:
    build = prepare(folder)
    before = contents(folder)
    as_any_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.getuid() == 0 else []
    folder.chmod(0o555)
    outcome = run([*as_any_user, *build], folder)
    folder.chmod(0o755)
    assert (outcome.code, outcome.stderr) == (1, "pencil: error: app: cannot write it: Permission denied\n"), outcome
    assert contents(folder) == before


def test_kill_in_mid_build(folder: Path) -> None:
    """gdb stops pencil at each of these moments, and kills it."""
    build = prepare(folder)
    for function in "optimize_program", "chmod", "rename":
        commands = ["-ex", f"break {function}", "-ex", "run", "-ex", "kill"]
        assert "killed]" in must(["gdb", "-nx", "-batch", "--readnever", *commands, "--args", *build], folder).stdout
        assert (folder / "app").read_text() == (folder / "app.d").read_text() == EARLIER
    must(build, folder)


def test_same_bytes_in_any_folder_at_any_time(folder: Path) -> None:
    assembly = programs.assembly_of(TESTS / "programs/language/generic_virtuals_and_statics.cs")
    pencil(folder, "build", assembly, "-g", "-j1", "-o", "first")
    other = folder / "là bas"
    other.mkdir()
    for original in assembly, assembly.with_suffix(".pdb"), assembly.with_suffix(".runtimeconfig.json"):
        (other / original.name).write_bytes(original.read_bytes())
        os.utime(other / original.name, (0, 0))
    elsewhere = ["env", "TZ=Asia/Tokyo", "LC_ALL=C", "MALLOC_PERTURB_=85"]
    must([*elsewhere, PENCIL, "build", assembly.name, "-g", "-j5", "-o", "second"], other)
    assert (folder / "first").read_bytes() == (other / "second").read_bytes()


def test_same_bytes_from_source_in_any_folder(folder: Path) -> None:
    for name in "one", "another":
        (folder / name).mkdir()
        (folder / name / "app.cs").write_text("Console.WriteLine(args.Length);")
        pencil(folder / name, "build", "app.cs")
    assert (folder / "one/app").read_bytes() == (folder / "another/app").read_bytes()
