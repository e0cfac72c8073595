// The members of Type that work in every program, with or without reflection.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>
/// The object is the type's descriptor and has none of the real fields, so each method that uses one is replaced.
/// These need only the descriptor. Those that need the catalog are in Reflection/TypeHandles.cs.
/// </summary>
[Alias("System.RuntimeType")]
sealed unsafe partial class RuntimeType
{
    public string Name { [Replace] get => TypeNames.Name(this.Descriptor); }
    public string? FullName { [Replace] get => TypeNames.FullName(this.Descriptor); }
    public string? Namespace { [Replace] get => TypeNames.Namespace(this.Descriptor); }
    public string? AssemblyQualifiedName { [Replace] get => TypeNames.QualifiedName(this.Descriptor); }
    public Type? DeclaringType { [Replace] get => TypeDescriptor.AsType(TypeQueries.Enclosing(this.Descriptor)); }

    public bool IsActualValueType { [Replace] get => this.Descriptor->IsValueType; }
    public bool IsActualInterface { [Replace] get => this.Descriptor->Kind == TypeKind.Interface; }
    public bool IsActualEnum { [Replace] get => this.Descriptor->Has(TypeFlags.IsEnum); }
    public bool IsEnum { [Replace] get => this.Descriptor->Has(TypeFlags.IsEnum); }
    public bool IsByRefLike { [Replace] get => this.Descriptor->Has(TypeFlags.IsByRefLike); }
    public bool IsNullableOfT { [Replace] get => this.Descriptor->Has(TypeFlags.IsNullable); }
    public bool IsCollectible { [Replace] get => Late.IsOpen && Collectibles.Has(this); }

    public bool IsGenericType { [Replace] get => TypeQueries.IsGeneric(this.Descriptor); }
    public bool IsGenericTypeDefinition { [Replace] get => TypeQueries.IsGenericDefinition(this.Descriptor); }
    public bool IsConstructedGenericType { [Replace] get => IsGenericType && !IsGenericTypeDefinition; }
    public bool IsGenericParameter { [Replace] get => this.Descriptor->Kind == TypeKind.Parameter; }
    public bool IsTypeDefinition { [Replace] get => TypeQueries.IsNamed(this.Descriptor) && !IsConstructedGenericType; }
    public bool ContainsGenericParameters { [Replace] get => TypeQueries.Root(this.Descriptor)->Has(TypeFlags.IsOpen); }

    public Type? BaseType
    {
        [Replace]
        get => IsGenericParameter ? OpenTypeQueries.Instance?.BaseOfParameter(this) ?? typeof(object)
             : IsActualInterface ? null
             : TypeDescriptor.AsType(this.Descriptor->Base);
    }

    public MethodBase? DeclaringMethod
    {
        [Replace]
        get => IsGenericParameter
            ? OpenTypeQueries.Instance?.DeclaringMethod(this)
            : throw new InvalidOperationException(SR.GetResourceString("Arg_NotGenericParameter"));
    }

    public int GenericParameterPosition
    {
        [Replace]
        get
        {
            if (this.Descriptor->Code == ElementCode.MethodParameter)
                return this.Descriptor->Rank;
            TypeDescriptor* owner = IsGenericParameter ? TypeQueries.Enclosing(this.Descriptor) : null;
            for (int i = 0; owner != null && i < owner->ArgumentCount; i++)
            {
                if (owner->Details->Argument(i) == this.Descriptor)
                    return i;
            }
            throw new InvalidOperationException(SR.GetResourceString("Arg_NotGenericParameter"));
        }
    }

    public static extern void ThrowMustBeEnum();

    [Replace]
    public override string ToString() => TypeNames.Text(this.Descriptor);

    [Replace]
    public nint GetUnderlyingNativeHandle() => (nint)this.Descriptor;

    [Replace]
    public NativeTypeHandle GetNativeTypeHandle()
    {
        Intrinsics.Unsupported("it asks the .NET virtual machine about a type");
        return default;
    }

    [Replace]
    public bool CacheEquals(object? other) => other == this;

    [Replace]
    public RuntimeType? GetParentType() => TypeQueries.AsRuntimeType(
        IsActualInterface || TypeQueries.HoldsGlobals(this.Descriptor) ? null : this.Descriptor->Base);

    [Replace]
    public ElementCode GetCorElementType() => IsActualEnum ? ElementCode.ValueType : this.Descriptor->Code;

    [Replace]
    public TypeCode GetTypeCodeImpl() => TypeAlias.GetRuntimeTypeCode(this);

    [Replace]
    public bool IsValueTypeImpl() =>
        this.Descriptor->Kind == TypeKind.Parameter
            ? BaseType == typeof(ValueType) || BaseType == typeof(Enum)
            : this.Descriptor->IsValueType;

    [Replace]
    public bool IsDelegate() => this.Descriptor->Has(TypeFlags.IsDelegate);

    [Replace]
    public Type? GetElementType() =>
        TypeQueries.HasElementType(this.Descriptor) ? TypeDescriptor.AsType(this.Descriptor->Element) : null;

    [Replace]
    public Type GetGenericTypeDefinition()
    {
        if (!IsGenericType)
            throw new InvalidOperationException(SR.GetResourceString("InvalidOperation_NotGenericType"));
        return TypeDescriptor.AsType(IsGenericTypeDefinition ? this.Descriptor : this.Descriptor->Details->Definition);
    }

    [Replace]
    public Type[] GetGenericArguments()
    {
        TypeDescriptor* root = TypeQueries.Root(this.Descriptor);
        if (!TypeQueries.IsGeneric(root))
            return [];
        var arguments = new Type[root->ArgumentCount];
        for (int i = 0; i < arguments.Length; i++)
            arguments[i] = TypeDescriptor.AsType(root->Details->Argument(i));
        return arguments;
    }

    [Replace]
    public bool IsSubclassOf(Type type)
    {
        ArgumentNullException.ThrowIfNull(type);
        for (TypeDescriptor* ancestor = TypeDescriptor.Of(BaseType); ancestor != null; ancestor = ancestor->Base)
        {
            if (ancestor == TypeDescriptor.Of(type))
                return true;
        }
        return type == typeof(object) && (object)type != this;
    }

    [Replace]
    public bool IsAssignableFrom(Type? type) =>
        (object?)type?.UnderlyingSystemType is RuntimeType from &&
        (IsNullableOfT && this.Descriptor->Element == from.Descriptor ||
            TypeQueries.IsAssignable(from.Descriptor, this.Descriptor));

    [Replace]
    public bool IsAssignableFrom(TypeInfo? type) => IsAssignableFrom((Type?)type);

    [Replace]
    public bool IsInstanceOfType(object? value) =>
        IsAssignableFrom(value?.GetType()) || DynamicCasts.Agrees(value, Unsafe.As<Type>(this));

    [Replace]
    public Type MakeArrayType()
    {
        Intrinsics.MayMakeArrays();
        return TypeDescriptor.AsType(ArrayCreation.ArrayType(this.Descriptor, 1, isVector: true));
    }

    [Replace]
    public Type MakeArrayType(int rank)
    {
        Intrinsics.MayMakeArrays();
        return rank > 0
            ? TypeDescriptor.AsType(ArrayCreation.ArrayType(this.Descriptor, rank, isVector: false))
            : throw new IndexOutOfRangeException();
    }

    [Replace]
    public Array GetEnumValues()
    {
        if (!IsActualEnum)
            ThrowMustBeEnum();
        int count = this.Descriptor->Details->Members->Count;
        return Enums.FillWithValues(ArrayCreation.New(this.Descriptor, 1, &count, null), this);
    }

    [Replace]
    public object? Box(ref byte data)
    {
        TypeDescriptor* type = this.Descriptor;
        if (type->Kind > TypeKind.Array || type->Has(TypeFlags.IsOpen))
            throw new ArgumentException(SR.GetResourceString("Arg_TypeNotSupported"));
        if (type->Code == ElementCode.Void)
            throw new ArgumentException(SR.GetResourceString("NotSupported_Type"));
        if (IsByRefLike)
            throw new NotSupportedException(SR.GetResourceString("NotSupported_ByRefLike"));
        Intrinsics.MayMakeObjects();
        return Boxing.Read(ref data, type);
    }

    [Replace]
    public object GetUninitializedObject() => Activation.NewUninitialized(this.Descriptor);
}

[Alias("System.Runtime.CompilerServices.TypeHandle")]
struct NativeTypeHandle;

[Alias("System.Type")]
static class TypeAlias
{
    public static extern TypeCode GetRuntimeTypeCode(RuntimeType type);
}

[Alias("System.RuntimeTypeHandle")]
unsafe partial struct RuntimeTypeHandleAlias
{
    public RuntimeType? m_type;

    public nint Value { [Replace] get => Objects.AddressOf(m_type); }

    [Replace]
    public static RuntimeType GetRuntimeTypeFromHandle(nint handle) =>
        TypeQueries.AsRuntimeType((TypeDescriptor*)handle);

    [Replace]
    public static TypeAttributes GetAttributes(RuntimeType type) => TypeQueries.Attributes(type.Descriptor);

    [Replace]
    public static int GetArrayRank(RuntimeType type) =>
        type.Descriptor->Kind == TypeKind.Vector ? 1 : type.Descriptor->Rank;

    [Replace]
    public static bool IsGenericVariable(RuntimeType type) => type.IsGenericParameter;

    [Replace]
    public static bool ContainsGenericVariables(RuntimeType type) => type.ContainsGenericParameters;

    [Replace]
    public static RuntimeType? GetElementType(RuntimeType type) => Unsafe.As<RuntimeType>(type.GetElementType());

    [Replace]
    public static bool CanCastTo(RuntimeType type, RuntimeType target) => target.IsAssignableFrom(type.AsType);

    [Replace]
    public static bool IsUnmanagedFunctionPointer(RuntimeType type) =>
        type.Descriptor->Kind == TypeKind.FunctionPointer && (Late.IsOpen
            ? LateMetadata.CallingConvention(type) != 0
            : throw new NotSupportedException("pencil keeps no signature for a function pointer's type."));

    [Replace]
    public static bool IsVisible(RuntimeType type) => TypeQueries.IsVisible(type.Descriptor);
}
