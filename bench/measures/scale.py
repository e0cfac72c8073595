"""How a build grows when a generated program has ten times the methods, or one method ten times as long."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from .builds import Cost, cost_of, least, pencil_command
from .report import Report, Settings, machine, progress, table

SMALL, LARGE = 2000, 20000


def repeated(count: int, line: Callable[[int], str]) -> str:
    return "\n".join(map(line, range(count)))


def program(body: str, members: str = "") -> str:
    return f"""static class Generated {{
static int total;
{members}
static int Run(int[] a, int x) {{ int s = 1; {body} return s + total; }}
static void Main(string[] args) => Console.WriteLine(Run(new int[9 + args.Length], args.Length));
}}"""


def methods(count: int) -> str:
    def method(i: int) -> str:
        rest = f"M{i - 1}(a, s)" if i % 50 else "1"
        return f"static int M{i}(int[] a, int s) {{ foreach (int n in a) s = s * {i} + n; return s + {rest}; }}"

    return program(repeated(count // 50, lambda i: f"s += M{i * 50 + 49}(a, s);"), repeated(count, method))


def statements(count: int) -> str:
    return program(repeated(count, lambda i: f"s = s * {i + 3} + a[(s + {i}) & 7]; a[{i % 8}] ^= s;"))


def branches(count: int) -> str:
    return program(repeated(count, lambda i: f"if ((s & 7) == {i % 8}) s += a[x] * {i}; else {{ s ^= {i}; total++; }}"))


def cases(count: int) -> str:
    each = repeated(count // 4, lambda i: f"case {i}: s = s * {i + 3} + a[{i % 7}]; break;")
    return program(f"for (int k = 0; k < x + 3; k++) switch (x + k) {{ {each} }}")


def live_locals(count: int) -> str:
    setting = repeated(count // 2, lambda i: f"int v{i} = a[{i % 8}] + {i}; if (x > {i}) total += v{i};")
    return program(setting + repeated(count // 2, lambda i: f"if (total != {i}) s += v{i} * s;"))


def loops(count: int) -> str:
    return program(repeated(count // 4, lambda i: f"for (int i = 0; i < x + 3; i++) s += a[i] * {i + 2};"))


def handlers(count: int) -> str:
    return program(repeated(count // 4, lambda i: f"try {{ s += a[x + {i % 11}]; }} catch {{ s ^= {i}; }}"))


def build_cost(text: str, runs: int) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "generated.cs"
        source.write_text(text)
        build = pencil_command(source, Path(scratch) / "app")
        return least([cost_of(build) for _ in range(runs)])


def measure(settings: Settings) -> Report | None:
    rows = []
    for shape in [methods, statements, branches, cases, live_locals, loops, handlers]:
        if settings.only not in shape.__name__:
            continue
        progress(f"scale {shape.__name__}")
        small, large = (build_cost(shape(count), settings.runs) for count in (SMALL, LARGE))
        times = [f"{small.seconds:.2f}", f"{large.seconds:.2f}", f"{large.seconds / small.seconds:.1f}"]
        rows.append([f"`{shape.__name__}`", *times, f"{large.kilobytes / small.kilobytes:.1f}"])
    heads = ["Ten times the", "Small, s", "Large, s", "Time grows by", "Memory grows by"]
    return Report(f"{table(heads, rows)}\n\n{machine()}") if rows else None
