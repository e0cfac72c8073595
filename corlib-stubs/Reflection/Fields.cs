// FieldInfo: the handles of fields, and reading and writing their values.
using System;
using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>A field of one type. Its address is its handle.</summary>
sealed unsafe class LoadedField(LoadedType owner, Row* row)
{
    public readonly LoadedType Owner = owner;
    public readonly Row* Row = row;
    CatalogEntry* entry;

    public RuntimeFieldHandle Handle => RuntimeFieldHandle.FromIntPtr(Objects.AddressOf(this));
    public bool IsStatic => ((FieldAttributes)Row->Flags & FieldAttributes.Static) != 0;

    /// <summary>In an open program, the late compiler's Field.</summary>
    public nint Native => LateMetadata.Field(Owner.Type, Row->Token);

    CatalogEntry* Entry
    {
        get
        {
            Intrinsics.MayUseMembers();
            if (Owner.Type.ContainsGenericParameters)
                throw new InvalidOperationException(SR.GetResourceString("Arg_UnboundGenField"));
            if (entry == null)
                entry = Owner.FindEntry(Row->Token);
            return Late.IsOpen || entry != null
                ? entry
                : throw Objects.Missing($"the field {Owner.Type}.{Catalog.Text(Row->Name)}");
        }
    }

    public static LoadedField Of(RtFieldInfo info) => new FieldPointer { m_handle = info.m_fieldHandle }.Loaded;

    public static object? Read(ref byte variable, RuntimeType type) => type.Descriptor->Kind switch
    {
        TypeKind.Pointer => Pointer.Box((void*)Unsafe.As<byte, nint>(ref variable), type.AsType),
        TypeKind.FunctionPointer => Unsafe.As<byte, nint>(ref variable),
        _ => Boxing.Read(ref variable, type.Descriptor),
    };

    /// <summary>
    /// The library has made the value fit: an enum may be its integer, and a Nullable is boxed as itself.
    /// </summary>
    public static void Write(ref byte variable, RuntimeType type, object? value)
    {
        if (type.Descriptor->IsReference)
            Unsafe.As<byte, object?>(ref variable) = value;
        else
            Bytes.CopyValues(ref variable, ref Objects.Data(value!), 1,
                type.Descriptor->IsPointer ? TypeDescriptor.Of(typeof(nint)) : type.Descriptor);
    }

    /// <summary>Runs the static constructor, and says whether it has returned.</summary>
    public bool HasInitializedOwner()
    {
        _ = ref In(null);
        return LateMetadata.IsInitialized(Owner.Type) != 0;
    }

    public ref byte In(object? target) => ref In(ref IsStatic ? ref Unsafe.NullRef<byte>() : ref Objects.Data(target!));

    /// <summary>The field's storage, given the first byte of the fields of its object or struct.</summary>
    public ref byte In(ref byte data)
    {
        if (!IsStatic)
            return ref Unsafe.Add(ref data, Entry->Offset - sizeof(nint));
        var address = (delegate*<ref byte>)Catalog.Function(Entry->Code);
        try
        {
            return ref address();
        }
        catch (TypeInitializationException thrown)
        {
            throw new TargetInvocationException(thrown);
        }
    }

    public ref byte In(TypedReferenceAlias holder) =>
        ref Owner.Type.IsActualValueType
            ? ref In(ref holder._value)
            : ref In(Unsafe.As<byte, object?>(ref holder._value));
}

[Alias("System.RuntimeFieldHandleInternal")]
struct FieldPointer
{
    public nint m_handle;
}

[Alias("System.Reflection.RuntimeFieldInfo")]
sealed class RuntimeFieldInfo;

[Alias("System.Reflection.RtFieldInfo")]
sealed class RtFieldInfo
{
    public nint m_fieldHandle;
}

[Alias("System.RuntimeFieldHandle")]
unsafe struct RuntimeFieldHandleAlias
{
    [Replace]
    static void* GetUtf8NameInternal(FieldPointer field) => Catalog.At(field.Loaded.Row->Name);

    [Replace]
    static FieldAttributes GetAttributes(FieldPointer field) => (FieldAttributes)field.Loaded.Row->Flags;

    [Replace]
    static RuntimeType GetApproxDeclaringType(FieldPointer field) => field.Loaded.Owner.Type;

    [Replace]
    static int GetToken(nint field) => new FieldPointer { m_handle = field }.Loaded.Row->Token;

    [Replace]
    static FieldPointer GetStaticFieldForGenericType(FieldPointer field, RuntimeType owner) => field;

    [Replace]
    static bool AcquiresContextFromThis(FieldPointer field) => false;

    [Replace]
    static LoaderAllocator? GetLoaderAllocatorInternal(FieldPointer field) => null;

    [Replace]
    static ref byte GetFieldDataReference(object target, RuntimeFieldInfo field) =>
        ref LoadedField.Of(Unsafe.As<RtFieldInfo>(field)).In(target);

    [Replace]
    static ref byte GetFieldDataReference(ref byte target, RuntimeFieldInfo field) =>
        ref LoadedField.Of(Unsafe.As<RtFieldInfo>(field)).In(ref target);

    [Replace]
    static object? GetValueDirect(RtFieldInfo field, RuntimeType type, TypedReferenceAlias holder, RuntimeType owner) =>
        LoadedField.Read(ref LoadedField.Of(field).In(holder), type);

    [Replace]
    static void SetValueDirect(
        RtFieldInfo field, RuntimeType type, TypedReferenceAlias holder, object? value, RuntimeType owner)
    {
        type.CheckValue(ref value);
        LoadedField.Write(ref LoadedField.Of(field).In(holder), type, value);
    }
}

sealed partial class RuntimeType
{
    public extern bool CheckValue(ref object? value);
}

[Alias("System.Reflection.FieldAccessor")]
sealed class FieldAccessor
{
    RtFieldInfo _fieldInfo = null!;

    extern void VerifyTarget(object? target);

    extern void CheckValue(ref object? value, BindingFlags flags, Binder? binder, CultureInfo? culture);

    static extern void ThrowHelperFieldAccessException(FieldInfo field);

    [Replace]
    object? GetValue(object? target)
    {
        LoadedField field = LoadedField.Of(_fieldInfo);
        if (!field.IsStatic && !field.Owner.Type.ContainsGenericParameters)
            VerifyTarget(target);
        return LoadedField.Read(
            ref field.In(target), Unsafe.As<RuntimeType>(Unsafe.As<FieldInfo>(_fieldInfo).FieldType));
    }

    [Replace]
    void SetValue(object? target, object? value, BindingFlags flags, Binder? binder, CultureInfo? culture)
    {
        LoadedField field = LoadedField.Of(_fieldInfo);
        var info = Unsafe.As<FieldInfo>(_fieldInfo);
        if (field.IsStatic && info.IsInitOnly && (!Late.IsOpen || field.HasInitializedOwner()))
            ThrowHelperFieldAccessException(info);
        if (!field.IsStatic && !field.Owner.Type.ContainsGenericParameters)
            VerifyTarget(target);
        CheckValue(ref value, flags, binder, culture);
        LoadedField.Write(ref field.In(target), Unsafe.As<RuntimeType>(info.FieldType), value);
    }
}
