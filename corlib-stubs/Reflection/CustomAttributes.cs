// Makes the objects of custom attributes from their rows.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;

namespace Pencil;

/// <summary>Reads the value of a custom attribute (ECMA-335 II.23.3).</summary>
unsafe struct AttributeReader(RuntimeModule module, nint start, nint end)
{
    const byte Property = 0x54, NullText = 0xFF;

    public Blob Blob = new((byte*)start, (int)(end - start));

    public object? ReadValue(Type type)
    {
        if (type == typeof(object))
            return ReadValue(ReadEncodedType());
        if (type == typeof(string))
            return ReadText();
        if (type == typeof(Type))
            return ReadNamedType();
        if (!type.IsArray)
            return Boxing.Read(ref *Take((int)TypeDescriptor.Of(type)->ElementSize), TypeDescriptor.Of(type));
        int count = *(int*)Take(sizeof(int));
        if (count > Blob.Left)
            throw new CustomAttributeFormatException();
        Array? values = count < 0 ? null : Array.CreateInstanceFromArrayType(type, count);
        for (int i = 0; i < count; i++)
            values!.SetValue(ReadValue(type.GetElementType()!), i);
        return values;
    }

    public (string Name, bool IsProperty, Type Type, object? Value) ReadNamed()
    {
        bool isProperty = *Take(1) == Property;
        Type type = ReadEncodedType();
        return (ReadText() ?? "", isProperty, type, ReadValue(type));
    }

    public int ReadShort() => *(ushort*)Take(sizeof(ushort));

    byte* Take(int size) =>
        (uint)size <= (uint)Blob.Left ? (Blob.Next += size) - size : throw new CustomAttributeFormatException();

    string? ReadText()
    {
        if (*Take(1) == NullText)
            return null;
        Blob.Next--;
        int size = Blob.ReadNumber();
        return Encoding.UTF8.GetString(Take(size), size);
    }

    Type? ReadNamedType() =>
        ReadText() is { } name ? TypeNameResolver.GetTypeReferencedByCustomAttribute(name, module).AsType : null;

    Type ReadEncodedType() => (ElementCode)(*Take(1)) switch
    {
        ElementCode.Boolean => Boxed<bool>(),
        ElementCode.Char => Boxed<char>(),
        ElementCode.SByte => Boxed<sbyte>(),
        ElementCode.Byte => Boxed<byte>(),
        ElementCode.Int16 => Boxed<short>(),
        ElementCode.UInt16 => Boxed<ushort>(),
        ElementCode.Int32 => Boxed<int>(),
        ElementCode.UInt32 => Boxed<uint>(),
        ElementCode.Int64 => Boxed<long>(),
        ElementCode.UInt64 => Boxed<ulong>(),
        ElementCode.Single => Boxed<float>(),
        ElementCode.Double => Boxed<double>(),
        ElementCode.String => typeof(string),
        ElementCode.Vector => ReadEncodedType().MakeArrayType(),
        (ElementCode)0x50 => typeof(Type),
        (ElementCode)0x51 => typeof(object),
        (ElementCode)0x55 => ReadNamedType() ?? throw new CustomAttributeFormatException(),
        _ => throw new CustomAttributeFormatException(),
    };

    // The box tells the compiler that there are objects of the type.
    static Type Boxed<T>() where T : struct => TypeOf(default(T));

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Type TypeOf(object box) => box.GetType();
}

[Alias("System.Reflection.TypeNameResolver")]
struct TypeNameResolver
{
    // Only the virtual machine asks for names with generic parameters.
    [Replace]
    static nint ResolveGenericParamToTypeHandle(nint accessor, bool isOfMethod, uint index) => 0;

    public static extern RuntimeType GetTypeReferencedByCustomAttribute(string name, RuntimeModule scope);
}

[Alias("System.Reflection.CustomAttribute")]
static unsafe class CustomAttributeAlias
{
    [Replace]
    static object CreateCustomAttributeInstance(RuntimeModule module, RuntimeType type, IRuntimeMethodInfo constructor,
        ref nint next, nint end, out int namedCount)
    {
        var reader = new AttributeReader(module, next, end);
        reader.ReadShort();
        LoadedMethod method = constructor.Value.Loaded;
        var values = new object?[method.Types.Length - 1];
        void** addresses = stackalloc void*[values.Length];
        for (int i = 0; i < values.Length; i++)
        {
            values[i] = reader.ReadValue(method.Types[i + 1].AsType);
            addresses[i] = Invocation.AddressOf(ref values[i], method.Types[i + 1]);
        }
        namedCount = reader.Blob.Left == 0 ? 0 : reader.ReadShort();
        next = (nint)reader.Blob.Next;
        object attribute = Invocation.Construct(method, addresses)!;
        GC.KeepAlive(values);
        return attribute;
    }

    [Replace]
    static void GetPropertyOrFieldData(RuntimeModule module, ref nint next, nint end, out string name,
        out bool isProperty, out RuntimeType type, out object? value)
    {
        var reader = new AttributeReader(module, next, end);
        (name, isProperty, Type declared, value) = reader.ReadNamed();
        type = Unsafe.As<RuntimeType>(declared);
        next = (nint)reader.Blob.Next;
    }

    [Replace]
    static bool ParseAttributeUsageAttribute(
        ConstArray value, out AttributeTargets targets, out bool allowsMultiple, out bool isInherited)
    {
        var reader =
            new AttributeReader(LoadedModule.Entry.Module, value.m_constArray, value.m_constArray + value.m_length);
        reader.ReadShort();
        (targets, allowsMultiple, isInherited) = ((AttributeTargets)reader.Blob.Read<int>(), false, true);
        for (int count = reader.ReadShort(); count > 0; count--)
        {
            (string name, _, _, object? flag) = reader.ReadNamed();
            (name == nameof(AttributeUsageAttribute.Inherited) ? ref isInherited : ref allowsMultiple) = flag is true;
        }
        return true;
    }
}
