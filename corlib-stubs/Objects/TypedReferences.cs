// TypedReference, and the opcode that reads one.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Pencil;

[StackTraceHidden]
static class TypedReferences
{
    /// <summary>refanyval</summary>
    public static void CheckType(Type actual, Type wanted)
    {
        if ((object)actual != wanted)
            throw new InvalidCastException();
    }
}

[Alias("System.TypedReference")]
unsafe ref struct TypedReferenceAlias
{
    public ref byte _value;
    nint _type;

    [Replace]
    public static object? ToObject(TypedReferenceAlias value)
    {
        var type = (TypeDescriptor*)value._type;
        if (type == null)
            throw new ArgumentNullException(nameof(value), SR.GetResourceString("ArgumentNull_TypedRefType"));
        if (type->IsPointer)
            return Unsafe.As<byte, nuint>(ref value._value);
        Intrinsics.MayMakeObjects();
        return Boxing.Read(ref value._value, type);
    }
}
