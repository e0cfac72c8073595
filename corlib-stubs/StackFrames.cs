// System.Diagnostics.StackTrace and StackFrame, from the lines of a trace's text.
using System;
using System.Diagnostics;
using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;

namespace Pencil;

/// <summary>The method of a frame. Only its name is known, so it has no type, as a dynamic method has none.</summary>
sealed class TracedMethod(string line) : MethodBase
{
    public string Line => line;

    public override string Name
    {
        get
        {
            ReadOnlySpan<char> name = ToString();
            int end = name.IndexOfAny('(', '[');
            name = end < 0 ? name : name[..end];
            int dot = name.LastIndexOf('.');
            return name[(dot > 0 && name[dot - 1] == '.' ? dot : dot + 1)..].ToString();
        }
    }

    public override string ToString() => line[StackFrames.Start.Length..].Split(" in ")[0];

    public override MemberTypes MemberType => MemberTypes.Method;
    public override Type? DeclaringType => null;
    public override Type? ReflectedType => null;
    public override MethodAttributes Attributes => throw OnlyName();
    public override RuntimeMethodHandle MethodHandle => throw OnlyName();
    public override ParameterInfo[] GetParameters() => throw OnlyName();
    public override MethodImplAttributes GetMethodImplementationFlags() => throw OnlyName();
    public override object[] GetCustomAttributes(bool inherit) => throw OnlyName();
    public override object[] GetCustomAttributes(Type type, bool inherit) => throw OnlyName();
    public override bool IsDefined(Type type, bool inherit) => throw OnlyName();
    public override object Invoke(object? target, BindingFlags flags, Binder? binder, object?[]? arguments, CultureInfo? culture) => throw OnlyName();

    static NotSupportedException OnlyName() => new("Only the name of a stack frame's method is known.");
}

[StackTraceHidden]
static class StackFrames
{
    public const string Start = "   at ";

    /// <summary>Those of the exception or, without one, of the code that called System.Diagnostics.</summary>
    public static ReadOnlySpan<string> Lines(Exception? exception, int skipped)
    {
        nint[]? thrown = Unsafe.As<nint[]?>(Unsafe.As<ExceptionAlias?>(exception)?._stackTrace);
        string text = exception is null ? StackTraces.OfCaller() : thrown is null ? "" : StackTraces.Text(thrown);
        ReadOnlySpan<string> lines = Array.FindAll(text.Split('\n'), line => line.StartsWith(Start, StringComparison.Ordinal));
        while (exception is null && lines.Length > 0 && lines[0].StartsWith(Start + "System.Diagnostics.", StringComparison.Ordinal))
            lines = lines[1..];
        return lines[Math.Clamp(skipped, 0, lines.Length)..];
    }

    public static void Fill(StackFrameAlias frame, string line, bool wantsFile)
    {
        const string BeforeFile = " in ", BeforeLine = ":line ";
        frame._method = new TracedMethod(line);
        int file = line.IndexOf(BeforeFile, StringComparison.Ordinal), number = line.LastIndexOf(BeforeLine, StringComparison.Ordinal);
        if (wantsFile && file >= 0 && number > file)
            (frame._fileName, frame._lineNumber) = (line[(file + BeforeFile.Length)..number], int.Parse(line.AsSpan(number + BeforeLine.Length)));
    }
}

[Alias("System.Diagnostics.StackFrame")]
sealed class StackFrameAlias
{
    public MethodBase? _method;
    public string? _fileName;
    public int _lineNumber;

    [Replace]
    void BuildStackFrame(int skipped, bool wantsFile)
    {
        if (skipped != int.MaxValue && StackFrames.Lines(null, skipped) is [string line, ..])
            StackFrames.Fill(this, line, wantsFile);
    }
}

[Alias("System.Diagnostics.StackTrace+TraceFormat")]
enum TraceFormat { Normal, TrailingNewLine }

[Alias("System.Diagnostics.StackTrace")]
sealed class StackTraceAlias
{
    int _numOfFrames;
    StackFrame[]? _stackFrames;

    [Replace]
    void CaptureStackTrace(int skipped, bool wantsFiles, Exception? exception)
    {
        ReadOnlySpan<string> lines = StackFrames.Lines(exception, skipped);
        _stackFrames = new StackFrame[_numOfFrames = lines.Length];
        for (int i = 0; i < lines.Length; i++)
            StackFrames.Fill(Unsafe.As<StackFrameAlias>(_stackFrames[i] = new StackFrame(int.MaxValue)), lines[i], wantsFiles);
    }

    [Replace]
    void ToString(TraceFormat format, StringBuilder text)
    {
        for (int i = 0; i < _numOfFrames; i++)
        {
            if (_stackFrames![i]?.GetMethod() is TracedMethod method)
                text.Append(i == 0 ? "" : "\n").Append(_stackFrames[i].GetFileName() is null ? StackFrames.Start + method : method.Line);
        }
        if (format == TraceFormat.TrailingNewLine)
            text.Append('\n');
    }
}
