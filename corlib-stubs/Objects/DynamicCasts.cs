// Casts and interface calls on an object that decides at run time which interfaces it has.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Pencil;

/// <summary>
/// Asks an IDynamicInterfaceCastable about an interface that its class lacks. See frontend/import/dynamic-casts.h.
/// </summary>
[StackTraceHidden]
static unsafe class DynamicCasts
{
    /// <summary>
    /// Whether the object claims the interface. False, without asking, for any other kind of object or type.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool Agrees(object? value, Type type) =>
        value is IDynamicInterfaceCastable castable && Ask(castable, type, false);

    /// <summary>
    /// Returns what the ordinary check of a cast should test: null, which always passes, if the object claims the
    /// interface, and otherwise the object.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static object? UnlessCast(object? value, Type type) =>
        value is IDynamicInterfaceCastable castable && Ask(castable, type, true) ? null : value;

    /// <summary>Likewise for a store into the array.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static object? UnlessStored(object? value, Array array) =>
        value is IDynamicInterfaceCastable castable &&
            Ask(castable, TypeDescriptor.AsType(Arrays.ElementType(array)), false)
            ? null
            : value;

    public static Type ImplementationOf(object value, Type type) =>
        Type.GetTypeFromHandle(
            Unsafe.As<IDynamicInterfaceCastable>(value).GetInterfaceImplementation(type.TypeHandle))
        ?? throw new InvalidCastException(
            Messages.Format(SR.GetResourceString("InvalidCast_FromTo"), [value.GetType(), type]));

    /// <summary>Throws, as the program has no such implementation of the interface.</summary>
    public static nint Refuse(Type implementation, Type type)
    {
        TypeDescriptor* descriptor = TypeDescriptor.Of(implementation);
        if (!Late.IsOpen && descriptor->Has(TypeFlags.IsMadeAtRunTime))
            throw Objects.Missing("the code of " + TypeNames.Text(descriptor));
        throw new InvalidOperationException(
            descriptor->Kind != TypeKind.Interface
                ? Messages.Format(SR.GetResourceString("IDynamicInterfaceCastable_NotInterface"), [implementation])
                : TypeQueries.IsReferenceAssignable(descriptor, TypeDescriptor.Of(type))
                ? Messages.Format(SR.GetResourceString("IDynamicInterfaceCastable_MissingImplementationAttribute"),
                                  [implementation, nameof(DynamicInterfaceCastableImplementationAttribute)])
                : Messages.Format(SR.GetResourceString("IDynamicInterfaceCastable_DoesNotImplementRequested"),
                    [implementation, type]));
    }

    static bool Ask(IDynamicInterfaceCastable castable, Type type, bool throws)
    {
        TypeDescriptor* wanted = TypeDescriptor.Of(type);
        if (wanted->Kind != TypeKind.Interface ||
            TypeQueries.IsReferenceAssignable(TypeDescriptor.OfObject(castable), wanted))
            return false;
        return castable.IsInterfaceImplemented(type.TypeHandle, throws);
    }
}
