// A type's methods, fields and interfaces, read from the catalog when they are first asked for.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Pencil;

/// <summary>What reflection has learnt of a type. Each type has one, which is never freed.</summary>
sealed unsafe class LoadedType
{
    // By the number of the type.
    static int[]? indexes;
    static LoadedType?[]? compiled;
    static readonly Dictionary<nint, LoadedType> others = new();

    public readonly RuntimeType Type;
    readonly CatalogType* record;
    RuntimeTypeCache? cache;
    RuntimeType[]? arguments, interfaces;
    LoadedMethod[]? methods;
    LoadedField[]? fields;

    /// <summary>Set if the type is a generic parameter of a method.</summary>
    public LoadedMethod? DeclaringMethod;

    LoadedType(RuntimeType type, int index)
    {
        Type = type;
        record = Catalog.TypeRecord(index);
    }

    public int Index => (int)(record - Catalog.TypeRecord(0));
    public RuntimeTypeCache Cache => cache ?? Once(ref cache, new RuntimeTypeCache(Type));

    /// <summary>
    /// The type whose row stands for this one: its generic definition, or that of its element or, for a generic
    /// parameter, of its owner.
    /// </summary>
    public LoadedType Definition
    {
        get
        {
            TypeDescriptor* type = TypeQueries.Root(Type.Descriptor);
            if (type->Kind == TypeKind.Parameter)
                type = type->Details->Enclosing;
            if (type->Kind == TypeKind.FunctionPointer)
                return Of(typeof(nint));
            return Of(TypeQueries.AsRuntimeType(type->Details->Definition == null ? type : type->Details->Definition));
        }
    }

    public LoadedModule Module => LoadedModule.All[Definition.Record->Module];

    /// <summary>Its TypeDef or GenericParam. Null for any other type.</summary>
    public Row* Row
    {
        get
        {
            if (TypeQueries.IsNamed(Type.Descriptor))
                return Module.Get(Definition.Record->Token);
            if (!Type.IsGenericParameter)
                return null;
            int owner = DeclaringMethod is null ? Definition.Record->Token : DeclaringMethod.Row->Token;
            return Module.Children(owner, Table.GenericParam)[Type.GenericParameterPosition];
        }
    }

    /// <summary>The type arguments. Those of a generic definition are its parameters.</summary>
    public RuntimeType[] Arguments => arguments ??= MadeTypes.ArgumentsOf(Type);

    public RuntimeType[] Interfaces => interfaces ??= LoadInterfaces();
    public LoadedMethod[] Methods => methods ?? Once(ref methods, LoadMethods());

    /// <summary>Without the constants, and with the statics last.</summary>
    public LoadedField[] Fields => fields ?? Once(ref fields, LoadFields());

    public int SlotCount => Type.Descriptor->IsArray ? Of(typeof(Array)).SlotCount
                          : TypeQueries.IsNamed(Type.Descriptor) ? RowWithMembers->Flags & ~Pencil.Row.HasMembers
                          : 0;

    public Row* RowWithMembers
    {
        get
        {
            Intrinsics.MayListMembers();
            return (Row->Flags & Pencil.Row.HasMembers) != 0 ? Row : throw Objects.Missing("the members of " + Type);
        }
    }

    CatalogType* Record => record->Token != 0 ? record : throw Objects.Missing("the metadata of " + Type);

    public static LoadedType Of(Type type) => Of(Unsafe.As<RuntimeType>(type));

    public static LoadedType Of(RuntimeType type)
    {
        LoadedType?[]? known = compiled;
        uint number = type.Descriptor->Number;
        bool isMade = type.Descriptor->Has(TypeFlags.IsMadeAtRunTime);
        return !isMade && known is not null && number < (uint)known.Length && known[number] is { } found
            ? found
            : Load(type);
    }

    /// <summary>The entry with a member's code or offset, or null if the catalog has none.</summary>
    public CatalogEntry* FindEntry(int token, ReadOnlySpan<RuntimeType> methodArguments = default)
    {
        var entry = (CatalogEntry*)Catalog.At(record->Entries);
        for (int i = 0; i < record->EntryCount; i++, entry++)
        {
            if (entry->Token == token && MadeTypes.AreSame(Catalog.TypeList(entry->Arguments), methodArguments))
                return entry;
        }
        return null;
    }

    public LoadedMethod Method(int token)
    {
        LoadedMethod[] all = Methods;
        for (int low = 0, high = all.Length; low < high;)
        {
            int middle = low + high >>> 1;
            if (all[middle].Row->Token == token)
                return all[middle];
            if (all[middle].Row->Token < token)
                low = middle + 1;
            else
                high = middle;
        }
        throw Objects.Missing("a method of " + Type);
    }

    public LoadedField Field(int token)
    {
        foreach (LoadedField field in Fields)
        {
            if (field.Row->Token == token)
                return field;
        }
        throw new MissingFieldException();
    }

    /// <summary>What is in a virtual slot for this type. Null if that method is not listed.</summary>
    public LoadedMethod? MethodInSlot(int slot)
    {
        for (RuntimeType? level = Type; level is not null; level = level.GetParentType())
        {
            foreach (LoadedMethod method in Of(level).Methods)
            {
                if (method.Row->Extra == slot)
                    return method;
            }
        }
        return null;
    }

    public RuntimeType Resolve(Blob type) => new SignatureReader(type, Arguments, []).ReadType();

    static T Once<T>(ref T? field, T made) where T : class =>
        Interlocked.CompareExchange(ref field, made, null) ?? made;

    static LoadedType Load(RuntimeType type)
    {
        lock (Catalog.Gate)
        {
            indexes ??= IndexTypes();
            compiled ??= new LoadedType?[indexes.Length];
            uint number = type.Descriptor->Number;
            if (!type.Descriptor->Has(TypeFlags.IsMadeAtRunTime) && number < (uint)indexes.Length)
                return compiled[number] ??= new LoadedType(type, indexes[number]);
            if (!others.TryGetValue((nint)type.Descriptor, out LoadedType? loaded))
                others.Add((nint)type.Descriptor, loaded = new LoadedType(type, 0));
            return loaded;
        }
    }

    static int[] IndexTypes()
    {
        uint highest = 0;
        for (int i = 1; i < Catalog.Header->TypeCount; i++)
            highest = Math.Max(highest, Catalog.Type(i).Descriptor->Number);
        var found = new int[highest + 1];
        for (int i = 1; i < Catalog.Header->TypeCount; i++)
            found[Catalog.Type(i).Descriptor->Number] = i;
        return found;
    }

    // In .NET's order: the base's interfaces first, then each declared interface followed by those that it inherits.
    RuntimeType[] LoadInterfaces()
    {
        var found = new List<RuntimeType>();
        void Add(RuntimeType candidate)
        {
            if (MadeTypes.IndexOf(found, candidate) < 0)
                found.Add(candidate);
        }

        if (Type.GetParentType() is { } parent)
            found.AddRange(Of(parent).Interfaces);
        if (!TypeQueries.IsNamed(Type.Descriptor))
            return found.ToArray();
        foreach (Row* row in Module.Children(Row->Token, Table.InterfaceImpl))
        {
            RuntimeType declared = Resolve(row->Blob);
            Add(declared);
            foreach (RuntimeType inherited in Of(declared).Interfaces)
                Add(inherited);
        }
        return found.ToArray();
    }

    LoadedMethod[] LoadMethods()
    {
        if (Type.Descriptor->IsArray)
            return [new LoadedMethod(this, ArrayConstructors.NewRow(Type.AsType.GetArrayRank()))];
        if (!TypeQueries.IsNamed(Type.Descriptor))
            return [];
        Rows rows = Module.Children(RowWithMembers->Token, Table.MethodDef);
        var loaded = new LoadedMethod[rows.Count];
        for (int i = loaded.Length - 1; i >= 0; i--)
            loaded[i] = new LoadedMethod(this, rows[i]) { Next = i + 1 < loaded.Length ? loaded[i + 1] : null };
        return loaded;
    }

    LoadedField[] LoadFields()
    {
        const int Static = 0x10, Literal = 0x40;
        if (!TypeQueries.IsNamed(Type.Descriptor))
            return [];
        var loaded = new List<LoadedField>();
        for (int wanted = 0; wanted <= Static; wanted += Static)
        {
            foreach (Row* row in Module.Children(RowWithMembers->Token, Table.Field))
            {
                if ((row->Flags & (Static | Literal)) == wanted)
                    loaded.Add(new LoadedField(this, row));
            }
        }
        return loaded.ToArray();
    }
}
