// The texts of the core library's exceptions, which are compiled in place of a look-up in its resources.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Pencil;

[Alias("System.SR")]
static partial class SR
{
    /// <summary>The compiler folds each call to the text, so the key must be a literal.</summary>
    public static extern string GetResourceString(string key);

    /// <summary>A constant: whether runtimeconfig.json asks for the keys in place of the texts.</summary>
    public static extern bool UsingResourceKeys();

    [Replace]
    public static string Format(string text, object? first) => Messages.Format(text, [first]);

    [Replace]
    public static string Format(string text, object? first, object? second) => Messages.Format(text, [first, second]);

    [Replace]
    public static string Format(string text, object? first, object? second, object? third) =>
        Messages.Format(text, [first, second, third]);

    [Replace]
    public static string Format(string text, object?[]? values) =>
        values is null ? text : Messages.Format(text, values);
}

/// <summary>
/// Fills in the core library's messages. Nearly every argument check reaches one, and String.Format would bring all of
/// number formatting with it. The only holes in those messages are like {0}, {0:x} and {0:X4}.
/// </summary>
static class Messages
{
    public static string Format(string text, object?[] values)
    {
        if (SR.UsingResourceKeys())
            return text + ", " + string.Join(", ", values);
        string result = "";
        int copied = 0;
        for (int at = 0; at + 2 < text.Length; at++)
        {
            uint index = (uint)(text[at + 1] - '0');
            if (text[at] != '{' || index >= (uint)values.Length)
                continue;
            object? value = values[index];
            string? filling = text[at + 2] == ':' ? Hexadecimal(value, text[at + 3], text[at + 4]) : value?.ToString();
            result = result + Part(text, copied, at) + filling;
            while (text[at] != '}')
                at++;
            copied = at + 1;
        }
        return result + Part(text, copied, text.Length);
    }

    // AsSpan would check the range, and so reach the names of all the library's arguments.
    static string Part(string text, int start, int end) =>
        new(MemoryMarshal.CreateReadOnlySpan(
            in Unsafe.Add(ref MemoryMarshal.GetReference(text.AsSpan()), start), end - start));

    static string? Hexadecimal(object? value, char letter, char width)
    {
        if (value is not (int or uint))
            return value?.ToString();
        uint rest = Unsafe.As<byte, uint>(ref Objects.Data(value));
        string digits = letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
        string result = "";
        for (int least = width == '}' ? 1 : width - '0'; rest != 0 || least > 0; rest >>= 4, least--)
            result = Part(digits, (int)(rest & 15), (int)(rest & 15) + 1) + result;
        return result;
    }
}
