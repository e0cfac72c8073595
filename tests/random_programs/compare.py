"""Runs random programs on .NET and through pencil, and shrinks one on which they differ."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from harness.assemblies import assemble
from harness.common import PENCIL, must, run

from .model import Statement
from .profiles import magnified
from .programs import source_of

Flags = Sequence[str]
CONFIGURATIONS: list[Flags] = [["-O2", "--verify"], ["-O0"], ["-Os", "--cpu", "baseline"], ["-O2", "--cpu", "baseline"]]
CONFIGURATIONS += [["-O2", "--verify", "--profile", "misleading"]]


def with_profile(assembly: Path, flags: Flags) -> Flags:
    """In place of a file, `--profile` may be given "true" or "misleading". The program is then profiled first."""
    if "--profile" not in flags:
        return flags
    place = flags.index("--profile")
    executable, profile = assembly.with_name("instrumented"), assembly.with_name("profile")
    run([PENCIL, "build", assembly, "-o", executable, "--instrument", *flags[:place], *flags[place + 2 :]])
    run(["env", f"PENCIL_PROFILE={profile}", "timeout", "20", executable])
    if profile.exists():
        profile.write_text(magnified(profile.read_text(), misleads=flags[place + 1] == "misleading"))
    return [*flags[: place + 1], str(profile), *flags[place + 2 :]]


def disagreements(programs: Mapping[int, list[Statement]], configurations: Sequence[Flags]) -> list[tuple[int, Flags]]:
    """The seeds whose line is not .NET's. After a crash of pencil or of its output, that is the first with no line."""
    assembly = assemble("random.cs", source_of(programs), ["-warn:0"])
    try:
        environment = {**os.environ, "DOTNET_JITMinOpts": "1"}
        expected = run(["dotnet", assembly], env=environment).stdout.splitlines()
        assert len(expected) == len(programs), "the programs do not run to their end on .NET"
        found: list[tuple[int, Flags]] = []
        for flags in configurations:
            executable = assembly.with_name("native")
            is_built = run([PENCIL, "build", assembly, "-o", executable, *with_profile(assembly, flags)]).code == 0
            if not is_built and len(programs) > 1:
                return [each for seed in programs for each in disagreements({seed: programs[seed]}, [flags])]
            actual = run(["timeout", "20", executable]).stdout.splitlines() if is_built else []
            found += [(seed, flags) for seed, want, got in zip(programs, expected, [*actual, ""]) if want != got]
        return found
    finally:
        shutil.rmtree(assembly.parent)


def blocks_of(block: list[Statement]) -> Iterator[list[Statement]]:
    yield block
    for statement in list(block):
        for part in statement.parts:
            if not isinstance(part, str):
                yield from blocks_of(part)


def shrink(seed: int, members: list[Statement], flags: Flags) -> None:
    """Drops every statement that the difference does not need, the outermost first."""
    for block in blocks_of(members):
        removable = [statement for statement in block if statement.is_removable]
        groups = [removable] if len(removable) > 1 else []
        for group in [*groups, *([statement] for statement in reversed(removable))]:
            before = list(block)
            block[:] = [statement for statement in block if not any(statement is dropped for dropped in group)]
            if len(block) < len(before) and not disagreements({seed: members}, [flags]):
                block[:] = before


def keep(seed: int, members: list[Statement], folder: Path) -> Path:
    """Writes the program and .NET's output, as tests/programs has them."""
    source = folder / f"random_{seed}.cs"
    folder.mkdir(parents=True, exist_ok=True)
    source.write_text(source_of({seed: members}))
    printed = must(["env", "DOTNET_JITMinOpts=1", "dotnet", assemble(source.name, source.read_text(), ["-warn:0"])])
    source.with_suffix(".out").write_text(printed.stdout)
    return source
