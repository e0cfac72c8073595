"""What the IR page costs as the number of its methods grows."""

import statistics
import tempfile
from pathlib import Path

from harness.assemblies import assemble
from harness.browser import Browser, chromium, firefox
from harness.common import PENCIL, must

from .report import EVERYDAY, Report, Settings, machine, progress, table
from .scale import methods

SAMPLE_COUNT = 15

# The time until each method is laid out. None may be the one that is shown already.
CHANGE_METHOD = """
    const show = async (name) => {
        const start = performance.now();
        const isDrawn = () => document.body.getAttribute("aria-busy") === "false";
        const drawn = new Promise((resume) =>
            new MutationObserver(() => isDrawn() && resume()).observe(document.body, { attributes: true }));
        location.hash = new URLSearchParams({ method: name });
        await drawn;
        document.body.getBoundingClientRect();
        return performance.now() - start;
    };
    const times = [];
    for (const name of args[0]) {
        times.push(await show(name));
        await settle();
    }
    return times;"""
LIST_METHODS = 'JSON.parse(one("#data").textContent).methods.map(({ name, sheet }) => [sheet.length, name])'


def times_in(browser: Browser, page: Path, runs: int) -> tuple[int, list[float]]:
    """The number of methods, and the milliseconds to open the page and to show a typical and the largest method."""
    opening, changes = [], []
    for _ in range(runs):
        browser.open(page)
        opening.append(browser.get("performance.now()"))
        names = [name for _, name in sorted(browser.get(LIST_METHODS))]
        shown = browser.get('one("#search").title')
        others = [name for name in dict.fromkeys(names[:-1]) if name != shown]
        changes.append(browser.run(CHANGE_METHOD, [*others[:: max(1, len(others) // SAMPLE_COUNT)], names[-1]]))
    fastest: list[float] = [min(times) for times in zip(*changes)]
    return len(names), [min(opening), statistics.median(fastest[:-1]), fastest[-1]]


def measure(settings: Settings) -> Report | None:
    lisp = (EVERYDAY / "tiny_lisp.cs").read_text()
    programs: dict[str, tuple[str, list[str]]] = {
        "`tiny_lisp`": (lisp, []),
        "`tiny_lisp`, with the library": (lisp, ["--method", "."]),
        "generated, small": (methods(50), []),
        "generated, large": (methods(2000), []),
    }
    rows = []
    with tempfile.TemporaryDirectory() as scratch, chromium(Path(scratch)) as first, firefox(Path(scratch)) as second:
        page = Path(scratch) / "page.html"
        for name, (text, flags) in programs.items():
            if settings.only not in name:
                continue
            progress(f"page {name}")
            assembly = assemble("program.cs", text, ["-debug:embedded", "-embed"])
            must([PENCIL, "ir", assembly, *flags, "--format", "html", "-o", page])
            (count, ones), (_, others) = (times_in(browser, page, settings.runs) for browser in (first, second))
            times = [f"{one:.0f}, {other:.0f}" for one, other in zip(ones, others)]
            rows.append([name, f"{count:,}", f"{page.stat().st_size / 1e6:.2f}", *times])
    heads = ["Page", "Methods", "MB", "To open, ms", "To a typical method, ms", "To the largest, ms"]
    versions = " and ".join(
        must([name, "--version"]).stdout.split(" built")[0].strip() for name in ("chromium", "firefox-esr")
    )
    return Report(f"{table(heads, rows)}\n\n{machine()} The browsers were {versions}.", "looking.md") if rows else None
