"""Whole programs with PENCIL_GC_STRESS, which exposes a missing barrier or a pointer that the collector cannot see."""

from pathlib import Path

from harness.commands import pencil, place
from harness.common import TESTS, run
from harness.programs import check_on_pencil

COLLECTING_THREAD = """
static class CollectingThread
{
    [System.Runtime.CompilerServices.ModuleInitializer]
    internal static void Start() => new Thread(() =>
    {
        for (int round = 0; ; round++, Thread.Yield())
            GC.Collect(round % 2);
    }) { IsBackground = true }.Start();
}
"""


def test_it_collects_at_every_nth_allocation(folder: Path) -> None:
    text = "var all = new object[1000]; for (int i = 0; i < all.Length; i++) all[i] = new object();"
    pencil(folder, "build", place(folder, "app.cs", text + "Console.Write(GC.CollectionCount(0)); GC.KeepAlive(all);"))
    assert run([folder / "app"], env={}).stdout == "0"
    assert 100 <= int(run([folder / "app"], env={"PENCIL_GC_STRESS": "10"}).stdout) <= 110


def test_programs_print_the_same(_folder: Path) -> None:
    for name, period in ("everyday/tiny_lisp", "1"), ("everyday/lru_cache", "1"), ("threads/pool_and_tasks", "101"):
        check_on_pencil(TESTS / f"programs/{name}.cs", [], period)


def test_programs_print_the_same_while_another_thread_collects(folder: Path) -> None:
    """The period is never reached, but each collection overwrites what it frees."""
    for name in "everyday/tiny_lisp", "memory/live_locals_survive_collections":
        source = TESTS / f"programs/{name}.cs"
        pencil(folder, "build", place(folder, "app.cs", source.read_text() + COLLECTING_THREAD))
        outcome = run([folder / "app"], env={"PENCIL_GC_STRESS": str(10**12)})
        assert (outcome.code, outcome.stdout) == (0, source.with_suffix(".out").read_text()), outcome
