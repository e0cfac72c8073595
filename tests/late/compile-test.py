"""What the late compiler compiles, and when, as its log shows."""

from collections import Counter
from pathlib import Path

from harness.commands import pencil, place
from harness.common import must

PROGRAM = """
using System.Runtime.CompilerServices;

int sum = Work.Once();
for (int i = 0; i < 30000; i++)
    sum += Work.Hot(i) + Work.Loop(i % 3);
Console.WriteLine(sum);
Console.WriteLine(File.ReadLines("/proc/self/maps").Count(line => line.Split(' ')[1].Contains("wx")));

static class Work
{
    [MethodImpl(MethodImplOptions.NoInlining)] public static int Once() => 1;
    [MethodImpl(MethodImplOptions.NoInlining)] public static int Hot(int i) => i % 2;
    [MethodImpl(MethodImplOptions.NoInlining)] public static int Never() => 3;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Loop(int count)
    {
        int sum = count > 2 ? Never() : 0;
        for (int i = 0; i < count; i++)
            sum += i;
        return sum;
    }
}
"""


def test_only_what_is_called_is_compiled_and_only_what_is_hot_twice(folder: Path) -> None:
    place(folder, "work.cs", PROGRAM)
    pencil(folder, "build", "work.dll", "--compile-late", "all", "-o", "work")
    log = folder / "compiled methods.txt"
    # The second line says that no page is both writable and executable.
    assert must(["env", f"PENCIL_LATE_LOG={log}", folder / "work"]).stdout == "25001\n0\n"
    names = Counter(line.split(" bytes  ")[1] for line in log.read_text().splitlines())
    own = {name: count for name, count in names.items() if name.startswith("Work.")}
    assert own == {"Work.Once()": 1, "Work.Hot(int)": 2, "Work.Loop(int)": 1}
