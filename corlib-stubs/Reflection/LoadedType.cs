// A type's methods, fields and interfaces, read from the rows of its module when they are first asked for.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Pencil;

/// <summary>What reflection has learnt of a type. Each type has one, which is never freed.</summary>
sealed unsafe class LoadedType
{
    static TypeCache known;

    // In a closed program: the index in the catalog by the number of the type, and the types that have no number.
    static int[]? indexes;
    static Dictionary<nint, LoadedType>? others;

    public readonly RuntimeType Type;
    readonly CatalogType* record;
    LoadedModule? module;
    int token;
    CatalogEntry* initializer, openThunk;
    int slotCount = -1;
    RuntimeTypeCache? cache;
    RuntimeType[]? arguments, interfaces;
    LoadedMethod[]? methods;
    LoadedField[]? fields;

    /// <summary>Set if the type is a generic parameter of a method.</summary>
    public LoadedMethod? DeclaringMethod;

    /// <summary>Its constructor without parameters and a delegate's Invoke, once they have been looked for.</summary>
    public LoadedMethod? DefaultConstructor, Invoke;

    LoadedType(RuntimeType type, CatalogType* record)
    {
        Type = type;
        this.record = record;
    }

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

    public LoadedModule Module => module ?? FindHome();

    /// <summary>That of <see cref="Definition"/>.</summary>
    public int Token
    {
        get
        {
            _ = Module;
            return token;
        }
    }

    /// <summary>Its TypeDef or GenericParam. Null for any other type.</summary>
    public Row* Row
    {
        get
        {
            if (TypeQueries.IsNamed(Type.Descriptor))
                return Module.Get(Token);
            if (!Type.IsGenericParameter)
                return null;
            int owner = DeclaringMethod is null ? Token : DeclaringMethod.Row->Token;
            return Module.Children(owner, Table.GenericParam)[Type.GenericParameterPosition];
        }
    }

    /// <summary>The type arguments. Those of a generic definition are its parameters.</summary>
    public RuntimeType[] Arguments => arguments ??= MadeTypes.ArgumentsOf(Type);

    public RuntimeType[] Interfaces => interfaces ??= LoadInterfaces();
    public LoadedMethod[] Methods => methods ?? Once(ref methods, LoadMethods());

    /// <summary>Without the constants: those of an instance, the statics, and then the thread statics.</summary>
    public LoadedField[] Fields => fields ?? Once(ref fields, LoadFields());

    public int SlotCount => Type.Descriptor->IsArray ? Of(typeof(Array)).SlotCount
                          : !TypeQueries.IsNamed(Type.Descriptor) ? 0
                          : !Late.IsOpen ? RowWithMembers->Flags & ~Pencil.Row.HasMembers
                          : slotCount >= 0 ? slotCount
                          : slotCount = LateMetadata.Slot(Type, 0);

    public Row* RowWithMembers
    {
        get
        {
            Intrinsics.MayListMembers();
            return Late.IsOpen || (Row->Flags & Pencil.Row.HasMembers) != 0
                ? Row
                : throw Objects.Missing("the members of " + Type);
        }
    }

    public static LoadedType Of(Type type) => Of(Unsafe.As<RuntimeType>(type));

    public static LoadedType Of(RuntimeType type) => Unsafe.As<LoadedType?>(known.Find(type.Descriptor)) ?? Load(type);

    /// <summary>The entry with a member's code or offset, or null if there is none.</summary>
    public CatalogEntry* FindEntry(int token, ReadOnlySpan<RuntimeType> methodArguments = default)
    {
        if (Late.IsOpen)
        {
            if (token is not (CatalogEntry.Initializer or CatalogEntry.OpenThunk))
                return LateMetadata.Entry(Type, token);
            ref CatalogEntry* kept = ref token == CatalogEntry.Initializer ? ref initializer : ref openThunk;
            return kept != null ? kept : kept = LateMetadata.Entry(Type, token);
        }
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
        // The methods of an array are in no order.
        foreach (LoadedMethod method in Late.IsOpen ? all : [])
        {
            if (method.Row->Token == token)
                return method;
        }
        throw Late.IsOpen ? new MissingMethodException() : Objects.Missing("a method of " + Type);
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
                if (method.Slot == slot)
                    return method;
            }
        }
        return null;
    }

    static T Once<T>(ref T? field, T made) where T : class =>
        Interlocked.CompareExchange(ref field, made, null) ?? made;

    static LoadedType Load(RuntimeType type)
    {
        lock (Catalog.Gate)
        {
            if (Unsafe.As<LoadedType?>(known.Find(type.Descriptor)) is { } loaded)
                return loaded;
            if (Late.IsOpen)
            {
                known.Add(type.Descriptor, loaded = new LoadedType(type, null));
                return loaded;
            }
            indexes ??= IndexTypes();
            others ??= [];
            uint number = type.Descriptor->Number;
            if (!type.Descriptor->Has(TypeFlags.IsMadeAtRunTime) && number < (uint)indexes.Length)
                known.Add(type.Descriptor, loaded = new LoadedType(type, Catalog.TypeRecord(indexes[number])));
            else if (!others.TryGetValue((nint)type.Descriptor, out loaded))
                others.Add((nint)type.Descriptor, loaded = new LoadedType(type, Catalog.TypeRecord(0)));
            return loaded;
        }
    }

    // The token is written first, since other threads go by the module.
    LoadedModule FindHome()
    {
        LoadedType definition = Definition;
        LoadedModule home;
        if (definition != this)
            (home, token) = (definition.Module, definition.Token);
        else if (Late.IsOpen)
            home = LoadedModule.Of(LateMetadata.Home(Type, out token));
        else if (record->Token != 0)
            (home, token) = (LoadedModule.All[record->Module], record->Token);
        else
            throw Objects.Missing("the metadata of " + Type);
        Volatile.Write(ref module, home);
        return home;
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
        foreach (Row* row in Module.Children(Token, Table.InterfaceImpl))
        {
            RuntimeType declared = Module.TypeIn(row, Arguments, []);
            Add(declared);
            foreach (RuntimeType inherited in Of(declared).Interfaces)
                Add(inherited);
        }
        return found.ToArray();
    }

    LoadedMethod[] LoadMethods()
    {
        LoadedMethod[] loaded = Type.Descriptor->IsArray ? ArrayMethods.Of(this) : [];
        if (TypeQueries.IsNamed(Type.Descriptor))
        {
            Rows rows = Module.Children(RowWithMembers->Token, Table.MethodDef);
            loaded = new LoadedMethod[rows.Count];
            for (int i = 0; i < loaded.Length; i++)
                loaded[i] = new LoadedMethod(this, rows[i]);
        }
        for (int i = 1; i < loaded.Length; i++)
            loaded[i - 1].Next = loaded[i];
        return loaded;
    }

    LoadedField[] LoadFields()
    {
        const int Static = 0x10, Literal = 0x40;
        if (!TypeQueries.IsNamed(Type.Descriptor))
            return [];
        var loaded = new List<LoadedField>();
        for (int wanted = 0; wanted <= 2; wanted++)
        {
            foreach (Row* row in Module.Children(RowWithMembers->Token, Table.Field))
            {
                if ((row->Flags & Literal) == 0 && ((row->Flags & Static) == 0 ? 0 : 1 + row->Extra) == wanted)
                    loaded.Add(new LoadedField(this, row));
            }
        }
        return loaded.ToArray();
    }
}
