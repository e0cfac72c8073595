// StackTrace and StackFrame, over the lines of a trace. Only asking for a frame's method needs the late compiler.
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

    /// <summary>What a trace says of one frame. Only an open program knows more than the first three.</summary>
    public sealed class Line(string text, string? file, int number)
    {
        public readonly string Text = text;
        public readonly string? File = file;
        public readonly int Number = number;
        public bool IsHidden, WasThrownAgain;
        public ulong Method;
        public MethodBase? DynamicMethod;
    }

    // A StackFrame has no field for its line, so it holds an index. Frames of one method share it.
    static readonly List<Line> known = [];
    static readonly Dictionary<string, int> indexes = [];

    public static Line[] Lines(Exception? exception)
    {
        nint[]? trace = exception is null ? StackTraces.Capture()
                                          : Unsafe.As<nint[]?>(Unsafe.As<ExceptionAlias>(exception)._stackTrace);
        List<Line> lines = [];
        if (trace is not null && Late.IsOpen)
        {
            foreach (ListedFrame frame in LateFrames.Of(trace))
                lines.Add(LineOf(frame));
        }
        else if (trace is not null)
        {
            foreach (string line in StackTraces.Text(trace, hasTrueNames: true).Split('\n'))
            {
                if (line.StartsWith(MethodMark, StringComparison.Ordinal))
                    lines.Add(Parse(line));
            }
        }
        // A trace of the caller starts outside the code that takes it, such as that of a failed assertion.
        while (exception is null && lines.Count > 0 &&
               lines[0].Text.StartsWith("System.Diagnostics.", StringComparison.Ordinal))
            lines.RemoveAt(0);
        return lines.ToArray();
    }

    static Line Parse(string line)
    {
        int file = line.IndexOf(")" + FileMark, StringComparison.Ordinal) + 1;
        int number = line.LastIndexOf(LineMark, StringComparison.Ordinal);
        return file == 0 ? new Line(line[MethodMark.Length..], null, 0)
                         : new Line(line[MethodMark.Length..file], line[(file + FileMark.Length)..number],
                             int.Parse(line.AsSpan(number + LineMark.Length)));
    }

    static Line LineOf(ListedFrame frame)
    {
        string type = TypeNames.Decode(frame.Type), name = frame.Name == null ? "" : TypeNames.Decode(frame.Name);
        string? file = frame.File == null ? null : TypeNames.Decode(frame.File);
        return new Line(type == "" ? name : type + "." + name, file, frame.Line)
        {
            IsHidden = frame.Name == null,
            WasThrownAgain = frame.WasThrownAgain != 0,
            Method = frame.Method,
            DynamicMethod = frame.Method == 0 ? DynamicCode.At(frame.Address)?.Method : null,
        };
    }

    public static void Fill(StackFrameAlias frame, Line line, bool wantsFile)
    {
        if (wantsFile)
            (frame._fileName, frame._lineNumber) = (line.File, line.Number);
        frame._ilOffset = StackFrame.OFFSET_UNKNOWN;
        frame._isLastFrameFromForeignExceptionStackTrace = line.WasThrownAgain;
        (frame._method, line.DynamicMethod) = (line.DynamicMethod, null);
        lock (known)
        {
            string key = Late.IsOpen ? line.Text + "\n" + line.Method.ToString() : line.Text;
            if (indexes.TryAdd(key, known.Count))
                known.Add(line);
            frame._nativeOffset = indexes[key];
        }
    }

    public static Line? LineOf(StackFrameAlias frame)
    {
        lock (known)
            return frame._nativeOffset < 0 ? null : known[frame._nativeOffset];
    }

    /// <summary>The method's name as a trace shows it and then, for a state machine's method, its true name.</summary>
    public static string[] Names(Line line) => line.Text.Split(IteratorMark, AsyncMark);

    public static void Print(StringBuilder text, StackFrame frame)
    {
        var state = Unsafe.As<StackFrameAlias>(frame);
        if (LineOf(state) is not { IsHidden: false } line)
            return;
        text.Append(MethodMark).Append(Names(line)[0]);
        if (frame.GetFileName() is { } file)
            text.Append(FileMark).Append(file).Append(LineMark).Append(frame.GetFileLineNumber());
        text.Append('\n');
        if (Late.IsOpen && state._isLastFrameFromForeignExceptionStackTrace && !line.Text.Contains(AsyncMark))
            text.Append("--- End of stack trace from previous location ---\n");
    }
}

[Alias("System.Diagnostics.StackFrameHelper")]
sealed class StackFrameHelper;

[Alias("System.Diagnostics.StackFrame")]
sealed class StackFrameAlias
{
    public MethodBase? _method;
    public int _nativeOffset, _ilOffset, _lineNumber;
    public string? _fileName;
    public bool _isLastFrameFromForeignExceptionStackTrace;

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
    MethodBase? GetMethod()
    {
        Intrinsics.NeedsLateCompiler("The method of a stack frame");
        return _method ??= StackFrames.LineOf(this) is { Method: not 0 } line ? LateFrames.MethodOf(line.Method) : null;
    }

    [Replace]
    int GetNativeOffset() => StackFrame.OFFSET_UNKNOWN;

    [Replace]
    public override string ToString()
    {
        if (StackFrames.LineOf(this) is not { } line)
            return "<null>\n";
        string name = Late.IsOpen && line.IsHidden ? GetMethod()!.Name
                                                   : StackFrames.Names(line)[^1].Split('(', '[')[0].Split('.')[^1];
        return $"{name} at offset <offset unknown> in file:line:column " +
            $"{_fileName ?? "<filename unknown>"}:{_lineNumber}:0\n";
    }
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
        StackFrames.Line[] lines = StackFrames.Lines(exception);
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
        int start = text.Length;
        for (int i = 0; i < _numOfFrames; i++)
            StackFrames.Print(text, _stackFrames[i]);
        if (text.Length == start)
            text.Append('\n');
        if (format == TraceFormat.Normal)
            text.Length--;
    }
}
