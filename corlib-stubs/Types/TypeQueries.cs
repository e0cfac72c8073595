// Questions about a type, such as whether it is generic or assignable to another.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>What follows from a descriptor, apart from names.</summary>
static unsafe class TypeQueries
{
    extension(RuntimeType type)
    {
        public TypeDescriptor* Descriptor
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => (TypeDescriptor*)Objects.AddressOf(type);
        }

        public Type AsType
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => Unsafe.As<Type>(type);
        }
    }

    public static RuntimeType AsRuntimeType(TypeDescriptor* type) =>
        Unsafe.As<RuntimeType>(TypeDescriptor.AsType(type));

    public static bool HasElementType(TypeDescriptor* type) => type->Kind is >= TypeKind.Vector and <= TypeKind.ByRef;

    /// <summary>The type without its brackets, stars and ampersands.</summary>
    public static TypeDescriptor* Root(TypeDescriptor* type)
    {
        while (HasElementType(type))
            type = type->Element;
        return type;
    }

    /// <summary>Whether it is a class, interface or value type, generic or not.</summary>
    public static bool IsNamed(TypeDescriptor* type) => type->Kind <= TypeKind.Value;

    public static bool IsGeneric(TypeDescriptor* type) => IsNamed(type) && type->ArgumentCount > 0;

    public static bool IsGenericDefinition(TypeDescriptor* type) =>
        IsGeneric(type) && type->Details->Definition == null;

    /// <summary>Whether it has the global members of a module. A closed program never meets such a type.</summary>
    public static bool HoldsGlobals(TypeDescriptor* type) =>
        Late.IsOpen && type->Kind == TypeKind.Class && *type->Details->Name == '<' &&
        LoadedType.Of(AsRuntimeType(type)).Token == LoadedModule.GlobalsToken;

    public static TypeDescriptor* Enclosing(TypeDescriptor* type) =>
        type->Details == null ? null : type->Details->Enclosing;

    public static TypeAttributes Attributes(TypeDescriptor* type)
    {
        const TypeAttributes Serializable = (TypeAttributes)0x2000;
        if (IsNamed(type))
            return type->Details->Attributes;
        return type->IsArray ? TypeAttributes.Public | TypeAttributes.Sealed | Serializable : TypeAttributes.Public;
    }

    public static bool IsVisible(TypeDescriptor* type)
    {
        type = Root(type);
        bool hasSignature = Late.IsOpen && type->Kind == TypeKind.FunctionPointer;
        if (!IsNamed(type) && !hasSignature)
            return true;
        for (int i = 0; i < type->ArgumentCount; i++)
        {
            if (!IsVisible(type->Details->Argument(i)))
                return false;
        }
        TypeAttributes visibility = Attributes(type) & TypeAttributes.VisibilityMask;
        return hasSignature || visibility == TypeAttributes.Public ||
            visibility == TypeAttributes.NestedPublic && IsVisible(Enclosing(type));
    }

    /// <summary>As a cast sees it: T is not assignable to a Nullable of T.</summary>
    public static bool IsAssignable(TypeDescriptor* from, TypeDescriptor* to)
    {
        if (from == to)
            return true;
        TypeFlags beyondCasts = Late.IsOpen ? TypeFlags.IsOpen : TypeFlags.IsOpen | TypeFlags.IsMadeAtRunTime;
        if (((from->Flags | to->Flags) & beyondCasts) != 0 && OpenTypeQueries.Instance is { } queries)
            return queries.IsAssignable(AsRuntimeType(from), AsRuntimeType(to));
        if (from->Kind <= TypeKind.Array && to->Kind <= TypeKind.Array)
            return !to->IsValueType && IsReferenceAssignable(from, to);
        if (from->Kind == TypeKind.Parameter)
            return to == TypeDescriptor.Of(typeof(object));
        return from->Kind == to->Kind && HasElementType(from) && AreCompatibleTargets(from->Element, to->Element);
    }

    /// <summary>A value type counts as its box.</summary>
    public static bool IsReferenceAssignable(TypeDescriptor* from, TypeDescriptor* to) =>
        to == TypeDescriptor.Of(typeof(object)) || IsBoxAssignable(from, to) != 0;

    /// <summary>Arrays and pointers do not tell an unsigned integer from the signed one of its size.</summary>
    public static ElementCode Signed(ElementCode code) =>
        code is ElementCode.Byte or ElementCode.UInt16 or ElementCode.UInt32 or ElementCode.UInt64
            or ElementCode.UIntPtr ? code - 1 : code;

    public static bool AreCompatibleTargets(TypeDescriptor* from, TypeDescriptor* to) =>
        from->IsReference ? IsAssignable(from, to) : from->HoldsPrimitive && Signed(from->Code) == Signed(to->Code);

    [Import("pencil_is_assignable")]
    static extern int IsBoxAssignable(TypeDescriptor* from, TypeDescriptor* to);
}

/// <summary>
/// What a descriptor cannot tell about a type that is open or was made at run time. Only a program that has reflection
/// for another reason can answer, so that asking does not bring it in.
/// </summary>
abstract unsafe class OpenTypeQueries
{
    public static OpenTypeQueries? Instance
    {
        get
        {
            if (Late.IsOpen)
                return LoadedTypeQueries.Make();
            var make = (delegate*<OpenTypeQueries>)Intrinsics.ReflectionIfPresent();
            return make == null ? null : make();
        }
    }

    public abstract bool IsAssignable(RuntimeType from, RuntimeType to);
    public abstract void RunStaticConstructor(RuntimeType type);
    public abstract Type BaseOfParameter(RuntimeType parameter);
    public abstract MethodBase? DeclaringMethod(RuntimeType parameter);
}
