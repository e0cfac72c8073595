// The managed side of throwing, and the members of Exception that hold or print its trace.
using System;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>What a throw does to its object, and the filters that stand in for some catch clauses.</summary>
[StackTraceHidden]
static unsafe class Exceptions
{
    /// <summary>In <c>_xptrs</c>: the next throw goes on with the trace that the exception has.</summary>
    public const nint KeepsTrace = 1;

    public static bool Matches<T>(object exception, void* shared) => exception is T;

    /// <summary>
    /// For an assembly that catches a thrown non-exception as itself, without a RuntimeWrappedException.
    /// </summary>
    public static bool MatchesUnwrapped<T>(object exception, void* shared) => Unwrap(exception) is T;

    public static object Unwrap(object exception) =>
        exception is RuntimeWrappedException wrapper ? wrapper.WrappedException : exception;

    [Export("pencil_begin_throw")]
    static Exception BeginThrow(object? thrown, void* frame)
    {
        Exception exception = thrown as Exception ??
            (thrown is null ? new NullReferenceException() : new RuntimeWrappedException(thrown));
        var state = Unsafe.As<ExceptionAlias>(exception);
        if (state._xptrs != KeepsTrace)
        {
            state._stackTrace = null;
            state._stackTraceString = null;
        }
        state._xptrs = 0;
        if (Late.IsOpen)
            RuntimeCounters.CountException();
        if (ExceptionEvents.OnThrow != null)
            ExceptionEvents.OnThrow(exception, frame);
        return exception;
    }

    [Export("pencil_begin_rethrow")]
    static void BeginRethrow(Exception exception)
    {
        if (ExceptionEvents.OnThrow != null)
            ExceptionEvents.OnThrow(exception, null);
    }

    [Export("pencil_extend_trace")]
    static void ExtendTrace(ExceptionAlias exception, nint* addresses, int count) =>
        exception._stackTrace = StackTraces.Append(Unsafe.As<nint[]?>(exception._stackTrace), addresses, count);
}

[Alias("System.Exception+DispatchState")]
readonly struct DispatchState
{
    public readonly object? StackTrace;
    public readonly string? RemoteStackTrace;

    public extern DispatchState(
        object? stackTrace, string? remoteStackTrace, nuint ipForWatsonBuckets, byte[]? watsonBuckets);
}

[Alias("System.Exception+ExceptionMessageKind")]
enum ExceptionMessageKind
{
    ThreadAbort = 1,
    ThreadInterrupted,
    OutOfMemory,
}

[Alias("System.Exception")]
unsafe class ExceptionAlias
{
    public object? _stackTrace;
    public string? _stackTraceString;
    public string? _remoteStackTraceString;
    public string? _source;
    public nint _xptrs;

    public virtual string? Source
    {
        [Replace]
        get => _source ??= StackTraces.FirstAssembly(Unsafe.As<nint[]?>(_stackTrace));
    }

    public MethodBase? TargetSite
    {
        [Replace]
        get => new StackTrace(Unsafe.As<Exception>(this)).GetFrame(0)?.GetMethod();
    }

    extern bool CanSetRemoteStackTrace();

    // Every program can print an exception. The real one slices spans, whose own exceptions would add 2 kB to each.
    [Replace]
    public override string ToString()
    {
        var self = Unsafe.As<Exception>(this);
        string text = self.GetType().ToString();
        if (self.Message is { Length: > 0 } message)
            text = text + ": " + message;
        if (self.InnerException is { } inner)
        {
            text = text + "\n ---> " + inner.ToString();
            text = text + "\n   " + SR.GetResourceString("Exception_EndOfInnerExceptionStack");
        }
        return self.StackTrace is { } trace ? text + "\n" + trace : text;
    }

    [Replace]
    static bool IsImmutableAgileException(Exception exception) => false;

    [Replace]
    string GetStackTrace() => StackTraces.Text(Unsafe.As<nint[]>(_stackTrace!));

    [Replace]
    void SetCurrentStackTrace()
    {
        if (CanSetRemoteStackTrace())
            _remoteStackTraceString = StackTraces.OfCaller() + "\n" +
                SR.GetResourceString("Exception_EndStackTraceFromPreviousThrow") + "\n";
    }

    [Replace]
    DispatchState CaptureDispatchState() =>
        new(StackTraces.Copy(Unsafe.As<nint[]?>(_stackTrace)), _remoteStackTraceString, 0, null);

    [Replace]
    void RestoreDispatchState(in DispatchState state)
    {
        nint boundary = 0;
        _stackTrace = StackTraces.Append(StackTraces.Copy(Unsafe.As<nint[]?>(state.StackTrace)), &boundary, 1);
        _stackTraceString = null;
        _remoteStackTraceString = state.RemoteStackTrace;
        _xptrs = Exceptions.KeepsTrace;
    }

    [Replace]
    static string GetMessageFromNativeResources(ExceptionMessageKind kind) => kind switch
    {
        ExceptionMessageKind.ThreadAbort => "Thread was being aborted.",
        ExceptionMessageKind.ThreadInterrupted => "Thread was interrupted from a waiting state.",
        _ => "Insufficient memory to continue the execution of the program.",
    };
}

[Alias("System.IO.FileLoadException")]
static class FileLoadExceptionAlias
{
    [Replace]
    static string FormatFileLoadExceptionMessage(string? fileName, int result) =>
        "Could not load file or assembly '" + fileName + "'. " + (uint)result switch
        {
            0x80070002 => "The system cannot find the file specified.\n",
            0x8007000B => "An attempt was made to load a program with an incorrect format.\n",
            0x80131621 => "Could not find or load a specific file. (0x80131621)",
            _ => SR.Format("(0x{0:X8})", result),
        };
}
