"""Feature switches, rd.xml and ILLink descriptors."""

import json
import re
from pathlib import Path

from harness.assemblies import runtime_config
from harness.commands import pencil, place, refused
from harness.common import must

SWITCHES = """
static class Program
{
    [System.Diagnostics.CodeAnalysis.FeatureSwitchDefinition("App.Fancy")]
    static bool IsFancy => !AppContext.TryGetSwitch("App.Fancy", out bool isOn) || isOn;
    [System.Diagnostics.CodeAnalysis.FeatureSwitchDefinition("App.Fancy")]
    static bool IsPlain => AppContext.TryGetSwitch("App.Fancy", out bool isOn) ? !isOn : false;
    [System.Diagnostics.CodeAnalysis.FeatureSwitchDefinition("App.Fancy")]
    static bool WasFancy { get; } = AppContext.TryGetSwitch("App.Fancy", out bool isOn) && isOn;
    [System.Diagnostics.CodeAnalysis.FeatureSwitchDefinition("App.Fancy")]
    static bool WasPlain { get; } = !IsFancy;
    [System.Diagnostics.CodeAnalysis.FeatureSwitchDefinition("App.Fancy")]
    static bool IsUnrelated => Environment.ProcessId > 0;
    static void Fancy() => Console.Write("fancy ");
    static void Main()
    {
        if (IsFancy || !IsPlain || WasFancy || !WasPlain) Fancy();
        Console.Write($"{IsPlain} {WasFancy} {WasPlain} {IsUnrelated} ");
        foreach (string name in new[] { "App.Count", "App.Name", "App.On", "App", "App.Empty" })
            Console.Write($"{AppContext.GetData(name) ?? "null"} {AppContext.TryGetSwitch(name, out bool isOn)} {isOn},");
        AppContext.SetData("App.Count", null);
        AppContext.SetSwitch("App.On", false);
        Console.Write($"{AppContext.GetData("App.Count")} {AppContext.TryGetSwitch("App.On", out bool isStillOn) && isStillOn}");
    }
}"""


def test_switches_reach_the_program_as_on_dotnet_and_remove_what_they_guard(folder: Path) -> None:
    place(folder, "app.cs", SWITCHES)
    for fancy in ("True", False):
        settings = {"App.Fancy": fancy, "App.Count": 12, "App.Name": "crème 😀", "App.On": True, "App.Empty": ""}
        config = json.dumps(runtime_config(settings), ensure_ascii=False)
        (folder / "app.runtimeconfig.json").write_text(config)
        expected = must(["env", "LANG=C.UTF-8", "dotnet", "app.dll"], folder).stdout
        assert pencil(folder, "run", "app.dll").stdout == expected
    refused(folder, ["why", "app.dll", "Program.Fancy()"], "keeps no method")


# A closed program keeps only the input's types whole without being asked.
PACKAGE = "public class Filler { }\n" + "".join(
    f"namespace {space} {{ class {name} {{ static int Secret() => 7; class Inner {{ static int Secret() => 7; }} }} }}"
    for space, name in (("Big", "One"), ("Big", "Two"), ("Big", "Three"), ("Other", "Four"), ("Inside", "Five"))
)
PROBE = """
foreach (string name in args)
{
    try
    {
        var flags = System.Reflection.BindingFlags.NonPublic | System.Reflection.BindingFlags.Static;
        if (typeof(Filler).Assembly.GetType(name).GetMethods(flags)[0].Invoke(null, null) is 7) Console.Write(name + " ");
    }
    catch (Exception) { }
}"""
NAMES = "Big.One Big.One+Inner Big.Two Big.Three Other.Four Inside.Five".split()
EMBEDDED = '<linker><assembly fullname="large"><type fullname="Inside.Five" /></assembly></linker>'


def test_descriptors_keep_what_they_name(folder: Path) -> None:
    (folder / "inside.xml").write_text(EMBEDDED)
    library = place(
        folder, "large.cs", PACKAGE, ["-target:library", f"-resource:{folder}/inside.xml,ILLink.Descriptors.xml"]
    )
    place(folder, "probe.cs", PROBE, [f"-r:{library}"])
    (folder / "rd.xml").write_text(
        """<?xml version="1.0" encoding="utf-8"?>
        <Directives xmlns="http://schemas.microsoft.com/netfx/2013/01/metadata"><Application>
          <Assembly Name="large"><Type Name="Big.One" Dynamic="Required All" /><Type Name="Big.Absent" /></Assembly>
        </Application></Directives>""",
        encoding="utf-16",
    )
    (folder / "link.xml").write_text(
        """<linker><assembly fullname="large, Version=0.0.0.0">
          <type fullname="Big.One/Inner" /><type fullname="Big.Tw*" /><namespace fullname="Other" />
          <type fullname="Big.Three" feature="Unset" featurevalue="true" />
        </assembly></linker>"""
    )
    flags = ["-O0", "--keep", "rd.xml", "--keep", "link.xml"]
    outcome = pencil(folder, "run", "probe.dll", "--closed", *flags, "--", *NAMES)
    assert outcome.stdout.split() == [name for name in NAMES if name != "Big.Three"], outcome
    assert "warning: rd.xml:3: Big.Absent cannot be kept" in outcome.stderr, outcome
    # In an open program all of them work, and only the one that nothing names is compiled late.
    pencil(folder, "build", "probe.dll", *flags)
    late = must(["env", "PENCIL_LATE_LOG=late.txt", folder / "probe", *NAMES], folder)
    assert late.stdout.split() == NAMES, late
    assert re.findall(r"[\w.]+(?=\.Secret)", (folder / "late.txt").read_text()) == ["Big.Three"]


def test_broken_descriptors(folder: Path) -> None:
    for text, phrase in {
        "<linker>\n<assembly /></linker>": "rd.xml:2: <assembly> needs the attribute fullname",
        "<Project />": "rd.xml:1: it starts with <Project>",
        "<Directives>\n\n</linker>": "rd.xml:3: it is not well-formed XML",
    }.items():
        (folder / "rd.xml").write_text(text)
        refused(folder, ["build", "app.dll", "--keep", "rd.xml"], phrase)
    refused(folder, ["build", "app.dll", "--keep", "absent.xml"], "absent.xml: No such file")
