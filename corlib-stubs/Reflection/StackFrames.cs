// StackTrace and StackFrame, over the lines of a trace. Only asking for a frame's method needs reflection.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;

namespace Pencil;

static unsafe class StackFrames
{
    const string MethodMark = "   at ", FileMark = " in ", LineMark = ":line ";

    /// <summary>
    /// As in abi/image.h: in the line of a state machine's frame, one of these comes before the method's true name.
    /// </summary>
    const char IteratorMark = '\t', AsyncMark = '\v';

    // A frame has no field for its method's text, so it holds an index.
    static readonly List<string> texts = [];
    static readonly Dictionary<string, int> indexes = [];

    public static string[] Lines(Exception? exception)
    {
        object? trace = exception is null ? null : Unsafe.As<ExceptionAlias>(exception)._stackTrace;
        string text = exception is null ? StackTraces.OfCaller(hasTrueNames: true)
                    : trace is null ? ""
                    : StackTraces.Text(Unsafe.As<nint[]>(trace), hasTrueNames: true);
        string[] lines = Array.FindAll(text.Split('\n'), line => line.StartsWith(MethodMark, StringComparison.Ordinal));
        // A trace of the caller starts outside the code that takes it, such as that of a failed assertion.
        int first = 0;
        while (exception is null && first < lines.Length &&
               lines[first].StartsWith(MethodMark + "System.Diagnostics.", StringComparison.Ordinal))
            first++;
        return lines[first..];
    }

    public static void Fill(StackFrameAlias frame, string line, bool wantsFile)
    {
        int file = line.IndexOf(")" + FileMark, StringComparison.Ordinal) + 1;
        int number = line.LastIndexOf(LineMark, StringComparison.Ordinal);
        if (wantsFile && file > 0)
            (frame._fileName, frame._lineNumber) =
                (line[(file + FileMark.Length)..number], int.Parse(line.AsSpan(number + LineMark.Length)));
        string text = line[MethodMark.Length..(file > 0 ? file : line.Length)];
        frame._ilOffset = StackFrame.OFFSET_UNKNOWN;
        lock (texts)
        {
            if (indexes.TryAdd(text, texts.Count))
                texts.Add(text);
            frame._nativeOffset = indexes[text];
        }
    }

    /// <summary>The method's name as a trace shows it and then, for a state machine's method, its true name.</summary>
    static string[]? Names(StackFrameAlias frame)
    {
        lock (texts)
            return frame._nativeOffset < 0 ? null : texts[frame._nativeOffset].Split(IteratorMark, AsyncMark);
    }

    public static string? MethodText(StackFrameAlias frame) => Names(frame)?[^1];

    public static void Print(StringBuilder text, StackFrame frame)
    {
        text.Append(MethodMark).Append(Names(Unsafe.As<StackFrameAlias>(frame))?[0]);
        if (frame.GetFileName() is { } file)
            text.Append(FileMark).Append(file).Append(LineMark).Append(frame.GetFileLineNumber());
        text.Append('\n');
    }

    /// <summary>For "Outer.Inner.Find[T](List`1 items)". Without a signature, the first overload stands in.</summary>
    public static MethodBase? Find(string text)
    {
        foreach (LoadedModule module in LoadedModule.All)
        {
            foreach (RuntimeType type in module.Types())
            {
                string owner = type.AsType.FullName!.Replace('+', '.') + ".";
                if (!text.StartsWith(owner, StringComparison.Ordinal) ||
                    !Late.IsOpen && (LoadedType.Of(type).Row->Flags & Row.HasMembers) == 0)
                    continue;
                foreach (LoadedMethod method in LoadedType.Of(type).Methods)
                {
                    string name = owner + Catalog.Text(method.Row->Name);
                    if (text == name ||
                        text.StartsWith(name, StringComparison.Ordinal) && text == name + SignatureText(method))
                        return method.Info;
                }
            }
        }
        return null;
    }

    static string SignatureText(LoadedMethod method) =>
        (method.IsGeneric ? method.ArgumentText() : "") + "(" +
        string.Join(", ", Array.ConvertAll(method.Info.GetParameters(),
            parameter => $"{parameter.ParameterType.Name} {parameter.Name}".TrimEnd())) + ")";
}

[Alias("System.Diagnostics.StackFrameHelper")]
sealed class StackFrameHelper;

[Alias("System.Diagnostics.StackFrame")]
sealed class StackFrameAlias
{
    public MethodBase? _method;
    public int _nativeOffset, _ilOffset, _lineNumber;
    public string? _fileName;

    // The one constructor that takes no trace of its own.
    [Replace]
    public StackFrameAlias(StackFrameHelper? helper, int skipped, bool wantsFile) { }

    [Replace]
    void BuildStackFrame(int skipped, bool wantsFile)
    {
        if (StackFrames.Lines(null) is var lines && (uint)skipped < (uint)lines.Length)
            StackFrames.Fill(this, lines[skipped], wantsFile);
    }

    [Replace]
    MethodBase? GetMethod() => _method ??= StackFrames.MethodText(this) is { } text ? StackFrames.Find(text) : null;

    [Replace]
    int GetNativeOffset() => StackFrame.OFFSET_UNKNOWN;

    [Replace]
    public override string ToString() =>
        StackFrames.MethodText(this) is { } text
            ? $"{text.Split('(', '[')[0].Split('.')[^1]} at offset <offset unknown> in file:line:column " +
                $"{_fileName ?? "<filename unknown>"}:{_lineNumber}:0\n"
            : "<null>\n";
}

[Alias("System.Diagnostics.StackTrace+TraceFormat")]
enum TraceFormat
{
    Normal,
    TrailingNewLine,
}

[Alias("System.Diagnostics.StackTrace")]
sealed unsafe class StackTraceAlias
{
    int _numOfFrames;
    StackFrame[] _stackFrames = null!;

    [Replace]
    void CaptureStackTrace(int skipped, bool wantsFiles, Exception? exception)
    {
        string[] lines = StackFrames.Lines(exception);
        _stackFrames = new StackFrame[_numOfFrames = Math.Max(0, lines.Length - skipped)];
        for (int i = 0; i < _numOfFrames; i++)
        {
            _stackFrames[i] = Unsafe.As<StackFrame>(new StackFrameAlias(null, 0, false));
            StackFrames.Fill(Unsafe.As<StackFrameAlias>(_stackFrames[i]), lines[skipped + i], wantsFiles);
        }
    }

    [Replace]
    void ToString(TraceFormat format, StringBuilder text)
    {
        for (int i = 0; i < _numOfFrames; i++)
            StackFrames.Print(text, _stackFrames[i]);
        if (_numOfFrames == 0)
            text.Append('\n');
        if (format == TraceFormat.Normal)
            text.Length--;
    }
}
