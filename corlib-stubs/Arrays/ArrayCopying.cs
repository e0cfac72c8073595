// Copying between arrays. Only a copy whose element types may differ reaches the code that boxes and widens.
using System;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>Array.Copy, with its casts, boxing, unboxing and widening.</summary>
static unsafe class ArrayCopying
{
    enum Conversion
    {
        Impossible,
        None,
        Cast,
        Box,
        Unbox,
        Widen,
    }

    /// <summary>For two arrays that are both a T[], though perhaps by covariance.</summary>
    public static void CopyAlike(Array from, int fromIndex, Array to, int toIndex, int length)
    {
        if (IsPlainCopy(from, fromIndex, to, toIndex, length))
        {
            Move(from, fromIndex, to, toIndex, length);
            return;
        }
        CheckArguments(from, ref fromIndex, to, ref toIndex, length);
        TypeDescriptor* source = Arrays.ElementType(from);
        Conversion conversion = source->IsReference
            ? BetweenReferences(source, Arrays.ElementType(to))
            : Conversion.None;
        MoveOrCast(conversion, from, fromIndex, to, toIndex, length);
    }

    public static void Copy(Array from, int fromIndex, Array to, int toIndex, int length, bool isConstrained)
    {
        CheckArguments(from, ref fromIndex, to, ref toIndex, length);
        Conversion conversion = Between(Arrays.ElementType(from), Arrays.ElementType(to));
        if (isConstrained && conversion != Conversion.None)
            throw new ArrayTypeMismatchException(SR.GetResourceString("ArrayTypeMismatch_ConstrainedCopy"));
        if (conversion <= Conversion.Cast)
        {
            MoveOrCast(conversion, from, fromIndex, to, toIndex, length);
            return;
        }
        for (int i = 0; i < length; i++)
            Convert(conversion, ref Arrays.Element(from, fromIndex + i), Arrays.ElementType(from),
                ref Arrays.Element(to, toIndex + i), Arrays.ElementType(to));
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static bool IsPlainCopy(Array? from, int fromIndex, Array? to, int toIndex, int length) =>
        from is not null && to is not null && (object)from.GetType() == to.GetType() &&
        Arrays.HasRange(from, fromIndex, length) && Arrays.HasRange(to, toIndex, length);

    /// <summary>Also turns the indices into positions, which count from zero.</summary>
    static void CheckArguments(
        Array sourceArray, ref int sourceIndex, Array destinationArray, ref int destinationIndex, int length)
    {
        ArgumentNullException.ThrowIfNull(sourceArray);
        ArgumentNullException.ThrowIfNull(destinationArray);
        if (sourceArray.Rank != destinationArray.Rank)
            throw new RankException(SR.GetResourceString("Rank_MustMatch"));
        ArgumentOutOfRangeException.ThrowIfNegative(length);

        ArgumentOutOfRangeException.ThrowIfLessThan(sourceIndex, Arrays.FirstIndex(sourceArray));
        sourceIndex -= Arrays.FirstIndex(sourceArray);
        if (!Arrays.HasRange(sourceArray, sourceIndex, length))
            throw new ArgumentException(SR.GetResourceString("Arg_LongerThanSrcArray"), nameof(sourceArray));

        ArgumentOutOfRangeException.ThrowIfLessThan(destinationIndex, Arrays.FirstIndex(destinationArray));
        destinationIndex -= Arrays.FirstIndex(destinationArray);
        if (!Arrays.HasRange(destinationArray, destinationIndex, length))
            throw new ArgumentException(SR.GetResourceString("Arg_LongerThanDestArray"), nameof(destinationArray));
    }

    static Conversion Between(TypeDescriptor* from, TypeDescriptor* to)
    {
        if (from == to)
            return Conversion.None;
        if (from->IsPointer || to->IsPointer)
            return TypeQueries.IsAssignable(from, to) ? Conversion.None : Conversion.Impossible;
        if (!from->IsValueType && !to->IsValueType)
            return BetweenReferences(from, to);
        if (!to->IsValueType)
            return TypeQueries.IsAssignable(from, to) ? Conversion.Box : Conversion.Impossible;
        if (!from->IsValueType)
            return TypeQueries.IsAssignable(to, from) ? Conversion.Unbox : Conversion.Impossible;
        if (!from->HoldsPrimitive || !to->HoldsPrimitive)
            return Conversion.Impossible;
        if (TypeQueries.Signed(from->Code) == TypeQueries.Signed(to->Code))
            return Conversion.None;
        return ArrayHelpers.CanPrimitiveWiden(from->Code, to->Code) ? Conversion.Widen : Conversion.Impossible;
    }

    static Conversion BetweenReferences(TypeDescriptor* from, TypeDescriptor* to)
    {
        if (TypeQueries.IsReferenceAssignable(from, to))
            return Conversion.None;
        bool mayOverlap = from->Kind == TypeKind.Interface || to->Kind == TypeKind.Interface ||
            TypeQueries.IsReferenceAssignable(to, from);
        return mayOverlap ? Conversion.Cast : Conversion.Impossible;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void Move(Array from, int fromPosition, Array to, int toPosition, int length) =>
        Bytes.CopyValues(ref Arrays.Element(to, toPosition), ref Arrays.Element(from, fromPosition), (uint)length,
            TypeDescriptor.OfObject(to));

    static void MoveOrCast(Conversion conversion, Array from, int fromPosition, Array to, int toPosition, int length)
    {
        if (conversion == Conversion.Impossible)
            throw new ArrayTypeMismatchException(SR.GetResourceString("ArrayTypeMismatch_CantAssignType"));
        if (conversion == Conversion.None)
        {
            Move(from, fromPosition, to, toPosition, length);
            return;
        }
        for (int i = 0; i < length; i++)
        {
            object? value = Unsafe.As<byte, object?>(ref Arrays.Element(from, fromPosition + i));
            Boxing.CheckCast(
                DynamicCasts.UnlessCast(value, TypeDescriptor.AsType(Arrays.ElementType(to))), Arrays.ElementType(to));
            Unsafe.As<byte, object?>(ref Arrays.Element(to, toPosition + i)) = value;
        }
    }

    static void Convert(
        Conversion conversion, ref byte from, TypeDescriptor* fromType, ref byte to, TypeDescriptor* toType)
    {
        switch (conversion)
        {
            case Conversion.Box:
                Intrinsics.MayBoxElements();
                Unsafe.As<byte, object?>(ref to) = Boxing.Read(ref from, fromType);
                break;
            case Conversion.Unbox:
                object? box = Unsafe.As<byte, object?>(ref from);
                if (Boxing.TryUnbox(box, ref to, toType))
                    break;
                if (toType->Has(TypeFlags.IsNullable))
                    Boxing.CheckCast(box, toType);
                throw new InvalidCastException(SR.GetResourceString("InvalidCast_DownCastArrayElement"));
            default:
                InvokeUtils.PrimitiveWiden(ref from, ref to, fromType->Code, toType->Code);
                break;
        }
    }
}

sealed partial class ArrayAlias
{
    [Replace]
    public static void Copy(Array? from, Array? to, int length) =>
        ArrayCopying.Copy(from!, from is null ? 0 : Arrays.FirstIndex(from), to!,
            to is null ? 0 : Arrays.FirstIndex(to), length, isConstrained: false);

    [Replace]
    public static void Copy(Array from, int fromIndex, Array to, int toIndex, int length) =>
        ArrayCopying.Copy(from, fromIndex, to, toIndex, length, isConstrained: false);

    [Replace]
    public static void ConstrainedCopy(Array from, int fromIndex, Array to, int toIndex, int length) =>
        ArrayCopying.Copy(from, fromIndex, to, toIndex, length, isConstrained: true);
}
