// The mirror of abi/catalog.h, which says what each field means.
using System;
using System.Runtime.InteropServices;

namespace Pencil;

/// <summary>ECMA-335 II.22: the top byte of a token.</summary>
enum Table
{
    Module,
    TypeRef,
    TypeDef,
    Field = 0x04,
    MethodDef = 0x06,
    Param = 0x08,
    InterfaceImpl,
    MemberRef,
    Constant,
    CustomAttribute,
    FieldMarshal,
    ClassLayout = 0x0f,
    FieldLayout,
    Signature,
    Event = 0x14,
    Property = 0x17,
    MethodSemantics,
    MethodImpl,
    ModuleRef,
    TypeSpec,
    ImplMap,
    FieldRva,
    Assembly = 0x20,
    AssemblyRef = 0x23,
    ExportedType = 0x27,
    Resource,
    GenericParam = 0x2a,
    MethodSpec,
    Constraint,
}

[StructLayout(LayoutKind.Sequential)]
unsafe struct Catalog
{
    public int TypeCount, Types, Descriptors, Code, ModuleCount, Modules, MemberCount, Members;

    /// <summary>Guards the making of whatever must exist only once.</summary>
    public static readonly object Gate = new();

    /// <summary>An open program has no catalog, and this is only where offsets count from.</summary>
    public static Catalog* Header => (Catalog*)(Late.IsOpen ? LateMetadata.Origin() : Intrinsics.Catalog());

    public static byte* At(int offset) => offset == 0 ? null : (byte*)Header + offset;

    public static CatalogType* TypeRecord(int index) => (CatalogType*)At(Header->Types) + index;

    public static RuntimeType Type(int index) =>
        TypeQueries.AsRuntimeType(((TypeDescriptor**)At(Header->Descriptors))[index]);

    public static nint Function(int index) => Late.IsOpen ? (nint)At(index) : ((nint*)At(Header->Code))[index];

    public static string Text(int offset) => TypeNames.Decode(At(offset));

    public static Blob BlobAt(int offset)
    {
        var blob = new Blob(At(offset), 0);
        int length = offset == 0 ? 0 : blob.ReadNumber();
        return new Blob(blob.Next, length);
    }

    public static RuntimeType[] TypeList(int offset)
    {
        Blob blob = BlobAt(offset);
        var types = new RuntimeType[blob.Left / sizeof(int)];
        for (int i = 0; i < types.Length; i++)
            types[i] = Type(blob.Read<int>());
        return types;
    }
}

[StructLayout(LayoutKind.Sequential)]
struct CatalogType
{
    public int Module, Token, EntryCount, Entries;
}

[StructLayout(LayoutKind.Sequential)]
struct CatalogModule
{
    public int RowCount, Rows, ByToken, IsFramework, AbsentNames;
}

[StructLayout(LayoutKind.Sequential)]
struct Row
{
    public const int HasMembers = 1 << 30;

    public int Token, Parent, Flags, Name, BlobOffset, Extra;

    public readonly Table Table => (Table)(Token >>> 24);
    public readonly Blob Blob => Catalog.BlobAt(BlobOffset);
}

[StructLayout(LayoutKind.Sequential)]
struct CatalogEntry
{
    public const int Initializer = 1, OpenThunk = 2;

    public int Token, Arguments, Code, Boxed, Resolver, Invoker, Offset;
}

[StructLayout(LayoutKind.Sequential)]
struct CatalogMember
{
    public int Type, Token, Arguments, Code;
}

/// <summary>Bytes of the catalog, and a place in them.</summary>
unsafe struct Blob(byte* start, int length)
{
    public byte* Next = start;
    public readonly byte* End = start + length;

    public readonly int Left => (int)(End - Next);
    public readonly ReadOnlySpan<byte> Span => new(Next, Left);

    public T Read<T>() where T : unmanaged
    {
        Next += sizeof(T);
        return ((T*)Next)[-1];
    }

    /// <summary>Moves past so many bytes, and gives the first.</summary>
    public byte* Take(int size) =>
        size >= 0 && size <= Left ? (Next += size) - size : throw new BadImageFormatException();

    /// <summary>ECMA-335 II.23.2.</summary>
    public int ReadNumber()
    {
        int value = *Next++;
        int more = value < 0x80 ? 0 : value < 0xC0 ? 1 : 3;
        for (value &= more == 0 ? 0x7F : more == 1 ? 0x3F : 0x1F; more > 0; more--)
            value = value << 8 | *Next++;
        return value;
    }
}
