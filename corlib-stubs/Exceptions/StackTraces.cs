// Records stack traces, and turns them into text. Reflection/StackFrames.cs builds StackTrace and StackFrame on this.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>
/// A trace is an array of return addresses, after a first element that counts them. A zero address separates the frames
/// of an earlier throw from those of a later one.
/// </summary>
[StackTraceHidden]
static unsafe class StackTraces
{
    const int LeastCapacity = 8;

    /// <summary>Returns the longer trace. This never throws: without memory, it returns the trace as it was.</summary>
    public static nint[]? Append(nint[]? trace, nint* addresses, int count)
    {
        int used = trace is null ? 0 : (int)trace[0];
        if (trace is null || used + count >= trace.Length)
        {
            nint[]? larger = TryNew(TypeDescriptor.Of(typeof(nint[])), Math.Max(LeastCapacity, used * 2 + count + 1));
            if (larger is null)
                return trace;
            for (int i = 1; i <= used; i++)
                larger[i] = trace![i];
            trace = larger;
            if (Late.IsOpen)
                Keep(trace, 1, used);
        }
        for (int i = 0; i < count; i++)
            trace[++used] = addresses[i];
        trace[0] = used;
        if (Late.IsOpen)
            Keep(trace, used + 1 - count, count);
        return trace;
    }

    public static nint[]? Copy(nint[]? trace)
    {
        if (trace is null)
            return null;
        var copy = Unsafe.As<nint[]>(Objects.Clone(trace));
        if (Late.IsOpen)
            Keep(copy, 1, (int)copy[0]);
        return copy;
    }

    /// <summary>The dynamic methods that these addresses of the trace are in live as long as the trace does.</summary>
    static void Keep(nint[] trace, int start, int count)
    {
        fixed (nint* first = trace)
            KeepTraced(trace, first + start, count);
    }

    /// <summary>Lines of method names, with no newline after the last.</summary>
    /// <param name="hasTrueNames">See pencil_format_trace.</param>
    public static string Text(nint[] trace, bool hasTrueNames = false)
    {
        fixed (nint* first = trace)
        {
            var text = new byte[Format(first + 1, trace[0], null, hasTrueNames ? 1 : 0)];
            if (text.Length == 0)
                return "";
            fixed (byte* bytes = text)
            {
                Format(first + 1, trace[0], bytes, hasTrueNames ? 1 : 0);
                text[^1] = 0;
                return TypeNames.Decode(bytes);
            }
        }
    }

    public static string OfCaller() => Text(Capture());

    public static nint[] Capture(int most = int.MaxValue)
    {
        nint count = Capture(null, 0);
        count = count < most ? count : most;
        var trace = new nint[count + 1];
        fixed (nint* first = trace)
            Capture(first + 1, trace[0] = count);
        return trace;
    }

    /// <summary>The name of the assembly in which the trace starts.</summary>
    public static string? FirstAssembly(nint[]? trace)
    {
        for (int i = 1; trace is not null && i <= trace[0]; i++)
        {
            if (trace[i] != 0 && AssemblyAt(trace[i]) is var name && name != null)
                return TypeNames.Decode(name);
        }
        return null;
    }

    [Import("pencil_late_keep_traced")]
    static extern void KeepTraced(nint[] trace, nint* addresses, int count);

    [Import("pencil_assembly_at")]
    static extern byte* AssemblyAt(nint address);

    [Import("pencil_try_new_array")]
    static extern nint[]? TryNew(TypeDescriptor* type, long length);

    [Import("pencil_format_trace")]
    static extern nint Format(nint* addresses, nint count, byte* output, int hasTrueNames);

    [Import("pencil_capture_trace")]
    static extern nint Capture(nint* addresses, nint capacity);

    [Import("pencil_has_sufficient_stack")]
    public static extern int HasSufficientStack();
}

[Alias("System.Runtime.CompilerServices.RuntimeHelpers")]
static class StackHelpers
{
    [Replace]
    public static bool TryEnsureSufficientExecutionStack() => StackTraces.HasSufficientStack() != 0;
}
