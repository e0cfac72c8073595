// Reads the signatures of a dynamic method's locals and indirect calls (ECMA-335 II.23.2).
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>
/// SignatureHelper names most types by their handles, which no signature in an assembly can. One that is malformed
/// throws BadImageFormatException.
/// </summary>
ref struct DynamicSignatureReader(ReadOnlySpan<byte> bytes, RuntimeModule module)
{
    const int Pointer = 0x0f, ByRef = 0x10, ValueType = 0x11, Class = 0x12, Array = 0x14, Instance = 0x15;
    const int FunctionPointer = 0x1b, Vector = 0x1d, Required = 0x1f, Optional = 0x20, Handle = 0x21;
    const int Sentinel = 0x41, Pinned = 0x45;

    // By their codes.
    static readonly Type?[] primitives =
    [
        null, typeof(void), typeof(bool), typeof(char), typeof(sbyte), typeof(byte), typeof(short), typeof(ushort),
        typeof(int), typeof(uint), typeof(long), typeof(ulong), typeof(float), typeof(double), typeof(string),
        null, null, null, null, null, null, null, typeof(TypedReference), null, typeof(nint), typeof(nuint),
        null, null, typeof(object),
    ];

    ReadOnlySpan<byte> rest = bytes;

    public RuntimeType[] ReadLocals(out bool[] pinned)
    {
        var types = new RuntimeType[Take(Math.Min(rest.Length, 1)).IsEmpty ? 0 : ReadCount()];
        pinned = new bool[types.Length];
        for (int i = 0; i < types.Length; i++)
            types[i] = Unsafe.As<RuntimeType>(ReadType(out pinned[i]));
        return types;
    }

    /// <summary>Gives the result, then the parameters.</summary>
    public RuntimeType[] ReadMethod(out int flags)
    {
        flags = Take(1)[0];
        var types = new RuntimeType[ReadCount() + 1];
        for (int i = 0; i < types.Length; i++)
            types[i] = Unsafe.As<RuntimeType>(ReadType(out _));
        return types;
    }

    ReadOnlySpan<byte> Take(int count)
    {
        ReadOnlySpan<byte> taken = count <= rest.Length ? rest[..count] : throw new BadImageFormatException();
        rest = rest[count..];
        return taken;
    }

    int ReadNumber()
    {
        int first = Take(1)[0];
        int number = first < 0x80 ? first : first & 0x3f;
        foreach (byte next in Take(first < 0x80 ? 0 : first < 0xc0 ? 1 : 3))
            number = number << 8 | next;
        return number;
    }

    // Each item takes a byte at least.
    int ReadCount() => ReadNumber() is var count && count <= rest.Length ? count : throw new BadImageFormatException();

    Type ReadType(out bool isPinned)
    {
        RuntimeHelpers.EnsureSufficientExecutionStack();
        isPinned = false;
        int code;
        while ((code = Take(1)[0]) is Required or Optional or Sentinel or Pinned)
        {
            isPinned |= code == Pinned;
            if (code is Required or Optional)
                ReadNumber();
        }
        return code switch
        {
            Handle => Unsafe.As<Type>(Objects.At((nint)BitConverter.ToInt64(Take(sizeof(long))))),
            Class or ValueType => ReadNamed(),
            Pointer => ReadType(out _).MakePointerType(),
            ByRef => ReadType(out _).MakeByRefType(),
            Vector => ReadType(out _).MakeArrayType(),
            Array => ReadArray(),
            Instance => ReadInstance(),
            FunctionPointer => ReadFunctionPointer(),
            _ => code < primitives.Length ? primitives[code] : null,
        } ?? throw new BadImageFormatException();
    }

    Type ReadNamed()
    {
        int coded = ReadNumber();
        int table = (coded & 3) switch { 0 => 0x02, 1 => 0x01, _ => 0x1b };
        return Unsafe.As<Module>(module).ResolveType(table << 24 | coded >> 2);
    }

    Type ReadArray()
    {
        Type array = ReadType(out _).MakeArrayType(ReadNumber());
        // The sizes and the lower bounds are no part of the type.
        for (int list = 0; list < 2; list++)
        {
            for (int count = ReadCount(); count > 0; count--)
                ReadNumber();
        }
        return array;
    }

    Type ReadInstance()
    {
        Type definition = ReadType(out _);
        var arguments = new Type[ReadCount()];
        for (int i = 0; i < arguments.Length; i++)
            arguments[i] = ReadType(out _);
        return definition.MakeGenericType(arguments);
    }

    // To the compiler, it is an address like any other.
    Type ReadFunctionPointer()
    {
        ReadMethod(out _);
        return typeof(nint);
    }
}
