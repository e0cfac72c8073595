// Turns the signatures of methods, fields and properties into types.
using System;
using System.Collections.Generic;
using System.Reflection;

namespace Pencil;

/// <summary>
/// Reads the signatures of abi/catalog.h. Those of an open program are as in the metadata, so the late compiler reads
/// their types, in terms of the module of <paramref name="owner"/>.
/// </summary>
unsafe struct SignatureReader(Blob blob, LoadedType? owner, RuntimeType[] typeArguments, RuntimeType[] methodArguments)
{
    public const int Field = 0x06, Generic = 0x10, HasThis = 0x20, ExplicitThis = 0x40;

    public Blob Blob = blob;

    public SignatureReader(Blob blob, LoadedType owner, RuntimeType[] methodArguments)
        : this(blob, owner, owner.Arguments, methodArguments)
    {
    }

    /// <summary>Each of the things that are counted takes a byte at least.</summary>
    public int ReadCount() =>
        Blob.ReadNumber() is var count && (!Late.IsOpen || count <= Blob.Left)
            ? count
            : throw new BadImageFormatException();

    public readonly RuntimeType Resolve(int token) => owner!.Module.TypeOf(token, typeArguments, methodArguments);

    /// <summary>Gives the flags, and the number of types that follow.</summary>
    public (int Flags, int Count) ReadHead()
    {
        int flags = Blob.Read<byte>();
        if ((flags & Generic) != 0)
            Blob.ReadNumber();
        return (flags, flags == Field ? 1 : ReadCount() + 1);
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
        if (Late.IsOpen)
            return LateMetadata.ReadType(owner!.Module.Native, ref Blob, typeArguments, methodArguments);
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
sealed unsafe partial class Signature
{
    public RuntimeType[] _arguments = null!;
    public RuntimeType _declaringType = null!;
    public RuntimeType _returnTypeORfieldType = null!;
    public void* _sig;
    public int _csig;
    public int _managedCallingConventionAndArgIteratorFlags;
    public MethodPointer _pMethod;

    // They are compared as they are written, so a generic parameter equals only that of the same position.
    [Replace]
    public static bool AreEqual(Signature a, Signature b)
    {
        RuntimeType[] ofA = LoadedType.Of(a._declaringType).Definition.Arguments;
        RuntimeType[] ofB = LoadedType.Of(b._declaringType).Definition.Arguments;
        RuntimeType[] parameters = ofA.Length > ofB.Length ? ofA : ofB;
        return a._managedCallingConventionAndArgIteratorFlags == b._managedCallingConventionAndArgIteratorFlags &&
            MadeTypes.AreSame(Signatures.TypesWith(a, parameters), Signatures.TypesWith(b, parameters));
    }

    [Replace]
    void Init(void* start, int size, FieldPointer field, MethodPointer method)
    {
        Blob blob = method.m_handle != 0
            ? method.Loaded.Row->Blob
            : field.m_handle != 0 ? field.Loaded.Row->Blob : new Blob((byte*)start, size);
        _pMethod = method;
        _sig = blob.Next;
        _csig = blob.Left;
        const int KindMask = 0x0f, HasVariableArguments = 0x05;
        CallingConventions convention =
            (*blob.Next & KindMask) == HasVariableArguments ? CallingConventions.VarArgs : CallingConventions.Standard;
        _managedCallingConventionAndArgIteratorFlags =
            *blob.Next & (SignatureReader.HasThis | SignatureReader.ExplicitThis) | (int)convention;
        SignatureReader reader = Signatures.ReaderOf(this);
        RuntimeType[] types = method.m_handle != 0 ? method.Loaded.Types : reader.ReadTypes(reader.ReadHead().Count);
        _returnTypeORfieldType = types[0];
        _arguments = new RuntimeType[types.Length - 1];
        Array.Copy(types, 1, _arguments, 0, _arguments.Length);
    }

    [Replace]
    Type[] GetCustomModifiers(int position, bool areRequired)
    {
        if (Late.IsOpen)
            return GetCustomModifiersAtOffset(GetParameterOffset(position), areRequired);
        if (_declaringType.Descriptor->IsArray)
            return [];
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
    /// <summary>For that of a property, with other type arguments than its type has.</summary>
    public static RuntimeType[] TypesWith(Signature signature, RuntimeType[] typeArguments)
    {
        var reader = new SignatureReader(
            RawSignatures.From(signature, 0), LoadedType.Of(signature._declaringType), typeArguments, []);
        return reader.ReadTypes(reader.ReadHead().Count);
    }

    public static SignatureReader ReaderOf(Signature signature) =>
        new(new Blob((byte*)signature._sig, signature._csig), LoadedType.Of(signature._declaringType),
            signature._pMethod.m_handle == 0 ? [] : signature._pMethod.Loaded.Arguments);
}
