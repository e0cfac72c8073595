"""Boots kernels that use files and sockets, and the examples that drive a disk and a network card."""

import gzip
import io
import os
import socket
import struct
import subprocess
import tarfile
import threading
from pathlib import Path

from harness.commands import pencil, place, place_hello, refused
from harness.common import HANG_SECONDS, PENCIL, TESTS, Outcome
from harness.kernels import EXAMPLES, boot, place_kernel

DRIVERS = TESTS / "runtime/metal/drivers"


def check_like_dotnet(folder: Path, *sources: Path) -> None:
    """The first source has beside it what `dotnet` prints for it on Linux."""
    outcome = boot(folder, place_kernel(folder, *sources), "--target", "multiboot", "--strict")
    assert outcome == Outcome(0, sources[0].with_suffix(".out").read_text(), ""), outcome


def test_ordinary_code_draws_no_warning(folder: Path) -> None:
    check_like_dotnet(folder, DRIVERS / "ordinary.cs")


def test_what_cannot_run_is_named(folder: Path) -> None:
    text = """
        System.Security.Cryptography.SHA256.HashData([1]);
        System.IO.Compression.ZipFile.ExtractToDirectory("a.zip", "a");
    """
    said = pencil(folder, "size", place(folder, "kernel.cs", text), "--target", "multiboot", "-O0", "--closed").stderr
    for member in "SHA256.HashData(System.ReadOnlySpan<byte>)", "ZipFile.ExtractToDirectory(string, string)":
        assert f"{member} needs an operating system" in said, said


def test_files_behave_as_on_linux(folder: Path) -> None:
    check_like_dotnet(folder, DRIVERS / "random_files.cs")


def test_sockets_behave_as_on_linux(folder: Path) -> None:
    check_like_dotnet(folder, DRIVERS / "sockets.cs", DRIVERS / "loopback.cs")


def make_tar(form: int, **entries: bytes) -> bytes:
    """Its paths are too long for a plain header. `entries` are more files."""
    data = io.BytesIO()
    deep = f"./{'d' * 90}"
    with tarfile.open(fileobj=data, mode="w", format=form) as archive:
        for name, kind, contents in [
            (deep, tarfile.DIRTYPE, b""),
            (f"{deep}/{'é' * 40}", tarfile.REGTYPE, b"x" * 70_000),
            ("short", tarfile.REGTYPE, b"short"),
            ("soft", tarfile.SYMTYPE, b""),
            ("hard", tarfile.LNKTYPE, b""),
            *((name, tarfile.REGTYPE, contents) for name, contents in entries.items()),
        ]:
            entry = tarfile.TarInfo(name)
            entry.type, entry.size, entry.mode, entry.mtime, entry.linkname = (
                kind,
                len(contents),
                0o741,
                10**9,
                "short",
            )
            archive.addfile(entry, io.BytesIO(contents))
    return data.getvalue()


def test_modules_mounts_and_the_efi_partition(folder: Path) -> None:
    pax = make_tar(tarfile.PAX_FORMAT)
    modules = {
        "gnu, día 1.tar": make_tar(tarfile.GNU_FORMAT),
        "pax.tar": pax,
        "ustar.tar": make_tar(tarfile.USTAR_FORMAT),
        "ends too early": pax[:30_000],
        "wrong checksum": pax.replace(b"soft", b"sift"),
        "extended header is damaged": pax.replace(b" path=", b" path "),
        "it is compressed": gzip.compress(pax),
        "no file can have the path": make_tar(tarfile.PAX_FORMAT, **{"../above": b""}),
    }
    (folder / "a, é").mkdir()
    for name, contents in modules.items():
        (folder / "a, é" / name).write_bytes(contents)
    flags = [f"--module=a, é/{name}" for name in modules]
    kernel = place_kernel(folder, DRIVERS / "mounts.cs")
    for target in "multiboot", "uefi":
        outcome = boot(
            folder, kernel, "--target", target, "--strict", *flags, "--cores", "2", "--", "one", 'twö "words"'
        )
        assert outcome == Outcome(0, 'gnu, día 1.tar|pax.tar|ustar.tar\n2 cores\none|twö "words"\n', ""), outcome


def test_bad_flags_for_the_machine(folder: Path) -> None:
    hello = place_hello(folder)
    (folder / "a:b").touch()
    refused(folder, ["run", hello, "--cores", "2"], "--cores is for a kernel")
    refused(folder, ["run", hello, "--cores", "0"], "--cores takes a number from 1 to", code=2)
    refused(folder, ["run", hello, "--forward", "7:x"], "--forward takes a number from 1 to 65535, not 'x'", code=2)
    refused(folder, ["run", hello, "--target", "uefi", "--module", "none"], "none: No such file")
    refused(folder, ["run", hello, "--target", "uefi", "--module", "a:b"], "a:b: ", "cannot have this name")
    refused(folder, ["run", hello, "--target", "uefi", "--disk", "."], ".: it is not a regular file")


def test_virtio_disk(folder: Path) -> None:
    (folder / "a, é.tar").write_bytes(make_tar(tarfile.GNU_FORMAT, **{"in/deep": b"a\n" * 40_000 + b"z"}))
    outcome = boot(
        folder, place_kernel(folder, EXAMPLES / "virtio-disk.cs"), "--target", "multiboot", "--disk", "a, é.tar"
    )
    listed = '/disk/in/deep: 80001 bytes, ending in "z"\n/disk/short: 5 bytes, ending in "short"\n'
    assert outcome.code == 0 and outcome.stdout.startswith("The disk has 160 kB.\n"), outcome
    assert outcome.stdout.endswith(listed), outcome


def read_datagrams(capture: Path) -> list[tuple[bytes, bytes, bytes]]:
    """The sender, the receiver and the contents of each, from a file in the pcap format. An end is three addresses."""
    data, found = capture.read_bytes()[24:], []
    while data:
        end = 16 + int.from_bytes(data[8:12], "little")
        frame, data = data[16:end], data[end:]
        if frame[12:14] == b"\x08\x00":
            assert sum(struct.unpack(">10H", frame[14:34])) % 0xFFFF == 0, frame
            contents = frame[42 : 34 + int.from_bytes(frame[38:40], "big")]
            found.append((frame[6:12] + frame[26:30] + frame[34:36], frame[:6] + frame[30:34] + frame[36:38], contents))
    return found


def test_virtio_network(folder: Path) -> None:
    """QEMU's restricted network passes on no datagram from the kernel, so the echoes are read from the card's wire."""
    kernel = place_kernel(folder, EXAMPLES / "virtio-network.cs")
    environment = {**os.environ, "PENCIL_QEMU_FLAGS": "-object filter-dump,id=wire,netdev=network,file=wire.pcap"}
    texts = ["día", "x" * 1400, "stop"]
    for target in "multiboot", "uefi":
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = probe.getsockname()
        command = [str(PENCIL), "run", str(kernel), "--target", target, "--strict", "--forward", f"{address[1]}:7"]
        pipe = subprocess.PIPE
        with (
            subprocess.Popen(command, 0, None, pipe, pipe, cwd=folder, env=environment, text=True) as process,
            socket.socket(type=socket.SOCK_DGRAM) as client,
        ):
            watchdog = threading.Timer(HANG_SECONDS, process.kill)
            watchdog.start()
            try:
                assert process.stdout and process.stdout.readline().startswith("Echoing on port 7")
                for text in texts:
                    client.sendto(text.encode(), address)
                    assert process.stdout.readline().endswith(f' said "{text}".\n')
                assert process.wait() == 0
            finally:
                watchdog.cancel()
                process.kill()
        datagrams = read_datagrams(folder / "wire.pcap")
        assert [contents.decode() for _, _, contents in datagrams[::2]] == texts, datagrams
        assert datagrams[1::2] == [(to, sender, contents) for sender, to, contents in datagrams[::2]], datagrams
