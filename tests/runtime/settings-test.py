"""The class library's own settings, from runtimeconfig.json and the environment, act as on .NET."""

import json
import os
from pathlib import Path

from harness.assemblies import RUNTIME_CONFIG
from harness.commands import pencil, place
from harness.common import run

PROBE = """
static class Program
{
    static void Show(Func<object> function)
    {
        try { Console.WriteLine(function()); }
        catch (Exception e) { Console.WriteLine(e.Message); }
    }

    // It needs more than the 8 MB that a thread usually has.
    static int Descend(int depth)
    {
        System.Runtime.CompilerServices.RuntimeHelpers.EnsureSufficientExecutionStack();
        Span<byte> room = stackalloc byte[1 << 16];
        room.Fill(1);
        return depth == 0 ? 0 : Descend(depth - 1) + room[depth];
    }

    static void Main(string[] args)
    {
        if (args.Length > 0)
            AppContext.SetSwitch(args[0], true);
        Show(() => System.Text.Encoding.GetEncoding("utf-7").WebName);
        Show(() => new Dictionary<int, int>()[3]);
        Show(() => new Stack<int>().Pop());
        int calls = 0;
        Show(() => new[] { 1, 2, 3 }.Select(item => ++calls).Last());
        var thread = new Thread(() => Show(() => Descend(400)));
        thread.Start();
        thread.Join();
        ThreadPool.GetMaxThreads(out int workers, out _);
        Console.WriteLine(workers);
    }
}"""
UTF7 = "System.Text.Encoding.EnableUnsafeUTF7Encoding"


def configure(folder: Path, name: str, settings: dict[str, object]) -> None:
    config = json.loads(json.dumps(RUNTIME_CONFIG))
    config["runtimeOptions"]["configProperties"].update(settings)
    (folder / f"{name}.runtimeconfig.json").write_text(json.dumps(config))


def check_agreement(folder: Path, arguments: list[str], **variables: str) -> str:
    expected = run(["dotnet", "probe.dll", *arguments], folder, env=os.environ | variables)
    assert run([folder / "probe", *arguments], folder, env=variables) == expected
    return expected.stdout


def test_settings_of_the_class_library(folder: Path) -> None:
    place(folder, "probe.cs", PROBE)
    configure(folder, "probe", {})
    pencil(folder, "build", "probe.dll")
    assert "UTF-7 is disabled" in check_agreement(folder, [])
    assert "\n400\n" in check_agreement(folder, [UTF7], DOTNET_Thread_DefaultStackSize="4000000")

    switches = [UTF7, "System.Resources.UseSystemResourceKeys", "System.Linq.Enumerable.IsSizeOptimized"]
    numbers = {"System.Threading.DefaultStackSize": 64 << 20, "System.Threading.ThreadPool.MaxThreads": 999}
    configure(folder, "probe", {**dict.fromkeys(switches, True), **numbers})
    pencil(folder, "build", "probe.dll")
    assert check_agreement(folder, []).startswith("utf-7\nArg_KeyNotFoundWithKey, 3\n")
