// Converts values to and from their native forms. A form says how one managed type is laid out for native code, and has
// the three steps that convert and release it. frontend/interop/native-forms.c chooses the forms, and takes each one's
// steps from a class here, by its name.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Pencil;

/// <summary>
/// The compiler writes these as data. Each step takes the form, the managed value and the native one.
/// </summary>
unsafe struct NativeForm
{
    /// <summary>On entry the native value is zero, or else points to memory that is to be filled again.</summary>
    public delegate*<NativeForm*, ref byte, byte*, void> ToNative;

    /// <summary>
    /// If the managed value already refers to an array, a StringBuilder or an object, this fills that one.
    /// </summary>
    public delegate*<NativeForm*, ref byte, byte*, void> ToManaged;

    /// <summary>Frees what the native value owns. Null if that is nothing. The native value may be zero.</summary>
    public delegate*<NativeForm*, ref byte, byte*, void> Release;

    /// <summary>
    /// The form of an array's elements or of an object's fields. In a form of fields, the first field.
    /// </summary>
    public NativeForm* Element;
    public NativeForm* Next;

    /// <summary>A string: a field's name, a marshaler's cookie, or what is wrong with a faulty field.</summary>
    public nint Name;
    public int Size, ManagedSize, Count, ManagedOffset, NativeOffset;
    public short IsPlain, IsMeasurable;
}

static unsafe class NativeForms
{
    /// <summary>The form of a delegate, of a struct or of the fields of a class. Null if it has none.</summary>
    public static extern NativeForm* Of<T>();

    /// <summary>The native size of T, or -1 if it has none.</summary>
    public static extern int SizeOf<T>();

    /// <summary>As <see cref="Of"/>, for a type that the user's code names or makes.</summary>
    public static NativeForm* FindLayout(Type type)
    {
        Intrinsics.MayFindForms();
        return Late.IsOpen ? FindLate(type, &LayoutOf<Exact>) : SelectLayout(type);
    }

    /// <inheritdoc cref="FindLayout"/>
    public static NativeForm* FindDelegate(Type type)
    {
        Intrinsics.MayFindForms();
        return Late.IsOpen ? FindLate(type, &DelegateOf<Exact>) : SelectDelegate(type);
    }

    static NativeForm* FindLate(Type type, delegate*<NativeForm*> pattern)
    {
        TypeDescriptor* descriptor = TypeDescriptor.Of(type);
        return TypeQueries.IsNamed(descriptor) && descriptor->ArgumentCount == 0 && descriptor->Code != ElementCode.Void
            ? ((delegate*<NativeForm*>)Late.Instance(type, pattern))()
            : null;
    }

    // These two are null unless T has a form of that kind.
    static extern NativeForm* LayoutOf<T>();

    static extern NativeForm* DelegateOf<T>();

    // Each of these two may have only one caller, because the compiler imports that caller again whenever it finds more
    // types.
    static extern NativeForm* SelectLayout(Type type);

    static extern NativeForm* SelectDelegate(Type type);

    /// <summary>A zeroed object, or null if the class is abstract.</summary>
    public static extern object? Allocate<T>();

    /// <summary>
    /// An object made by the constructor without parameters, whatever its access. Null if there is none.
    /// </summary>
    public static extern object? Construct<T>();

    /// <summary>T is the array's own type.</summary>
    public static extern Array NewArray<T>(nint length);

    /// <summary>The code for the thunk of a delegate of this type. Zero if it is abstract.</summary>
    public static extern nint CallbackCode<T>();

    /// <summary>The code for a delegate of this type whose target is a boxed pointer to a native function.</summary>
    public static extern nint NativeCallCode<T>();

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void ToNative(NativeForm* form, ref byte managed, byte* native) =>
        form->ToNative(form, ref managed, native);

    /// <summary>Native code may pass null for a reference.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void ToManaged(NativeForm* form, ref byte managed, byte* native)
    {
        if (native != null)
            form->ToManaged(form, ref managed, native);
    }

    /// <summary>As ToNative, where the native memory may hold anything.</summary>
    public static void Overwrite(NativeForm* form, ref byte managed, byte* native)
    {
        if (native == null)
            return;
        Bytes.Clear(ref *native, (nuint)form->Size);
        ToNative(form, ref managed, native);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Release(NativeForm* form, ref byte managed, byte* native)
    {
        if (form->Release != null)
            form->Release(form, ref managed, native);
    }

    /// <summary>The managed value stays in memory, with all that it refers to, until this has been called.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Keep(NativeForm* form, ref byte managed, byte* native) => Volatile.Read(ref managed);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ref T As<T>(ref byte managed) => ref Unsafe.As<byte, T>(ref managed);

    /// <summary>
    /// The memory that a native pointer points to. A null pointer is first given this many zeroed bytes.
    /// </summary>
    public static byte* Pointee(byte* native, long size)
    {
        ref byte* pointer = ref *(byte**)native;
        return pointer != null ? pointer : pointer = (byte*)NativeMemory.AllocZeroed((nuint)size);
    }

    public static void FreePointee(byte* native) => NativeMemory.Free(*(void**)native);
}

/// <summary>A value whose native bytes are its managed ones.</summary>
static unsafe class PlainForm
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native) =>
        Bytes.CopyPlain(ref *native, ref managed, (nuint)form->Size);

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) =>
        Bytes.CopyPlain(ref managed, ref *native, (nuint)form->Size);
}

static unsafe class BooleanForm
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native)
    {
        if (form->Size == 1)
            *native = (byte)(managed != 0 ? 1 : 0);
        else
            *(int*)native = managed != 0 ? 1 : 0;
    }

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) =>
        managed = (byte)((form->Size == 1 ? *native : *(int*)native) != 0 ? 1 : 0);
}

/// <summary>An OLE date.</summary>
static unsafe class DateForm
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native) =>
        *(double*)native = NativeForms.As<DateTime>(ref managed).ToOADate();

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) =>
        NativeForms.As<DateTime>(ref managed) = DateTime.FromOADate(*(double*)native);
}

/// <summary>A decimal as a count of ten-thousandths.</summary>
static unsafe class CurrencyForm
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native) =>
        *(long*)native = decimal.ToOACurrency(NativeForms.As<decimal>(ref managed));

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) =>
        NativeForms.As<decimal>(ref managed) = decimal.FromOACurrency(*(long*)native);
}

/// <summary>A field that cannot be marshalled. Converting it throws.</summary>
static unsafe class FaultyForm
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native) =>
        throw new TypeLoadException(Unsafe.As<string>(Objects.At(form->Name)));

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) =>
        ToNative(form, ref managed, native);
}

/// <summary>An [InlineArray] struct: its elements lie in a row on both sides.</summary>
static unsafe class RepeatedForm
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native)
    {
        NativeForm* element = form->Element;
        for (int i = 0; i < form->Count; i++)
            NativeForms.ToNative(
                element, ref Unsafe.Add(ref managed, i * element->ManagedSize), native + i * element->Size);
    }

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native)
    {
        NativeForm* element = form->Element;
        for (int i = 0; i < form->Count; i++)
            NativeForms.ToManaged(
                element, ref Unsafe.Add(ref managed, i * element->ManagedSize), native + i * element->Size);
    }

    public static void Release(NativeForm* form, ref byte managed, byte* native) =>
        Elements.Release(form->Element, ref managed, native, form->Count);
}

/// <summary>The fields of a struct or a class, each in its own form.</summary>
static unsafe class FieldsForm
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native)
    {
        for (NativeForm* field = form->Element; field != null; field = field->Next)
            NativeForms.ToNative(
                field, ref Unsafe.Add(ref managed, field->ManagedOffset), native + field->NativeOffset);
    }

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native)
    {
        for (NativeForm* field = form->Element; field != null; field = field->Next)
            NativeForms.ToManaged(
                field, ref Unsafe.Add(ref managed, field->ManagedOffset), native + field->NativeOffset);
    }

    // The fields' managed offsets are not needed: no form of a field reads the managed value to release it.
    public static void Release(NativeForm* form, ref byte managed, byte* native)
    {
        for (NativeForm* field = form->Element; field != null; field = field->Next)
            NativeForms.Release(field, ref managed, native + field->NativeOffset);
    }
}

/// <summary>An object whose fields lie within the native value.</summary>
static unsafe class InlineObjectForm
{
    public static void ToNative<T>(NativeForm* form, ref byte managed, byte* native)
    {
        if (NativeForms.As<object?>(ref managed) is { } value)
            FieldsForm.ToNative(form->Element, ref Objects.Data(value), native);
    }

    public static void ToManaged<T>(NativeForm* form, ref byte managed, byte* native)
    {
        object value = NativeForms.As<object?>(ref managed) ??= NativeForms.Allocate<T>() ??
            throw new MemberAccessException(SR.GetResourceString("Acc_CreateAbst"));
        FieldsForm.ToManaged(form->Element, ref Objects.Data(value), native);
    }

    public static void Release<T>(NativeForm* form, ref byte managed, byte* native) =>
        FieldsForm.Release(form->Element, ref managed, native);
}

/// <summary>An object as a pointer to a copy of its fields.</summary>
static unsafe class ObjectForm
{
    public static void ToNative<T>(NativeForm* form, ref byte managed, byte* native)
    {
        if (NativeForms.As<object?>(ref managed) is not null)
            InlineObjectForm.ToNative<T>(form, ref managed, NativeForms.Pointee(native, form->Element->Size));
    }

    public static void ToManaged<T>(NativeForm* form, ref byte managed, byte* native)
    {
        if (*(byte**)native != null)
            InlineObjectForm.ToManaged<T>(form, ref managed, *(byte**)native);
    }

    public static void Release<T>(NativeForm* form, ref byte managed, byte* native) =>
        PointerToCopyForm.Release(form, ref managed, native);
}

/// <summary>A value as a pointer to a native copy of it.</summary>
static unsafe class PointerToCopyForm
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native) =>
        NativeForms.ToNative(form->Element, ref managed, NativeForms.Pointee(native, form->Element->Size));

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) =>
        NativeForms.ToManaged(form->Element, ref managed, *(byte**)native);

    public static void Release(NativeForm* form, ref byte managed, byte* native)
    {
        if (*(byte**)native != null)
            NativeForms.Release(form->Element, ref managed, *(byte**)native);
        NativeForms.FreePointee(native);
    }
}

/// <summary>Converts the elements for the two forms of arrays below.</summary>
static unsafe class Elements
{
    static ref byte First(Array array) => ref Unsafe.Add(ref Objects.Data(array), sizeof(long));

    public static void ToNative(NativeForm* element, Array array, byte* native, nint count)
    {
        if (element->IsPlain != 0)
            Bytes.CopyPlain(ref *native, ref First(array), (nuint)(count * element->Size));
        for (nint i = 0; element->IsPlain == 0 && i < count; i++)
            NativeForms.Overwrite(
                element, ref Unsafe.Add(ref First(array), i * element->ManagedSize), native + i * element->Size);
    }

    public static void ToManaged(NativeForm* element, Array array, byte* native)
    {
        if (element->IsPlain != 0)
            Bytes.CopyPlain(ref First(array), ref *native, (nuint)array.Length * (nuint)element->Size);
        for (nint i = 0; element->IsPlain == 0 && i < array.Length; i++)
            NativeForms.ToManaged(
                element, ref Unsafe.Add(ref First(array), i * element->ManagedSize), native + i * element->Size);
    }

    public static void Release(NativeForm* element, ref byte managed, byte* native, nint count)
    {
        for (nint i = 0; element->Release != null && i < count; i++)
            NativeForms.Release(element, ref managed, native + i * element->Size);
    }
}

/// <summary>An array of a fixed length whose elements lie within the native value.</summary>
static unsafe class InlineArrayForm
{
    public static void ToNative<T>(NativeForm* form, ref byte managed, byte* native)
    {
        if (NativeForms.As<Array?>(ref managed) is not { } array)
            return;
        if (array.Length < form->Count)
            throw new ArgumentException("Type could not be marshaled because the length of an embedded array " +
                "instance does not match the declared length in the layout.");
        Elements.ToNative(form->Element, array, native, form->Count);
    }

    public static void ToManaged<T>(NativeForm* form, ref byte managed, byte* native) =>
        Elements.ToManaged(
            form->Element, NativeForms.As<Array>(ref managed) = NativeForms.NewArray<T>(form->Count), native);

    public static void Release<T>(NativeForm* form, ref byte managed, byte* native) =>
        Elements.Release(form->Element, ref managed, native, form->Count);
}

/// <summary>An array as a pointer to a copy of its elements.</summary>
static unsafe class ArrayForm
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native)
    {
        if (NativeForms.As<Array?>(ref managed) is { } array)
            Elements.ToNative(form->Element, array,
                NativeForms.Pointee(native, (long)array.Length * form->Element->Size), array.Length);
    }

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native)
    {
        ref Array? array = ref NativeForms.As<Array?>(ref managed);
        if (*(byte**)native == null)
            array = null;
        else
            Elements.ToManaged(form->Element, array!, *(byte**)native);
    }

    public static void Release(NativeForm* form, ref byte managed, byte* native)
    {
        if (*(byte**)native != null && NativeForms.As<Array?>(ref managed) is { } array)
            Elements.Release(form->Element, ref managed, *(byte**)native, array.Length);
        NativeForms.FreePointee(native);
    }
}

static unsafe class DelegateForm
{
    public static void ToNative<T>(NativeForm* form, ref byte managed, byte* native)
    {
        if (NativeForms.As<Delegate?>(ref managed) is not { } value)
            *(nint*)native = 0;
        else if (typeof(T) == typeof(Delegate) || typeof(T) == typeof(MulticastDelegate))
            *(nint*)native = Marshal.GetFunctionPointerForDelegate(value);
        else
            *(nint*)native = NativeDelegates.PointerFor(value, NativeForms.CallbackCode<T>());
    }

    public static void ToManaged<T>(NativeForm* form, ref byte managed, byte* native)
    {
        nint pointer = *(nint*)native;
        Delegate? value = pointer == 0 ? null : NativeDelegates.Behind(pointer);
        if (pointer != 0 && value is not T)
            value = NativeDelegates.Wrap(NativeForms.Allocate<T>(), pointer, NativeForms.NativeCallCode<T>());
        NativeForms.As<Delegate?>(ref managed) = value;
    }
}

static unsafe class SafeHandleForm
{
    public static T Required<T>(ref byte managed) where T : class =>
        NativeForms.As<T?>(ref managed) ?? throw new ArgumentNullException("pHandle", "SafeHandle cannot be null.");

    public static object Construct<T>() => NativeForms.Construct<T>() ?? throw new MissingMethodException(".ctor");

    public static void ToNative<T>(NativeForm* form, ref byte managed, byte* native)
    {
        SafeHandle handle = Required<SafeHandle>(ref managed);
        ObjectDisposedException.ThrowIf(handle.IsClosed, handle);
        *(nint*)native = handle.DangerousGetHandle();
    }

    public static void ToManaged<T>(NativeForm* form, ref byte managed, byte* native)
    {
        ref SafeHandle? handle = ref NativeForms.As<SafeHandle?>(ref managed);
        if (handle?.DangerousGetHandle() != *(nint*)native)
            Marshal.InitHandle(handle = Unsafe.As<SafeHandle>(Construct<T>()), *(nint*)native);
    }
}

/// <summary>The word after the native value says whether the handle has been borrowed.</summary>
static unsafe class BorrowedHandleForm
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native)
    {
        SafeHandle handle = SafeHandleForm.Required<SafeHandle>(ref managed);
        handle.DangerousAddRef(ref *(bool*)(native + sizeof(nint)));
        *(nint*)native = handle.DangerousGetHandle();
    }

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) { }

    public static void Release(NativeForm* form, ref byte managed, byte* native)
    {
        if (native[sizeof(nint)] != 0)
            NativeForms.As<SafeHandle>(ref managed).DangerousRelease();
    }
}

static unsafe class CriticalHandleForm
{
    public static void ToNative<T>(NativeForm* form, ref byte managed, byte* native) =>
        *(nint*)native = NativeForms.As<CriticalHandleAlias>(ref managed).handle;

    public static void ToManaged<T>(NativeForm* form, ref byte managed, byte* native)
    {
        ref CriticalHandleAlias? handle = ref NativeForms.As<CriticalHandleAlias?>(ref managed);
        if (handle?.handle != *(nint*)native)
            (handle = Unsafe.As<CriticalHandleAlias>(SafeHandleForm.Construct<T>())).handle = *(nint*)native;
    }
}

[Alias("System.Runtime.InteropServices.CriticalHandle")]
sealed class CriticalHandleAlias
{
    public nint handle;
}

static unsafe class HandleRefForm
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native) =>
        *(nint*)native = NativeForms.As<HandleRef>(ref managed).Handle;

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) { }
}
