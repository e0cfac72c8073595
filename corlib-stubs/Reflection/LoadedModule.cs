// Looks up one assembly's rows in the catalog, by token or by parent.
using System;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>
/// An assembly's rows, and its objects. Its address is the native handle of both the assembly and the module.
/// </summary>
sealed unsafe class LoadedModule
{
    public const int ModuleToken = 1, AssemblyToken = (int)Table.Assembly << 24 | 1;

    static LoadedModule[]? all;

    readonly CatalogModule* record;
    readonly Row* rows;
    public readonly RuntimeAssembly Assembly = new();
    public readonly RuntimeModule Module = new();
    public bool WasAskedFor;

    LoadedModule(CatalogModule* record)
    {
        this.record = record;
        rows = (Row*)Catalog.At(record->Rows);
        Assembly.m_assembly = Module.m_pData = Objects.AddressOf(this);
        Module.m_runtimeAssembly = Assembly;
    }

    /// <summary>The input is the first.</summary>
    public static LoadedModule[] All => all ?? LoadAll();

    public bool IsFramework => record->IsFramework != 0;
    public Blob AbsentNames => Catalog.BlobAt(record->AbsentNames);
    public Row* Manifest => Find(AssemblyToken);
    public string FullName => Catalog.Text(Manifest->Name);
    public string Name => FullName[..FullName.LastIndexOf(", Version=", StringComparison.Ordinal)];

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

    /// <summary>The token's row, or null if the catalog has none.</summary>
    public Row* Find(int token)
    {
        int index = FirstFrom(token);
        return index < record->RowCount && InTokenOrder(index)->Token == token ? InTokenOrder(index) : null;
    }

    public Row* Get(int token)
    {
        Row* row = Find(token);
        return row != null ? row : throw Objects.Missing($"the metadata token 0x{token:x8} of {Name}");
    }

    /// <summary>The rows of a table that have this parent, by rising token.</summary>
    public Rows Children(int parent, Table table) =>
        new(FirstChildFrom(parent, table), FirstChildFrom(parent, table + 1));

    public Row* Child(int parent, Table table) => Children(parent, table) is { Count: > 0 } found ? found[0] : null;

    /// <summary>Every type that has a row, nested ones too, by rising token.</summary>
    public RuntimeType[] Types()
    {
        int first = FirstFrom((int)Table.TypeDef << 24);
        var types = new RuntimeType[FirstFrom((int)Table.TypeDef + 1 << 24) - first];
        for (int i = 0; i < types.Length; i++)
            types[i] = Catalog.Type(InTokenOrder(first + i)->Extra);
        return types;
    }

    static LoadedModule[] LoadAll()
    {
        var modules = new LoadedModule[Catalog.Header->ModuleCount];
        for (int i = 0; i < modules.Length; i++)
            modules[i] = new LoadedModule((CatalogModule*)Catalog.At(Catalog.Header->Modules) + i);
        return System.Threading.Interlocked.CompareExchange(ref all, modules, null) ?? modules;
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
