// Making, cloning and hashing objects of any type, for Object and RuntimeHelpers.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Pencil;

/// <summary>Objects as memory. They never move, so an address holds for as long as the object lives.</summary>
static unsafe partial class Objects
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static nint AddressOf(object? value) => Unsafe.As<object?, nint>(ref value);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static object At(nint address) => Unsafe.As<nint, object>(ref address);

    /// <summary>The first byte after the header.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ref byte Data(object value) => ref Unsafe.As<RawData>(value).Data;

    [Import("pencil_clone")]
    public static extern object Clone(object value);

    /// <summary>
    /// A zeroed object. The caller declares what it may make with one of the <c>Intrinsics.May</c> calls.
    /// </summary>
    public static object New(TypeDescriptor* type)
    {
        // Without the flag the type has no virtual methods.
        if (!type->Has(TypeFlags.IsConstructed))
        {
            if (!Late.IsOpen)
                throw Missing("the objects of " + TypeNames.Text(type));
            Late.PrepareType(type);
        }
        return Allocate(type);
    }

    /// <summary>Only a program that was built with --closed, and drew a warning, can lack something.</summary>
    public static NotSupportedException Missing(string what) =>
        new("pencil did not keep " + what + ". Build without --closed, or name the type in a file for --keep.");

    /// <summary>Why no object of the type can be made without a constructor, or null if one can.</summary>
    public static string? ObstacleToNew(TypeDescriptor* type)
    {
        if (type->Kind == TypeKind.Interface)
            return SR.GetResourceString("Acc_CreateInterface");
        if (type->Kind > TypeKind.Value || type->Code == ElementCode.Void || type->Has(TypeFlags.IsDelegate))
            return SR.GetResourceString("NotSupported_Type");
        if (type == TypeDescriptor.Of(typeof(string)))
            return SR.GetResourceString("Argument_NoUninitializedStrings");
        if (type->Has(TypeFlags.IsAbstract))
            return SR.GetResourceString("Acc_CreateAbst");
        return type->Has(TypeFlags.IsOpen) ? SR.GetResourceString("Acc_CreateGeneric") : null;
    }

    [Import("pencil_new_object")]
    public static extern object Allocate(TypeDescriptor* type);
}

[Alias("System.Runtime.CompilerServices.RawData")]
sealed class RawData
{
    public byte Data;
}

[Alias("System.Object")]
sealed class ObjectAlias
{
    [Replace]
    public new object MemberwiseClone() => Objects.Clone(this);
}

[Alias("System.Runtime.CompilerServices.RuntimeHelpers")]
static unsafe class ObjectHelpers
{
    // Objects never move, so the hash comes from the address. Programs expect it to be above zero, as on CoreCLR.
    [Replace]
    public static int GetHashCode(object? value) =>
        value is null ? 0 : (int)((ulong)Objects.AddressOf(value) * 0x9E3779B97F4A7C15 >> 38) + 1;

    [Replace]
    public static int TryGetHashCode(object? value) => GetHashCode(value);

    [Replace]
    public static new bool Equals(object? a, object? b)
    {
        if (a == b)
            return true;
        if (a is null || b is null)
            return false;
        TypeDescriptor* type = TypeDescriptor.OfObject(a);
        return type->IsValueType && type == TypeDescriptor.OfObject(b) &&
               Bytes.AreEqual(ref Objects.Data(a), ref Objects.Data(b), type->ElementSize);
    }

    [Replace]
    public static object? GetObjectValue(object? value)
    {
        if (value is null)
            return null;
        TypeDescriptor* type = TypeDescriptor.OfObject(value);
        return type->IsValueType && !type->HoldsPrimitive ? Objects.Clone(value) : value;
    }

    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool ObjectHasComponentSize(object value)
    {
        TypeDescriptor* type = TypeDescriptor.OfObject(value);
        return type->ElementSize != 0 && type->Kind != TypeKind.Value;
    }

    [Replace]
    public static void RunClassConstructor(RuntimeTypeHandle type) =>
        Activation.RunStaticConstructor(Type.GetTypeFromHandle(type) ??
            throw new ArgumentException(SR.GetResourceString("InvalidOperation_HandleIsNotInitialized"), nameof(type)));

    [Replace]
    public static void PrepareDelegate(Delegate? value) { }

    [Replace]
    public static int SizeOf(RuntimeTypeHandle type)
    {
        TypeDescriptor* descriptor =
            TypeDescriptor.Of(Type.GetTypeFromHandle(type) ?? throw new ArgumentNullException(nameof(type)));
        if (descriptor->Has(TypeFlags.IsOpen) || descriptor->Code == ElementCode.Void)
            throw new ArgumentException(SR.GetResourceString("Arg_TypeNotSupported"));
        return descriptor->IsValueType ? (int)descriptor->ElementSize : sizeof(nint);
    }

    // Types are never unloaded, so the memory is never freed.
    [Replace]
    public static nint AllocateTypeAssociatedMemory(Type type, int size)
    {
        if ((object)type is not RuntimeType)
            throw new ArgumentException(SR.GetResourceString("Arg_MustBeType"), nameof(type));
        ArgumentOutOfRangeException.ThrowIfNegative(size);
        return (nint)NativeMemory.AllocZeroed((nuint)size);
    }
}
