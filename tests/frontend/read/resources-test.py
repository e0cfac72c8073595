"""Embedded resources, and what a program that does not reflect leaves out."""

from pathlib import Path

from harness.assemblies import assemble
from harness.commands import output_of, pencil, place
from harness.common import must

WRITER = """
using var writer = new System.Resources.ResourceWriter(args[0]);
writer.AddResource("Greeting", "héllo");
writer.AddResource("Count", 3);
"""

READER = """
var assembly = System.Reflection.Assembly.GetExecutingAssembly();
Console.WriteLine(string.Join(' ', assembly.GetManifestResourceNames()));
Console.WriteLine(new StreamReader(assembly.GetManifestResourceStream("App.note.txt")!).ReadToEnd());
Console.WriteLine(assembly.GetManifestResourceStream("absent") is null);
var texts = new System.Resources.ResourceManager("App.Texts", assembly);
Console.WriteLine($"{texts.GetString("Greeting")} {texts.GetObject("Count")} {texts.GetString("absent") is null}");
"""


def test_files_and_tables_of_texts_are_read_as_on_dotnet(folder: Path) -> None:
    must(["dotnet", assemble("writer.cs", WRITER), "texts.resources"], folder)
    (folder / "note.txt").write_text("a note")
    flags = [f"-resource:{folder}/note.txt,App.note.txt", f"-resource:{folder}/texts.resources,App.Texts.resources"]
    assembly = assemble("reader.cs", READER, flags)
    pencil(folder, "build", assembly, "--strict")
    assert output_of(folder / "reader") == must(["dotnet", assembly]).stdout


def test_only_a_program_that_reflects_carries_metadata(folder: Path) -> None:
    thing = "class Thing { public int neverMentioned; }"
    for expression, has_metadata in ("Name", False), ("GetFields().Length", True):
        program = place(folder, "app.cs", f"Console.WriteLine(new Thing().GetType().{expression}); {thing}")
        pencil(folder, "build", program)
        assert (b"neverMentioned" in (folder / "app").read_bytes()) == has_metadata
