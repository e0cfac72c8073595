// The mirror of abi/type.h, which says what each field means.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Pencil;

enum TypeKind : byte
{
    Class,
    Interface,
    Value,
    Vector,
    Array,
    Pointer,
    ByRef,
    FunctionPointer,
    Parameter,
}

[Flags]
enum TypeFlags : uint
{
    HasReferences = 1 << 0,
    HasFinalizer = 1 << 1,
    IsEnum = 1 << 2,
    IsFlagsEnum = 1 << 3,
    IsNullable = 1 << 4,
    IsByRefLike = 1 << 5,
    IsDelegate = 1 << 6,
    IsSealed = 1 << 7,
    IsAbstract = 1 << 8,
    IsOpen = 1 << 9,
    IsVariant = 1 << 10,
    HasLongMap = 1 << 11,
    IsMadeAtRunTime = 1 << 12,
    IsConstructed = 1 << 13,
    HasCriticalFinalizer = 1 << 14,
    IsBlittable = 1 << 15,
}

/// <summary>ECMA-335 II.23.1.16.</summary>
[Alias("System.Reflection.CorElementType")]
enum ElementCode : byte
{
    Void = 1,
    Boolean,
    Char,
    SByte,
    Byte,
    Int16,
    UInt16,
    Int32,
    UInt32,
    Int64,
    UInt64,
    Single,
    Double,
    String,
    Pointer,
    ByRef,
    ValueType,
    Class,
    TypeParameter,
    Array,
    GenericInstance,
    IntPtr = 0x18,
    UIntPtr,
    FunctionPointer = 0x1b,
    Object,
    Vector,
    MethodParameter,
    RequiredModifier,
    OptionalModifier,
}

/// <summary>A distance from this very field, so a copy of one means nothing.</summary>
[StructLayout(LayoutKind.Sequential)]
unsafe struct Relative
{
    int distance;

    public void* Target
    {
        get => distance == 0 ? null : (byte*)Unsafe.AsPointer(ref distance) + distance;
        set => distance = value == null ? 0 : (int)((byte*)value - (byte*)Unsafe.AsPointer(ref distance));
    }
}

[StructLayout(LayoutKind.Sequential)]
unsafe struct TypeDescriptor
{
    public TypeDescriptor* Header;
    public ulong References;
    public uint BaseSize;
    public uint ElementSize;
    public uint Number;
    public uint LastSubtype;
    public TypeFlags Flags;
    public TypeKind Kind;
    public ElementCode Code;
    public byte Rank;
    public byte ArgumentCount;
    Relative baseType;
    Relative element;
    Relative subtypes;
    Relative details;

    public TypeDescriptor* Base { get => (TypeDescriptor*)baseType.Target; set => baseType.Target = value; }
    public TypeDescriptor* Element { get => (TypeDescriptor*)element.Target; set => element.Target = value; }
    public TypeDetails* Details { get => (TypeDetails*)details.Target; set => details.Target = value; }

    public bool IsArray => Kind is TypeKind.Vector or TypeKind.Array;
    public bool IsValueType => Kind == TypeKind.Value;
    public bool IsPointer => Kind is TypeKind.Pointer or TypeKind.FunctionPointer;
    public bool IsReference => Kind is TypeKind.Class or TypeKind.Interface or TypeKind.Vector or TypeKind.Array;

    /// <summary>True of enums too.</summary>
    public bool HoldsPrimitive =>
        Code is (>= ElementCode.Boolean and <= ElementCode.Double) or ElementCode.IntPtr or ElementCode.UIntPtr;

    /// <summary>Whether any of the flags is set.</summary>
    public bool Has(TypeFlags flags) => (Flags & flags) != 0;

    /// <summary>The type must be a RuntimeType, or null.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static TypeDescriptor* Of(Type? type) => (TypeDescriptor*)Objects.AddressOf(type);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static TypeDescriptor* OfObject(object value) => Of(value.GetType());

    /// <summary>Null gives null.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static Type AsType(TypeDescriptor* type) => Unsafe.As<Type>(Objects.At((nint)type));
}

[StructLayout(LayoutKind.Sequential)]
unsafe struct TypeDetails
{
    Relative name;
    Relative nameSpace;
    Relative assembly;
    Relative enclosing;
    Relative definition;
    Relative members;
    public TypeAttributes Attributes;
    Relative firstArgument;

    public byte* Name { get => (byte*)name.Target; set => name.Target = value; }
    public byte* Namespace { get => (byte*)nameSpace.Target; set => nameSpace.Target = value; }
    public byte* Assembly { get => (byte*)assembly.Target; set => assembly.Target = value; }
    public TypeDescriptor* Enclosing { get => (TypeDescriptor*)enclosing.Target; set => enclosing.Target = value; }
    public TypeDescriptor* Definition { get => (TypeDescriptor*)definition.Target; set => definition.Target = value; }
    public EnumMembers* Members { get => (EnumMembers*)members.Target; set => members.Target = value; }

    public TypeDescriptor* Argument(int index) => (TypeDescriptor*)Unsafe.Add(ref firstArgument, index).Target;

    public void SetArgument(int index, TypeDescriptor* type) => Unsafe.Add(ref firstArgument, index).Target = type;
}

[StructLayout(LayoutKind.Sequential)]
unsafe struct EnumMembers
{
    public int Count;
    Relative names;
    ulong firstValue;

    public byte* Names => (byte*)names.Target;

    public ulong Value(int index) => Unsafe.Add(ref firstValue, index);
}
