"""pencil never runs an old program, and asks the SDK only when something may have changed."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.commands import output_of, pencil, place, place_hello
from harness.common import PENCIL, Outcome, must, run
from harness.projects import nuspec, project, use_feed, write_files, write_package

LONG_AGO = (1e9, 1e9)
OVERFLOW = """int most = int.MaxValue - args.Length;
try { Console.Write(most + 1 < 0 ? "wraps" : ""); } catch (OverflowException) { Console.Write("checks"); }
"""
RESOURCES = """<root><resheader name="resmimetype"><value>text/microsoft-resx</value></resheader>
<data name="Note" type="System.Resources.ResXFileRef, System.Windows.Forms">
<value>..\\note.txt;System.String, mscorlib, Version=4.0.0.0, PublicKeyToken=b77a5c561934e089;utf-8</value></data>
</root>"""
SHOW = """
var self = typeof(Program).Assembly;
var texts = new System.Resources.ResourceManager("app.Texts", self);
Console.Write($" {AppContext.GetData("Mode")} {texts.GetString("Note")} {Lib.Word()} {self.GetName().Version!.Major}");
"""


def properties(text: str) -> str:
    return f"<Project><PropertyGroup>{text}</PropertyGroup></Project>"


def run_with(folder: Path, *arguments: str, **variables: str) -> Outcome:
    return run([PENCIL, "run", *arguments], folder, env={**os.environ, **variables})


def asks_sdk(folder: Path, *arguments: str, **variables: str) -> bool:
    """Without `dotnet`, pencil either runs what it has, or fails and leaves everything as it was."""
    outcome = run_with(folder, *arguments, **{"PATH": "/nonexistent"} | variables)
    assert outcome.code == 0 or "it needs the .NET 10 SDK" in outcome.stderr, outcome
    return outcome.code != 0


def write_old(path: Path, text: str) -> None:
    """As `tar x` or `cp -p` would."""
    path.write_text(text)
    os.utime(path, LONG_AGO)


@contextmanager
def for_a_while(path: Path) -> Iterator[None]:
    path.write_text("")
    yield
    path.unlink()


def git(folder: Path, *arguments: str) -> str:
    return must(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments], folder).stdout.strip()


def write_solution(folder: Path) -> None:
    items = """<ProjectReference Include="../lib/lib.csproj" /><Compile Include="../common/**/*.cs" />
        <Compile Include="../maybe.cs" Condition="Exists('../maybe.cs')" />"""
    imports = """<Import Project="../local.props" Condition="Exists('../local.props')" /></Project>"""
    write_files(
        folder,
        {
            "app/app.csproj": project(items=items).replace("</Project>", imports),
            "app/Program.cs": OVERFLOW + SHOW,
            "app/Texts.resx": RESOURCES,
            "app/formats/obj/notes.txt": "",
            "app/runtimeconfig.template.json": '{"configProperties": {"Mode": "old"}}',
            "lib/lib.csproj": project("<Description>$(Motto)</Description>"),
            "common/deep/Common.cs": "",
            "note.txt": "old",
            **{f"{word}.txt": f'public class Lib {{ public static string Word() => "{word}"; }}' for word in "ab"},
        },
    )
    (folder / "lib/Lib.cs").symlink_to("../a.txt")


def test_a_project_notices_all_that_its_build_could_read(folder: Path) -> None:
    write_solution(folder)
    assert pencil(folder, "run", "app").stdout == "wraps old old a 1"
    pencil(folder / "app", "build", "-o", "app.bin", "--depfile", "app.d")
    assert not asks_sdk(folder / "app") and not asks_sdk(folder / "lib", "../app", SHLVL="9", TERM="x", USERNAME="u")

    for name in (
        *("app/formats/obj/Reader.cs", "app/.hidden", "lib/New.cs", "common/deep/New.cs", "maybe.cs", "local.props"),
        *("global.json", "NuGet.Config", ".editorconfig", "common/.globalconfig", "Directory.Build.rsp"),
        *("Directory.Build.targets", "Directory.Packages.props", "app/obj/app.csproj.mine.targets"),
    ):
        with for_a_while(folder / name):
            assert asks_sdk(folder, "app"), name
    for variable in ("Version", "DEFINECONSTANTS", "motto", "NUGET_PACKAGES", "MSBuildSDKsPath"):
        assert asks_sdk(folder, "app", **{variable: "2"}), variable
    with for_a_while(folder / "unrelated.cs"):
        assert not asks_sdk(folder, "app")

    # MSBuild by itself would miss each of these.
    write_old(folder / "note.txt", "new")
    write_old(folder / "app/runtimeconfig.template.json", '{"configProperties": {"Mode": "new"}}')
    (folder / "lib/Lib.cs").unlink()
    (folder / "lib/Lib.cs").symlink_to("../b.txt")
    assert pencil(folder, "run", "app").stdout == "wraps new new b 1"
    assert run_with(folder, "app", CheckForOverflowUnderflow="true").stdout == "checks new new b 1"
    assert not asks_sdk(folder, "app", CheckForOverflowUnderflow="true") and asks_sdk(folder, "app")


def test_make_runs_pencil_after_a_source_comes_or_goes(folder: Path) -> None:
    def is_current() -> bool:
        code = run(["make", "--question"], folder).code
        assert code < 2
        return code == 0

    def is_noticed(path: Path) -> bool:
        before = path.stat()
        os.utime(path, (0, (folder / "app").stat().st_mtime + 1))
        noticed = not is_current()
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        return noticed

    files = {"app.csproj": project(), "A.cs": "Console.Write(1);", "more/B.cs": "", "runtimeconfig.template.json": "{}"}
    write_files(folder, files | {"Makefile": f"app: ; '{PENCIL}' build -O0 --depfile app.d\n-include app.d\n"})
    must(["make"], folder)
    assert output_of(folder / "app") == "1" and is_current()
    assert all(is_noticed(folder / name) for name in (*files, "more", "."))
    shutil.rmtree(folder / "more")
    assert not is_current()


def write_wrapper(folder: Path, script: str) -> dict[str, str]:
    """The variables with which pencil finds a `dotnet` that runs this script. $real is the true one."""
    write_files(folder, {"wrapper/dotnet": f"#!/bin/sh\nreal='{shutil.which('dotnet')}'\n{script}\n"})
    (folder / "wrapper/dotnet").chmod(0o755)
    return {"PATH": f"{folder}/wrapper:{os.environ['PATH']}"}


def test_an_edit_during_the_build_is_not_lost(folder: Path) -> None:
    write_files(folder, {"app/app.csproj": project(), "app/A.cs": "Console.Write(1);"})
    edit = f"""[ "$1" != build ] || [ -e '{folder}/done' ] ||
        {{ echo 'Console.Write(2);' > A.cs; touch -r obj/project.assets.json A.cs '{folder}/done'; }}"""
    variables = write_wrapper(folder, f'"$real" "$@" || exit\n{edit}')
    assert [run_with(folder, "app", "-O0", **variables).stdout for _ in range(2)] == ["1", "2"]


def test_only_packages_and_targets_that_can_be_followed_are_skipped(folder: Path) -> None:
    pure = """<Project><Target Name="Mark" BeforeTargets="CoreCompile" Condition="'$(Flavour)' != ''">
        <PropertyGroup><DefineConstants>$(Flavour.ToUpper())</DefineConstants></PropertyGroup></Target></Project>"""
    write_package(folder / "feed/Pure.1.0.0.nupkg", {"Pure.nuspec": nuspec("Pure"), "build/Pure.targets": pure})
    use_feed(folder, folder / "feed")
    items = '<PackageReference Include="Pure" Version="1.0.0" />'
    write_files(folder, {"app/app.csproj": project(items=items), "app/A.cs": "Console.Write(1);"})
    assert pencil(folder, "run", "app", "-O0").stdout == "1"
    assert not asks_sdk(folder, "app", "-O0") and asks_sdk(folder, "app", "-O0", Flavour="mint")
    task = '<Project><Target Name="Own" AfterTargets="Build"><Exec Command="true" /></Target></Project>'
    write_files(folder, {"Directory.Build.targets": task})
    assert pencil(folder, "run", "app", "-O0").stdout == "1" and asks_sdk(folder, "app", "-O0")


def test_a_lone_file_obeys_what_lies_around_it(folder: Path) -> None:
    show = """var self = typeof(Program).Assembly;
        var version = (System.Reflection.AssemblyInformationalVersionAttribute)self.GetCustomAttributes(
            typeof(System.Reflection.AssemblyInformationalVersionAttribute), false)[0];
        Console.Write($" {self.GetName().Version} {version.InformationalVersion} {Lib.Word()}");
        Console.Write($" {AppContext.GetData("EntryPointFilePath")} {typeof(Pencil.Metal.Boot).Name}");"""
    write_files(folder, {"src/lone.cs": OVERFLOW + show, ".editorconfig": "[*]\nindent_size = 4\n"})
    place(folder / "a&b", "lib.cs", 'public class Lib { public static string Word() => "lib"; }', ["-target:library"])
    use_feed(folder, folder)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "one")
    git(folder, "pack-refs", "--all")
    command = ("src/lone.cs", "-O0", "-r", "a&b")
    expected = f"1.0.0.0 1.0.0+{git(folder, 'rev-parse', 'HEAD')} lib {folder.resolve()}/src/lone.cs Boot"
    no_msbuild = write_wrapper(folder, '[ "$1" != build ] && exec "$real" "$@"')
    assert run_with(folder, *command, **no_msbuild).stdout == f"wraps {expected}"

    assert not asks_sdk(folder, *command, LANGUAGE="de") and asks_sdk(folder, *command, Version="2")
    for name in ("global.json", "src/.globalconfig", "Directory.Packages.props", "src/runtimeconfig.template.json"):
        with for_a_while(folder / name):
            assert asks_sdk(folder, *command), name
    checked = properties("<CheckForOverflowUnderflow>true</CheckForOverflowUnderflow>")
    write_files(folder, {"Directory.Build.props": checked})
    assert pencil(folder, "run", *command).stdout == f"checks {expected}"
    assert not asks_sdk(folder, *command)
    git(folder, "commit", "--allow-empty", "-m", "two")
    assert asks_sdk(folder, *command)


def test_a_lone_file_without_main_is_a_library_for_msbuild_too(folder: Path) -> None:
    source = "static class Maths { static int Next(int n) { int unused; return n + 1; } }"
    write_files(folder, {"maths.cs": source, ".editorconfig": "[*.cs]\ndotnet_diagnostic.CS0168.severity = none\n"})
    use_feed(folder, folder)
    outcome = pencil(folder, "ir", "maths.cs")
    assert "add n, 1" in outcome.stdout and not outcome.stderr, outcome


def test_a_new_patch_of_the_runtime_is_compiled_in(folder: Path) -> None:
    def identity() -> int:
        outcome = run_with(folder, "where.dll", "-O0", DOTNET_ROOT=str(folder / "root"))
        return os.stat(outcome.stdout.strip()).st_ctime_ns

    pencil(folder, "build", place(folder, "where.cs", "Console.Write(Environment.ProcessPath);"), "--depfile", "d")
    real = next(Path(word) for word in (folder / "d").read_text().split() if word.endswith("CoreLib.dll")).parent
    versions = folder / "root/shared/Microsoft.NETCore.App"
    versions.mkdir(parents=True)
    (versions / "10.0.9").symlink_to(real)
    first = identity()
    (versions / "10.0.9-rc.1").symlink_to(real)
    assert identity() == first
    (versions / "10.0.10").symlink_to(real)
    assert identity() != first


def test_an_assembly_is_followed_through_links_and_its_files_are_kept_current(folder: Path) -> None:
    text = """var path = Path.Join(AppContext.BaseDirectory, ".env");
        Console.Write($"{AppContext.GetData("Mode")} {(File.Exists(path) ? File.ReadAllText(path) : "none")}");"""
    config = '{"runtimeOptions": {"configProperties": {"Mode": "%s"}}}'
    for version in ("one", "two"):
        place(folder / version, "app.cs", text)
        write_files(folder / version, {"app.runtimeconfig.json": config % version, ".env": version})
        (folder / "app.dll").unlink(missing_ok=True)
        (folder / "app.dll").symlink_to(f"{version}/app.dll")
        assert pencil(folder, "run", "app.dll", "-O0").stdout == f"{version} {version}"
    (folder / "two/.env").unlink()
    write_old(folder / "two/app.runtimeconfig.json", config % "old")
    assert pencil(folder, "run", "app.dll", "-O0").stdout == "old none"
    shutil.copyfile(place_hello(folder), folder / "two/app.dll")
    assert pencil(folder, "run", "app.dll", "-O0").stdout == "hello\n"
