"""--static: files that run in a folder which holds nothing else, and what the build says of libraries that they lack."""

import os
import shutil
import subprocess
from pathlib import Path

from harness.commands import pencil, place, place_hello, refused
from harness.common import HANG_SECONDS, TESTS, must, run

ARCHIVES = "sqlite3 ssl crypto icui18n icuuc icudata stdc++".split()
LACKING = """
using System.Runtime.InteropServices;

Try(() => 1.5.ToString(new System.Globalization.CultureInfo("de-DE")));
Try(() => System.Security.Cryptography.SHA256.HashData([1]));
Try(() => elsewhere());
Try(() => absent());
Try(() => NativeLibrary.Load("libm.so.6"));
Try(() => $"{abs(-3) / 2.0}".IndexOf(".5"));

static void Try(Func<object> call)
{
    try { Console.WriteLine(call()); }
    catch (Exception error) { Console.WriteLine(error.GetBaseException().GetType().Name); }
}

[DllImport("other")] static extern int elsewhere();
[DllImport("libc")] static extern int absent();
[DllImport("libc")] static extern int abs(int value);
"""


def inside(root: Path, *command: str) -> list[str]:
    """Only root may change the root, which any other user is in a name space of their own."""
    namespace = [] if os.geteuid() == 0 else ["--map-root-user"]
    return ["env", "-i", "unshare", *namespace, f"--root={root}", *command]


def test_hello_is_small_and_alone(folder: Path) -> None:
    root = folder / "root"
    root.mkdir()
    pencil(folder, "build", place_hello(folder), "--static", "-o", root / "hello")
    assert (root / "hello").stat().st_size <= 100_000
    assert "[musl]" in pencil(folder, "size", "hello.dll", "--static").stdout
    assert must(inside(root, "/hello")).stdout == "hello\n"
    refused(folder, ["build", "hello.dll", "--static", "--emit", "shared"], "--static", "--emit", code=2)
    refused(folder, ["build", "hello.dll", "--static", "--target", "uefi"], "--static is for Linux", code=2)


def test_a_project_with_a_service_a_client_and_sqlite(folder: Path) -> None:
    source, root = folder / "source", folder / "root"
    shutil.copytree(TESTS / "backend/native/static", source)
    for made in source / "archives", root:
        made.mkdir()
    for name in (f"lib{archive}.a" for archive in ARCHIVES):
        (source / "archives" / name).symlink_to(must(["g++", f"-print-file-name={name}"]).stdout.strip())
    pencil(root, "build", source, "--strict")
    assert os.listdir(root) == ["alone"]

    def output(*arguments: str) -> str:
        return must(inside(root, "/alone", *arguments)).stdout

    assert output("threads") == "602000 2000\n"
    assert output("cultures") == "1.234,50 -1\n"
    assert [output("sqlite"), output("sqlite")] == ["total 7\n", "total 14\n"]
    command = inside(root, "/alone", "serve")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as service:
        assert service.stdout
        answers = [output("fetch", f"{address}/page") for address in service.stdout.readline().split()]
        service.communicate(timeout=HANG_SECONDS)
    assert (answers, service.returncode) == (["http /page\n", "https /page\n"], 0)
    assert output("system") == "child\n127.0.0.7\nAddress already in use\npacked twice\n144\n"


def test_what_a_static_file_lacks_draws_warnings_and_throws(folder: Path) -> None:
    said = pencil(folder, "build", place(folder, "lacking.cs", LACKING), "--static").stderr
    warnings = said.split("pencil: warning: ")[1:]
    advice = [
        "Pass --invariant, or --link libicui18n.a",
        "--link libssl.a",
        "load other",
        "absent",
        "NativeLibrary.Load",
    ]
    assert len(warnings) == len(advice) and all("\n    from " in warning for warning in warnings), said
    assert all(any(phrase in warning.splitlines()[0] for warning in warnings) for phrase in advice), said
    thrown = "NotSupported NotSupported DllNotFound EntryPointNotFound DllNotFound".split()
    outcome = run([folder / "lacking"], env={})
    assert outcome.stdout.split() == [f"{name}Exception" for name in thrown] + ["1"], outcome
    assert run([folder / "lacking"], env={"LANG": "de_DE.UTF-8"}).stdout.split()[-1] == "NotSupportedException"
