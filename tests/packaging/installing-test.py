"""The ways to get pencil: the archive, the Debian package, a clone, and the NuGet package."""

import os
import re
import shutil
import zipfile
from pathlib import Path

from harness.commands import output_of, pencil, place_hello
from harness.common import PENCIL, ROOT, must, run
from harness.older_system import needed_libraries, newest_glibc, on_older_system
from harness.projects import project, use_feed, write_files

TARGET = "dist"
BUILD = ROOT / "build"


def version() -> str:
    return pencil(ROOT, "--version").stdout.split()[1]


def check_prefix(prefix: Path, folder: Path) -> None:
    assert must([prefix / "bin/pencil", "run", place_hello(folder), "-O0"]).stdout == "hello\n"
    page = run(["man", "--warnings", "pencil"], env={"PATH": f"{prefix}/bin:/usr/bin", "MANWIDTH": "200"})
    assert not page.stderr and "pencil run [INPUT]" in page.stdout and "--depfile FILE" in page.stdout, page
    assert (prefix / "share/bash-completion/completions/pencil").exists()


def test_the_archive(folder: Path) -> None:
    must(["tar", "-xf", BUILD / f"pencil-{version()}.tar.gz"], folder)
    check_prefix(folder / f"pencil-{version()}", folder)


def test_the_archive_and_the_nuget_package_need_only_an_older_glibc(folder: Path) -> None:
    must(["tar", "-xf", BUILD / f"pencil-{version()}.tar.gz", "--strip-components=1"], folder)
    zipfile.ZipFile(BUILD / f"Pencil.Compiler.{version()}.nupkg").extractall(folder)
    for notices in "share/doc/pencil/NOTICES", "THIRD-PARTY-NOTICES.TXT":
        text = (folder / notices).read_text()
        assert all(owner in text for owner in ("Daniel Veillard", "Petri Lehtinen", "Florian Bernd", "Rich Felker"))
    for program, home in ("bin/pencil", "lib/pencil"), ("tools/pencil", "tools"):
        (zydis,) = (folder / home).glob("libZydis*")
        for file in folder / program, zydis:
            assert needed_libraries(file) <= {zydis.name, "libc.so.6", "libm.so.6", "libpthread.so.0"}
            assert newest_glibc(file) <= (2, 27)
        command = on_older_system(folder / program)
        assert f"=> {folder}/" in must([command[0], "--list", *command[1:]]).stdout
        must([*command, "build", place_hello(folder), "-g", "-j2"], folder)
        assert must(on_older_system(folder / "hello")).stdout == "hello\n"


def test_the_debian_package(folder: Path) -> None:
    package = BUILD / f"pencil_{version()}_amd64.deb"
    assert "libzydis" in must(["dpkg-deb", "--field", package, "Depends"]).stdout
    must(["dpkg-deb", "--extract", package, folder])
    check_prefix(folder / "usr", folder)


def test_an_install_from_a_git_url_outlives_the_clone(folder: Path) -> None:
    git = ["git", f"--git-dir={folder}/origin.git", f"--work-tree={ROOT}", "-c", "user.name=-", "-c", "user.email=a@b"]
    must(["git", "init", "--bare", "origin.git"], folder)
    must([*git, "add", "--all"])
    must([*git, "commit", "--message", "All"])
    must(["git", "clone", f"file://{folder}/origin.git", "clone"], folder)
    # Compiling every file again would take minutes, so the clone gets the objects, and links and packs them itself.
    shutil.copytree(BUILD, folder / "clone/build", ignore=all_but_objects, copy_function=shutil.copy)
    for path in (folder / "clone").rglob("*"):
        if path.relative_to(folder).parts[1] != "build":
            os.utime(path, (0, 0))
    prefix = folder / "my prefix"
    must(["make", "install", f"PREFIX={prefix}"], folder / "clone")
    shutil.rmtree(folder / "clone")
    check_prefix(prefix, folder)
    must(["make", "uninstall", f"PREFIX={prefix}"])
    assert [path for path in prefix.rglob("*") if path.is_file()] == []


def all_but_objects(parent: str, names: list[str]) -> list[str]:
    def is_wanted(path: Path) -> bool:
        if path.is_dir():
            return (ROOT / path.relative_to(BUILD)).is_dir() and path.name != "tests"
        return path.suffix in (".o", ".d", ".dll", ".xml")

    return [name for name in names if not is_wanted(Path(parent, name))]


def test_completion(folder: Path) -> None:
    def complete(line: str) -> list[str]:
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _pencil "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        return must(["bash", "-c", script, ROOT / "packaging/completion.bash", PENCIL, *line.split(" ")]).stdout.split()

    assert complete("b") == ["build"]
    assert complete("build --str") == ["--strip", "--strict"]
    assert complete("run -O") == ["-O0", "-O2", "-Os"]
    assert complete("run --target ") == complete("run --target =") == ["linux", "multiboot", "uefi"]
    assert complete("ir --after gv") == ["gvn"]
    assert complete("build -o ") == complete("run -- -") == complete("build ") == []


def test_dotnet_publish_with_the_package(folder: Path) -> None:
    home = folder / "crème $brûlée"
    reference = f'<PackageReference Include="Pencil.Compiler" Version="{version()}" />'
    source = """static class Program {
        [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.InternalCall)]
        static extern void Magic();
        static int Main(string[] args) {
            if (args.Length > 0) Magic();
#if KERNEL
            return Pencil.Metal.Boot.MemoryMap.IsEmpty ? 1 : 5;
#endif
            Console.WriteLine("published");
            return 0;
        }
    }"""
    items = reference + '<None Update="motto.txt" CopyToPublishDirectory="Always" />'
    write_files(home, {"app.csproj": project(items=items), "Program.cs": source, "motto.txt": ""})
    (folder / "feed").mkdir()
    shutil.copy(BUILD / f"Pencil.Compiler.{version()}.nupkg", folder / "feed")
    use_feed(folder, folder / "feed")

    log = must(["dotnet", "publish", "--output", folder / "linux"], home).stdout
    assert re.search(r"app\.csproj : warning PENCIL001: .*Program\.Magic.* from Program\.Main", log), log
    assert sorted(os.listdir(folder / "linux")) == ["app", "motto.txt"]
    assert output_of(folder / "linux/app") == "published\n"

    kernel = ["-p:PencilTarget=uefi", "-p:DefineConstants=KERNEL", "--no-restore"]
    must(["dotnet", "publish", *kernel, "--output", folder / "kernel"], home)
    assert (folder / "kernel/app.efi").read_bytes().startswith(b"MZ")
