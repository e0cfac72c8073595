"""Assemblies that are missing, are of another version, or have the name of one of the framework's."""

import json
import shutil
from pathlib import Path

from harness.assemblies import assemble
from harness.commands import output_of, pencil, place
from harness.common import PENCIL, TESTS, must, run

SOURCES = TESTS / "frontend/read/dependencies"


def place_for_dotnet(folder: Path, name: str, text: str, flags: list[str]) -> None:
    assembly = assemble(name, text, flags)
    for path in (assembly, assembly.with_suffix(".runtimeconfig.json")):
        shutil.copy(path, folder)


def test_what_is_missing_throws_where_it_does_on_dotnet(folder: Path) -> None:
    texts = {path.stem: path.read_text() for path in SOURCES.glob("*.cs")}
    old = [assemble(f"{name}.cs", texts[name], ["-t:library", "-d:OLD"]) for name in ("optional", "changed", "newer")]
    for name in ("changed", "newer"):
        place(folder, f"{name}.cs", texts[name], ["-t:library"])
    place_for_dotnet(folder, "program.cs", texts["program"], [f"-r:{path}" for path in old])
    expected = must(["dotnet", "program.dll"], folder).stdout
    assert "guarded call: in done\nown handler: FileNotFoundException" in expected, expected
    for level in ("-O0", "-O2"):
        warnings = pencil(folder, "build", "program.dll", level, "--verify").stderr
        assert output_of(folder / "program") == expected
    for phrase in (
        "program needs optional.dll, which is missing",
        "the type Changed.Gone, which is missing. Is changed.dll the right version?",
        "the method Void Changed.Api.Run(), which is missing",
        "the field Changed.Api.Level, which is missing",
        "newer, Version=2.0.0.0",
    ):
        assert phrase in warnings, warnings
    assert warnings.count("optional.dll") == 1, warnings


def test_strict_allows_nothing_to_be_missing_that_is_reached(folder: Path) -> None:
    library = assemble("lib.cs", "public class Lib { public static void Run() { } }", ["-t:library"])
    place(folder, "used.cs", "Lib.Run();", [f"-r:{library}"])
    outcome = run([PENCIL, "build", "used.dll", "--strict"], folder)
    assert outcome.code == 1 and "lib.dll" in outcome.stderr and not (folder / "used").exists(), outcome
    place(folder, "unused.cs", "Console.Write(1); class C : Lib { void Never() => Run(); }", [f"-r:{library}"])
    assert not pencil(folder, "build", "unused.dll", "--strict").stderr


def test_a_precompiled_image_fails_only_at_the_instruction(folder: Path) -> None:
    library = assemble("lib.cs", "public class Lib { public static void Run() { } }", ["-t:library"])
    text = """if (args.Length > 0) Lib.Run();
        try { Console.Write(1); Lib.Run(); } catch (FileNotFoundException) { Console.Write(2); }"""
    assembly = place(folder, "app.cs", text, [f"-r:{library}"])
    image = bytearray(assembly.read_bytes())
    image[image.index(b"\x48\0\0\0\2\0\5\0") + 64] = 1  # The CLI header's ManagedNativeHeader.
    assembly.write_bytes(image)
    assert pencil(folder, "run", "app.dll", "-O0").stdout == "12"


def write_dependencies(folder: Path, assets: dict[str, dict[str, str]]) -> None:
    libraries = {"app/1": {"type": "project", "serviceable": False, "sha512": ""}}
    target = {"app/1": {"runtime": assets | {"app.dll": {"assemblyVersion": "0.0.0.0"}}}}
    text = json.dumps({"runtimeTarget": {"name": "t"}, "targets": {"t": target}, "libraries": libraries})
    (folder / "app.deps.json").write_text(text)


def test_the_choice_between_a_shipped_assembly_and_the_frameworks_is_the_hosts(folder: Path) -> None:
    name = "System.Net.ServerSentEvents"
    text = f'[assembly: System.Reflection.AssemblyVersion("11.0")] namespace {name}; public class SseParser;'
    shipped = place(folder, f"{name}.cs", text, ["-t:library"])
    place_for_dotnet(folder, "app.cs", f"Console.Write(typeof({name}.SseParser).IsAbstract);", [])

    def is_frameworks(*flags: str | Path) -> bool:
        return pencil(folder, "run", "app.dll", "-O0", *flags).stdout == "True"

    assert is_frameworks() and must(["dotnet", "app.dll"], folder).stdout == "True"
    assert not is_frameworks("-r", shipped) and not is_frameworks("-r", folder)
    for versions, expected in {
        (): True,
        ("11.0.0.0",): False,
        ("10.0.0.0", "10.0.65000.0"): False,
        ("10.0.0.0", "10.0.2.0"): True,
        ("9.0.0.0", "99.0.0.0"): True,
    }.items():
        write_dependencies(folder, {shipped.name: dict(zip(("assemblyVersion", "fileVersion"), versions))})
        assert is_frameworks() == expected == (must(["dotnet", "app.dll"], folder).stdout == "True"), versions


def test_stubs_apply_to_a_build_of_the_frameworks_assembly_and_to_no_namesake(folder: Path) -> None:
    place(folder, "app.cs", "Console.Write(args.Length + 42);")
    pencil(folder, "build", "app.dll", "-o", "plain", "--depfile", "d")
    real = next(word for word in (folder / "d").read_text().split() if word.endswith("/System.Console.dll"))
    shutil.copy(real, folder)
    write_dependencies(folder, {"System.Console.dll": {"assemblyVersion": "10.1.0.0"}})
    pencil(folder, "build", "app.dll", "--depfile", "d")
    assert real not in (folder / "d").read_text() and output_of(folder / "app") == "42"
    assert (folder / "app").stat().st_size == (folder / "plain").stat().st_size

    namesake = """[assembly: System.Reflection.AssemblyVersion("11.0")] namespace System;
        public static class Console { public static void Write(int n) { unsafe { *(int*)(nint)(n - 42) = 0; } } }"""
    place(folder, "System.Console.cs", namesake, ["-t:library", "-nowarn:436"])
    place(
        folder,
        "app.cs",
        "try { Console.Write(args.Length + 42); } catch (NullReferenceException) { return 7; } return 0;",
    )
    assert run([PENCIL, "run", "app.dll"], folder).code == 7
