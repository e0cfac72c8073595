// Where an array keeps its bounds and elements, and the members of Array that depend on that.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>The layout of arrays, and what the importer calls for them.</summary>
[StackTraceHidden]
static unsafe class Arrays
{
    /// <summary>newobj of T[,] or T[*]. <paramref name="lowerBounds"/> may be null.</summary>
    public static Array NewRanked(Type arrayType, int* lengths, int* lowerBounds) =>
        ArrayCreation.NewRanked(TypeDescriptor.Of(arrayType), lengths, lowerBounds);

    /// <summary>The check of ldelema, which covariance makes necessary.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void CheckExactType(Array array, Type arrayType)
    {
        if ((object)array.GetType() != arrayType)
            ThrowMismatch();
    }

    // These stand in for Array.Copy and Array.Clear where the type is known to be T[]. They never reach the code that
    // boxes.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Copy<T>(T[] from, int fromIndex, T[] to, int toIndex, int length) =>
        ArrayCopying.CopyAlike(from, fromIndex, to, toIndex, length);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void CopyPrefix<T>(T[] from, T[] to, int length) => ArrayCopying.CopyAlike(from, 0, to, 0, length);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Clear<T>(T[] array, int index, int length) => ArrayAlias.Clear(array, index, length);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void ClearAll<T>(T[] array) => ArrayAlias.Clear(array);

    /// <summary>An element, by its position among all of them. Nothing is checked.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ref byte Element(Array array, nint position)
    {
        TypeDescriptor* type = TypeDescriptor.OfObject(array);
        return ref Unsafe.Add(
            ref Objects.Data(array), (nint)type->BaseSize - sizeof(nint) + position * (nint)type->ElementSize);
    }

    /// <summary>The lengths of a T[,] or T[*], and then its lower bounds.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ref int Bounds(Array array, int index) =>
        ref Unsafe.Add(ref Unsafe.As<byte, int>(ref Objects.Data(array)), 2 + index);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int FirstIndex(Array array)
    {
        TypeDescriptor* type = TypeDescriptor.OfObject(array);
        return type->Kind == TypeKind.Vector ? 0 : Bounds(array, type->Rank);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool HasRange(Array array, int position, int length) =>
        (ulong)(uint)position + (uint)length <= (uint)array.Length;

    public static TypeDescriptor* ElementType(Array array) => TypeDescriptor.OfObject(array)->Element;

    public static void ThrowNullArray() => throw new ArgumentNullException("array");

    public static void ThrowBadIndex() => throw new IndexOutOfRangeException();

    static void ThrowMismatch() => throw new ArrayTypeMismatchException();
}

[Alias("System.Array")]
sealed unsafe partial class ArrayAlias
{
    [Replace]
    public ElementCode GetCorElementTypeOfElementType() => TypeDescriptor.OfObject(this)->Element->Code;

    [Replace]
    public bool IsValueOfElementType(object value) =>
        TypeDescriptor.OfObject(this)->Element == TypeDescriptor.OfObject(value);

    [Replace]
    public static void Clear(Array array)
    {
        if (array is null)
            Arrays.ThrowNullArray();
        Bytes.Clear(ref Arrays.Element(array!, 0), (nuint)array!.Length * TypeDescriptor.OfObject(array)->ElementSize);
    }

    [Replace]
    public static void Clear(Array array, int index, int length)
    {
        if (array is null)
            Arrays.ThrowNullArray();
        int first = Arrays.FirstIndex(array!);
        if (index < first || !Arrays.HasRange(array!, index - first, length))
            Arrays.ThrowBadIndex();
        Bytes.Clear(
            ref Arrays.Element(array!, index - first), (nuint)length * TypeDescriptor.OfObject(array!)->ElementSize);
    }

    [Replace]
    public nint GetFlattenedIndex(int index)
    {
        var array = Unsafe.As<Array>(this);
        int position = index - Arrays.FirstIndex(array);
        if ((uint)position >= (uint)array.Length)
            Arrays.ThrowBadIndex();
        return position;
    }

    [Replace]
    public nint GetFlattenedIndex(ReadOnlySpan<int> indices)
    {
        if (indices.Length == 1)
            return GetFlattenedIndex(indices[0]);
        var array = Unsafe.As<Array>(this);
        nint position = 0;
        for (int dimension = 0; dimension < indices.Length; dimension++)
        {
            int length = Arrays.Bounds(array, dimension);
            int offset = indices[dimension] - Arrays.Bounds(array, indices.Length + dimension);
            if ((uint)offset >= (uint)length)
                Arrays.ThrowBadIndex();
            position = position * length + offset;
        }
        return position;
    }

    [Replace]
    public object? InternalGetValue(nint position) => ArrayElements.Get(Unsafe.As<Array>(this), position);

    [Replace]
    public void InternalSetValue(object? value, nint position) =>
        ArrayElements.Set(Unsafe.As<Array>(this), position, value);
}

[Alias("System.Runtime.CompilerServices.RuntimeHelpers")]
static unsafe class ArrayHelpers
{
    public static extern bool CanPrimitiveWiden(ElementCode from, ElementCode to);

    [Replace]
    public static ushort GetElementSize(Array array) => (ushort)TypeDescriptor.OfObject(array)->ElementSize;

    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int GetMultiDimensionalArrayRank(Array array)
    {
        TypeDescriptor* type = TypeDescriptor.OfObject(array);
        return type->Kind == TypeKind.Vector ? 0 : type->Rank;
    }

    [Replace]
    public static T[] GetSubArray<T>(T[] array, Range range)
    {
        if (array is null)
            Arrays.ThrowNullArray();
        (int offset, int length) = range.GetOffsetAndLength(array!.Length);
        if (length == 0 && array.GetType() == typeof(T[]))
            return [];
        var part = Unsafe.As<T[]>(ArrayCreation.NewVector(TypeDescriptor.OfObject(array), length));
        Bytes.CopyValues(ref Arrays.Element(part, 0), ref Arrays.Element(array, offset), (nuint)length,
            TypeDescriptor.OfObject(array));
        return part;
    }
}

[Alias("System.Runtime.InteropServices.MemoryMarshal")]
static class MemoryMarshalAlias
{
    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ref byte GetArrayDataReference(Array array) => ref Arrays.Element(array, 0);
}
