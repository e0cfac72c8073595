using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.Reflection.GenericParameterAttributes;

namespace Pencil;

/// <summary>Casts (ECMA-335 I.8.7) and constraints, worked out from metadata for types that the compiler has not numbered.</summary>
static unsafe class Assignability
{
    public static bool Holds(RuntimeType from, RuntimeType to)
    {
        TypeDescriptor* source = from.Descriptor;
        TypeDescriptor* target = to.Descriptor;
        if (from == to)
            return true;
        if (source->Kind is >= TypeKind.Pointer and < TypeKind.Parameter)
            return source->Kind == target->Kind && TypeQueries.HasElementType(source) && AreCompatibleElements(source->Element, target->Element);
        if (to.AsType == typeof(object))
            return true;
        if (from.IsGenericParameter)
            return HoldsByConstraint(from, to);
        if (source->IsArray && target->IsArray)
        {
            return source->Rank == target->Rank && (source->Kind == target->Kind || target->Kind == TypeKind.Array) &&
                   AreCompatibleElements(source->Element, target->Element);
        }
        if (source->Kind == TypeKind.Vector && to.IsActualInterface && to.IsGenericType)
            return IsOfVectors(to) && AreCompatibleElements(source->Element, target->Details->Argument(0));
        for (RuntimeType? level = from; level is not null; level = level.GetParentType())
        {
            if (ServesFor(level, to))
                return true;
        }
        if (!to.IsActualInterface)
            return false;
        foreach (RuntimeType implemented in LoadedType.Of(from).Interfaces)
        {
            if (ServesFor(implemented, to))
                return true;
        }
        return false;
    }

    public static RuntimeType[] Constraints(RuntimeType parameter)
    {
        LoadedType loaded = LoadedType.Of(parameter);
        return Constraints(loaded, loaded.Definition.Arguments, loaded.DeclaringMethod?.Arguments ?? []);
    }

    /// <summary>The position of the first argument that its parameter does not allow, or -1.</summary>
    public static int FirstViolation(RuntimeType[] parameters, RuntimeType[] typeArguments, RuntimeType[] methodArguments)
    {
        for (int i = 0; i < parameters.Length; i++)
        {
            LoadedType parameter = LoadedType.Of(parameters[i]);
            RuntimeType argument = (parameter.DeclaringMethod is null ? typeArguments : methodArguments)[i];
            bool isAllowed = MeetsFlags(argument, (GenericParameterAttributes)parameter.Row->Flags);
            foreach (RuntimeType bound in Constraints(parameter, typeArguments, methodArguments))
                isAllowed &= TypeQueries.IsAssignable(argument.Descriptor, bound.Descriptor);
            if (!isAllowed)
                return i;
        }
        return -1;
    }

    static RuntimeType[] Constraints(LoadedType parameter, RuntimeType[] typeArguments, RuntimeType[] methodArguments)
    {
        Rows rows = parameter.Module.Children(parameter.Row->Token, Table.Constraint);
        var bounds = new RuntimeType[rows.Count];
        for (int i = 0; i < bounds.Length; i++)
            bounds[i] = parameter.Module.TypeIn(rows[i], typeArguments, methodArguments);
        return bounds;
    }

    static GenericParameterAttributes FlagsOf(RuntimeType type) =>
        type.IsGenericParameter ? (GenericParameterAttributes)LoadedType.Of(type).Row->Flags : None;

    static bool MeetsFlags(RuntimeType argument, GenericParameterAttributes flags)
    {
        bool isStruct = argument.IsActualValueType || (FlagsOf(argument) & NotNullableValueTypeConstraint) != 0;
        return ((flags & ReferenceTypeConstraint) == 0 || IsReference(argument)) &&
               ((flags & NotNullableValueTypeConstraint) == 0 || isStruct && !argument.IsNullableOfT) &&
               ((flags & AllowByRefLike) != 0 || !argument.IsByRefLike) &&
               ((flags & DefaultConstructorConstraint) == 0 || isStruct || (FlagsOf(argument) & DefaultConstructorConstraint) != 0 ||
                !argument.Descriptor->Has(TypeFlags.IsAbstract) && Invocation.DefaultConstructor(argument) is { IsPublic: true });
    }

    static bool IsReference(RuntimeType type)
    {
        if (!type.IsGenericParameter)
            return type.Descriptor->IsReference;
        Type? bound = type.BaseType;
        return (FlagsOf(type) & ReferenceTypeConstraint) != 0 || bound != typeof(object) && bound != typeof(ValueType) && bound != typeof(Enum);
    }

    static bool HoldsByConstraint(RuntimeType parameter, RuntimeType to)
    {
        foreach (RuntimeType bound in Constraints(parameter))
        {
            if (Holds(bound, to))
                return true;
        }
        return to.AsType == typeof(ValueType) && (FlagsOf(parameter) & NotNullableValueTypeConstraint) != 0;
    }

    static bool IsOfVectors(RuntimeType generic)
    {
        Type definition = generic.GetGenericTypeDefinition();
        return definition == typeof(System.Collections.Generic.IList<>) || definition == typeof(System.Collections.Generic.ICollection<>) ||
               definition == typeof(System.Collections.Generic.IEnumerable<>) || definition == typeof(System.Collections.Generic.IReadOnlyList<>) ||
               definition == typeof(System.Collections.Generic.IReadOnlyCollection<>);
    }

    static bool AreCompatibleElements(TypeDescriptor* from, TypeDescriptor* to) =>
        from == to || (from->HoldsPrimitive ? TypeQueries.AreCompatibleTargets(from, to) : IsByReference(TypeQueries.AsRuntimeType(from), TypeQueries.AsRuntimeType(to)));

    static bool IsByReference(RuntimeType from, RuntimeType to) => IsReference(from) && TypeQueries.IsAssignable(from.Descriptor, to.Descriptor);

    // Whether they are the same, but for variance.
    static bool ServesFor(RuntimeType candidate, RuntimeType wanted)
    {
        if (candidate == wanted)
            return true;
        if (!candidate.IsGenericType || !wanted.IsGenericType || candidate.GetGenericTypeDefinition() != wanted.GetGenericTypeDefinition())
            return false;
        RuntimeType[] parameters = LoadedType.Of(wanted).Definition.Arguments;
        for (int i = 0; i < parameters.Length; i++)
        {
            RuntimeType given = LoadedType.Of(candidate).Arguments[i], asked = LoadedType.Of(wanted).Arguments[i];
            bool serves = given == asked || (FlagsOf(parameters[i]) & VarianceMask) switch
            {
                Covariant => IsByReference(given, asked),
                Contravariant => IsByReference(asked, given),
                _ => false,
            };
            if (!serves)
                return false;
        }
        return true;
    }
}

sealed unsafe class LoadedTypeQueries : OpenTypeQueries
{
    static readonly LoadedTypeQueries instance = new();

    public static OpenTypeQueries Make() => instance;

    public override bool IsAssignable(RuntimeType from, RuntimeType to) => Assignability.Holds(from, to);

    public override Type BaseOfParameter(RuntimeType parameter) => parameter.GetBaseType().AsType;

    public override MethodBase? DeclaringMethod(RuntimeType parameter) => LoadedType.Of(parameter).DeclaringMethod?.Info;

    public override void RunStaticConstructor(RuntimeType type)
    {
        if (Late.IsOpen && (!TypeQueries.IsNamed(type.Descriptor) || type.ContainsGenericParameters))
            return;
        CatalogEntry* entry = LoadedType.Of(type).FindEntry(CatalogEntry.Initializer);
        if (entry != null)
            ((delegate*<void>)Catalog.Function(entry->Code))();
    }
}
