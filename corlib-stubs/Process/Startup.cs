// The managed entry point that the runtime calls, and the ways out: returning, Environment.Exit, FailFast and an
// unhandled exception.
using System;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Threading;

namespace Pencil;

/// <summary>How a program begins and ends.</summary>
[StackTraceHidden]
static unsafe class Startup
{
    public static int ExitCode;
    static int exitingThread;

    [Export("pencil_main")]
    static int Run(int argumentCount, byte** argumentTexts)
    {
        Failures.Initialize();
        if (Threading.IsUsed)
            Threads.Initialize();
        var commandLine = new string[Math.Max(argumentCount, 1)];
        var arguments = new string[commandLine.Length - 1];
        commandLine[0] = argumentCount == 0 ? "" : Utf8Text.Decode(argumentTexts[0]);
        for (int i = 0; i < arguments.Length; i++)
            commandLine[i + 1] = arguments[i] = Utf8Text.Decode(argumentTexts[i + 1]);
        ProcessEnvironment.s_commandLineArgs = commandLine;
        if (Intrinsics.HasLinkedCode)
            StartLinkedCode(argumentCount, argumentTexts);

        ExitCode = Intrinsics.RunMain(arguments, ref ExitCode);
        if (Intrinsics.IsLibrary)
            return 0;
        if (Threading.IsUsed)
            Threads.AwaitForegroundThreads();
        AnnounceExit();
        return ExitCode;
    }

    /// <summary>Raises ProcessExit, once. Its handlers may change the exit code.</summary>
    public static void AnnounceExit()
    {
        int self = Threads.IdAtAnyTime();
        int first = Interlocked.CompareExchange(ref exitingThread, self, 0);
        // The thread that came first will end the program.
        while (Threading.IsUsed && first != 0 && first != self)
            Parking.Await(new Waiter(), new Deadline(Timeout.Infinite), isInterruptible: false);
        if (first == 0)
            ProcessDomain.OnProcessExit();
    }

    [Export("pencil_report_unhandled")]
    public static void ReportUnhandled(Exception exception)
    {
        if (ExceptionEvents.OnUnhandled != null)
            ExceptionEvents.OnUnhandled(exception);
        WriteError("Unhandled exception. ");
        WriteException(exception);
    }

    public static void WriteException(Exception exception)
    {
        try
        {
            WriteError(exception.ToString());
        }
        catch (Exception)
        {
            WriteError(exception is OutOfMemoryException
                ? "Out of memory."
                : "Cannot print exception string because Exception.ToString() failed.");
        }
        WriteError("\n");
    }

    /// <summary>A failure to write is ignored, since there is nowhere left to report it.</summary>
    public static void WriteError(string? text)
    {
        fixed (char* characters = text)
            Print(StandardFile.Report, characters, text?.Length ?? 0, null, 0);
    }

    // A P/Invoke, since constructors may block, or call back.
    [DllImport("pencil", EntryPoint = "pencil_start_linked_code")]
    static extern void StartLinkedCode(int argumentCount, byte** argumentTexts);

    [Import("pencil_console_print")]
    static extern int Print(StandardFile file, char* text, int length, char* end, int endLength);

    [Import("pencil_exit")]
    public static extern void Exit(int status);

    [Import("pencil_abort")]
    public static extern void Abort();
}

[Alias("System.Environment")]
static class ProcessEnvironment
{
    public static string[]? s_commandLineArgs;

    public static int ExitCode
    {
        [Replace]
        get => Startup.ExitCode;
        [Replace]
        set => Startup.ExitCode = value;
    }

    public static string StackTrace
    {
        [Replace]
        get => StackTraces.OfCaller();
    }

    [Replace]
    public static string[] GetCommandLineArgs()
    {
        var commandLine = (string[])Objects.Clone(s_commandLineArgs!);
        // Programs look for their files beside the first argument, which on .NET is a full path however they were
        // started.
        commandLine[0] = Environment.ProcessPath ?? commandLine[0];
        return commandLine;
    }

    [Replace]
    public static void Exit(int exitCode)
    {
        Startup.ExitCode = exitCode;
        try
        {
            Startup.AnnounceExit();
        }
        catch (Exception fromHandler)
        {
            // Exit never comes back to its caller, even by a throw.
            Startup.ReportUnhandled(fromHandler);
            Startup.Abort();
        }
        Startup.Exit(Startup.ExitCode);
    }

    [Replace]
    public static void FailFast(string? message) => FailFast(message, null, null);

    [Replace]
    public static void FailFast(string? message, Exception? exception) => FailFast(message, exception, null);

    [Replace]
    public static void FailFast(string? message, Exception? exception, string? errorSource)
    {
        Startup.WriteError("Process terminated.\n");
        // Only a failed assertion has an errorSource, and its message already includes a stack trace.
        Startup.WriteError(errorSource is null
                               ? message + "\n" + StackTraces.OfCaller()
                               : errorSource + "\n" + message);
        Startup.WriteError("\n");
        if (exception is not null && errorSource is null)
            Startup.WriteException(exception);
        Startup.Abort();
    }
}

[Alias("System.AppDomain")]
sealed class ProcessDomain
{
    public string FriendlyName
    {
        [Replace]
        get => Intrinsics.InputName();
    }

    public static extern void OnProcessExit();
}
