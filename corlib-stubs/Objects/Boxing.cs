// The cases of boxing and unboxing that the importer does not expand in place.
using System;
using System.Diagnostics;
using System.Numerics;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>Boxes of Nullable, and of types that are known only at run time.</summary>
[StackTraceHidden]
static unsafe class Boxing
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static object? BoxNullable<T>(T? value) where T : struct =>
        value.HasValue ? (object)value.GetValueOrDefault() : null;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static T? UnboxNullable<T>(object? value) where T : struct
    {
        if (value is null)
            return null;
        if (value.GetType() != typeof(T))
            CheckCast(value, TypeDescriptor.Of(typeof(T?)));
        return Unsafe.As<byte, T>(ref Objects.Data(value));
    }

    /// <summary>What a variable of the type holds, as an object. See <see cref="Objects.New"/>.</summary>
    public static object? Read(ref byte variable, TypeDescriptor* type)
    {
        if (!type->IsValueType)
            return Unsafe.As<byte, object?>(ref variable);
        if (type->Has(TypeFlags.IsNullable))
            return variable == 0 ? null : Read(ref NullableValue(ref variable, type), type->Element);
        object box = Objects.New(type);
        Bytes.CopyValues(ref Objects.Data(box), ref variable, 1, type);
        return box;
    }

    /// <summary>
    /// Sets a variable of a value type, if the box is of exactly that type, or suits it as a Nullable.
    /// </summary>
    public static bool TryUnbox(object? box, ref byte variable, TypeDescriptor* type)
    {
        if (type->Has(TypeFlags.IsNullable))
        {
            if (box is null)
                Bytes.Clear(ref variable, type->ElementSize);
            else if (TryUnbox(box, ref NullableValue(ref variable, type), type->Element))
                variable = 1;
            else
                return false;
            return true;
        }
        if (box is null || TypeDescriptor.OfObject(box) != type)
            return false;
        Bytes.CopyValues(ref variable, ref Objects.Data(box), 1, type);
        return true;
    }

    [Import("pencil_check_cast")]
    public static extern void CheckCast(object? value, TypeDescriptor* type);

    // The value's offset is its alignment. A Nullable is larger than its value by that alignment, plus any padding at
    // the end. The padding is smaller, so the highest bit of the difference is the offset.
    static ref byte NullableValue(ref byte nullable, TypeDescriptor* type) =>
        ref Unsafe.Add(ref nullable, 1 << BitOperations.Log2(type->ElementSize - type->Element->ElementSize));
}
