// The constructors and accessors that reflection lists for an array type.
using System;
using System.Collections.Generic;
using System.Reflection;

namespace Pencil;

/// <summary>
/// An array type has no metadata, so the rows of its methods are made here. In place of a token, each has its number of
/// parameters and the first letter of its name, as listed_array_method of the loader takes them.
/// </summary>
static unsafe class ArrayMethods
{
    /// <summary>A closed program has only the constructor that takes a length for each dimension.</summary>
    public static LoadedMethod[] Of(LoadedType array)
    {
        int rank = array.Type.AsType.GetArrayRank();
        var none = TypeQueries.AsRuntimeType(TypeDescriptor.Of(typeof(void)));
        if (!Late.IsOpen)
            return [Make(array, ".ctor"u8, none, rank, null)];
        RuntimeType element = TypeQueries.AsRuntimeType(array.Type.Descriptor->Element);
        List<LoadedMethod> methods =
        [
            Make(array, "Get"u8, element, rank, null),
            Make(array, "Set"u8, none, rank, element),
            Make(array, "Address"u8, MadeTypes.Holder(TypeKind.ByRef, element), rank, null),
            Make(array, ".ctor"u8, none, rank, null),
        ];
        if (array.Type.Descriptor->Kind == TypeKind.Array)
            methods.Add(Make(array, ".ctor"u8, none, 2 * rank, null));
        // A vector of vectors has a constructor for each depth to which it can be filled.
        TypeDescriptor* level = array.Type.Descriptor;
        for (; level->Kind == TypeKind.Vector && level->Element->Kind == TypeKind.Vector; level = level->Element)
            methods.Add(Make(array, ".ctor"u8, none, ++rank, null));
        return methods.ToArray();
    }

    public static Array Construct(Type type, void** arguments, int count)
    {
        int rank = type.GetArrayRank();
        bool hasBounds = Late.IsOpen && !type.IsSZArray && count > rank;
        int[] lengths = new int[rank], bounds = new int[rank];
        for (int i = 0; i < rank; i++)
            (bounds[i], lengths[i]) =
                hasBounds ? (*(int*)arguments[2 * i], *(int*)arguments[2 * i + 1]) : (0, *(int*)arguments[i]);
        Array array;
        fixed (int* firstLength = lengths, firstBound = bounds)
            array = ArrayCreation.New(TypeDescriptor.Of(type)->Element, rank, firstLength, firstBound);
        for (int i = 0; Late.IsOpen && type.IsSZArray && count > 1 && i < array.Length; i++)
            ((object[])array)[i] = Construct(type.GetElementType()!, arguments + 1, count - 1);
        return array;
    }

    static LoadedMethod Make(LoadedType array, ReadOnlySpan<byte> name, RuntimeType result, int indexCount,
        RuntimeType? value)
    {
        var types = new RuntimeType[indexCount + (value is null ? 1 : 2)];
        for (int i = 0; i < types.Length; i++)
            types[i] = i == 0 ? result
                     : i > indexCount ? value!
                     : TypeQueries.AsRuntimeType(TypeDescriptor.Of(typeof(int)));

        // Its signature has only the head.
        ReadOnlySpan<byte> rest = [0, 2, SignatureReader.HasThis, (byte)(types.Length - 1)];
        var row = (Row*)MadeTypes.Reserve(sizeof(Row) + name.Length + rest.Length);
        name.CopyTo(new Span<byte>(row + 1, name.Length));
        rest.CopyTo(new Span<byte>((byte*)(row + 1) + name.Length, rest.Length));
        row->Token = types.Length - 1 << 8 | name[0];
        row->Flags = (int)(MethodAttributes.Public | (name[0] == '.' ? MethodAttributes.RTSpecialName : 0));
        row->Extra = int.MaxValue;
        row->Name = (int)((byte*)(row + 1) - (byte*)Catalog.Header);
        row->BlobOffset = row->Name + name.Length + 1;
        return new LoadedMethod(array, row, types);
    }
}
