// MethodInfo and ConstructorInfo: the handles of methods, and what the class library asks about one.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Pencil;

/// <summary>A method of one type, with its own type arguments if it has any. Its address is its handle.</summary>
sealed unsafe class LoadedMethod(LoadedType owner, Row* row, RuntimeType[]? types = null)
{
    public readonly LoadedType Owner = owner;
    public readonly Row* Row = row;
    public LoadedMethod? Next;

    /// <summary>Set if this is an instance of a generic method.</summary>
    public LoadedMethod? Definition;

    RuntimeType[]? arguments;

    // A definition leads to the last of its instances, and each of those to the one before it.
    LoadedMethod? earlierInstance;
    CatalogEntry* entry;
    nint native;
    int slot = -1;
    bool isChecked;

    public MethodPointer Pointer => new() { m_handle = Objects.AddressOf(this) };
    public MethodBase Info => RuntimeType.GetMethodBase(Owner.Type, Pointer);
    public MethodAttributes Attributes => (MethodAttributes)(ushort)Row->Flags;
    public bool IsStatic => (Attributes & MethodAttributes.Static) != 0;
    public bool IsVirtual => (Attributes & MethodAttributes.Virtual) != 0;
    public bool IsPublic => (Attributes & MethodAttributes.MemberAccessMask) == MethodAttributes.Public;
    public bool IsConstructor => (Attributes & MethodAttributes.RTSpecialName) != 0 && *Catalog.At(Row->Name) == '.';
    public bool IsGeneric => (*Row->Blob.Next & SignatureReader.Generic) != 0;

    /// <summary>Its virtual slot, or int.MaxValue.</summary>
    public int Slot => !Late.IsOpen ? Row->Extra
                     : !IsVirtual ? int.MaxValue
                     : slot >= 0 ? slot
                     : slot = LateMetadata.Slot(Owner.Type, Row->Token);

    /// <summary>In an open program, the late compiler's Method.</summary>
    public nint Native => native != 0 ? native : native = LateMetadata.Method(Owner.Type, Row->Token, Arguments);

    public bool IsOpen => Owner.Type.ContainsGenericParameters ||
        Array.Exists(Arguments, static argument => argument.ContainsGenericParameters);

    /// <summary>The method's own type arguments. Those of a generic definition are its parameters.</summary>
    public RuntimeType[] Arguments =>
        arguments ?? Interlocked.CompareExchange(ref arguments, MakeParameters(), null) ?? arguments;

    /// <summary>The result, then the parameters.</summary>
    public RuntimeType[] Types
    {
        get
        {
            if (types is not null)
                return types;
            var reader = new SignatureReader(Row->Blob, Owner, Arguments);
            return types = reader.ReadTypes(reader.ReadHead().Count);
        }
    }

    public CatalogEntry* Entry
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => entry != null ? entry : FindEntry();
    }

    public static LoadedMethod Of(MethodBase method) =>
        new MethodPointer { m_handle = method.MethodHandle.Value }.Loaded;

    public NotSupportedException Missing() =>
        Late.IsOpen ? new(SR.GetResourceString("NotSupported_ByRefLike"))
            : Objects.Missing(
                $"the code of {Owner.Type}.{Catalog.Text(Row->Name)}{(Definition is null ? "" : ArgumentText())}");

    public string ArgumentText() =>
        "[" + string.Join(",", Array.ConvertAll(Arguments, argument => argument.Name)) + "]";

    LoadedMethod? FindInstance(RuntimeType[] wanted)
    {
        LoadedMethod? known = Definition ?? this;
        while (known is not null && !MadeTypes.AreSame(wanted, known.Arguments))
            known = known.earlierInstance;
        return known;
    }

    public LoadedMethod Instance(RuntimeType[] wanted) => FindInstance(wanted) ?? (Definition ?? this).Add(wanted);

    /// <summary>The method itself, unless one of its type arguments violates a constraint.</summary>
    public LoadedMethod Checked()
    {
        if (isChecked || Definition is null)
            return this;
        int position = Assignability.FirstViolation(Definition.Arguments, Owner.Arguments, Arguments);
        isChecked = position < 0;
        return isChecked
            ? this
            : throw new System.Security.VerificationException(
                $"Method {Owner.Type}.{Catalog.Text(Row->Name)}: type argument '{Arguments[position]}" +
                $"' violates the constraint of type parameter '{Definition.Arguments[position]}'.");
    }

    /// <summary>The same method of another instance of its type.</summary>
    public LoadedMethod In(RuntimeType type)
    {
        if (type == Owner.Type)
            return this;
        LoadedMethod method = LoadedType.Of(type).Method(Row->Token);
        return Definition is null ? method : method.Instance(Arguments);
    }

    CatalogEntry* FindEntry()
    {
        Intrinsics.MayUseMembers();
        entry = Late.IsOpen ? LateMetadata.MethodEntry(Native) : Owner.FindEntry(Row->Token, Arguments);
        return Late.IsOpen || entry != null ? entry : throw Missing();
    }

    LoadedMethod Add(RuntimeType[] wanted)
    {
        lock (Catalog.Gate)
        {
            return FindInstance(wanted) ?? (earlierInstance = new LoadedMethod(Owner, Row)
            {
                Definition = this,
                arguments = wanted,
                earlierInstance = earlierInstance,
            });
        }
    }

    RuntimeType[] MakeParameters()
    {
        if (!IsGeneric)
            return [];
        if (Owner != Owner.Definition)
            return In(Owner.Definition.Type).Arguments;
        Rows rows = Owner.Module.Children(Row->Token, Table.GenericParam);
        var parameters = new RuntimeType[rows.Count];
        for (int i = 0; i < parameters.Length; i++)
            parameters[i] = MadeTypes.MethodParameter(this, i, Catalog.At(rows[i]->Name));
        return parameters;
    }
}

[Alias("System.RuntimeMethodHandleInternal")]
struct MethodPointer
{
    public nint m_handle;
}

[Alias("System.IRuntimeMethodInfo")]
interface IRuntimeMethodInfo
{
    MethodPointer Value { get; }
}

[Alias("System.Reflection.LoaderAllocator")]
sealed class LoaderAllocator;

[Alias("System.Resolver")]
sealed class Resolver;

[Alias("System.TypeNameFormatFlags")]
enum TypeNameFormat;

[Alias("Interop+BOOL")]
enum NativeBoolean
{
    False,
    True,
}

[Alias("System.Runtime.CompilerServices.QCallTypeHandle")]
ref struct QCallTypeHandle
{
    public nint _handle;
}

[Alias("System.Runtime.CompilerServices.QCallModule")]
ref struct QCallModule
{
    public nint _module;
}

static class NativeHandles
{
    extension(MethodPointer method)
    {
        public LoadedMethod Loaded => Unsafe.As<LoadedMethod>(Objects.At(method.m_handle));
    }

    extension(FieldPointer pointer)
    {
        public LoadedField Loaded => Unsafe.As<LoadedField>(Objects.At(pointer.m_handle));
    }

    extension(RuntimeModule module)
    {
        public LoadedModule Loaded => LoadedModule.At(module.m_pData);
    }

    extension(RuntimeAssembly assembly)
    {
        public LoadedModule Loaded => LoadedModule.At(assembly.m_assembly);
    }
}

[Alias("System.RuntimeMethodHandle")]
unsafe struct RuntimeMethodHandleAlias
{
    [Replace]
    static MethodAttributes GetAttributes(MethodPointer method) => method.Loaded.Attributes;

    [Replace]
    static MethodImplAttributes GetImplAttributes(IRuntimeMethodInfo method) =>
        (MethodImplAttributes)(method.Value.Loaded.Row->Flags >>> 16);

    [Replace]
    static RuntimeType GetDeclaringType(MethodPointer method) => method.Loaded.Owner.Type;

    [Replace]
    static int GetSlot(MethodPointer method) => method.Loaded.Slot;

    [Replace]
    static int GetMethodDef(MethodPointer method) =>
        method.Loaded.Owner.Type.Descriptor->IsArray ? (int)Table.MethodDef << 24 : method.Loaded.Row->Token;

    [Replace]
    static void* GetUtf8NameInternal(MethodPointer method) => Catalog.At(method.Loaded.Row->Name);

    [Replace]
    static bool IsConstructor(MethodPointer method) => method.Loaded.IsConstructor;

    [Replace]
    static bool HasMethodInstantiation(MethodPointer method) => method.Loaded.IsGeneric;

    [Replace]
    static bool IsGenericMethodDefinition(MethodPointer method) =>
        method.Loaded is { IsGeneric: true, Definition: null };

    [Replace]
    static int GetGenericParameterCount(MethodPointer method) => method.Loaded.Arguments.Length;

    [Replace]
    static RuntimeType[] GetMethodInstantiationInternal(MethodPointer method) => method.Loaded.Arguments;

    [Replace]
    static RuntimeType[] GetMethodInstantiationInternal(IRuntimeMethodInfo method) => method.Value.Loaded.Arguments;

    [Replace]
    static Type[] GetMethodInstantiationPublic(IRuntimeMethodInfo method) =>
        MadeTypes.AsTypes(method.Value.Loaded.Arguments);

    [Replace]
    static string ConstructInstantiation(IRuntimeMethodInfo method, TypeNameFormat format) =>
        method.Value.Loaded.ArgumentText();

    [Replace]
    static MethodPointer GetMethodFromCanonical(MethodPointer method, RuntimeType owner) =>
        method.Loaded.In(owner).Pointer;

    [Replace]
    static MethodPointer GetStubIfNeeded(MethodPointer pointer, RuntimeType owner, RuntimeType[]? arguments)
    {
        LoadedMethod method = pointer.Loaded.In(owner);
        if (arguments is null || MadeTypes.AreSame(arguments, method.Arguments))
            return method.Pointer;
        return method.Instance(arguments).Checked().Pointer;
    }

    [Replace]
    static IRuntimeMethodInfo StripMethodInstantiation(IRuntimeMethodInfo method) =>
        method.Value.Loaded.Definition is { } definition ? Unsafe.As<IRuntimeMethodInfo>(definition.Info) : method;

    [Replace]
    static bool IsDynamicMethod(MethodPointer method) => DynamicCode.Of(method) is not null;

    [Replace]
    static Resolver? GetResolver(MethodPointer method) => Unsafe.As<Resolver?>(DynamicCode.Of(method)?.Resolver);

    [Replace]
    static LoaderAllocator? GetLoaderAllocatorInternal(MethodPointer method) => null;

    [Replace]
    static NativeBoolean GetIsCollectible(MethodPointer method) =>
        Late.IsOpen && (method.Loaded.Owner.Type.IsCollectible || Collectibles.HasAny(method.Loaded.Arguments))
            ? NativeBoolean.True
            : NativeBoolean.False;

    [Replace]
    static NativeBoolean IsCAVisibleFromDecoratedType(
        QCallTypeHandle attribute, MethodPointer constructor, QCallTypeHandle owner, QCallModule module) =>
        NativeBoolean.True;

    [Replace]
    static nint GetFunctionPointer(MethodPointer method) =>
        Late.IsOpen && DynamicCode.Of(method) is { } dynamic ? dynamic.Entry
            : Late.IsOpen && method.Loaded.IsOpen
            ? throw new InvalidOperationException(
                "Could not execute the method because either the method itself or the containing type is not fully " +
                "instantiated.")
            : Late.IsOpen && method.Loaded.IsStatic ? LateMetadata.FunctionPointer(method.Loaded.Native)
            : method.Loaded.Entry->Code != 0 ? Catalog.Function(method.Loaded.Entry->Code)
            : throw method.Loaded.Missing();

    [Replace]
    static IRuntimeMethodInfo GetTypicalMethodDefinition(IRuntimeMethodInfo method)
    {
        LoadedMethod loaded = method.Value.Loaded;
        LoadedType owner = loaded.Owner.Type.IsGenericType ? loaded.Owner.Definition : loaded.Owner;
        return Unsafe.As<IRuntimeMethodInfo>((loaded.Definition ?? loaded).In(owner.Type).Info);
    }

    [Replace]
    static RuntimeMethodBody? GetMethodBody(IRuntimeMethodInfo method, RuntimeType owner)
    {
        Intrinsics.NeedsLateCompiler("MethodBase.GetMethodBody");
        return MethodBodies.Of(method.Value.Loaded);
    }

    [Replace]
    static object? InvokeMethod(object? target, void** arguments, Signature signature, bool makesObject) =>
        Late.IsOpen && DynamicCode.Of(signature._pMethod) is { } dynamic ? dynamic.Invoke(arguments)
            : makesObject ? Invocation.Construct(signature._pMethod.Loaded, arguments)
            : Invocation.Call(signature._pMethod.Loaded, target, arguments);

    [Replace]
    static object? ReboxFromNullable(object? box) =>
        box is not null && TypeDescriptor.OfObject(box)->Has(TypeFlags.IsNullable)
            ? Boxing.Read(ref Objects.Data(box), TypeDescriptor.OfObject(box))
            : box;

    [Replace]
    static object ReboxToNullable(object? value, RuntimeType type) => Invocation.BoxOfNullable(value, type);
}
