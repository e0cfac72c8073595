using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Pencil.Metal;

/// <summary>
/// What C# makes of an interpolated string for <see cref="Interrupts.Print(ref HandlerText)"/>. Text, characters,
/// truth values and integers need no memory. An integer takes a width, and the formats D, X and B with a count of digits.
/// Anything else is formatted as usual, which a handler must not do.
/// </summary>
[InterpolatedStringHandler]
public ref struct HandlerText
{
    const int MostDigits = 64;

    [InlineArray(128)]
    struct Characters
    {
        char first;
    }

    Characters characters;
    int length;

    /// <summary>For the C# compiler.</summary>
    public HandlerText(int literalLength, int formattedCount) { }

    /// <summary>For the C# compiler.</summary>
    public void AppendLiteral(string text) => AppendFormatted(text.AsSpan());

    /// <summary>For the C# compiler.</summary>
    public void AppendFormatted(string? text, int alignment = 0, string? format = null) =>
        AppendFormatted(text.AsSpan(), alignment);

    /// <summary>For the C# compiler.</summary>
    public void AppendFormatted(scoped ReadOnlySpan<char> text, int alignment = 0, string? format = null)
    {
        for (int i = text.Length; i < alignment; i++)
            Append(' ');
        foreach (char character in text)
            Append(character);
        for (int i = text.Length; i < -alignment; i++)
            Append(' ');
    }

    /// <summary>For the C# compiler.</summary>
    public void AppendFormatted(scoped Span<char> text, int alignment = 0, string? format = null) =>
        AppendFormatted((ReadOnlySpan<char>)text, alignment);

    /// <summary>For the C# compiler.</summary>
    public void AppendFormatted<T>(T value, int alignment = 0, string? format = null)
    {
        if (typeof(T) == typeof(char))
            AppendFormatted(new ReadOnlySpan<char>(in Unsafe.As<T, char>(ref value)), alignment);
        else if (typeof(T) == typeof(bool))
            AppendFormatted(Unsafe.As<T, bool>(ref value) ? "True" : "False", alignment);
        else if (typeof(T) == typeof(byte) || typeof(T) == typeof(ushort) || typeof(T) == typeof(uint) ||
            typeof(T) == typeof(ulong) || typeof(T) == typeof(nuint))
            AppendInteger(value, 0, alignment, format);
        else if (typeof(T) == typeof(sbyte) || typeof(T) == typeof(short) || typeof(T) == typeof(int) ||
            typeof(T) == typeof(long) || typeof(T) == typeof(nint))
            AppendInteger(value, 1ul << (8 * Unsafe.SizeOf<T>() - 1), alignment, format);
        else
            AppendAsUsual(value, alignment, format);
    }

    internal void Flush()
    {
        Interrupts.Print(((ReadOnlySpan<char>)characters)[..length]);
        length = 0;
    }

    static ulong BitsOf<T>(T value) => Unsafe.SizeOf<T>() switch
    {
        1 => Unsafe.As<T, byte>(ref value),
        2 => Unsafe.As<T, ushort>(ref value),
        4 => Unsafe.As<T, uint>(ref value),
        _ => Unsafe.As<T, ulong>(ref value),
    };

    void AppendAsUsual<T>(T value, int alignment, string? format) =>
        AppendFormatted(value is IFormattable known ? known.ToString(format, null) : value?.ToString(), alignment);

    void AppendInteger<T>(T value, ulong signBit, int alignment, string? format)
    {
        if (TryAppendDigits(BitsOf(value), signBit, alignment, format))
            return;
        if (pencil_may_make_objects() == 0)
            throw new FormatException("A handler has only the formats D, X and B, with up to 64 digits.");
        AppendAsUsual(value, alignment, format);
    }

    bool TryAppendDigits(ulong bits, ulong signBit, int alignment, string? format)
    {
        char kind = string.IsNullOrEmpty(format) ? 'd' : format[0];
        uint radix = (kind | ' ') switch { 'd' => 10, 'x' => 16, 'b' => 2, _ => 0u };
        int leastDigits = 0;
        for (int i = 1; i < format?.Length && leastDigits <= MostDigits; i++)
            leastDigits = char.IsAsciiDigit(format[i]) ? leastDigits * 10 + format[i] - '0' : int.MaxValue;
        if (radix == 0 || leastDigits > MostDigits)
            return false;

        bool isNegative = radix == 10 && (bits & signBit) != 0;
        ulong rest = isNegative ? 2 * signBit - bits : bits;
        Span<char> digits = stackalloc char[MostDigits + 1];
        int first = digits.Length;
        for (; rest != 0 || digits.Length - first < Math.Max(leastDigits, 1); rest /= radix)
            digits[--first] = (kind == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[(int)(rest % radix)];
        if (isNegative)
            digits[--first] = '-';
        AppendFormatted(digits[first..], alignment);
        return true;
    }

    void Append(char character)
    {
        if (length == ((ReadOnlySpan<char>)characters).Length)
            Flush();
        characters[length++] = character;
    }

    [DllImport(Native.Library)] static extern int pencil_may_make_objects();
}
