"""What --static costs: the run time and peak memory of bench/programs, beside those of the default output."""

import tempfile
from pathlib import Path

from harness.common import must

from .builds import pencil_command
from .race import take_turns
from .report import BENCH, Report, Settings, machine, progress, table


def measure(settings: Settings) -> Report | None:
    rows = []
    for source in settings.sources(BENCH):
        progress(f"static {source.stem}")
        with tempfile.TemporaryDirectory() as scratch:
            default, static = Path(scratch) / "default", Path(scratch) / "static"
            must(pencil_command(source, default))
            must(pencil_command(source, static, "--static"))
            costs = take_turns(source, {"default": [default], "static": [static]}, settings.runs)
        usual, alone = costs["default"], costs["static"]
        ratios = alone.seconds / usual.seconds, alone.kilobytes / usual.kilobytes
        rows.append([f"`{source.stem}`", f"{usual.seconds:.2f}", *(f"{ratio:.2f}" for ratio in ratios)])
    heads = ["Program", "Default, in seconds", "Static / default: time", "Static / default: memory"]
    return Report(f"{table(heads, rows)}\n\n{machine()}") if rows else None
