// Finds places in the signatures of an open program, which are ECMA-335's own (II.23.2). Custom modifiers need that.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Pencil;

static unsafe class RawSignatures
{
    public const byte Sentinel = 0x41, Pinned = 0x45;

    public static Blob From(Signature signature, int offset) =>
        new((byte*)signature._sig + offset, signature._csig - offset);

    public static int ReadToken(ref Blob blob)
    {
        int coded = blob.ReadNumber();
        return (int)((coded & 3) switch { 0 => Table.TypeDef, 1 => Table.TypeRef, _ => Table.TypeSpec }) << 24 |
            coded >> 2;
    }

    /// <summary>An array's sizes, then its lower bounds.</summary>
    public static void SkipBounds(ref Blob blob)
    {
        for (int list = 0; list < 2; list++)
        {
            for (int left = blob.ReadNumber(); left > 0 && blob.Left > 0; left--)
                blob.ReadNumber();
        }
    }

    public static void SkipModifiers(ref Blob blob)
    {
        while (IsAtModifier(blob))
        {
            blob.Next++;
            blob.ReadNumber();
        }
    }

    /// <summary>Moves from the head of a signature to one of its types. The result is the first.</summary>
    public static void SkipToParameter(ref Blob blob, int position)
    {
        var reader = new SignatureReader(blob, null, [], []);
        if (position >= reader.ReadHead().Count)
            throw new ArgumentException(null, nameof(position));
        blob.Next = reader.Blob.Next;
        SkipTypes(ref blob, position);
    }

    /// <summary>Moves from a type to one of those that it is made of. False if it has none.</summary>
    public static bool SkipToPart(ref Blob blob, int position)
    {
        SkipModifiers(ref blob);
        switch ((ElementCode)(*blob.Take(1)))
        {
            case ElementCode.FunctionPointer:
                SkipToParameter(ref blob, position);
                return true;
            case ElementCode.GenericInstance:
                SkipTypes(ref blob, 1);
                blob.ReadNumber();
                SkipTypes(ref blob, position);
                return true;
            case var code:
                return code is ElementCode.Array or ElementCode.Vector or ElementCode.Pointer or ElementCode.ByRef;
        }
    }

    public static Type[] Modifiers(SignatureReader reader, bool areRequired)
    {
        var modifiers = new List<Type>();
        while (IsAtModifier(reader.Blob))
        {
            bool isRequired = reader.Blob.Read<ElementCode>() == ElementCode.RequiredModifier;
            int token = ReadToken(ref reader.Blob);
            if (isRequired == areRequired)
                modifiers.Insert(0, reader.Resolve(token).AsType);
        }
        return modifiers.ToArray();
    }

    static bool IsAtModifier(Blob blob) =>
        blob.Left > 0 && (ElementCode)(*blob.Next) is ElementCode.RequiredModifier or ElementCode.OptionalModifier;

    static void SkipTypes(ref Blob blob, int count)
    {
        RuntimeHelpers.EnsureSufficientExecutionStack();
        for (; count > 0; count--)
        {
            SkipModifiers(ref blob);
            switch ((ElementCode)(*blob.Take(1)))
            {
                case ElementCode.Pointer or ElementCode.ByRef or ElementCode.Vector or (ElementCode)Sentinel:
                    count++;
                    break;
                case ElementCode.Class or ElementCode.ValueType:
                case ElementCode.TypeParameter or ElementCode.MethodParameter:
                    blob.ReadNumber();
                    break;
                case ElementCode.GenericInstance:
                    SkipTypes(ref blob, 1);
                    SkipTypes(ref blob, blob.ReadNumber());
                    break;
                case ElementCode.FunctionPointer:
                    if ((*blob.Take(1) & SignatureReader.Generic) != 0)
                        blob.ReadNumber();
                    SkipTypes(ref blob, blob.ReadNumber() + 1);
                    break;
                case ElementCode.Array:
                    SkipTypes(ref blob, 1);
                    blob.ReadNumber();
                    SkipBounds(ref blob);
                    break;
            }
        }
    }
}

sealed unsafe partial class Signature
{
    [Replace]
    int GetParameterOffset(int position)
    {
        Intrinsics.NeedsLateCompiler("a modified type");
        Blob blob = RawSignatures.From(this, 0);
        if (_pMethod.m_handle != 0 && _pMethod.Loaded.Owner.Type.Descriptor->IsArray)
            return _csig;
        RawSignatures.SkipToParameter(ref blob, position);
        return _csig - blob.Left;
    }

    [Replace]
    int GetTypeParameterOffset(int offset, int position)
    {
        Blob blob = RawSignatures.From(this, offset);
        return offset >= 0 && blob.Left > 0 && RawSignatures.SkipToPart(ref blob, position) ? _csig - blob.Left : -1;
    }

    [Replace]
    SignatureConvention GetCallingConventionFromFunctionPointerAtOffset(int offset)
    {
        if (offset < 0)
            return 0;
        Blob blob = RawSignatures.From(this, offset);
        RawSignatures.SkipModifiers(ref blob);
        return (SignatureConvention)blob.Take(2)[1];
    }

    [Replace]
    Type[] GetCustomModifiersAtOffset(int offset, bool areRequired)
    {
        SignatureReader reader = Signatures.ReaderOf(this);
        reader.Blob.Next += offset;
        return offset < 0 || !Late.IsOpen ? [] : RawSignatures.Modifiers(reader, areRequired);
    }
}

[Alias("System.Reflection.SignatureCallingConvention")]
enum SignatureConvention : byte;
