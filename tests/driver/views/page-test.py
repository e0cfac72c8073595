"""The IR page and the treemap, as a user works them at 1280 by 720.

Starting a browser is costly, so each is one test, which goes through all the `check_` functions.
"""

import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from urllib.parse import parse_qs, quote

from harness.browser import Browser, chromium, firefox
from harness.commands import pencil, place
from harness.common import TESTS, Failure

NASTY = "</script><img src=x onerror=alert(1)>&amp;#a=%41+é<!--"
SHOP = f"""\
using System.Runtime.CompilerServices;
class Account
{{
    int balance;
    public void Deposit(int amount) => balance += amount;
}}
abstract class Fee {{ public abstract int Of(int n); }}
class Flat : Fee {{ public override int Of(int n) => 3; }}
class Share : Fee {{ public override int Of(int n) => n / 10; }}
static class Program
{{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Settle(Account account, int[] payments, Fee fee)
    {{
        int refused = 0;
        foreach (int payment in payments)
            if (payment > 0) account.Deposit(payment);
            else refused++;
        "{NASTY}".GetHashCode();
        return refused
            * payments[fee.Of(refused)];
    }}
    static IEnumerable<int> Evens() {{ for (int i = 0; ; i += 2) yield return i; }}
    static int Main(string[] args) =>
        Settle(new Account(), [5, args.Length, 7], args.Length > 1 ? new Flat() : new Share());
}}
"""
ODD_NAMES = f'function Main()\n call Odd("{NASTY}")\n return\nfunction Odd(text: string): name "{NASTY}"\n return\n'
MANY_COUNT = 2000
EVAL = "#method=" + quote("Program.Main.Eval(object, Scope)")
SETTLE = "#method=Settle"

CURRENT_ROWS = 'all(".column.current .row").filter(visiblePoint)'
IS_LIT = "((part) => backgroundOf(part).join() !== backgroundOf(part.parentElement).join())"


def many_methods() -> str:
    steps = "".join(f"if (a[{i}] > x) x += a[{i + 1}] * {i}; else x ^= {i};\n" for i in range(170))
    short = "".join(f"public static int M{i}(int x) => x * {i + 2} + 1;\n" for i in range(MANY_COUNT - 1))
    return f"public static class C {{ public static int Long(int[] a, int x) {{\n{steps}return x; }}\n{short}}}"


@cache
def make_pages() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        embedded = ["-debug:embedded", "-embed"]
        place(folder, "lisp.cs", (TESTS / "programs/everyday/tiny_lisp.cs").read_text(), embedded)
        place(folder, "many.cs", many_methods(), ["-target:library", *embedded])
        shop = place(folder, "shop.cs", SHOP, embedded)
        (folder / f"{NASTY[2:]}.dll").write_bytes(shop.read_bytes())
        (folder / "odd.ir").write_text(ODD_NAMES)
        pencil(folder, "size", "shop.dll", "--format", "json", "-o", "old.json")
        (folder / "old.json").write_text((folder / "old.json").read_text().replace('"Settle"', f'"{NASTY}"'))
        place(folder / "bare", "shop.cs", SHOP)
        commands = {
            "lisp": ["ir", "lisp.dll", "--after", "all", "--invariant"],
            "shop": ["ir", "shop.dll", "--after", "ssa"],
            "bare": ["ir", "bare/shop.dll", "--method", "Settle", "--after", "unroll"],
            "against": ["ir", "shop.dll", "--against", "--disable inline"],
            "many": ["ir", "many.dll"],
            "odd": ["opt", "odd.ir"],
            "map": ["size", f"{NASTY[2:]}.dll"],
            "growth": ["size", "shop.dll", "--against", "old.json"],
        }
        return {page: pencil(folder, *words, "--format", "html").stdout.encode() for page, words in commands.items()}


def address(browser: Browser) -> dict[str, list[str]]:
    return parse_qs(browser.get("location.hash")[1:])


def view(browser: Browser) -> list[object]:
    """The method's name and its code, the pass, whether removed lines are asked for and shown, and the trail."""
    found: list[object] = browser.get(
        """[one("#search").value, texts("#source .row")[0], one(".column.current .title").textContent,
            one("#removed").checked, all(".row.removed").length > 0, one("#trail").textContent]"""
    )
    return found


def notice(browser: Browser) -> str:
    return str(browser.get('one("#notice").textContent'))


def check_the_address_holds_the_view_through_back_and_reload(browser: Browser, pages: Path) -> None:
    browser.open(pages / "lisp.html")
    start = view(browser)
    assert start[0] == "Program.Main(string[])" and start[3:5] == [True, True], start
    browser.press("/", "eval", "Enter")
    browser.click('all("nav button").filter((button) => button.textContent === "fold")[1]')
    browser.click('one("#removed")')
    browser.click(f'{CURRENT_ROWS}.find((row) => row.matches(".instruction"))')
    chosen, fields = view(browser), address(browser)
    assert chosen[:2] == [
        "Program.Main.Eval(object, Scope)",
        "static object Eval(object form, Scope scope) => form switch",
    ]
    assert chosen[2:5] == [f"fold (run {fields['run'][0]})", False, False] and "Made by" in str(chosen[5]), chosen
    assert fields["method"] == [chosen[0]] and fields["pass"] == ["fold"] and len(fields["select"]) == 1, fields
    link = browser.get("location.hash")
    browser.open(pages / "odd.html")
    browser.back()
    assert view(browser) == chosen
    browser.reload()
    assert view(browser) == chosen
    browser.back()
    browser.back()
    assert view(browser) == start
    browser.open(pages / "lisp.html", link)
    assert view(browser) == chosen
    browser.open(pages / "shop.html", "#method=Gone&pass=nothing&run=x&select=code:99999&select=line:1:77&select=?")
    assert "no method named “Gone”" in notice(browser) and "“nothing” did not run" in notice(browser)


def check_search_and_then_arrows_step_through_passes(browser: Browser, pages: Path) -> None:
    browser.open(pages / "lisp.html")
    browser.click('one("#search")')
    assert len(browser.get('texts(".choice")')) > 20
    browser.press("MBDA1 main")
    found = browser.get('texts(".choice > span")')
    assert found[0] == "Program.Main.lambda10(long, long)" and len(found) == 4, found
    browser.press("Escape")
    assert browser.get('one("#search").value') == "Program.Main(string[])"
    browser.press("/", "g__Show|", "Enter", "Right")
    assert view(browser)[0:3:2] == ["Program.Main.Show(object)", "regalloc"]
    browser.press("/", "scope.")
    browser.click('having(".choice", "Bind")')
    browser.press("Right", "Left", "Left")
    assert view(browser)[0:3:2] == ["Scope.Bind(object[], object[])", "forward-late"] and browser.get(
        CURRENT_ROWS + ".length"
    )


def check_remarks_are_under_their_line_or_their_method_and_fold(browser: Browser, pages: Path) -> None:
    browser.open(pages / "lisp.html", EVAL)
    shown = 'all(".remark").filter((remark) => remark.checkVisibility()).length'
    assert browser.get(shown) == 0
    browser.click('one(".badge", having("#source .row", "scope.Find(name)"))')
    assert browser.get(shown) == 1
    browser.click('one("#fold")')
    assert browser.get(shown) > 8 and address(browser)["remarks"] == ["open"]
    above = 'having(".remark", args[0]).parentElement.previousSibling.textContent'
    assert "scope.Find(name)" in browser.get(above, "the call to Scope.Find")
    for text in ("a bounds check stayed", "DisplayClass0_1 went to the heap"):
        assert browser.get(above, text).startswith("on no line of Program.Main.Eval(")
    browser.run('having(".remark", "a bounds check").scrollIntoView()')
    browser.click('having(".remark", "a bounds check")')
    assert browser.get(f'{CURRENT_ROWS}.some((row) => row.textContent.includes("check_bounds") && {IS_LIT}(row))')


def check_a_method_without_lines_says_why(browser: Browser, pages: Path) -> None:
    source = 'one("#source .rows").textContent'
    browser.open(pages / "shop.html", "#method=Account..ctor")
    assert browser.get(source) == "No source lines: the C# compiler made this method."
    browser.press("/", "Evens()", "Enter")
    assert browser.get(source).startswith("No source lines")
    browser.click('having("#source a", "Program.Evens.MoveNext()")')
    assert "yield return i" in browser.get(source)


def check_the_chosen_pass_is_in_view_or_said_to_be_idle(browser: Browser, pages: Path) -> None:
    is_whole = """((column, strip) => column.left >= strip.left - 1 && column.right <= strip.right + 1)(
        one(".column.current").getBoundingClientRect(), one("#columns").getBoundingClientRect())"""
    browser.open(pages / "lisp.html", EVAL)
    assert view(browser)[2] == "order" and browser.get(is_whole) and browser.get(CURRENT_ROWS + ".length") > 20
    browser.open(pages / "shop.html", SETTLE)
    assert view(browser)[2] == "ssa" and browser.get(is_whole) and not notice(browser)
    assert browser.get('one(".column.current .summary").textContent') == "assigns each local once, and places phis"
    assert browser.get('texts(".summary").every(Boolean)')
    browser.open(pages / "bare.html")
    assert notice(browser).startswith("unroll changed nothing in this method.") and browser.get(is_whole)
    assert browser.get('one(".lack").textContent') == "There is no PDB."
    browser.click('one("#show-callers")')
    assert browser.get('texts("#callers > *")') == ["Not on this page:", "Program.Main(string[])"]


def check_lines_and_values_light_up_everywhere(browser: Browser, pages: Path) -> None:
    browser.open(pages / "shop.html", SETTLE + "&removed=hidden")
    lit = """all(args[0]).filter(
        (row) => backgroundOf(row).join() === backgroundOf(having("#source .row", args[1])).join())"""
    browser.click('having("#source .row", "* payments[")')
    assert browser.get(f"{lit}.map((row) => row.dataset.line)", "#source .row", "* payments[") == ["20", "21"]
    assert "imul" in "".join(browser.get(f"{lit}.map((row) => row.textContent)", "#last .row", "* payments["))
    assert browser.get(f"{lit}.length", ".column.current .row", "* payments[") > 3
    assert browser.get('all(".node").filter((node) => node.style.cssText).length') == 1
    browser.click('having("#source .value", "refused")', shift=True)
    assert address(browser)["select"] == ["line:21", "name:refused"]
    assert browser.get(f'all("#last .value").filter({IS_LIT}).length') > 2
    browser.press("Escape")
    assert "select" not in address(browser) and not browser.get(f'all("#last .row, #last .value").some({IS_LIT})')
    assert "inlined: Account.Deposit(int)" in browser.get('texts(".heading")')


def check_calls_lead_to_callees_and_back(browser: Browser, pages: Path) -> None:
    browser.open(pages / "shop.html", SETTLE + "&pass=import&select=line:17")
    browser.click('having(".column.current a", "Account.Deposit")')
    assert view(browser)[0] == "Account.Deposit(int)" and "has no copy" in notice(browser)
    browser.back()
    assert "call Account.Deposit" in str(view(browser)[5]) and view(browser)[2] == "import"
    browser.click('having("#source .row", "return refused")')
    browser.run('having(".column.current .row", "call_virtual").scrollIntoView({ block: "center" })')
    browser.click('having(".column.current .row", "call_virtual")')
    assert sorted(browser.get('texts("#trail a")')) == ["Flat.Of(int)", "Share.Of(int)"]
    browser.click('having("#trail a", "Share")')
    browser.click('one("#show-callers")')
    assert browser.get('texts("#callers > *")') == ["Program.Settle(Account, int[], Fee)"]
    browser.click('one("#callers a")')
    assert view(browser)[0] == "Program.Settle(Account, int[], Fee)" and not browser.get('one(":popover-open")')


def check_an_instruction_says_which_pass_made_and_removed_it(browser: Browser, pages: Path) -> None:
    story = 'one("#trail .story").textContent'
    browser.open(pages / "shop.html", SETTLE + "&pass=import&select=line:17")
    browser.click('having(".column.current .row", "call Account.Deposit")')
    assert browser.get(story).startswith("Made by import, changed by forward") and "removed by inline" in browser.get(
        story
    )
    browser.click('having("#trail button", "inline")')
    assert browser.get(f'having(".column.current .row.removed", "call Account.Deposit")?.matches(".row")')
    assert browser.get(f'{CURRENT_ROWS}.filter({IS_LIT}).some((row) => row.textContent.includes("call Account"))')
    browser.click('all("#last .row").filter(visiblePoint).find((row) => /add \\[/.test(row.textContent))')
    assert browser.get(story).startswith("Made by inline") and "becomes 1 instruction of asm" in browser.get(story)
    assert "Account.Deposit(int), line 5" in str(view(browser)[5])


def check_the_graph_zooms_follows_and_keeps_its_place(browser: Browser, pages: Path) -> None:
    seen = 'all(".node").filter(visiblePoint)'
    lit = f"{seen}.find((node) => node.style.cssText)"
    place_of = "(({ x, y, width }) => [x, y, width].map(Math.round))(%s.firstChild.getBoundingClientRect())"
    browser.open(pages / "lisp.html", EVAL + "&pass=split-edges")
    count = browser.get('all(".node").length')
    assert browser.get(seen + ".length") < count / 2
    browser.click('one("#fit")')
    assert browser.get(
        """all(".node").map((node) => node.getBoundingClientRect()).every(({ left, right, top, bottom }) => {
            const pane = one("svg").getBoundingClientRect();
            return left >= pane.left && right <= pane.right && top >= pane.top && bottom <= pane.bottom; })"""
    )
    small = browser.get(place_of % 'one(".node")')[2]
    browser.click('one("#zoom-in")')
    browser.press("++++")
    assert browser.get(place_of % 'one(".node")')[2] > 4 * small and not browser.get(f"{seen}.includes(one('.node'))")
    browser.click('having("#source .row", "scope.Find(name)")')
    name, before = browser.get(f"[{lit}.textContent, {place_of % lit}]")
    browser.press("Right")
    assert view(browser)[2] == "order" and browser.get(f"[{lit}.textContent, {place_of % lit}]") == [name, before]
    browser.drag(lit, 30, 20)
    assert browser.get(place_of % lit) == [before[0] + 30, before[1] + 20, before[2]]
    browser.click(lit)
    assert address(browser)["select"] == [f"block:{name}"]
    browser.click('one("#enlarge")')
    assert "call Scope.Find" in browser.get(lit + ".textContent") and address(browser)["graph"] == ["code"]
    browser.press("Escape")
    assert browser.get(lit + ".textContent") == name and browser.get(CURRENT_ROWS + ".length")


def check_there_is_room_and_panes_resize(browser: Browser, pages: Path) -> None:
    browser.open(pages / "lisp.html")
    assert browser.get("[innerWidth, innerHeight]") == [1280, 720]
    assert browser.get('all("#source .rows, #source .row").every((part) => part.scrollWidth <= part.clientWidth)')
    assert browser.get('all(".head").filter(visiblePoint).length') == 3
    sizes = (
        '[one("#side").offsetWidth, one("#source").offsetHeight, one("#last").offsetWidth, one("#trail").offsetHeight]'
    )
    side, source, last, trail = browser.get(sizes)
    for name, right, down in (("side", 60, 0), ("source", 0, -90), ("last", 40, 0), ("trail", 0, -30)):
        browser.drag(f'one("[data-size={name}]")', right, down)
    browser.reload()
    assert browser.get(sizes) == [side + 60, source - 90, last - 40, trail + 30]
    width = browser.get('one(".column.current").offsetWidth')
    browser.drag('all(".column .splitter").find(visiblePoint)', -100, 0)
    assert browser.get('one(".column.current").offsetWidth') == width - 100


def check_text_has_contrast_in_both_themes(browser: Browser, pages: Path) -> None:
    lines = "&".join(f"select=line:{line}" for line in (15, 16, 17, 18, 19, 20))
    words = "&".join(
        f"select={token}" for token in "name:refused name:fee block:b1 remark:0 code:9 name:payment".split()
    )
    views = [("shop", f"{SETTLE}&pass=inline&{tokens}") for tokens in (lines, words)]
    for page, fragment in [*views, ("against", ""), ("map", ""), ("growth", "")]:
        browser.open(pages / f"{page}.html", fragment)
        if page == "against":
            browser.press("/", "set")
        papers = []
        for theme in ("light", "dark"):
            browser.run("document.documentElement.style.colorScheme = args[0]", theme)
            ratio, text, paper = browser.get("[...leastContrast(), backgroundOf(document.body)[0]]")
            assert ratio >= 4.5, (page, theme, ratio, text)
            papers.append(paper)
        assert papers[0] > 200 > 50 > papers[1], papers


def check_two_builds_are_side_by_side(browser: Browser, pages: Path) -> None:
    browser.open(pages / "against.html")
    assert view(browser)[0:3:2] == ["Account..ctor()", "IR"], "it starts at the first that differs"
    browser.press("/", "settle", "Enter")
    browser.click('having("nav button", "asm")')
    heads = 'all(".head").filter(visiblePoint).map((head) => texts(".title, .summary", head))'
    assert browser.get(heads) == [["asm", "this build"], ["asm", "with --disable inline"]]
    browser.click('having("#source .row", "account.Deposit")')
    rows = 'all(".column").slice(-2).map((pair) => all(".row", pair).map((row) => [row.className, row.textContent]))'
    own, other = browser.get(rows)
    assert any("own" in kind and "add [" in text for kind, text in own), own
    assert any("added" in kind and "call Account.Deposit" in text for kind, text in other), other
    assert ["kept" in kind for kind, _ in own] == ["kept" in kind for kind, _ in other], (own, other)
    browser.press("/")
    assert "differs" in browser.get('having(".choice", "Settle").textContent')
    assert "differs" not in browser.get('having(".choice", "Flat.Of").textContent')
    browser.press("Escape")
    browser.click('one("#view-passes")')
    assert "inline" in browser.get('texts("nav button")') and address(browser)["view"] == ["passes"]


def check_names_and_literals_stay_text(browser: Browser, pages: Path) -> None:
    browser.open(pages / "odd.html")
    browser.click('having(".column a", "script")')
    assert address(browser)["method"] == [f"{NASTY}()"]
    browser.reload()
    assert browser.get('[one("#search").value, document.title]') == [f"{NASTY}()", f"{NASTY}() · pencil"]
    browser.press("/", NASTY[:20])
    assert browser.get('texts(".choice > span")') == [f"{NASTY}()"] and not browser.get('one("img")')
    browser.press("><b>")
    assert f"“{NASTY[:20]}><b>”" in browser.get('one("#tally").textContent')
    rule = quote("x{}body{display:none}")
    browser.open(pages / "shop.html", f"{SETTLE}&pass={quote(NASTY)}&select=name:{rule}&select=line:19")
    assert NASTY in notice(browser) and NASTY in browser.get('one("#source").textContent')
    assert browser.get('[all("img").length, all("script").length, document.body.checkVisibility()]') == [0, 2, True]


def check_a_large_page_builds_only_what_is_in_view(browser: Browser, pages: Path) -> None:
    assert (pages / "many.html").stat().st_size < 1500 * MANY_COUNT
    browser.open(pages / "many.html", "#method=C.Long&pass=cil")
    assert browser.get('one("#last .window").offsetHeight') > 2000 * 17 and browser.get('all(".node").length') > 400
    browser.run('having("#source .row", "a[150] > x").scrollIntoView()')
    browser.click('having("#source .row", "a[150] > x")')
    assert browser.get(f"{CURRENT_ROWS}.filter({IS_LIT})[0].dataset.line") == "152"
    assert browser.get('all(".column .row").length') < 1000
    browser.press("/")
    assert browser.get('[one("#tally").textContent, all(".choice").length < 100]') == [f"{MANY_COUNT} methods", True]
    browser.press("m199", "Down", "Enter")
    assert view(browser)[:2] == ["C.M1990(int)", "public static int M1990(int x) => x * 1992 + 1;"]


def check_the_treemap_has_true_areas_and_an_address(browser: Browser, pages: Path) -> None:
    box = 'all(".box").find((box) => box.textContent.startsWith(args[0] + " "))'
    path = 'texts("nav button").map((text) => text.replace(/ [\\d.]+ k?B$/, ""))'
    browser.open(pages / "map.html")
    share, wanted = browser.run(
        f"""const area = (part) => part.offsetWidth * part.offsetHeight, tree = JSON.parse(one("#data").textContent);
        const node = tree.children.find(({{ name }}) => name === args[0]);
        return [area({box}) / area(one("#map")), node.bytes / tree.bytes];""",
        "[runtime]",
    )
    assert abs(share - wanted) < 0.01
    browser.click('all(".box").find((box) => box.title.startsWith("shop:"))')
    browser.click(box, "Settle")
    assert address(browser) == {"path": ["shop", "[global]", "Program"], "select": ["Settle"]}
    browser.reload()
    assert browser.get(path) == [NASTY[2:], "shop", "[global]", "Program"] and not browser.get('one("img")')
    assert browser.get('one(".box.selected").textContent').startswith("Settle ")
    browser.press("Escape")
    assert browser.get(path)[-1] == "[global]"
    browser.back()
    assert browser.get(path)[-1] == "Program"


def check_the_treemap_shows_what_has_grown(browser: Browser, pages: Path) -> None:
    browser.open(pages / "growth.html")
    rows = browser.get('all("#changes button").map((row) => texts("*", row))')
    assert [row[1:] for row in rows] == [["Program › Settle", "new"], [f"Program › {NASTY}", "gone"]], rows
    browser.click('having("#changes button", "gone")')
    browser.reload()
    assert address(browser)["select"] == [NASTY] and NASTY in browser.get('one("#detail").textContent')
    browser.press("Escape")
    grown, same = browser.get('["Settle", "Program"].map((name) => backgroundOf(having(".box", name)))')
    assert grown[0] > grown[1] + 20 and same[0] == same[1] and not browser.get('one("img")'), (grown, same)


CHECKS = [check for name, check in globals().items() if name.startswith("check_")]
pages_lock = threading.Lock()


def run_checks(start: Callable[[Path], AbstractContextManager[Browser]], folder: Path) -> None:
    with pages_lock:
        for name, contents in make_pages().items():
            (folder / f"{name}.html").write_bytes(contents)
    faults = []
    with start(folder) as browser:
        for check in CHECKS:
            try:
                check(browser, folder)
            except (AssertionError, Failure):
                faults.append(traceback.format_exc())
    assert not faults, "\n".join(faults)


def test_in_chromium(folder: Path) -> None:
    run_checks(chromium, folder)


def test_in_firefox(folder: Path) -> None:
    run_checks(firefox, folder)
