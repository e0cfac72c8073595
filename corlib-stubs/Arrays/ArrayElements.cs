// Reads and writes an element of an array whose type is known only at run time.
using System;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>Elements as objects, for GetValue and SetValue. The position is already checked.</summary>
static unsafe class ArrayElements
{
    public static object? Get(Array array, nint position)
    {
        Intrinsics.MayBoxElements();
        return Boxing.Read(ref Arrays.Element(array, position), BoxableElementType(array));
    }

    public static void Set(Array array, nint position, object? value)
    {
        TypeDescriptor* type = BoxableElementType(array);
        ref byte element = ref Arrays.Element(array, position);
        if (!type->IsValueType)
        {
            if (value is not null && !TypeQueries.IsAssignable(TypeDescriptor.OfObject(value), type) &&
                !DynamicCasts.Agrees(value, TypeDescriptor.AsType(type)))
                throw CannotStore();
            Unsafe.As<byte, object?>(ref element) = value;
        }
        else if (value is null)
            Bytes.Clear(ref element, type->ElementSize);
        else if (!Boxing.TryUnbox(value, ref element, type))
            Widen(value, ref element, type);
    }

    static void Widen(object value, ref byte element, TypeDescriptor* type)
    {
        TypeDescriptor* given = TypeDescriptor.OfObject(value);
        if (!given->HoldsPrimitive || !type->HoldsPrimitive || type->Has(TypeFlags.IsEnum))
            throw CannotStore();
        if (given->Code == type->Code)
            Bytes.CopyValues(ref element, ref Objects.Data(value), 1, type);
        else if (ArrayHelpers.CanPrimitiveWiden(given->Code, type->Code))
            InvokeUtils.PrimitiveWiden(ref Objects.Data(value), ref element, given->Code, type->Code);
        else
            throw new ArgumentException(SR.GetResourceString("Arg_PrimWiden"));
    }

    static TypeDescriptor* BoxableElementType(Array array)
    {
        TypeDescriptor* type = Arrays.ElementType(array);
        return type->IsPointer ? throw new NotSupportedException(SR.GetResourceString("Arg_TypeNotSupported")) : type;
    }

    static InvalidCastException CannotStore() => new(SR.GetResourceString("InvalidCast_StoreArrayElement"));
}

[Alias("System.Reflection.InvokeUtils")]
static class InvokeUtils
{
    public static extern void PrimitiveWiden(ref byte from, ref byte to, ElementCode fromCode, ElementCode toCode);
}
