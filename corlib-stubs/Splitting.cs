using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Pencil;

/// <summary>Finds the separators for String.Split, up to 64 characters at a time.</summary>
static class Splitting
{
    const int ShortestStretch = 8;
    const int LongestStretch = 64;

    public static void FindWhiteSpace(ReadOnlySpan<char> text, ref ValueListBuilder<int> found)
    {
        for (int at = 0; at < text.Length; at++)
        {
            if (char.IsWhiteSpace(text[at]))
                found.Append(at);
        }
    }

    public static void FindAny(ReadOnlySpan<char> text, ReadOnlySpan<char> separators, ref ValueListBuilder<int> found)
    {
        int at = 0;
        while (separators.Length <= 3 && text.Length - at >= ShortestStretch)
        {
            int length = Math.Min(text.Length - at, LongestStretch);
            ulong matches = MatchAny(in text[at], length, separators[0], separators[separators.Length / 2], separators[^1]);
            for (; matches != 0; matches &= matches - 1)
                found.Append(at + BitOperations.TrailingZeroCount(matches));
            at += length;
        }
        for (; at < text.Length; at++)
        {
            if (SearchingSpanHelpers.NonPackedIndexOfChar(ref MemoryMarshal.GetReference(separators), text[at], separators.Length) >= 0)
                found.Append(at);
        }
    }

    [Import("pencil_match_any_char")]
    static extern ulong MatchAny(in char text, int length, char first, char second, char third);
}

[Alias("System.String")]
static class StringSplitting
{
    [Replace]
    public static void MakeSeparatorListAny(ReadOnlySpan<char> text, ReadOnlySpan<char> separators, ref ValueListBuilder<int> found)
    {
        if (separators.IsEmpty)
            Splitting.FindWhiteSpace(text, ref found);
        else
            Splitting.FindAny(text, separators, ref found);
    }
}

[Alias("System.Collections.Generic.ValueListBuilder`1")]
ref struct ValueListBuilder<T>
{
    public extern void Append(T item);
}
