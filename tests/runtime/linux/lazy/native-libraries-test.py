"""A program loads zlib and OpenSSL only when it first uses them."""

from pathlib import Path
from signal import SIGABRT

from harness.commands import pencil, place
from harness.common import must, run

PROGRAM = """
Report();
new System.IO.Compression.GZipStream(Stream.Null, System.IO.Compression.CompressionLevel.Fastest).WriteByte(1);
Report();
System.Security.Cryptography.SHA256.HashData([]);
Report();

static void Report() => Console.WriteLine(string.Join(' ', new[] { "libz.", "libcrypto.", "libssl." }.Where(File.ReadAllText("/proc/self/maps").Contains)));
"""


def test_each_is_loaded_at_its_first_use_and_named_if_unusable(folder: Path) -> None:
    pencil(folder, "build", place(folder, "lazy.cs", PROGRAM), "-o", "lazy", "-O0", "--strict")
    assert must([folder / "lazy"]).stdout == "\nlibz.\nlibz. libcrypto.\n"
    (folder / "libcrypto.so.3").write_text("not a library")
    outcome = run([folder / "lazy"], env={"LD_LIBRARY_PATH": str(folder)})
    assert outcome.code == -SIGABRT and "libcrypto.so.3" in outcome.stderr and outcome.stdout == "\nlibz.\n", outcome
