"""pencil ir in each of its forms, and the flags that look into the passes."""

import html
import os
import re
from pathlib import Path

from harness.commands import pencil, place, refused
from harness.common import PENCIL, TESTS, must, run

NASTY = r"</script><!-- \" &amp; \\l <b>"
SHOP = f"""\
using System.Runtime.CompilerServices;
class Account
{{
    int balance;
    public int Balance => balance;
    public void Deposit(int amount) => balance += amount;
    public void NeverCalled() => balance = 77;
}}
static class Program
{{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Settle(Account account, int[] payments, int wanted)
    {{
        int refused = 0;
        foreach (int payment in payments)
            if (payment > 0) account.Deposit(payment);
            else refused++;
        Console.WriteLine("{NASTY}");
        return refused + payments[wanted];
    }}
    static int Main(string[] args)
    {{
        var account = new Account();
        return Settle(account, [5, args.Length, 7], args.Length) + account.Balance;
    }}
}}
"""
LIBRARY = """
public class Shelf<T> { T[] items = new T[4]; public T At(int index) => items[index]; }
public static class Maths
{
    public static T Larger<T>(T a, T b) where T : IComparable<T> => a.CompareTo(b) > 0 ? a : b;
    public static IEnumerable<int> Evens() { for (int i = 0; ; i += 2) yield return i; }
}
"""
NEST = """
int start = args.Length;
var box = new Box<string>();
box.Later()();
Console.WriteLine(box.Map(Twice(box.Next(1)) + 0.5).Method.Name);
int Twice(int n) => 2 * n + start;
class Box<T>
{
    public Func<int, int> Next = n => n + 1;
    public Func<U> Map<U>(U value) => () => value;
    public Func<Task> Later() => async () => await Task.CompletedTask;
}
"""


def place_shop(folder: Path) -> None:
    assembly = place(folder, "shop.cs", SHOP, ["-debug:embedded", "-embed"])
    assert assembly.name == "shop.dll"


def ir(folder: Path, *arguments: str) -> str:
    return pencil(folder, "ir", *arguments).stdout


def headings(text: str) -> list[str]:
    return re.findall(r"^; (\S+\(.*\))$", text, re.MULTILINE)


def test_the_default_is_every_method_of_the_input_and_it_parses_back(folder: Path) -> None:
    place_shop(folder)
    shown = ir(folder, "shop.dll")
    assert headings(shown) == [
        *("Account.get_Balance()", "Account.Deposit(int)", "Account.NeverCalled()", "Account..ctor()"),
        *("Program.Settle(Account, int[], int)", "Program.Main(string[])"),
    ], shown
    assert "; Account.NeverCalled()\n; The program does not reach it" in shown and "Account#2" not in shown, shown
    (folder / "shop.ir").write_text(shown)
    assert pencil(folder, "opt", "shop.ir").stdout == re.sub(r"^; The .*\n", "", shown, flags=re.MULTILINE)


def test_opt_carries_on_from_what_ir_prints(folder: Path) -> None:
    place_shop(folder)
    pencil(folder, "ir", "shop.dll", "--method", "Account.Deposit", "--after", "import", "-o", "deposit.ir")
    assert (folder / "deposit.ir").read_text().startswith("pencil-ir 1\n\n; Account.Deposit(int) after import\n")
    shown = pencil(folder, "opt", "deposit.ir", "--passes", "forward,gvn,forward-late").stdout
    assert "    this.balance = add this.balance, amount\n" in shown, shown
    refused(folder, ["ir", "shop.dll", "--after", "cil", "-o", "shop.dll"], "one of the inputs")


def test_all_goes_from_cil_to_assembly_with_the_names_of_the_source(folder: Path) -> None:
    place_shop(folder)
    parts = re.split(r"^; .* after (\S+)$", ir(folder, "shop.dll", "--method", "Settle", "--after", "all"), flags=re.M)
    stages = dict(zip(parts[1::2], parts[2::2]))
    assert list(stages)[:2] == ["cil", "import"] and list(stages)[-2:] == ["regalloc", "asm"], list(stages)
    assert "stloc.0 refused" in stages["cil"] and "callvirt Account.Deposit(int)" in stages["cil"], stages["cil"]
    assert re.search(r"refused\S* = phi", stages["ssa"]), stages["ssa"]
    assert "rsi<payments>" in stages["regalloc"] and re.search(r"\n    (call|jmp) \w", stages["asm"]), stages


def test_a_method_that_was_inlined_everywhere_has_assembly(folder: Path) -> None:
    place_shop(folder)
    shown = ir(folder, "shop.dll", "--method", "Account.Deposit", "--after", "asm")
    assert "has no copy of it" in shown and "    add [rdi+8], esi\n" in shown, shown


def test_a_library_needs_no_main_and_patterns_read_as_in_the_source(folder: Path) -> None:
    place(folder, "shelf.cs", LIBRARY, ["-target:library"])
    for pattern, name in {
        "Shelf<T>.At": "Shelf<int>.At(int)",
        "Larger<double>": "Maths.Larger<double>(double, double)",
        "Evens>d__1.MoveNext": "Maths.Evens.MoveNext()",
    }.items():
        assert headings(ir(folder, "shelf.dll", "--method", pattern)) == [name]
    refused(folder, ["ir", "shelf.dll", "--method", "Maths.Lagrer"], "Did you mean 'Maths.Larger<int>(int, int)'?")
    refused(folder, ["ir", "shelf.dll", "--method", "At", "-O0", "--after", "inline"], "'inline' did not run")


def test_diff_shows_changes_and_names_idle_passes(folder: Path) -> None:
    place_shop(folder)
    command: list[str | Path] = [PENCIL, "ir", "shop.dll", "--method", "Account.Deposit", "--diff"]
    shown = must(command, folder).stdout
    assert "\n+     this.balance = add this.balance, amount\n" in shown and "\033" not in shown, shown
    assert re.search(r"^; unchanged by .*\bgvn\b", shown, re.MULTILINE) and " after gvn" not in shown, shown
    forced = {**os.environ, "CLICOLOR_FORCE": "1", "NO_COLOR": ""}
    assert "\033[32m+     nop\033[0m" in run(command, folder, env=forced).stdout
    assert run(command, folder, env={**forced, "NO_COLOR": "1"}).stdout == shown


def test_graphviz_draws_the_graph_and_strings_stay_text(folder: Path) -> None:
    place_shop(folder)
    graph = ir(folder, "shop.dll", "--method", "Settle", "--format", "dot", "--after", "ssa")
    drawn = must(["dot", "-Tsvg"], stdin=graph.encode())
    assert not drawn.stderr and drawn.stdout.count('class="edge"') >= 7, drawn
    assert f'("{NASTY}")' in html.unescape(drawn.stdout).replace("\xa0", " "), drawn.stdout


def test_lambdas_and_local_functions_go_by_their_source_and_the_old_spelling_finds_them(folder: Path) -> None:
    place(folder, "nest.cs", NEST, ["-debug:embedded", "-embed"])
    shown = ir(folder, "nest.dll")
    assert set(headings(shown)) >= {
        *("Program.Main(string[])", "Program.Main.Twice(int)", "Box<string>.Map<double>.lambda0()"),
        *("Box<string>.Later.lambda0()", "Box<string>.Later.lambda0.MoveNext()", "Box<string>..ctor.lambda0(int)"),
    }, headings(shown)
    code = shown.split("; What `pencil opt`")[0]
    assert "\nfunction Program.Main.Twice(" in code and not re.search(r"\.<[\w<>$.]+>[bg]__[\w|]+\(", code), code
    (folder / "nest.ir").write_text(shown)
    assert headings(pencil(folder, "opt", "nest.ir").stdout) == headings(shown)
    assert "call Program.Main.Twice(int)" in ir(folder, "nest.dll", "--method", "Program.<Main>$(", "--after", "cil")
    for pattern in ("Main.Twice", "<<Main>$>g__Twice|0_0"):
        assert headings(ir(folder, "nest.dll", "--method", pattern, "-O0")) == ["Program.Main.Twice(int)"]
        assert "The method Program.Main.Twice(int) is" in pencil(folder, "why", "nest.dll", pattern).stdout
    pencil(folder, "build", "nest.dll", "-O0", "--invariant")
    assert run([folder / "nest"]).stdout == "<Map>b__0\n"


def test_ir_text_has_a_version_and_that_of_the_last_release_opens(folder: Path) -> None:
    stored = (TESTS / "driver/views/stored/excerpt.ir").read_text()
    assert "pencil-ir" not in stored and "<Adder>b__0" in stored
    for text in (stored, f"pencil-ir 1\n{stored}"):
        (folder / "old.ir").write_text(text)
        shown = pencil(folder, "opt", "old.ir", "--passes", "forward,gvn,forward-late").stdout
        assert shown.startswith("pencil-ir 1\n\n; Program.Adder.lambda0(int)\n") and "add value, this.amount" in shown
    (folder / "new.ir").write_text(f"pencil-ir 2\n{stored}")
    refused(folder, ["opt", "new.ir"], "new.ir:1:1: this version of the IR is not supported")


def test_against_shows_what_other_flags_change_and_overlooks_renumbering(folder: Path) -> None:
    place_shop(folder)
    shown = ir(folder, "shop.dll", "--against", "--disable inline -j 1")
    settle = shown.split("; Program.Settle(Account, int[], int) after the last pass\n")[1]
    assert re.match(r"; \d+ instructions, and \d+ with --disable inline -j 1\n", settle), settle
    assert re.search(r"^- +account.balance = add .*\n\+ +call Account.Deposit\(", settle, re.MULTILINE), settle
    assert re.search(r"after asm\n(.*\n)*\+ +call Account.Deposit\n", settle), settle
    assert ";     Account.Deposit(int)\n" in shown.split("; The same with --disable inline -j 1:\n")[1], shown
    chosen = ("shop.dll", "--method", "Settle")
    assert ir(folder, *chosen) != ir(folder, *chosen, "--disable", "forward")
    assert ir(folder, *chosen, "--against", "--disable forward").startswith("; The same with")
    assert "; That pass runs on it only without -O0.\n" in ir(folder, *chosen, "--after", "gvn", "--against", "-O0")
    refused(folder, ["ir", "shop.dll", "--against", "--profile 'no such'"], "--against: no such: ")


def test_remarks_point_at_the_source_and_change_no_code(folder: Path) -> None:
    place_shop(folder)
    report = pencil(folder, "build", "shop.dll", "--remarks", "-o", "remarked").stderr
    wanted = (
        r"shop.cs:19:9: remark: a bounds check .*wanted.* \[ranges, in Program.Settle\(.*\n +19 \| return refused \+"
    )
    assert re.search(wanted, report), report
    pencil(folder, "build", "shop.dll")
    assert (folder / "shop").read_bytes() == (folder / "remarked").read_bytes()
    assert "shop.cs:24:" not in pencil(folder, "ir", "shop.dll", "--method", "Settle", "--remarks").stderr


def test_remarks_leave_alone_an_argument_that_is_a_constant(folder: Path) -> None:
    place(folder, "starts.cs", "return args[0].StartsWith(args[1], StringComparison.OrdinalIgnoreCase) ? 7 : 8;")
    pencil(folder, "build", "starts.dll", "--remarks", "-O0")
    assert run([folder / "starts", "Pencil", "PEN"]).code == 7


def test_bisect_stops_after_the_steps_and_names_the_last(folder: Path) -> None:
    place_shop(folder)
    report = pencil(folder, "build", "shop.dll", "--bisect", "25").stderr
    assert re.fullmatch(r"pencil: --bisect: stopped after step 25, \S+ on .*\)\n", report), report
    assert run([folder / "shop"]).code == 18


def test_every_method_survives_text_after_every_pass(folder: Path) -> None:
    source = TESTS / "programs/everyday/hello.cs"
    pencil(folder, "build", place(folder, source.name, source.read_text()), "--verify-text")
    assert run([folder / source.stem]).stdout == source.with_suffix(".out").read_text()
