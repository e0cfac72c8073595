// The class Console: its readers, writers and streams.
using System;
using System.IO;
using System.Text;
using System.Threading;

namespace Pencil;

/// <summary>
/// The real console sets up the terminal, signals and code pages before it prints anything. This one needs none of
/// them, and makes no TextWriter until the program asks for one or prints something other than a string.
/// A program with threads always prints through the TextWriter, because they take turns by its monitor.
/// </summary>
[Alias("System.Console", "System.Console")]
static class ConsoleAlias
{
    static TextReader? s_in;
    static TextWriter? s_out;
    static TextWriter? s_error;
    public static Encoding? s_inputEncoding;
    public static Encoding? s_outputEncoding;
    static bool s_isOutTextWriterRedirected;
    static bool s_isErrorTextWriterRedirected;

    public static TextReader In
    {
        [Replace]
        get => s_in ?? ConsoleState.Publish(ref s_in, SyncTextReader.GetSynchronizedTextReader(
            new StreamReader(Console.OpenStandardInput(), Console.InputEncoding,
                detectEncodingFromByteOrderMarks: false, bufferSize: 4096, leaveOpen: true)));
    }

    public static TextWriter Out
    {
        [Replace]
        get => s_out ??
            ConsoleState.Publish(ref s_out, TextWriter.Synchronized(new StandardWriter(StandardFile.Output)));
    }

    public static TextWriter Error
    {
        [Replace]
        get => s_error ??
            ConsoleState.Publish(ref s_error, TextWriter.Synchronized(new StandardWriter(StandardFile.Error)));
    }

    // The real writers are made here, not on their first use, so that only a program that sets an encoding has them.
    public static Encoding OutputEncoding
    {
        [Replace]
        set
        {
            ArgumentNullException.ThrowIfNull(value);
            s_outputEncoding = (Encoding)value.Clone();
            if (!s_isOutTextWriterRedirected)
            {
                s_out?.Flush();
                s_out = CreateOutputWriter(Console.OpenStandardOutput());
            }
            if (!s_isErrorTextWriterRedirected)
            {
                s_error?.Flush();
                s_error = CreateOutputWriter(Console.OpenStandardError());
            }
        }
    }

    [Replace]
    public static void Write(string? value)
    {
        if ((Threading.IsUsed ? Out : s_out) is { } writer)
            writer.Write(value);
        else
            StandardFiles.Print(StandardFile.Output, value, default);
    }

    [Replace]
    public static void WriteLine(string? value)
    {
        if ((Threading.IsUsed ? Out : s_out) is { } writer)
            writer.WriteLine(value);
        else
            StandardFiles.Print(StandardFile.Output, value, "\n");
    }

    [Replace]
    public static void WriteLine()
    {
        if ((Threading.IsUsed ? Out : s_out) is { } writer)
            writer.WriteLine();
        else
            StandardFiles.Print(StandardFile.Output, "\n", default);
    }

    static extern TextWriter CreateOutputWriter(Stream stream);
}

static class ConsoleState
{
    /// <summary>Of two threads that fill a field at once, both get the first one's value.</summary>
    public static T Publish<T>(ref T? field, T value) where T : class =>
        Threading.IsUsed ? Interlocked.CompareExchange(ref field, value, null) ?? value : field = value;
}

[Alias("System.IO.SyncTextReader", "System.Console")]
sealed class SyncTextReader : TextReader
{
    public static extern SyncTextReader GetSynchronizedTextReader(TextReader reader);

    public extern int ReadLine(Span<byte> bytes);
}

[Alias("System.ConsolePal", "System.Console")]
static class ConsoleStreams
{
    [Replace]
    public static Stream OpenStandardInput() => new StandardStream(StandardFile.Input);

    [Replace]
    public static Stream OpenStandardOutput() => new StandardStream(StandardFile.Output);

    [Replace]
    public static Stream OpenStandardError() => new StandardStream(StandardFile.Error);

    [Replace]
    public static Encoding GetConsoleEncoding() => ConsoleCharsets.OfLocale;

    [Replace]
    public static bool IsInputRedirectedCore() => !StandardFiles.IsTerminal(StandardFile.Input);

    [Replace]
    public static bool IsOutputRedirectedCore() => !StandardFiles.IsTerminal(StandardFile.Output);

    [Replace]
    public static bool IsErrorRedirectedCore() => !StandardFiles.IsTerminal(StandardFile.Error);
}
