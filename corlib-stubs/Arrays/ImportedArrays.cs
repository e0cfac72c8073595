// What the importer calls for arrays of rank one with a lower bound, and to fill an array from its initialiser's data.
using System;
using System.Diagnostics;

namespace Pencil;

/// <summary>The rare cases of arrays, which the importer does not expand.</summary>
[StackTraceHidden]
static unsafe class ImportedArrays
{
    /// <summary>newobj of a T[*]. If its first index is zero, the result is a plain T[].</summary>
    public static Array NewOfRankOne(int first, int length, Type ranked, Type vector) =>
        first == 0
            ? ArrayCreation.NewVector(TypeDescriptor.Of(vector), length)
            : Arrays.NewRanked(ranked, &length, &first);

    /// <summary>A T[*] may really be a T[], which has another layout.</summary>
    public static ref byte ElementOfRankOne(Array array, int index)
    {
        int position = index - Arrays.FirstIndex(array);
        if ((uint)position >= (uint)array.Length)
            Arrays.ThrowBadIndex();
        return ref Arrays.Element(array, position);
    }

    /// <summary>RuntimeHelpers.InitializeArray</summary>
    public static void Initialize(Array array, ref byte data, nuint size)
    {
        if (array is null)
            Arrays.ThrowNullArray();
        TypeDescriptor* type = TypeDescriptor.OfObject(array!);
        nuint needed = (nuint)array!.Length * type->ElementSize;
        if (needed > size || type->Has(TypeFlags.HasReferences))
            throw new ArgumentException(SR.GetResourceString("Argument_BadFieldForInitializeArray"));
        Bytes.CopyPlain(ref Arrays.Element(array, 0), ref data, needed);
    }
}
