// The bytes that a static field has in its assembly's file, for a handle that is known only at run time.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Pencil;

static unsafe class FieldData
{
    public static ref byte Of(RuntimeFieldHandle handle, TypeDescriptor* element, out int size)
    {
        Intrinsics.NeedsLateCompiler("The data of a field that is known only at run time");
        if (handle.Value == 0)
            throw new ArgumentException(SR.GetResourceString("Argument_InvalidHandle"));
        LoadedField field = new FieldPointer { m_handle = handle.Value }.Loaded;
        if (!field.IsStatic || ((FieldAttributes)field.Row->Flags & FieldAttributes.HasFieldRVA) == 0)
            throw new ArgumentException(SR.GetResourceString("Argument_BadFieldForInitializeArray"));
        if (!element->HoldsPrimitive)
            throw new ArgumentException(SR.GetResourceString("Argument_BadArrayForInitializeArray"));
        size = RuntimeHelpers.SizeOf(
            FieldInfo.GetFieldFromHandle(handle, field.Owner.Type.AsType.TypeHandle).FieldType.TypeHandle);
        return ref field.In(null);
    }
}

// Where the handle comes straight from an `ldtoken`, the importer expands these.
[Alias("System.Runtime.CompilerServices.RuntimeHelpers")]
static unsafe class FieldDataHelpers
{
    [Replace]
    static void InitializeArray(Array array, RuntimeFieldHandle field)
    {
        ArgumentNullException.ThrowIfNull(array);
        ref byte data = ref FieldData.Of(field, Arrays.ElementType(array), out int size);
        ImportedArrays.Initialize(array, ref data, (nuint)size);
    }

    [Replace]
    static ref byte GetSpanDataFrom(RuntimeFieldHandle field, RuntimeTypeHandleAlias element, out int count)
    {
        ref byte data = ref FieldData.Of(field, element.m_type!.Descriptor, out int size);
        count = size / (int)element.m_type!.Descriptor->ElementSize;
        return ref data;
    }
}
