// Conversions between floats and integers, and the remainder of floats, which the importer turns into calls.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>
/// The arithmetic opcodes that are more than one instruction. These cannot cast a float to an integer, because that
/// cast would be a call of themselves.
/// </summary>
[StackTraceHidden]
static class Conversions
{
    const double TwoToThe63 = 9223372036854775808.0;
    const double TwoToThe64 = 18446744073709551616.0;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int ToInt32(double value)
    {
        int result = Intrinsics.TruncateToInt32(value);
        if (result != int.MinValue)
            return result;
        return value > 0 ? int.MaxValue : value < 0 ? int.MinValue : 0;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static uint ToUInt32(double value)
    {
        long result = Intrinsics.TruncateToInt64(value);
        if ((ulong)result <= uint.MaxValue)
            return (uint)result;
        return value > 0 ? uint.MaxValue : 0;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static long ToInt64(double value)
    {
        long result = Intrinsics.TruncateToInt64(value);
        if (result != long.MinValue)
            return result;
        return value > 0 ? long.MaxValue : value < 0 ? long.MinValue : 0;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ulong ToUInt64(double value)
    {
        long result = Intrinsics.TruncateToInt64(value);
        if (result >= 0)
            return (ulong)result;
        if (value >= TwoToThe64)
            return ulong.MaxValue;
        return value > 0 ? (ulong)Intrinsics.TruncateToInt64(value - TwoToThe64) : 0;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int CheckedToInt32(double value)
    {
        if (!(value > int.MinValue - 1.0 && value < int.MaxValue + 1.0))
            ThrowOverflow();
        return Intrinsics.TruncateToInt32(value);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static uint CheckedToUInt32(double value)
    {
        if (!(value > -1.0 && value < uint.MaxValue + 1.0))
            ThrowOverflow();
        return (uint)Intrinsics.TruncateToInt64(value);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static long CheckedToInt64(double value)
    {
        if (!(value >= -TwoToThe63 && value < TwoToThe63))
            ThrowOverflow();
        return Intrinsics.TruncateToInt64(value);
    }

    public static ulong CheckedToUInt64(double value)
    {
        if (!(value > -1.0 && value < TwoToThe64))
            ThrowOverflow();
        return ToUInt64(value);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static double UInt64ToDouble(ulong value) => (long)value >= 0 ? (long)value : (double)Halve(value) * 2;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static float UInt64ToSingle(ulong value) => (long)value >= 0 ? (long)value : (float)Halve(value) * 2;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static double Remainder(double dividend, double divisor) => Modulo(dividend, divisor);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static float RemainderSingle(float dividend, float divisor) => Modulo(dividend, divisor);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void CheckFinite(double value)
    {
        if (!double.IsFinite(value))
            ThrowOverflow();
    }

    /// <summary>The lost bit stays in the lowest place, where it can still break a tie in rounding.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static long Halve(ulong value) => (long)(value >> 1 | value & 1);

    [Import("pencil_fmod"), Pure]
    static extern double Modulo(double dividend, double divisor);

    [Import("pencil_fmodf"), Pure]
    static extern float Modulo(float dividend, float divisor);

    static void ThrowOverflow() => throw new OverflowException();
}
