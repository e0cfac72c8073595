// What the library asks the virtual machine about a type, where the answer is in its metadata.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Pencil;

[Alias("System.RuntimeType+RuntimeTypeCache")]
sealed unsafe class RuntimeTypeCache
{
    RuntimeType m_runtimeType;
    bool m_isGlobal;

    [Replace]
    public RuntimeTypeCache(RuntimeType type) =>
        (m_runtimeType, m_isGlobal) = (type, TypeQueries.HoldsGlobals(type.Descriptor));
}

sealed unsafe partial class RuntimeType
{
    public RuntimeTypeCache Cache { [Replace] get => LoadedType.Of(this).Cache; }

    public Guid GUID
    {
        [Replace]
        get
        {
            if (!TypeQueries.IsNamed(this.Descriptor))
                return Guid.Empty;
            if (this.AsType.GetCustomAttribute<GuidAttribute>(inherit: false) is { } given)
                return new Guid(given.Value);
            return Late.IsOpen
                ? TypeGuids.Of(this.AsType)
                : throw new NotSupportedException(
                    "A closed program does not make up a GUID for " + this + ", which has no GuidAttribute.");
        }
    }

    public static extern MethodBase GetMethodBase(RuntimeType? reflectedType, MethodPointer method);

    public extern RuntimeType GetBaseType();

    extern void CreateInstanceCheckThis();

    [Replace]
    static void ValidateGenericArguments(MemberInfo definition, RuntimeType[] arguments, Exception cause)
    {
        LoadedMethod? method = definition is MethodInfo info ? LoadedMethod.Of(info) : null;
        RuntimeType[] parameters = method?.Arguments ?? LoadedType.Of((Type)definition).Arguments;
        int position = Assignability.FirstViolation(parameters, method?.Owner.Arguments ?? arguments, arguments);
        if (position >= 0)
        {
            throw new ArgumentException(SR.Format(SR.GetResourceString("Argument_GenConstraintViolation"),
                [position, arguments[position], definition, parameters[position]]), cause);
        }
    }

    [Replace]
    object? CreateInstanceDefaultCtor(bool isPublicOnly, bool wrapsExceptions)
    {
        CreateInstanceCheckThis();
        return Invocation.CreateDefault(this, isPublicOnly, wrapsExceptions);
    }

    [Replace]
    Type[] GetFunctionPointerParameterTypes() => FunctionPointers.Types(this)[..^1];

    [Replace]
    Type GetFunctionPointerReturnType() => FunctionPointers.Types(this)[^1];
}

static unsafe class FunctionPointers
{
    public static Type[] Types(RuntimeType type) =>
        type.Descriptor->Kind == TypeKind.FunctionPointer
            ? MadeTypes.AsTypes(MadeTypes.ArgumentsOf(type))
            : throw new InvalidOperationException(SR.GetResourceString("InvalidOperation_NotFunctionPointer"));
}

unsafe partial struct RuntimeTypeHandleAlias
{
    [Replace]
    static RuntimeAssembly GetAssembly(RuntimeType type) => LoadedType.Of(type).Module.Assembly;

    [Replace]
    static RuntimeModule GetModule(RuntimeType type) => LoadedType.Of(type).Module.Module;

    [Replace]
    static int GetToken(RuntimeType type) =>
        TypeQueries.IsNamed(type.Descriptor) ? LoadedType.Of(type).Token
        : type.IsGenericParameter ? LoadedType.Of(type).Row->Token
        : (int)Table.TypeDef << 24;

    [Replace]
    static Utf8Name GetUtf8Name(RuntimeType type) => new(type.Descriptor->Details->Name);

    [Replace]
    static bool CompareCanonicalHandles(RuntimeType a, RuntimeType b) => a == b;

    [Replace]
    static Type[] GetInterfaces(RuntimeType type) => Unsafe.As<Type[]>(LoadedType.Of(type).Interfaces);

    [Replace]
    static MethodPointer GetFirstIntroducedMethod(RuntimeType type) =>
        LoadedType.Of(type).Methods is [var first, ..] ? first.Pointer : default;

    [Replace]
    static void GetNextIntroducedMethod(ref MethodPointer method) => method = method.Loaded.Next?.Pointer ?? default;

    [Replace]
    static int GetNumVirtuals(RuntimeType type) => LoadedType.Of(type).SlotCount;

    [Replace]
    static int GetNumVirtualsAndStaticVirtuals(RuntimeType type) => LoadedType.Of(type).SlotCount;

    [Replace]
    static MethodPointer GetMethodAt(RuntimeType type, int slot) =>
        LoadedType.Of(type).MethodInSlot(slot)?.Pointer ?? default;

    [Replace]
    static bool GetFields(RuntimeType type, Span<nint> handles, out int count)
    {
        LoadedField[] fields = LoadedType.Of(type).Fields;
        count = fields.Length;
        for (int i = 0; i < count && count <= handles.Length; i++)
            handles[i] = Objects.AddressOf(fields[i]);
        return count <= handles.Length;
    }

    [Replace]
    Type[] GetConstraints() => MadeTypes.AsTypes(Assignability.Constraints(m_type!));

    [Replace]
    RuntimeType[] GetInstantiationInternal() => LoadedType.Of(m_type!).Arguments;

    [Replace]
    RuntimeType Instantiate(RuntimeType argument) => Instantiate([argument.AsType]);

    [Replace]
    RuntimeType Instantiate(Type[] given)
    {
        var arguments = new RuntimeType[given.Length];
        for (int i = 0; i < given.Length; i++)
            arguments[i] = Unsafe.As<RuntimeType>(given[i]);
        if (Late.IsOpen && MadeTypes.Find(m_type!.Descriptor->Kind, m_type!.Descriptor, arguments) is { } known)
            return known;
        RuntimeType[] parameters = LoadedType.Of(m_type!).Arguments;
        int position = Assignability.FirstViolation(parameters, arguments, []);
        return position < 0
            ? MadeTypes.Instance(m_type!, arguments)
            : throw new TypeLoadException($"GenericArguments[{position}], '{arguments[position]}', on '{m_type}" +
                $"' violates the constraint of type parameter '{parameters[position]}'.");
    }

    [Replace]
    RuntimeType MakeByRef() => MadeTypes.Holder(TypeKind.ByRef, m_type!);

    [Replace]
    RuntimeType MakePointer() => MadeTypes.Holder(TypeKind.Pointer, m_type!);

    [Replace]
    void VerifyInterfaceIsImplemented(RuntimeTypeHandleAlias wanted)
    {
        if (!wanted.m_type!.IsActualInterface)
            throw new ArgumentException(SR.GetResourceString("Arg_MustBeInterface"));
        if (m_type!.IsActualInterface)
            throw new ArgumentException(SR.GetResourceString("Argument_InterfaceMap"));
        if (!wanted.m_type.IsAssignableFrom(m_type.AsType))
            throw new ArgumentException(SR.GetResourceString("Arg_NotFoundIFace"));
    }

    [Replace]
    MethodPointer GetInterfaceMethodImplementation(RuntimeTypeHandleAlias owner, MethodPointer method) =>
        InterfaceMaps.Implementation(LoadedType.Of(m_type!), method.Loaded)?.Pointer ?? default;

    [Replace]
    static void RegisterCollectibleTypeDependency(RuntimeType type, RuntimeAssembly assembly) { }
}

/// <summary>ECMA-335 II.12.2.</summary>
static unsafe class InterfaceMaps
{
    public static LoadedMethod? Implementation(LoadedType type, LoadedMethod wanted)
    {
        if (Late.IsOpen)
        {
            LateMember* found = LateMetadata.Implementation(type.Type, wanted.Owner.Type, wanted.Row->Token);
            return found == null ? null : found->Method;
        }
        for (RuntimeType? level = type.Type; level is not null; level = level.GetParentType())
        {
            LoadedType holder = LoadedType.Of(level);
            if ((Explicit(holder, wanted) ?? ByName(holder, wanted)) is { } found)
                return found.IsVirtual ? type.MethodInSlot(found.Slot) : found;
        }
        foreach (RuntimeType implemented in type.Interfaces)
        {
            if (Explicit(LoadedType.Of(implemented), wanted) is { } found)
                return found;
        }
        return (wanted.Attributes & MethodAttributes.Abstract) == 0
            ? wanted
            : throw Objects.Missing("the interface map of " + type.Type);
    }

    static LoadedMethod? Explicit(LoadedType holder, LoadedMethod wanted)
    {
        foreach (Row* row in holder.Module.Children(holder.Row->Token, Table.MethodImpl))
        {
            if (row->Flags == wanted.Row->Token &&
                holder.Module.TypeIn(row, holder.Arguments, []) == wanted.Owner.Type)
                return holder.Method(row->Extra);
        }
        return null;
    }

    static LoadedMethod? ByName(LoadedType holder, LoadedMethod wanted)
    {
        foreach (LoadedMethod method in holder.Methods)
        {
            if (method.IsPublic && method.IsVirtual && method.Row->Name == wanted.Row->Name &&
                method.Arguments.Length == wanted.Arguments.Length &&
                MadeTypes.AreSame(method.Instance(wanted.Arguments).Types, wanted.Types))
                return method;
        }
        return null;
    }
}
