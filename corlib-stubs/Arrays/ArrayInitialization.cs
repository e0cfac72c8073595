// Array.Initialize, which finds the elements' constructor through the array's exact type.
using System;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>Array.Initialize runs the constructor without parameters, if the elements are structs with one.</summary>
static unsafe class ArrayInitialization
{
    public static void Run(Array array)
    {
        TypeDescriptor* element = Arrays.ElementType(array);
        if (!element->IsValueType || element->HoldsPrimitive)
            return;
        // An array type that a closed program makes at run time has no code, but the vector of its elements may have.
        Array pattern = array;
        if (!Late.IsOpen && TypeDescriptor.OfObject(array)->Has(TypeFlags.IsMadeAtRunTime))
            pattern = ArrayCreation.NewVector(ArrayCreation.ArrayType(element, 1, isVector: true), 0);
        if (!Late.IsOpen && TypeDescriptor.OfObject(pattern)->Has(TypeFlags.IsMadeAtRunTime))
            throw Objects.Missing("the arrays of " + TypeNames.Text(element));
        var constructor = (delegate*<ref byte, void>)ElementConstructor<Exact>(pattern);
        for (int i = 0; constructor != null && i < array.Length; i++)
            constructor(ref Arrays.Element(array, i));
    }

    [PerType]
    static nint ElementConstructor<T>(Array self) => Intrinsics.ElementConstructor<T>();
}

sealed partial class ArrayAlias
{
    [Replace]
    public void Initialize() => ArrayInitialization.Run(Unsafe.As<Array>(this));
}
