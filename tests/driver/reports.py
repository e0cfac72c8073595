"""pencil ir, why and opt, and --stats."""

import re
from pathlib import Path

from harness.commands import pencil, place_hello, refused
from harness.common import TESTS


def test_ir_shows_the_method_that_is_asked_for(folder: Path) -> None:
    shown = pencil(folder, "ir", place_hello(folder), "--method", "Account.Deposit", "--after", "import").stdout
    assert shown.startswith("; Account.Deposit(int) after import\nfunction Account.Deposit("), shown
    assert shown.count("function ") == 1 and ".balance" in shown and "before_ssa" in shown, shown


def test_ir_leaves_out_the_library_unless_asked(folder: Path) -> None:
    shown = pencil(folder, "ir", place_hello(folder)).stdout
    assert "function Program.Main(" in shown and "function System." not in shown, shown
    assert "function System.Console" in pencil(folder, "ir", "hello.dll", "--method", "Console.WriteLine").stdout


def test_ir_after_all_goes_through_the_passes(folder: Path) -> None:
    shown = pencil(folder, "ir", place_hello(folder), "--method", "Deposit", "--after", "all").stdout
    passes = re.findall(r"^; (?:.* after|unchanged by) (\S+)$", shown, re.MULTILINE)
    assert passes[0] == "import" and {"ssa", "forward-late"} <= set(passes), passes


def test_ir_says_when_there_is_nothing_to_show(folder: Path) -> None:
    refused(folder, ["ir", place_hello(folder), "--method", "NeverCalled"], "no method", "NeverCalled")
    refused(folder, ["ir", "hello.dll", "-O0", "--after", "inline"], "'inline' did not run")


def test_why_gives_the_chain_from_main(folder: Path) -> None:
    lines = pencil(folder, "why", place_hello(folder), "Account.Deposit").stdout.splitlines()
    assert lines[-2:] == ["    Program.Main(string[])", "    Account.Deposit(int)"], lines
    shown = pencil(folder, "why", "hello.dll", "Account").stdout
    assert shown.startswith("The type Account is constructed") and "    Program.Open()\n\n" in shown, shown
    refused(folder, ["why", "hello.dll", "NeverCalled"], "keeps no method or type")


def test_stats_give_the_true_size(folder: Path) -> None:
    report = pencil(folder, "build", place_hello(folder), "--stats").stderr
    assert re.search(rf"whole file +{(folder / 'hello').stat().st_size}\n", report), report
    assert re.search(r"methods reached +[1-9]", report) and "import and reach" in report, report


def test_opt_reads_what_it_writes(folder: Path) -> None:
    first = pencil(folder, "opt", TESTS / "ir/every-form.ir").stdout
    (folder / "again.ir").write_text(first)
    assert pencil(folder, "opt", "again.ir").stdout == first


def test_opt_refuses_bad_text(folder: Path) -> None:
    (folder / "syntax.ir").write_text("function F()\n    jump nowhere\n")
    (folder / "rules.ir").write_text("function F()\n    return 1\n")
    refused(folder, ["opt", "absent.ir"], "absent.ir", "No such file")
    refused(folder, ["opt", "syntax.ir"], "syntax.ir:2:", "nowhere")
    refused(folder, ["opt", "rules.ir"], "rules.ir", "function F", "`return 1`")
    refused(folder, ["opt", place_hello(folder)], "hello.dll", "not IR text")
