"""A few of the programs that tests/fuzz tries."""

from pathlib import Path

from random_programs.compare import CONFIGURATIONS, disagreements
from random_programs.programs import generate


def test_at_each_level_and_processor(_folder: Path) -> None:
    assert disagreements({seed: generate(seed) for seed in range(40)}, CONFIGURATIONS) == []
