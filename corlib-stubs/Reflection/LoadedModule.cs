// Looks up one assembly's rows by token or by parent: in the catalog or, in an open program, through the late compiler.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Pencil;

/// <summary>
/// An assembly's rows, and its objects. Its address is the native handle of both the assembly and the module.
/// </summary>
sealed unsafe class LoadedModule
{
    public const int ModuleToken = 1, AssemblyToken = (int)Table.Assembly << 24 | 1;

    /// <summary>The type that holds a module's global members.</summary>
    public const int GlobalsToken = (int)Table.TypeDef << 24 | 1;

    static LoadedModule[]? all;
    static LoadedModule? entry;

    readonly CatalogModule* record;
    readonly Row* rows;
    string? fullName, simpleName;

    /// <summary>Set in an open program.</summary>
    public readonly LateModule* Native;

    public readonly RuntimeAssembly Assembly = new();
    public readonly RuntimeModule Module = new();
    public bool WasAskedFor, IsDynamic, IsCollectible;

    /// <summary>Null for an assembly that is part of the program. So is the path of one with no file.</summary>
    public LoadContext? Context;
    public string? Path;

    LoadedModule(void* source)
    {
        if (Late.IsOpen)
        {
            Native = (LateModule*)source;
        }
        else
        {
            record = (CatalogModule*)source;
            rows = (Row*)Catalog.At(record->Rows);
        }
        Assembly.m_assembly = Module.m_pData = Objects.AddressOf(this);
        Module.m_runtimeAssembly = Assembly;
    }

    /// <summary>Those of a closed program. The input is the first.</summary>
    public static LoadedModule[] All => all ?? LoadAll();

    /// <summary>That of the input.</summary>
    public static LoadedModule Entry => Late.IsOpen ? entry ??= Of(LateMetadata.InputModule()) : All[0];

    public bool IsFramework => (Late.IsOpen ? Native->IsFramework : record->IsFramework) != 0;
    public Blob AbsentNames => Catalog.BlobAt(record->AbsentNames);
    public Row* Manifest => Find(AssemblyToken);
    public string FullName => fullName ??= Catalog.Text(Manifest->Name);
    public string Name => simpleName ??= FullName[..FullName.LastIndexOf(", Version=", StringComparison.Ordinal)];

    /// <summary>Empty, unless it is a satellite.</summary>
    public string Culture
    {
        get
        {
            const string Mark = ", Culture=";
            string name = FullName;
            int start = name.LastIndexOf(Mark, StringComparison.Ordinal) + Mark.Length;
            string culture = name[start..name.LastIndexOf(',')];
            return culture == "neutral" ? "" : culture;
        }
    }

    public static LoadedModule At(nint handle) => Unsafe.As<LoadedModule>(Objects.At(handle));

    public static LoadedModule Of(LateModule* native)
    {
        ref LoadedModule? known = ref Unsafe.As<nint, LoadedModule?>(ref native->Loaded);
        return known ?? Interlocked.CompareExchange(ref known, new LoadedModule(native), null) ?? known;
    }

    /// <summary>For the late compiler's Assembly.</summary>
    public static LoadedModule OfAssembly(nint assembly) => Of(LateMetadata.ModuleOf(assembly));

    /// <summary>The token's row, or null if there is none.</summary>
    public Row* Find(int token)
    {
        if (Late.IsOpen)
            return LateMetadata.Row(Native, token);
        int index = FirstFrom(token);
        return index < record->RowCount && InTokenOrder(index)->Token == token ? InTokenOrder(index) : null;
    }

    public Row* Get(int token)
    {
        Row* row = Find(token);
        return row != null ? row
             : Late.IsOpen ? throw new BadImageFormatException()
             : throw Objects.Missing($"the metadata token 0x{token:x8} of {Name}");
    }

    /// <summary>The rows of a table that have this parent, by rising token.</summary>
    public Rows Children(int parent, Table table) =>
        Late.IsOpen
            ? LateMetadata.Children(Native, parent, table)
            : new(FirstChildFrom(parent, table), FirstChildFrom(parent, table + 1));

    public Row* Child(int parent, Table table) => Children(parent, table) is { Count: > 0 } found ? found[0] : null;

    /// <summary>For a TypeDef, a TypeRef or a TypeSpec. Only an open program heeds the type arguments.</summary>
    public RuntimeType TypeOf(int token, RuntimeType[] typeArguments, RuntimeType[] methodArguments)
    {
        if (Late.IsOpen)
            return LateMetadata.ResolveType(Native, token, typeArguments, methodArguments);
        Row* row = Get(token);
        return row->Table == Table.TypeDef
            ? Catalog.Type(row->Extra)
            : new SignatureReader(row->Blob, null, [], []).ReadType();
    }

    /// <summary>The type that an InterfaceImpl or a constraint names.</summary>
    public RuntimeType TypeIn(Row* row, RuntimeType[] typeArguments, RuntimeType[] methodArguments) =>
        Late.IsOpen
            ? TypeOf(row->Extra, typeArguments, methodArguments)
            : new SignatureReader(row->Blob, null, typeArguments, methodArguments).ReadType();

    /// <summary>Every type that has a row, nested ones too, by rising token.</summary>
    public RuntimeType[] Types()
    {
        if (Late.IsOpen)
            return LoadTypes();
        int first = FirstFrom((int)Table.TypeDef << 24);
        var types = new RuntimeType[FirstFrom((int)Table.TypeDef + 1 << 24) - first];
        for (int i = 0; i < types.Length; i++)
            types[i] = Catalog.Type(InTokenOrder(first + i)->Extra);
        return types;
    }

    // As on .NET, the types that load come first, and then a null for each that does not.
    RuntimeType[] LoadTypes()
    {
        var types = new List<RuntimeType>();
        var failures = new List<Exception>();
        for (int token = GlobalsToken; (token = LateMetadata.NextType(Native, token)) != 0;)
        {
            try
            {
                types.Add(TypeOf(token, [], []));
            }
            catch (Exception failure) when (failure is not OutOfMemoryException)
            {
                failures.Add(failure);
            }
        }
        if (failures.Count == 0)
            return types.ToArray();
        var partial = new Type?[types.Count + failures.Count];
        Array.Copy(types.ToArray(), partial, types.Count);
        throw new ReflectionTypeLoadException(
            partial, failures.ToArray(), SR.GetResourceString("ReflectionTypeLoad_LoadFailed"));
    }

    static LoadedModule[] LoadAll()
    {
        var modules = new LoadedModule[Catalog.Header->ModuleCount];
        for (int i = 0; i < modules.Length; i++)
            modules[i] = new LoadedModule((CatalogModule*)Catalog.At(Catalog.Header->Modules) + i);
        return Interlocked.CompareExchange(ref all, modules, null) ?? modules;
    }

    Row* InTokenOrder(int index) => rows + ((int*)Catalog.At(record->ByToken))[index];

    int FirstFrom(int token)
    {
        int low = 0;
        for (int high = record->RowCount; low < high;)
        {
            int middle = low + high >>> 1;
            if (InTokenOrder(middle)->Token < token)
                low = middle + 1;
            else
                high = middle;
        }
        return low;
    }

    Row* FirstChildFrom(int parent, Table table)
    {
        int low = 0;
        for (int high = record->RowCount; low < high;)
        {
            int middle = low + high >>> 1;
            if (rows[middle].Parent < parent || rows[middle].Parent == parent && rows[middle].Table < table)
                low = middle + 1;
            else
                high = middle;
        }
        return rows + low;
    }
}

unsafe struct Rows(Row* first, Row* end)
{
    Row* current = first - 1;

    public readonly int Count => (int)(end - current - 1);
    public readonly Row* Current => current;
    public readonly Row* this[int index] => current + 1 + index;

    public readonly Rows GetEnumerator() => this;

    public bool MoveNext() => ++current < end;
}
