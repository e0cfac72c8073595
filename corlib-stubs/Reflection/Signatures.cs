// Turns the signatures of methods, fields and properties into types.
using System;
using System.Collections.Generic;
using System.Reflection;

namespace Pencil;

/// <summary>Reads the signatures of abi/catalog.h.</summary>
unsafe struct SignatureReader(Blob blob, RuntimeType[] typeArguments, RuntimeType[] methodArguments)
{
    public const int Field = 0x06, Generic = 0x10, HasThis = 0x20;

    public Blob Blob = blob;

    /// <summary>Gives the flags, and the number of types that follow.</summary>
    public (int Flags, int Count) ReadHead()
    {
        int flags = Blob.Read<byte>();
        if ((flags & Generic) != 0)
            Blob.ReadNumber();
        return (flags, flags == Field ? 1 : Blob.ReadNumber() + 1);
    }

    public RuntimeType[] ReadTypes(int count)
    {
        var types = new RuntimeType[count];
        for (int i = 0; i < count; i++)
            types[i] = ReadType();
        return types;
    }

    public RuntimeType ReadNamed() =>
        Catalog.Type(Blob.ReadNumber()) ?? throw Failure(Catalog.BlobAt(Blob.ReadNumber()));

    static Exception Failure(Blob reason) => reason.Left == 0
        ? new TypeLoadException("A signature names a type that pencil could not compile.")
        : LoadFailures.Make((LoadFailures.Kind)reason.ReadNumber(), Catalog.Text(reason.ReadNumber()),
            Catalog.Text(reason.ReadNumber()));

    public RuntimeType ReadType()
    {
        switch (Blob.Read<ElementCode>())
        {
            case ElementCode.Class:
                return ReadNamed();
            case ElementCode.GenericInstance:
                return MadeTypes.Instance(ReadNamed(), ReadTypes(Blob.ReadNumber()));
            case ElementCode.TypeParameter:
                return typeArguments[Blob.ReadNumber()];
            case ElementCode.MethodParameter:
                return methodArguments[Blob.ReadNumber()];
            case ElementCode.Pointer:
                return MadeTypes.Holder(TypeKind.Pointer, ReadType());
            case ElementCode.ByRef:
                return MadeTypes.Holder(TypeKind.ByRef, ReadType());
            case ElementCode.Vector:
                return TypeQueries.AsRuntimeType(ArrayCreation.ArrayType(ReadType().Descriptor, 1, isVector: true));
            case ElementCode.Array:
                int rank = Blob.ReadNumber();
                return TypeQueries.AsRuntimeType(ArrayCreation.ArrayType(ReadType().Descriptor, rank, isVector: false));
            case ElementCode.FunctionPointer:
                RuntimeType[] types = ReadTypes(ReadHead().Count);
                return MadeTypes.FunctionPointer([.. types.AsSpan(1), types[0]]);
            default: // A modifier.
                if (Blob.ReadNumber() == 0)
                    Blob.ReadNumber();
                return ReadType();
        }
    }
}

[Alias("System.Signature")]
sealed unsafe class Signature
{
    public RuntimeType[] _arguments = null!;
    public RuntimeType _declaringType = null!;
    public RuntimeType _returnTypeORfieldType = null!;
    public void* _sig;
    public int _csig;
    public int _managedCallingConventionAndArgIteratorFlags;
    public MethodPointer _pMethod;

    [Replace]
    public static bool AreEqual(Signature a, Signature b) =>
        a._managedCallingConventionAndArgIteratorFlags == b._managedCallingConventionAndArgIteratorFlags &&
        a._returnTypeORfieldType == b._returnTypeORfieldType && MadeTypes.AreSame(a._arguments, b._arguments);

    [Replace]
    void Init(void* start, int size, FieldPointer field, MethodPointer method)
    {
        Blob blob = method.m_handle != 0
            ? method.Loaded.Row->Blob
            : field.m_handle != 0 ? field.Loaded.Row->Blob : new Blob((byte*)start, size);
        _pMethod = method;
        _sig = blob.Next;
        _csig = blob.Left;
        SignatureReader reader = Signatures.ReaderOf(this);
        (int flags, int count) = reader.ReadHead();
        _managedCallingConventionAndArgIteratorFlags =
            flags & SignatureReader.HasThis | (int)CallingConventions.Standard;
        _returnTypeORfieldType = reader.ReadType();
        _arguments = reader.ReadTypes(count - 1);
    }

    [Replace]
    Type[] GetCustomModifiers(int position, bool areRequired)
    {
        SignatureReader reader = Signatures.ReaderOf(this);
        reader.ReadHead();
        reader.ReadTypes(position);
        var modifiers = new List<Type>();
        for (ElementCode code; (code = reader.Blob.Read<ElementCode>()) >= ElementCode.RequiredModifier;)
        {
            RuntimeType modifier = reader.ReadNamed();
            if (code == ElementCode.RequiredModifier == areRequired)
                modifiers.Insert(0, modifier.AsType);
        }
        return modifiers.ToArray();
    }
}

static unsafe class Signatures
{
    public static SignatureReader ReaderOf(Signature signature) =>
        new(new Blob((byte*)signature._sig, signature._csig), LoadedType.Of(signature._declaringType).Arguments,
            signature._pMethod.m_handle == 0 ? [] : signature._pMethod.Loaded.Arguments);
}
