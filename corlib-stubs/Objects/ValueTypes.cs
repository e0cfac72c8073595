// The default equality of structs, compiled for each type that needs it.
using System;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>Equals and GetHashCode for a struct that does not override them. The real ones use reflection.</summary>
static class ValueTypes
{
    [PerType]
    public static bool Equals<T>(ValueType self, object? other)
    {
        if (other is null || other.GetType() != typeof(T))
            return false;
        RefuseInlineArray<T>();
        if (Intrinsics.CanCompareBits<T>())
            return Bytes.AreEqual(ref Objects.Data(self), ref Objects.Data(other), (nuint)Unsafe.SizeOf<T>());
        return Intrinsics.FieldsEqual(
            ref Unsafe.As<byte, T>(ref Objects.Data(self)), ref Unsafe.As<byte, T>(ref Objects.Data(other)));
    }

    /// <summary>
    /// As on CoreCLR, a struct that is not plain bits is hashed by its first field that is not null. Programs that
    /// override Equals alone depend on that.
    /// </summary>
    [PerType]
    public static int GetHashCode<T>(ValueType self)
    {
        RefuseInlineArray<T>();
        if (Intrinsics.CanCompareBits<T>() && !Intrinsics.Overrides<T>(typeof(ValueType), nameof(Equals)))
            return HashBytes(ref Objects.Data(self), Unsafe.SizeOf<T>());
        return Intrinsics.HashFields(0, ref Unsafe.As<byte, T>(ref Objects.Data(self)));
    }

    // An inline array's one field is only the first of its elements, so going by its fields would be wrong.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void RefuseInlineArray<T>()
    {
        if (Intrinsics.IsInlineArray<T>())
            throw new NotSupportedException(SR.GetResourceString("NotSupported_InlineArrayEqualsGetHashCode"));
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool FieldEquals<F>(ref F a, ref F b)
    {
        if (typeof(F) == typeof(double))
            return Unsafe.As<F, double>(ref a).Equals(Unsafe.As<F, double>(ref b));
        if (typeof(F) == typeof(float))
            return Unsafe.As<F, float>(ref a).Equals(Unsafe.As<F, float>(ref b));
        if (typeof(F).IsPrimitive || typeof(F).IsEnum)
            return Bits(ref a) == Bits(ref b);
        // Equals may change what it is called on. On .NET that is a box, so here it is a copy.
        F first = a;
        return first is null ? b is null : first.Equals(b);
    }

    /// <summary>The hash is zero until a field has given one.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int FieldHash<F>(int hash, ref F value)
    {
        if (hash != 0)
            return hash;
        if (typeof(F).IsEnum)
            return Mix(0, Bits(ref value)) | 1;
        if (Intrinsics.IsInlineArray<F>())
            return 1;
        F copy = value;
        return !typeof(F).IsValueType && copy is null ? 0 : Mix(0, (uint)copy!.GetHashCode()) | 1;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static ulong Bits<F>(ref F value)
    {
        if (Unsafe.SizeOf<F>() == 1)
            return Unsafe.As<F, byte>(ref value);
        if (Unsafe.SizeOf<F>() == 2)
            return Unsafe.As<F, ushort>(ref value);
        return Unsafe.SizeOf<F>() == 4 ? Unsafe.As<F, uint>(ref value) : Unsafe.As<F, ulong>(ref value);
    }

    static int HashBytes(ref byte data, int size)
    {
        int hash = size, at = 0;
        for (; at + sizeof(uint) <= size; at += sizeof(uint))
            hash = Mix(hash, Unsafe.ReadUnaligned<uint>(ref Unsafe.Add(ref data, at)));
        for (; at < size; at++)
            hash = Mix(hash, Unsafe.Add(ref data, at));
        return hash;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static int Mix(int hash, ulong value) => (int)(((uint)hash ^ value) * 0x9E3779B97F4A7C15 >> 32);
}

[Alias("System.ValueType")]
sealed class ValueTypeAlias
{
    [Replace]
    public override bool Equals(object? other) => ValueTypes.Equals<Exact>(Unsafe.As<ValueType>(this), other);

    [Replace]
    public override int GetHashCode() => ValueTypes.GetHashCode<Exact>(Unsafe.As<ValueType>(this));
}
