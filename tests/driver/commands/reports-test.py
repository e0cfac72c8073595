"""pencil why and opt, and --stats."""

import re
from pathlib import Path

from harness.commands import pencil, place_hello, refused
from harness.common import TESTS


def test_why_gives_the_chain_from_main(folder: Path) -> None:
    lines = pencil(folder, "why", place_hello(folder), "Account.Deposit").stdout.splitlines()
    assert lines[-2:] == ["    Program.Main(string[])", "    Account.Deposit(int)"], lines
    shown = pencil(folder, "why", "hello.dll", "Account").stdout
    assert shown.startswith("The type Account is constructed") and "    Program.Open()\n\n" in shown, shown
    refused(folder, ["why", "hello.dll", "NeverCalled"], "keeps no method or type")
    refused(folder, ["why", "hello.dll", "Account.Depsoit"], "Did you mean 'Account.Deposit(int)'?")


def test_stats_give_the_true_size(folder: Path) -> None:
    report = pencil(folder, "build", place_hello(folder), "--stats").stderr
    assert re.search(rf"whole file +{(folder / 'hello').stat().st_size}\n", report), report
    assert re.search(r"methods reached +[1-9]", report) and "import and reach" in report, report


def test_opt_reads_what_it_writes(folder: Path) -> None:
    first = pencil(folder, "opt", TESTS / "ir/text/every-form.ir").stdout
    (folder / "again.ir").write_text(first)
    assert pencil(folder, "opt", "again.ir").stdout == first


def test_opt_reads_text_as_editors_save_it(folder: Path) -> None:
    text = "function F(n: i4) -> i4\n    unused = mul n, n ; café\n    return n\n"
    for encoding in ("utf-8-sig", "utf-16"):
        (folder / "saved.ir").write_bytes(text.replace("\n", "\r\n").encode(encoding))
        shown = pencil(folder, "opt", "saved.ir", "--passes", "dead-code,gvn", "--diff").stdout
        assert "\n-     unused = mul n, n\n" in shown and shown.endswith("; unchanged by gvn\n"), shown


def test_opt_refuses_bad_text(folder: Path) -> None:
    (folder / "syntax.ir").write_text("function F()\n    jump nowhere\n")
    (folder / "rules.ir").write_text("function F()\n    return 1\n")
    refused(folder, ["opt", "absent.ir"], "absent.ir", "No such file")
    refused(folder, ["opt", "syntax.ir"], "syntax.ir:2:10: ", "nowhere")
    refused(folder, ["opt", "rules.ir"], "rules.ir:2:5: function F", "`return 1`")
    refused(folder, ["opt", place_hello(folder)], "hello.dll", "not IR text")
