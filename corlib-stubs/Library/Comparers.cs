// The default comparers and sort helpers, which the library makes by reflection.
// Each test of T folds, and leaves an object of a sealed class, so calls on it are direct.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Pencil;

static class Singleton<T> where T : class, new()
{
    public static readonly T Instance = Intrinsics.New<T>();
}

/// <summary>T is a Nullable. C# has no way to name its argument.</summary>
static class NullableComparers<T>
{
    public static class Equality
    {
        public static readonly object Instance =
            Intrinsics.New(typeof(NullableEqualityComparer<>), Nullable.GetUnderlyingType(typeof(T))!);
    }

    public static class Order
    {
        public static readonly object Instance =
            Intrinsics.New(typeof(NullableComparer<>), Nullable.GetUnderlyingType(typeof(T))!);
    }
}

[Alias("System.Collections.Generic.EqualityComparer`1")]
static class EqualityComparerAlias<T>
{
    public static EqualityComparer<T> Default
    {
        [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
        get
        {
            if (typeof(T) == typeof(string))
                return Unsafe.As<EqualityComparer<T>>(Singleton<StringEqualityComparer>.Instance);
            if (typeof(IEquatable<T>).IsAssignableFrom(typeof(T)))
                return Unsafe.As<EqualityComparer<T>>(Singleton<GenericEqualityComparer<T>>.Instance);
            if (typeof(T).IsEnum)
                return Unsafe.As<EqualityComparer<T>>(Singleton<EnumEqualityComparer<T>>.Instance);
            if (Nullable.GetUnderlyingType(typeof(T)) == null)
                return Unsafe.As<EqualityComparer<T>>(Singleton<ObjectEqualityComparer<T>>.Instance);
            return Unsafe.As<EqualityComparer<T>>(NullableComparers<T>.Equality.Instance);
        }
    }
}

[Alias("System.Collections.Generic.Comparer`1")]
static class ComparerAlias<T>
{
    public static Comparer<T> Default
    {
        [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
        get
        {
            if (typeof(IComparable<T>).IsAssignableFrom(typeof(T)))
                return Unsafe.As<Comparer<T>>(Singleton<GenericComparer<T>>.Instance);
            if (typeof(T).IsEnum)
                return Unsafe.As<Comparer<T>>(Singleton<EnumComparer<T>>.Instance);
            if (Nullable.GetUnderlyingType(typeof(T)) == null)
                return Unsafe.As<Comparer<T>>(Singleton<ObjectComparer<T>>.Instance);
            return Unsafe.As<Comparer<T>>(NullableComparers<T>.Order.Instance);
        }
    }
}

[Alias("System.Collections.Generic.ArraySortHelper`1")]
sealed class ArraySortHelper<T>
{
    public static IArraySortHelper<T> Default
    {
        [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
        get
        {
            if (typeof(IComparable<T>).IsAssignableFrom(typeof(T)))
                return Unsafe.As<IArraySortHelper<T>>(Singleton<GenericArraySortHelper<T>>.Instance);
            return Unsafe.As<IArraySortHelper<T>>(Singleton<ArraySortHelper<T>>.Instance);
        }
    }
}

[Alias("System.Collections.Generic.ArraySortHelper`2")]
sealed class ArraySortHelper<TKey, TValue>
{
    public static IArraySortHelper<TKey, TValue> Default
    {
        [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
        get
        {
            if (typeof(IComparable<TKey>).IsAssignableFrom(typeof(TKey)))
                return Unsafe.As<IArraySortHelper<TKey, TValue>>(
                    Singleton<GenericArraySortHelper<TKey, TValue>>.Instance);
            return Unsafe.As<IArraySortHelper<TKey, TValue>>(Singleton<ArraySortHelper<TKey, TValue>>.Instance);
        }
    }
}

[Alias("System.Collections.Generic.EnumEqualityComparer`1")]
sealed class EnumEqualityComparer<T>
{
    // The real one boxes, and counts on the JIT to undo that.
    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int GetHashCode(T value)
    {
        Type underlying = typeof(T).GetEnumUnderlyingType();
        if (underlying == typeof(int) || underlying == typeof(uint))
            return Unsafe.As<T, int>(ref value);
        if (underlying == typeof(long) || underlying == typeof(ulong))
            return Unsafe.As<T, long>(ref value).GetHashCode();
        if (underlying == typeof(byte))
            return Unsafe.As<T, byte>(ref value).GetHashCode();
        if (underlying == typeof(sbyte))
            return Unsafe.As<T, sbyte>(ref value).GetHashCode();
        if (underlying == typeof(ushort))
            return Unsafe.As<T, ushort>(ref value).GetHashCode();
        if (underlying == typeof(short))
            return Unsafe.As<T, short>(ref value).GetHashCode();
        return value!.GetHashCode();
    }
}

[Alias("System.Collections.Generic.StringEqualityComparer")]
sealed class StringEqualityComparer;

[Alias("System.Collections.Generic.GenericEqualityComparer`1")]
sealed class GenericEqualityComparer<T>;

[Alias("System.Collections.Generic.NullableEqualityComparer`1")]
sealed class NullableEqualityComparer<T>;

[Alias("System.Collections.Generic.ObjectEqualityComparer`1")]
sealed class ObjectEqualityComparer<T>;

[Alias("System.Collections.Generic.GenericComparer`1")]
sealed class GenericComparer<T>;

[Alias("System.Collections.Generic.EnumComparer`1")]
sealed class EnumComparer<T>;

[Alias("System.Collections.Generic.NullableComparer`1")]
sealed class NullableComparer<T>;

[Alias("System.Collections.Generic.ObjectComparer`1")]
sealed class ObjectComparer<T>;

[Alias("System.Collections.Generic.IArraySortHelper`1")]
interface IArraySortHelper<T>;

[Alias("System.Collections.Generic.IArraySortHelper`2")]
interface IArraySortHelper<TKey, TValue>;

[Alias("System.Collections.Generic.GenericArraySortHelper`1")]
sealed class GenericArraySortHelper<T>;

[Alias("System.Collections.Generic.GenericArraySortHelper`2")]
sealed class GenericArraySortHelper<TKey, TValue>
{
    public static extern void IntroSort(Span<TKey> keys, Span<TValue> values, int depthLimit);
}
