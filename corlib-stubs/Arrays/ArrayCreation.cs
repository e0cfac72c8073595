// Array.CreateInstance and MakeArrayType, and `new` of an array of several dimensions.
using System;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>Arrays of several dimensions, and arrays and array types that are known only at run time.</summary>
static unsafe class ArrayCreation
{
    const int MostDimensions = 32;

    [Import("pencil_new_vector")]
    public static extern Array NewVector(TypeDescriptor* type, long length);

    public static Array NewRanked(TypeDescriptor* type, int* lengths, int* lowerBounds)
    {
        int rank = type->Rank;
        ulong total = 1;
        bool isTooLarge = false;
        for (int i = 0; i < rank; i++)
        {
            if (lengths[i] < 0)
                throw new OverflowException();
            if (lowerBounds != null && (long)lowerBounds[i] + lengths[i] - 1 > int.MaxValue)
                throw new ArgumentOutOfRangeException(
                    null, SR.GetResourceString("ArgumentOutOfRange_ArrayLBAndLength"));
            total *= (uint)lengths[i];
            isTooLarge |= lengths[i] > Array.MaxLength || total > uint.MaxValue;
        }
        if (isTooLarge || total > int.MaxValue)
            throw new OutOfMemoryException("Array dimensions exceeded supported range.");

        Array array = Allocate(type, (long)total);
        for (int i = 0; i < rank; i++)
        {
            Arrays.Bounds(array, i) = lengths[i];
            Arrays.Bounds(array, rank + i) = lowerBounds == null ? 0 : lowerBounds[i];
        }
        return array;
    }

    public static Array New(TypeDescriptor* element, int rank, int* lengths, int* lowerBounds)
    {
        if (element->Kind == TypeKind.ByRef)
            throw new NotSupportedException(SR.GetResourceString("NotSupported_Type"));
        if (element->Has(TypeFlags.IsByRefLike))
            throw new NotSupportedException(SR.GetResourceString("NotSupported_ByRefLikeArray"));
        if (element->Has(TypeFlags.IsOpen))
            throw new NotSupportedException(SR.GetResourceString("NotSupported_OpenType"));
        if (element->Code == ElementCode.Void)
            throw new NotSupportedException(SR.GetResourceString("NotSupported_VoidArray"));

        Intrinsics.MayMakeArrays();
        bool isVector = rank == 1 && (lowerBounds == null || lowerBounds[0] == 0);
        TypeDescriptor* type = ArrayType(element, rank, isVector);
        // A vector that a closed program makes up has no code for its generic interfaces. Nor does such a program know
        // the size of an element that it has made up, or what may be stored in one.
        bool isCompiled = type->Has(TypeFlags.IsConstructed) && !type->Has(TypeFlags.IsMadeAtRunTime);
        if (!Late.IsOpen && (isVector ? !isCompiled : TypeQueries.Root(element)->Has(TypeFlags.IsMadeAtRunTime)))
            throw Objects.Missing("the arrays of " + TypeNames.Text(element));
        return isVector ? NewVector(type, lengths[0]) : NewRanked(type, lengths, lowerBounds);
    }

    public static TypeDescriptor* ArrayType(TypeDescriptor* element, int rank, bool isVector)
    {
        string? obstacle = element->Kind == TypeKind.ByRef ? "ByRef"
                         : element->Has(TypeFlags.IsByRefLike) ? "ByRef-like"
                         : element->Code == ElementCode.Void ? "System.Void"
                         : null;
        if (obstacle is null && rank <= MostDimensions)
            return FindArrayType(element, rank, isVector ? 1 : 0);

        string name = TypeNames.Text(element) +
            (element->Kind == TypeKind.ByRef ? "" : TypeNames.Brackets(rank, isVector));
        string subject = "'" + name + "' from assembly '" + TypeNames.AssemblyName(element) + "'";
        throw new TypeLoadException(obstacle is null
            ? subject + " has too many dimensions."
            : "Could not create array type " + subject + " because the element type is " + obstacle + ".");
    }

    [Import("pencil_new_array")]
    static extern Array Allocate(TypeDescriptor* type, long length);

    [Import("pencil_array_type")]
    static extern TypeDescriptor* FindArrayType(TypeDescriptor* element, int rank, int isVector);
}

sealed unsafe partial class ArrayAlias
{
    [Replace]
    public static Array InternalCreate(RuntimeType element, int rank, int* lengths, int* lowerBounds) =>
        ArrayCreation.New(element.Descriptor, rank, lengths, lowerBounds);

    [Replace]
    public static Array InternalCreateFromArrayType(RuntimeType type, int rank, int* lengths, int* lowerBounds) =>
        ArrayCreation.New(type.Descriptor->Element, rank, lengths, lowerBounds);
}

// Only the virtual machine makes a TypeLoadException whose message has to be looked up later.
[Alias("System.TypeLoadException")]
sealed class TypeLoadExceptionAlias
{
    [Replace]
    public void SetMessageField() =>
        Unsafe.As<ExceptionMessage>(this)._message ??= SR.GetResourceString("Arg_TypeLoadException");
}

[Alias("System.Exception")]
sealed class ExceptionMessage
{
    public string? _message;
}
