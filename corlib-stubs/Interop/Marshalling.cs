// The members of Marshal that convert structures and delegates, over the forms of NativeForms.cs.
using System;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>Finds the native forms that Marshal needs for a type that is known only at run time.</summary>
static unsafe class Marshalling
{
    [ThreadStatic]
    public static int LastError;

    public static int SizeOf(Type type)
    {
        TypeDescriptor* descriptor = TypeDescriptor.Of(type);
        NativeForm spare;
        return descriptor->IsPointer ? sizeof(nint)
            : descriptor->Code == ElementCode.Void ? 1
            : descriptor->Code == ElementCode.Boolean && descriptor->HoldsPrimitive && !type.IsEnum ? sizeof(int)
            : descriptor->Code == ElementCode.Char && !type.IsEnum ? sizeof(byte)
            : Measurable(Find(type, &spare), type)->Size;
    }

    public static NativeForm* Measurable(NativeForm* form, Type type) =>
        form != null && form->IsMeasurable != 0 ? form : throw NoSize(type);

    public static ArgumentException NoSize(Type type) =>
        new("Type '" + TypeNames.Text(TypeDescriptor.Of(type)) +
            "' cannot be marshaled as an unmanaged structure; no meaningful size or offset can be computed.");

    public static NativeForm* Copyable(NativeForm* form, string argument) =>
        form != null
            ? form
            : throw new ArgumentException(SR.GetResourceString("Argument_MustHaveLayoutOrBeBlittable"), argument);

    /// <summary>
    /// The type's form, or null if it has none. If the compiler wrote no form but the type is plain memory, a form is
    /// made in <paramref name="spare"/>.
    /// </summary>
    public static NativeForm* Find(Type type, NativeForm* spare)
    {
        NativeForm* form = NativeForms.FindLayout(type);
        TypeDescriptor* descriptor = TypeDescriptor.Of(type);
        bool isNumber = type.IsPrimitive && descriptor->Code is not (ElementCode.Boolean or ElementCode.Char);
        if (form != null || !(isNumber || descriptor->Has(TypeFlags.IsBlittable)))
            return form;
        *spare = new NativeForm
        {
            ToNative = &PlainForm.ToNative,
            ToManaged = &PlainForm.ToManaged,
            Size = (int)descriptor->ElementSize,
            IsMeasurable = 1
        };
        return spare;
    }

    public static Type NonGeneric(Type type, string argument)
    {
        if ((object)type is not RuntimeType)
            throw new ArgumentException(SR.GetResourceString("Argument_MustBeRuntimeType"), argument);
        if (type.IsGenericType)
            throw new ArgumentException(SR.GetResourceString("Argument_NeedNonGenericType"), argument);
        return type;
    }

    public static void Write(NativeForm* form, Type type, ref byte fields, nint native, bool releasesOld)
    {
        if (type.IsGenericType)
            throw new ArgumentException(SR.GetResourceString("Argument_NeedNonGenericObject"), "structure");
        Copyable(form, "structure");
        if (releasesOld)
            NativeForms.Release(form, ref fields, (byte*)native);
        NativeForms.Overwrite(form, ref fields, (byte*)native);
    }

    public static void Destroy(NativeForm* form, nint native)
    {
        NativeForms.Release(Copyable(form, "structuretype"), ref Unsafe.NullRef<byte>(), (byte*)native);
        if (form->Release != null)
            Bytes.Clear(ref *(byte*)native, (nuint)form->Size);
    }

    public static nint OffsetOf(NativeForm* form, Type type, string fieldName)
    {
        ArgumentNullException.ThrowIfNull(fieldName, "name");
        for (NativeForm* field = Measurable(form, type)->Element; field != null; field = field->Next)
        {
            if (Unsafe.As<string>(Objects.At(field->Name)) == fieldName)
                return field->NativeOffset;
        }
        throw new ArgumentException(
            Messages.Format(SR.GetResourceString("Argument_OffsetOfFieldNotFound"), [type.FullName]),
            nameof(fieldName));
    }

    public static NativeForm* OfDelegate(NativeForm* form, Type type, string argument)
    {
        if (type.IsGenericType)
            throw new ArgumentException(SR.GetResourceString("Argument_NeedNonGenericType"), argument);
        if (type.BaseType != typeof(MulticastDelegate))
            throw new ArgumentException(SR.GetResourceString("Arg_MustBeDelegate"), argument);
        return form != null
            ? form
            : throw new NotSupportedException(
                "pencil cannot marshal a delegate of type " + TypeNames.Text(TypeDescriptor.Of(type)) + ".");
    }

    public static nint PointerFor(NativeForm* form, object target)
    {
        nint pointer = 0;
        NativeForms.ToNative(
            OfDelegate(form, target.GetType(), "delegate"), ref Unsafe.As<object, byte>(ref target), (byte*)&pointer);
        return pointer;
    }

    public static Delegate DelegateFor(NativeForm* form, nint pointer)
    {
        Delegate? result = null;
        NativeForms.ToManaged(form, ref Unsafe.As<Delegate?, byte>(ref result), (byte*)&pointer);
        return result!;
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
    public static bool IsPinnable(object? value) =>
        value is null || !TypeDescriptor.OfObject(value)->Has(TypeFlags.HasReferences);

    [Replace]
    public static int SizeOfHelper(RuntimeType type, bool throwIfNotMarshalable) =>
        Marshalling.SizeOf(Unsafe.As<Type>(type));

    [Replace]
    public static int SizeOf<T>()
    {
        if (typeof(T).IsGenericType)
            Marshalling.NonGeneric(typeof(T), nameof(T));
        return NativeForms.SizeOf<T>() >= 0 ? NativeForms.SizeOf<T>() : throw Marshalling.NoSize(typeof(T));
    }

    [Replace]
    public static int SizeOf<T>(T structure)
    {
        if (typeof(T).IsValueType && NativeForms.SizeOf<T>() >= 0)
            return NativeForms.SizeOf<T>();
        ArgumentNullException.ThrowIfNull(structure);
        return Marshalling.SizeOf(structure.GetType());
    }

    [Replace]
    public static nint OffsetOf(Type t, string fieldName)
    {
        ArgumentNullException.ThrowIfNull(t);
        return Marshalling.OffsetOf(NativeForms.FindLayout(t), t, fieldName);
    }

    [Replace]
    public static nint OffsetOf<T>(string fieldName) => Marshalling.OffsetOf(NativeForms.Of<T>(), typeof(T), fieldName);

    [Replace]
    public static void StructureToPtr(object structure, nint ptr, bool fDeleteOld)
    {
        ArgumentNullException.ThrowIfNull((void*)ptr, nameof(ptr));
        ArgumentNullException.ThrowIfNull(structure);
        NativeForm spare;
        Marshalling.Write(Marshalling.Find(structure.GetType(), &spare), structure.GetType(),
            ref Objects.Data(structure), ptr, fDeleteOld);
    }

    [Replace]
    public static void StructureToPtr<T>(T structure, nint ptr, bool fDeleteOld)
    {
        ArgumentNullException.ThrowIfNull((void*)ptr, nameof(ptr));
        if (typeof(T).IsValueType && Nullable.GetUnderlyingType(typeof(T)) is null)
            Marshalling.Write(NativeForms.Of<T>(), typeof(T), ref Unsafe.As<T, byte>(ref structure), ptr, fDeleteOld);
        else
            StructureToPtr((object)structure!, ptr, fDeleteOld);
    }

    [Replace]
    public static void PtrToStructureHelper(nint ptr, object structure, bool allowValueClasses)
    {
        if (TypeDescriptor.OfObject(structure)->IsValueType && !allowValueClasses)
            throw new ArgumentException(SR.GetResourceString("Argument_StructMustNotBeValueClass"), nameof(structure));
        NativeForm spare;
        NativeForms.ToManaged(Marshalling.Copyable(Marshalling.Find(structure.GetType(), &spare), nameof(structure)),
            ref Objects.Data(structure), (byte*)ptr);
    }

    [Replace]
    public static object? PtrToStructure(nint ptr, Type structureType)
    {
        ArgumentNullException.ThrowIfNull(structureType);
        if (ptr == 0)
            return null;
        NativeForm spare;
        NativeForm* form = Marshalling.Copyable(
            Marshalling.Find(Marshalling.NonGeneric(structureType, nameof(structureType)), &spare), "structure");
        Intrinsics.MayMakeObjects();
        object structure = Objects.New(TypeDescriptor.Of(structureType));
        NativeForms.ToManaged(form, ref Objects.Data(structure), (byte*)ptr);
        return structure;
    }

    [Replace]
    public static T? PtrToStructure<T>(nint ptr)
    {
        if (ptr == 0)
            return (T?)(object?)null;
        Marshalling.NonGeneric(typeof(T), nameof(T));
        T? structure = typeof(T).IsValueType ? default : (T)SafeHandleForm.Construct<T>();
        ref byte fields = ref typeof(T).IsValueType
            ? ref Unsafe.As<T?, byte>(ref structure)
            : ref Objects.Data(structure!);
        NativeForms.ToManaged(Marshalling.Copyable(NativeForms.Of<T>(), nameof(structure)), ref fields, (byte*)ptr);
        return structure;
    }

    [Replace]
    public static void DestroyStructure(nint ptr, Type structuretype)
    {
        ArgumentNullException.ThrowIfNull((void*)ptr, nameof(ptr));
        ArgumentNullException.ThrowIfNull(structuretype);
        NativeForm spare;
        Marshalling.Destroy(
            Marshalling.Find(Marshalling.NonGeneric(structuretype, nameof(structuretype)), &spare), ptr);
    }

    [Replace]
    public static void DestroyStructure<T>(nint ptr)
    {
        ArgumentNullException.ThrowIfNull((void*)ptr, nameof(ptr));
        Marshalling.NonGeneric(typeof(T), "structuretype");
        Marshalling.Destroy(NativeForms.Of<T>(), ptr);
    }

    [Replace]
    public static nint GetFunctionPointerForDelegateInternal(Delegate d) =>
        Marshalling.PointerFor(NativeForms.FindDelegate(d.GetType()), d);

    [Replace]
    public static nint GetFunctionPointerForDelegate<TDelegate>(TDelegate d)
    {
        ArgumentNullException.ThrowIfNull(d);
        bool isExact = typeof(MulticastDelegate).IsAssignableFrom(typeof(TDelegate)) &&
            typeof(TDelegate) != typeof(MulticastDelegate);
        return isExact
            ? Marshalling.PointerFor(NativeForms.Of<TDelegate>(), d)
            : GetFunctionPointerForDelegateInternal((Delegate)(object)d);
    }

    [Replace]
    public static Delegate GetDelegateForFunctionPointerInternal(nint ptr, RuntimeType t) =>
        Marshalling.DelegateFor(
            Marshalling.OfDelegate(NativeForms.FindDelegate(Unsafe.As<Type>(t)), Unsafe.As<Type>(t), nameof(t)), ptr);

    [Replace]
    public static TDelegate GetDelegateForFunctionPointer<TDelegate>(nint ptr)
    {
        ArgumentNullException.ThrowIfNull((void*)ptr, nameof(ptr));
        return (TDelegate)(object)Marshalling.DelegateFor(
            Marshalling.OfDelegate(NativeForms.Of<TDelegate>(), typeof(TDelegate), nameof(TDelegate)), ptr);
    }
}
