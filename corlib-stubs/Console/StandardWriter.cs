// Standard output and error as writers of text.
using System;
using System.IO;
using System.Text;

namespace Pencil;

/// <summary>
/// Console.Out and Console.Error. It acts as a StreamWriter for the locale's charset that flushes itself and leaves its
/// stream open. A line and its end are written together.
/// </summary>
[PartOf("System.Console")]
sealed class StandardWriter(StandardFile file) : TextWriter
{
    public override Encoding Encoding => ConsoleCharsets.OfLocale;

    public override void Flush() => StandardFiles.FlushText(file);

    public override void Write(ReadOnlySpan<char> buffer) => StandardFiles.Print(file, buffer, default);

    public override void Write(char value) => Write(new ReadOnlySpan<char>(in value));

    public override void Write(string? value) => Write(value.AsSpan());

    public override void Write(char[]? buffer) => Write(new ReadOnlySpan<char>(buffer));

    public override void Write(char[] buffer, int index, int count)
    {
        ArgumentNullException.ThrowIfNull(buffer);
        ArgumentOutOfRangeException.ThrowIfNegative(index);
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        if (buffer.Length - index < count)
            throw new ArgumentException(SR.GetResourceString("Argument_InvalidOffLen"));
        Write(new ReadOnlySpan<char>(buffer, index, count));
    }

    public override void WriteLine(ReadOnlySpan<char> buffer) => StandardFiles.Print(file, buffer, CoreNewLine);

    public override void WriteLine(string? value) => WriteLine(value.AsSpan());

    public override void WriteLine(bool value) => WriteLine(value.ToString());

    public override void WriteLine(int value) => WriteLine(value.ToString());

    public override void WriteLine(long value) => WriteLine(value.ToString());

    public override void WriteLine(double value) => WriteLine(value.ToString());

    protected override void Dispose(bool disposing) => Flush();
}
