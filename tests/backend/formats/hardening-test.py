"""What distributions check for in a file, and that it holds while the file runs."""

import re
from pathlib import Path

from harness.commands import pencil, place, place_hello
from harness.common import must

PROGRAM = """
unsafe
{
    Type type = typeof(Uri);
    void** descriptor = *(void***)&type;
    foreach (string[] parts in File.ReadLines("/proc/self/maps").Select(line => line.Split('-', 2)))
        if (Convert.ToUInt64(parts[0], 16) <= (ulong)descriptor && (ulong)descriptor < Convert.ToUInt64(parts[1].Split()[0], 16))
            Console.Write(parts[1].Split()[1]);
}
"""


def build_id(file: Path) -> str:
    (found,) = re.findall(r"Build ID: ([0-9a-f]{32})\n", must(["readelf", "--notes", file]).stdout)
    return str(found)


def test_descriptors_and_the_addresses_of_imports_are_read_only(folder: Path) -> None:
    pencil(folder, "build", place(folder, "app.cs", PROGRAM), "-O0")
    must(["strip", "app", "-o", "stripped"], folder)
    pencil(folder, "build", "app.dll", "-O0", "--static", "-o", "static")
    for name in "app", "stripped", "static":
        assert must([folder / name]).stdout == "r--p", name
    shown = must(["readelf", "--wide", "--segments", "--dynamic", "--relocs", "app"], folder).stdout
    ((start, size),) = re.findall(r"GNU_RELRO +\S+ (\S+) \S+ \S+ (\S+)", shown)
    slots = {name: int(place, 16) for place, name in re.findall(r"^(\w{16}) .* R_X86_64_64 +\w+ (\w+)", shown, re.M)}
    assert "BIND_NOW" in shown and "__stack_chk_fail" in slots, shown
    assert all(0 <= place - int(start, 16) < int(size, 16) for place in slots.values()), shown


def test_the_build_id_follows_the_code_and_not_the_symbols(folder: Path) -> None:
    place_hello(folder)
    for name, flag in {"plain": "-O2", "stripped": "--strip", "other": "--cpu=baseline"}.items():
        pencil(folder, "build", "hello.dll", "-o", name, flag)
    assert build_id(folder / "plain") == build_id(folder / "stripped") != build_id(folder / "other")
