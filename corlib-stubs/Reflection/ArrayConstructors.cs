// The constructor that reflection lists for an array type.
using System;
using System.Reflection;

namespace Pencil;

/// <summary>
/// An array type has no metadata, so the row of its constructor, which takes a length for each dimension, is made here.
/// </summary>
static unsafe class ArrayConstructors
{
    const int TypeSize = 5; // A code, and an index in its longest form.

    public static Row* NewRow(int rank)
    {
        ReadOnlySpan<byte> name = ".ctor\0"u8;
        int signatureSize = 2 + TypeSize * (rank + 1);
        var row = (Row*)MadeTypes.Reserve(sizeof(Row) + name.Length + 2 + signatureSize);
        var next = (byte*)(row + 1);
        row->Token = (int)Table.MethodDef << 24;
        row->Flags = (int)(MethodAttributes.Public | MethodAttributes.RTSpecialName);
        row->Extra = int.MaxValue;
        row->Name = (int)(next - (byte*)Catalog.Header);
        row->BlobOffset = row->Name + name.Length;
        foreach (byte part in
            (ReadOnlySpan<byte>)[.. name, 0x80, (byte)signatureSize, SignatureReader.HasThis, (byte)rank])
            *next++ = part;
        for (int i = 0; i <= rank; i++)
        {
            int index = LoadedType.Of(i == 0 ? typeof(void) : typeof(int)).Index;
            foreach (byte part in (ReadOnlySpan<byte>)
                [(byte)ElementCode.Class, 0xC0, (byte)(index >> 16), (byte)(index >> 8), (byte)index])
                *next++ = part;
        }
        return row;
    }

    public static Array Run(Type type, void** arguments)
    {
        var lengths = new int[type.GetArrayRank()];
        for (int i = 0; i < lengths.Length; i++)
            lengths[i] = *(int*)arguments[i];
        return Array.CreateInstanceFromArrayType(type, lengths);
    }
}
