using System.Numerics;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>
/// The searches that programs lean on most. The real ones are fast only with vector instructions, so long spans go to the
/// runtime. Short ones stay here, where the compiler can see through them.
/// </summary>
[Alias("System.SpanHelpers")]
static class SearchingSpanHelpers
{
    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool SequenceEqual(ref byte a, ref byte b, nuint size) => Searching.AreEqual(ref a, ref b, size);

    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int IndexOfValueType<T>(ref T first, T value, int length)
        where T : struct, INumber<T> => Searching.Find(ref first, value, length);

    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool ContainsValueType<T>(ref T first, T value, int length)
        where T : struct, INumber<T> => Searching.Find(ref first, value, length) >= 0;

    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int NonPackedIndexOfChar(ref char first, char value, int length) => IndexOfChar(ref first, value, length);

    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int IndexOf(ref char text, int length, ref char part, int partLength) =>
        partLength == 0 ? 0 : Searching.FindText(ref text, length, ref part, partLength);

    static extern int IndexOfChar(ref char first, char value, int length);
}

static class Searching
{
    const int BlockSize = 16;
    const int LongestCompareByWords = 64;

    public static bool AreEqual(ref byte a, ref byte b, nuint size)
    {
        if (size > LongestCompareByWords)
            return Unsafe.AreSame(ref a, ref b) || Compare(ref a, ref b, size) == 0;
        // The last word overlaps the one before it.
        if (size >= sizeof(long))
        {
            nuint last = size - sizeof(long);
            for (nuint at = 0; at < last; at += sizeof(long))
            {
                if (Load<long>(ref a, at) != Load<long>(ref b, at))
                    return false;
            }
            return Load<long>(ref a, last) == Load<long>(ref b, last);
        }
        if (size >= sizeof(int))
            return Load<int>(ref a, 0) == Load<int>(ref b, 0) && Load<int>(ref a, size - sizeof(int)) == Load<int>(ref b, size - sizeof(int));
        if (size >= sizeof(short))
            return Load<short>(ref a, 0) == Load<short>(ref b, 0) && Load<byte>(ref a, size - 1) == Load<byte>(ref b, size - 1);
        return size == 0 || a == b;
    }

    public static int Find<T>(ref T first, T value, int length)
        where T : struct, INumber<T>
    {
        if (Unsafe.SizeOf<T>() == sizeof(byte) && length >= BlockSize)
            return FindByte(ref Unsafe.As<T, byte>(ref first), Unsafe.BitCast<T, byte>(value), length);
        if (Unsafe.SizeOf<T>() == sizeof(char) && length >= BlockSize / sizeof(char))
            return FindChar(ref Unsafe.As<T, char>(ref first), Unsafe.BitCast<T, char>(value), length);
        for (int i = 0; i < length; i++)
        {
            if (Unsafe.Add(ref first, i) == value)
                return i;
        }
        return -1;
    }

    [Import("pencil_find_text")]
    public static extern int FindText(ref char text, int length, ref char part, int partLength);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static T Load<T>(ref byte start, nuint offset) => Unsafe.ReadUnaligned<T>(ref Unsafe.Add(ref start, offset));

    [Import("pencil_compare_bytes")]
    static extern int Compare(ref byte a, ref byte b, nuint size);

    [Import("pencil_find_byte")]
    static extern int FindByte(ref byte first, byte value, int length);

    [Import("pencil_find_char")]
    static extern int FindChar(ref char first, char value, int length);
}
