using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>Passes structs to and from native memory. Only those that need no conversion are supported.</summary>
static unsafe class Marshalling
{
    [ThreadStatic]
    public static int LastError;

    public static int SizeOf(TypeDescriptor* type)
    {
        if (type->IsPointer)
            return sizeof(nint);
        if (!HasLayout(type))
            throw new ArgumentException("Type '" + TypeNames.Text(type) + "' cannot be marshaled as an unmanaged structure; no meaningful size or offset can be computed.");
        return type->Code switch
        {
            ElementCode.Boolean => sizeof(int),
            ElementCode.Char or ElementCode.Void => sizeof(byte),
            _ => (int)PlainSize(type),
        };
    }

    /// <summary>How many bytes to copy. The argument is named in the exception for a type that has no native form.</summary>
    public static nuint SizeToCopy(TypeDescriptor* type, string argument) =>
        HasLayout(type) ? PlainSize(type) : throw new ArgumentException(SR.GetResourceString("Argument_MustHaveLayoutOrBeBlittable"), argument);

    public static TypeDescriptor* NonGeneric(Type type, string argument)
    {
        if ((object)type is not RuntimeType)
            throw new ArgumentException(SR.GetResourceString("Argument_MustBeRuntimeType"), argument);
        if (type.IsGenericType)
            throw new ArgumentException(SR.GetResourceString("Argument_NeedNonGenericType"), argument);
        return TypeDescriptor.Of(type);
    }

    static bool HasLayout(TypeDescriptor* type) =>
        TypeQueries.IsNamed(type) && (TypeQueries.Attributes(type) & TypeAttributes.LayoutMask) != TypeAttributes.AutoLayout;

    static uint PlainSize(TypeDescriptor* type)
    {
        bool isNumber = type->HoldsPrimitive && type->Code is not (ElementCode.Boolean or ElementCode.Char);
        if (!isNumber && !type->Has(TypeFlags.IsBlittable))
            throw new NotSupportedException("pencil marshals only structs of numbers, enums and pointers, and " + TypeNames.Text(type) + " is not one.");
        return type->ElementSize;
    }
}

[Alias("System.Runtime.InteropServices.Marshal")]
static unsafe class MarshalAlias
{
    [Replace]
    public static int GetLastPInvokeError() => Marshalling.LastError;

    [Replace]
    public static void SetLastPInvokeError(int error) => Marshalling.LastError = error;

    [Replace]
    public static bool IsPinnable(object? value) => value is null || !TypeDescriptor.OfObject(value)->Has(TypeFlags.HasReferences);

    [Replace]
    public static int SizeOfHelper(RuntimeType type, bool throwIfNotMarshalable) => Marshalling.SizeOf(type.Descriptor);

    [Replace]
    public static void StructureToPtr(object structure, nint ptr, bool fDeleteOld)
    {
        ArgumentNullException.ThrowIfNull((void*)ptr, nameof(ptr));
        ArgumentNullException.ThrowIfNull(structure);
        if (structure.GetType().IsGenericType)
            throw new ArgumentException(SR.GetResourceString("Argument_NeedNonGenericObject"), nameof(structure));
        Bytes.CopyPlain(ref *(byte*)ptr, ref Objects.Data(structure), Marshalling.SizeToCopy(TypeDescriptor.OfObject(structure), nameof(structure)));
    }

    [Replace]
    public static void PtrToStructureHelper(nint ptr, object structure, bool allowValueClasses)
    {
        TypeDescriptor* type = TypeDescriptor.OfObject(structure);
        if (type->IsValueType && !allowValueClasses)
            throw new ArgumentException(SR.GetResourceString("Argument_StructMustNotBeValueClass"), nameof(structure));
        Bytes.CopyPlain(ref Objects.Data(structure), ref *(byte*)ptr, Marshalling.SizeToCopy(type, nameof(structure)));
    }

    [Replace]
    public static object? PtrToStructure(nint ptr, Type structureType)
    {
        ArgumentNullException.ThrowIfNull(structureType);
        if (ptr == 0)
            return null;
        TypeDescriptor* type = Marshalling.NonGeneric(structureType, nameof(structureType));
        Marshalling.SizeToCopy(type, "structure");
        Intrinsics.MayMakeObjects();
        return Boxing.Read(ref *(byte*)ptr, type);
    }

    [Replace]
    public static T? PtrToStructure<T>(nint ptr)
    {
        if (ptr == 0)
            return (T?)(object?)null;
        Marshalling.SizeToCopy(Marshalling.NonGeneric(typeof(T), nameof(T)), "structure");
        return Unsafe.ReadUnaligned<T>((void*)ptr);
    }

    // Such a struct owns nothing, so only the checks are left.
    [Replace]
    public static void DestroyStructure(nint ptr, Type structuretype)
    {
        ArgumentNullException.ThrowIfNull((void*)ptr, nameof(ptr));
        ArgumentNullException.ThrowIfNull(structuretype);
        Marshalling.SizeToCopy(Marshalling.NonGeneric(structuretype, nameof(structuretype)), nameof(structuretype));
    }
}
