"""An open program has all that it needs in its own file, and says how to add what it lacks."""

import re
import shutil
from pathlib import Path

from harness.commands import pencil, place, refused
from harness.common import must

PROGRAM = """
foreach (string name in args)
{
    try
    {
        Type element = Type.GetType(name, throwOnError: true)!;
        var list = (System.Collections.IList)Activator.CreateInstance(typeof(List<>).MakeGenericType(element))!;
        list.Add(Activator.CreateInstance(element));
        Console.WriteLine($"{list[0]} of {element.Assembly.GetName().Name}[{element.Assembly.Location}]");
    }
    catch (FileNotFoundException fault)
    {
        Console.Write(fault.Message.Split("specified.\\n")[1]);
    }
}
"""


def test_it_runs_in_a_tree_that_has_only_the_c_library(folder: Path) -> None:
    root = folder / "root"
    root.mkdir()
    place(folder, "lists.cs", PROGRAM)
    pencil(folder, "build", "lists.dll", "--open", "--carry", "System.Numerics", "-o", root / "lists")
    for library in re.findall(r"/\S+", must(["ldd", root / "lists"]).stdout):
        (root / library[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, root / library[1:])
    names = [
        "System.ValueTuple`2[System.Int16,System.Half]",
        "System.Numerics.BigInteger, System.Numerics",
        "System.Xml.XmlDocument, System.Xml.ReaderWriter",
        "Any, Nowhere",
    ]
    assert must(["unshare", "--map-root-user", f"--root={root}", "/lists", *names]).stdout.splitlines() == [
        "(0, 0) of System.Private.CoreLib[]",
        "0 of System.Runtime.Numerics[]",
        "This program does not carry it. Build it with --carry System.Xml.ReaderWriter",
    ]
    refused(
        folder, ["build", "lists.dll", "--open", "--carry", "Nowhere"], "--carry: there is no assembly named Nowhere"
    )
