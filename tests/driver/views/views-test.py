"""pencil ir in each of its forms, and the flags that look into the passes."""

import html
import os
import re
from pathlib import Path

from harness.browser import in_chromium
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
    assert (folder / "deposit.ir").read_text().startswith("; Account.Deposit(int) after import\nfunction ")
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
        "Evens>d__1.MoveNext": "Maths.<Evens>d__1.MoveNext()",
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


def test_the_page_lights_up_lines_and_values_in_every_column(folder: Path) -> None:
    place_shop(folder)
    pencil(folder, "ir", "shop.dll", "--method", "Settle", "--format", "html", "-o", "page.html")
    assert not re.search(r"\b(src|href)=", (folder / "page.html").read_text())
    found = in_chromium(
        folder / "page.html",
        """const dark = () => all(".column").filter((column) => !all(".row, .value", column).some(isLit)).length;
        const before = dark();
        all("#source .row").find((row) => row.textContent.includes("refused++")).click();
        const byLine = dark();
        const nodes = all(".node rect").filter((box) => box.style.fill).length;
        all("#columns .value").find((value) => value.textContent === "payments").click();
        return { names: all("nav button").map((button) => button.textContent), before, byLine, nodes, byValue: dark(),
                 added: all(".added").length, source: all("#source")[0].textContent, bold: all("main b").length };""",
    )
    assert found["names"][:2] == ["cil", "import"] and found["names"][-1] == "asm", found
    assert (found["before"], found["byLine"], found["byValue"]) == (len(found["names"]), 0, 0), found
    assert found["nodes"] and found["added"] and not found["bold"], found
    assert NASTY in found["source"] and "inlined: Account.Deposit(int)" in found["source"], found


def test_the_page_of_a_long_method_builds_only_the_columns_in_view(folder: Path) -> None:
    steps = "".join(f"if (a[{i}] > x) x += a[{i + 1}] * {i}; else x ^= {i};\n" for i in range(170))
    text = f"public class C {{ public static int Long(int[] a, int x) {{\n{steps}return x; }} }}"
    place(folder, "long.cs", text, ["-target:library", "-debug:embedded"])
    pencil(folder, "ir", "long.dll", "--method", "Long", "--format", "html", "-o", "page.html")
    found = in_chromium(
        folder / "page.html",
        """await pause();
        const filled = all(".column").filter((column) => all(".row", column).length).length;
        all("#last .row").findLast((row) => row.dataset.line === "150").click();
        const cil = all(".column .rows")[0];
        const top = all(".row", cil).findLast(isLit).offsetTop - cil.scrollTop;
        return { filled, columns: all(".column").length, rows: all("#last .row").length, nodes: all(".node").length,
                 isRevealed: top >= 0 && top < cil.clientHeight };""",
    )
    assert found["rows"] > 2000 and found["nodes"] > 400 and found["isRevealed"], found
    assert 2 < found["filled"] < found["columns"], found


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


def test_bisect_stops_after_the_steps_and_names_the_last(folder: Path) -> None:
    place_shop(folder)
    report = pencil(folder, "build", "shop.dll", "--bisect", "25").stderr
    assert re.fullmatch(r"pencil: --bisect: stopped after step 25, \S+ on .*\)\n", report), report
    assert run([folder / "shop"]).code == 18


def test_every_method_survives_text_after_every_pass(folder: Path) -> None:
    source = TESTS / "programs/everyday/hello.cs"
    pencil(folder, "build", place(folder, source.name, source.read_text()), "--verify-text")
    assert run([folder / source.stem]).stdout == source.with_suffix(".out").read_text()
