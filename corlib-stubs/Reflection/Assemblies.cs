// Assembly and Module over the catalog: finding assemblies, their types and their resources.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Pencil;

static unsafe class Assemblies
{
    [ThreadStatic]
    static RuntimeType? caller;

    public static RuntimeAssembly Entry => LoadedModule.Entry.Assembly;
    public static RuntimeAssembly OfCaller =>
        Late.IsOpen ? LateFrames.AssemblyOfCaller(0) : caller is null ? Entry : LoadedType.Of(caller).Module.Assembly;

    /// <summary>
    /// In a closed program, a call of this comes before each call of a method that asks for its caller's assembly.
    /// </summary>
    public static void SetCaller(RuntimeType type) => caller = type;

    /// <summary>For a closed program.</summary>
    public static RuntimeAssembly? Find(AssemblyName name)
    {
        foreach (LoadedModule module in LoadedModule.All)
        {
            if (module.Name.Equals(name.Name, StringComparison.OrdinalIgnoreCase) &&
                module.Culture.Equals(name.CultureName ?? "", StringComparison.OrdinalIgnoreCase))
            {
                module.WasAskedFor = true;
                return module.Assembly;
            }
        }
        return null;
    }

    public static Type? FindType(LoadedModule home, string name, ReadOnlySpan<string> nestedNames, bool ignoresCase)
    {
        Intrinsics.MayFindTypes();
        if (Late.IsOpen)
        {
            RuntimeType? type = FindLate(home, 0, name, ignoresCase);
            for (int i = 0; type is not null && i < nestedNames.Length; i++)
                type = FindLate(LoadedType.Of(type).Module, LoadedType.Of(type).Token, nestedNames[i], ignoresCase);
            return type?.AsType;
        }
        StringComparison comparison = ignoresCase ? StringComparison.OrdinalIgnoreCase : StringComparison.Ordinal;
        // The framework forwards types from one assembly to another. The core library forwards none.
        bool forwards = home.IsFramework && home != LoadedType.Of(typeof(object)).Module;
        foreach (LoadedModule module in LoadedModule.All)
        {
            if (module != home && !(forwards && module.IsFramework))
                continue;
            Row* row = FindChild(module, 0, name, comparison);
            if (row == null && IsAbsent(module, name))
                throw Objects.Missing("the type " + name);
            for (int i = 0; row != null && i < nestedNames.Length; i++)
                row = FindChild(module, row->Token, nestedNames[i], comparison);
            if (row != null)
                return Catalog.Type(row->Extra).AsType;
        }
        return null;
    }

    public static Row* FindResource(RuntimeAssembly assembly, string name)
    {
        ArgumentException.ThrowIfNullOrEmpty(name, null);
        foreach (Row* row in Resources(assembly))
        {
            if (Catalog.Text(row->Name) == name)
                return row;
        }
        return null;
    }

    public static Rows Resources(RuntimeAssembly assembly)
    {
        Intrinsics.MayReadResources();
        return assembly.Loaded.Children(0, Table.Resource);
    }

    public static string[] Names(Rows rows)
    {
        var names = new string[rows.Count];
        for (int i = 0; i < names.Length; i++)
            names[i] = Catalog.Text(rows[i]->Name);
        return names;
    }

    public static Version VersionOf(LoadedModule module) =>
        Version.Parse(module.FullName.AsSpan(module.Name.Length + ", Version=".Length).ToString().Split(',')[0]);

    static RuntimeType? FindLate(LoadedModule module, int enclosing, string name, bool ignoresCase)
    {
        RuntimeType? type = LateMetadata.FindType(module.Native, enclosing, name);
        foreach (Table table in (ReadOnlySpan<Table>)[Table.TypeDef, Table.ExportedType])
        {
            if (type is not null || !ignoresCase || table == Table.ExportedType && enclosing != 0)
                break;
            foreach (string other in Names(module.Children(enclosing, table)))
            {
                if (other.Equals(name, StringComparison.OrdinalIgnoreCase))
                    type ??= LateMetadata.FindType(module.Native, enclosing, other);
            }
        }
        return type;
    }

    static Row* FindChild(LoadedModule module, int parent, string name, StringComparison comparison)
    {
        foreach (Row* row in module.Children(parent, Table.TypeDef))
        {
            TypeDetails* details = Catalog.Type(row->Extra).Descriptor->Details;
            string simple = TypeNames.Decode(details->Name);
            if (name.EndsWith(simple, comparison) && name.Equals(
                    details->Namespace == null ? simple : TypeNames.Decode(details->Namespace) + "." + simple,
                    comparison))
                return row;
        }
        return null;
    }

    // Whether the assembly has a type of this name that the catalog left out. The hash is hash_type_name of
    // abi/catalog.h.
    static bool IsAbsent(LoadedModule module, string name)
    {
        uint hash = 0;
        foreach (char character in name)
            hash = character < 0x80 ? hash * 31 + (character | 0x20u) : hash;
        for (Blob hashes = module.AbsentNames; hashes.Left > 0;)
        {
            if (hashes.Read<uint>() == hash)
                return true;
        }
        return false;
    }
}

[Alias("System.Threading.StackCrawlMark")]
enum StackCrawlMark;

[Alias("System.Runtime.CompilerServices.QCallAssembly")]
ref struct QCallAssembly
{
    public nint _assembly;
}

[Alias("System.Runtime.CompilerServices.ObjectHandleOnStack")]
unsafe ref struct ObjectHandleOnStack
{
    public void* _ptr;
}

[Alias("System.Reflection.MetadataToken")]
struct MetadataToken
{
    public int Value;
}

[Alias("System.Reflection.Assembly")]
static class AssemblyAlias
{
    [Replace]
    static RuntimeAssembly GetExecutingAssembly(ref StackCrawlMark mark) => Assemblies.OfCaller;

    [Replace]
    static Assembly GetCallingAssembly()
    {
        Intrinsics.NeedsLateCompiler("Assembly.GetCallingAssembly");
        return Unsafe.As<Assembly>(LateFrames.AssemblyOfCaller(1));
    }

    [Replace]
    static RuntimeAssembly GetEntryAssemblyInternal() => Assemblies.Entry;
}

[Alias("System.Reflection.RuntimeAssembly")]
sealed unsafe class RuntimeAssembly
{
    public nint m_assembly;

    [Replace]
    public RuntimeAssembly() { }

    string FullName { [Replace] get => this.Loaded.FullName; }
    string Location { [Replace] get => (Late.IsOpen ? this.Loaded.Path : null) ?? ""; }
    string ImageRuntimeVersion { [Replace] get => "v4.0.30319"; }
    bool IsCollectible { [Replace] get => Late.IsOpen && this.Loaded.IsCollectible; }
    bool IsDynamic { [Replace] get => Late.IsOpen && this.Loaded.IsDynamic; }

    MethodInfo? EntryPoint
    {
        [Replace]
        get => this.Loaded.Manifest->Extra is not 0 and int token
            ? (MethodInfo?)Unsafe.As<Module>(this.Loaded.Module).ResolveMethod(token)
            : null;
    }

    [Replace]
    static int GetTokenInternal(RuntimeAssembly assembly) => LoadedModule.AssemblyToken;

    [Replace]
    static RuntimeAssembly? InternalLoad(AssemblyName name, ref StackCrawlMark mark, AssemblyLoadContext? context,
        RuntimeAssembly? requester, bool mustExist)
    {
        if (!Late.IsOpen)
            return Assemblies.Find(name) ?? (mustExist ? throw new FileNotFoundException(null, name.FullName) : null);
        LoadedModule asker = (requester ?? Assemblies.OfCaller).Loaded;
        LoadContext home = context is null ? LoadContext.Of(asker) : LoadContext.Of(context);
        return Binding.Bind(name, home, context is null || requester is not null ? asker : null, mustExist)?.Assembly;
    }

    [Replace]
    static byte* GetResource(QCallAssembly assembly, string name, out uint size)
    {
        Row* row = Assemblies.FindResource(LoadedModule.At(assembly._assembly).Assembly, name);
        Blob contents = row == null ? default
                      : Late.IsOpen ? LateMetadata.Contents(LoadedModule.At(assembly._assembly).Native, row->Token)
                      : row->Blob;
        size = (uint)contents.Left;
        return contents.Next;
    }

    [Replace]
    string? GetCodeBase() => Late.IsOpen && this.Loaded.Path is { } path ? "file://" + path : null;

    [Replace]
    string GetSimpleName() => this.Loaded.Name;

    [Replace]
    Version GetVersion() => Assemblies.VersionOf(this.Loaded);

    [Replace]
    CultureInfo GetLocale() =>
        this.Loaded.Culture is { Length: > 0 } name ? new CultureInfo(name) : CultureInfo.InvariantCulture;

    static extern Assembly? InternalGetSatelliteAssembly(
        Assembly assembly, CultureInfo culture, Version? version, bool mustExist);

    // Satellites go into a program with its resources.
    [Replace]
    Assembly GetSatelliteAssembly(CultureInfo culture, Version? version)
    {
        ArgumentNullException.ThrowIfNull(culture);
        Intrinsics.MayReadResources();
        return InternalGetSatelliteAssembly(Unsafe.As<Assembly>(this), culture, version, mustExist: true)!;
    }

    [Replace]
    byte[] GetPublicKey() => this.Loaded.Manifest->Blob.Span.ToArray();

    [Replace]
    AssemblyNameFlags GetFlags() => (AssemblyNameFlags)this.Loaded.Manifest->Flags;

    [Replace]
    System.Configuration.Assemblies.AssemblyHashAlgorithm GetHashAlgorithm() =>
        System.Configuration.Assemblies.AssemblyHashAlgorithm.SHA1;

    [Replace]
    RuntimeModule GetManifestModule() => this.Loaded.Module;

    [Replace]
    RuntimeModule[] GetModulesInternal(bool loads, bool withResources) => [this.Loaded.Module];

    [Replace]
    Module? GetModule(string name) =>
        Unsafe.As<Module>(this.Loaded.Module) is var module &&
            module.ScopeName.Equals(name, StringComparison.OrdinalIgnoreCase)
            ? module
            : null;

    [Replace]
    Type? GetTypeCore(string name, ReadOnlySpan<string> nestedNames, bool mustExist, bool ignoresCase) =>
        Assemblies.FindType(this.Loaded, name, nestedNames, ignoresCase);

    [Replace]
    Type[] GetExportedTypes() => Array.FindAll<Type>(Unsafe.As<Type[]>(this.Loaded.Types()), type => type.IsVisible);

    [Replace]
    static void GetForwardedType(QCallAssembly assembly, MetadataToken token, ObjectHandleOnStack type)
    {
        Intrinsics.NeedsLateCompiler("Assembly.GetForwardedTypes");
        LoadedModule module = LoadedModule.At(assembly._assembly);
        Row* row = module.Get(token.Value);
        if ((Table)(row->Extra >>> 24) == Table.AssemblyRef)
            Unsafe.AsRef<object?>(type._ptr) = LateMetadata.FindType(module.Native, 0, Catalog.Text(row->Name));
    }

    [Replace]
    string[] GetManifestResourceNames() => Assemblies.Names(Assemblies.Resources(this));

    [Replace]
    ManifestResourceInfo? GetManifestResourceInfo(string name) =>
        Assemblies.FindResource(this, name) == null
            ? null
            : new(null, null, ResourceLocation.Embedded | ResourceLocation.ContainedInManifestFile);

    [Replace]
    AssemblyName[] GetReferencedAssemblies() =>
        Array.ConvertAll(Assemblies.Names(this.Loaded.Children(0, Table.AssemblyRef)), name => new AssemblyName(name));
}

[Alias("System.Reflection.RuntimeModule")]
sealed unsafe class RuntimeModule
{
    public RuntimeAssembly m_runtimeAssembly = null!;
    public nint m_pData;

    [Replace]
    public RuntimeModule() { }

    string ScopeName { [Replace] get => Catalog.Text(this.Loaded.Get(LoadedModule.ModuleToken)->Name); }

    [Replace]
    string GetFullyQualifiedName() =>
        !Late.IsOpen ? ScopeName : this.Loaded.IsDynamic ? "<In Memory Module>" : this.Loaded.Path ?? ScopeName;

    [Replace]
    RuntimeType[] GetDefinedTypes() => this.Loaded.Types();
}

[Alias("System.Runtime.CompilerServices.RuntimeHelpers")]
static unsafe class Preparation
{
    // In a closed program, every initialiser of a module has run before Main, and every method is compiled.
    [Replace]
    static void RunModuleConstructor(QCallModule module)
    {
        if (Late.IsOpen && LoadedModule.At(module._module) is var loaded && loaded != LoadedModule.Entry)
            Activation.RunStaticConstructor(loaded.TypeOf(LoadedModule.GlobalsToken, [], []).AsType);
    }

    [Replace]
    static void PrepareMethod(MethodPointer pointer, nint* typeArguments, int count)
    {
        if (!Late.IsOpen)
            return;
        if (DynamicCode.Of(pointer) is { } dynamic)
        {
            dynamic.Compile();
            return;
        }
        LoadedMethod method = pointer.Loaded;
        if ((method.Attributes & MethodAttributes.Abstract) != 0)
            throw new ArgumentException(SR.GetResourceString("Argument_CannotPrepareAbstract"));
        if (count > 0)
        {
            RuntimeType[] types = Tokens.Types(new ReadOnlySpan<nint>(typeArguments, count));
            int ofOwner = method.Owner.Arguments.Length;
            if (count != ofOwner + method.Arguments.Length)
                throw new ArgumentException(SR.GetResourceString("Argument_InvalidGenericInstantiation"));
            if (ofOwner > 0)
                method = method.In(MadeTypes.Instance(method.Owner.Definition.Type, types[..ofOwner]));
            method = method.Instance(types[ofOwner..]);
        }
        if (method.IsOpen)
            throw new ArgumentException(SR.GetResourceString("Argument_InvalidGenericInstantiation"));
        // Only CIL needs compiling.
        if (!method.Owner.Type.Descriptor->IsArray &&
            LateMetadata.Contents(method.Owner.Module.Native, method.Row->Token).Left > 0)
            LateMetadata.PrepareMethod(method.Native);
    }
}
