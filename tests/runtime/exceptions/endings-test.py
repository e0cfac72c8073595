"""The ways in which a program dies: each by the signal that .NET dies by."""

from pathlib import Path
from signal import SIGABRT, SIGSEGV

from harness.commands import pencil, place
from harness.common import run

ENDINGS = """
using System.IO.MemoryMappedFiles;
using System.Runtime.InteropServices;

unsafe class Program
{
    [DllImport("libc")] static extern nint strlen(nint text);

    static int Recurse(int n) => Recurse(n + 1) + Recurse(n + 2);

    static void ReadPastEndOfFile()
    {
        var file = new FileStream("mapped", FileMode.Create) { Position = 8191 };
        file.WriteByte(0);
        var view = MemoryMappedFile
            .CreateFromFile(file, null, 0, MemoryMappedFileAccess.ReadWrite, HandleInheritability.None, true)
            .CreateViewAccessor();
        file.SetLength(0);
        Console.WriteLine(view.ReadByte(5000));
    }

    static void Main(string[] args)
    {
        AppDomain.CurrentDomain.UnhandledException += (_, _) => throw new FormatException();
        AppDomain.CurrentDomain.UnhandledException += (_, _) => Console.Write("told");
        AppDomain.CurrentDomain.ProcessExit += (_, _) => throw new Exception("at exit");
        switch (args[0])
        {
            case "throw": throw new Exception("thrown");
            case "fail": Environment.FailFast("why"); break;
            case "assert": System.Diagnostics.Debug.Assert(args.Length == 0, "why", "details"); break;
            case "overflow": Recurse(0); break;
            case "access": *(int*)0x123456789 = 1; break;
            case "mapping": ReadPastEndOfFile(); break;
            case "native": Console.WriteLine(strlen(8)); break;
            case "exit": try { Environment.Exit(3); } catch (Exception) { Console.Write("caught"); } break;
        }
    }
}"""


def test_a_fatal_error_is_a_death_by_signal(folder: Path) -> None:
    pencil(folder, "build", place(folder, "endings.cs", ENDINGS, ["-define:DEBUG"]))
    for way, signal, printed, report in (
        ("throw", SIGABRT, "told", "Unhandled exception. System.Exception: thrown\n"),
        ("fail", SIGABRT, "", "Process terminated.\nwhy\n"),
        ("assert", SIGABRT, "", "Process terminated.\nAssertion failed.\nwhy\ndetails\n   at Program.Main("),
        ("overflow", SIGABRT, "", "Stack overflow.\n"),
        ("access", SIGABRT, "", "Fatal error.\n"),
        ("mapping", SIGABRT, "", "Fatal error.\n"),
        ("native", SIGSEGV, "", "Fatal error.\n"),
        ("exit", SIGABRT, "told", "Unhandled exception. System.Exception: at exit\n"),
    ):
        # A parent may leave the signal ignored.
        outcome = run(["sh", "-c", 'trap "" ABRT; exec "$@"', "sh", folder / "endings", way], folder)
        assert (outcome.code, outcome.stdout) == (-signal, printed) and outcome.stderr.startswith(report), outcome
