// What the class library would read from an assembly's metadata by token, answered from the catalog's rows.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Pencil;

[Alias("System.Reflection.ConstArray")]
struct ConstArray
{
    public int m_length;
    public nint m_constArray;
}

[Alias("System.Reflection.MetadataTokenType")]
enum TokenType;

[Alias("System.Reflection.MetadataEnumResult")]
ref struct TokenList
{
    public int _length;
    public int[] _largeResult;
}

[Alias("System.MdUtf8String")]
unsafe struct Utf8Name
{
    public extern Utf8Name(void* text);

    [Replace]
    static bool EqualsCaseInsensitive(void* a, void* b, int size) =>
        Encoding.UTF8.GetString((byte*)a, size)
            .Equals(Encoding.UTF8.GetString((byte*)b, size), StringComparison.OrdinalIgnoreCase);
}

static unsafe class Metadata
{
    public const int Success = 0;

    public static Row* RowOf(nint scope, int token) => LoadedModule.At(scope).Get(token);

    public static ConstArray Bytes(Row* row) =>
        row == null ? default : new ConstArray { m_length = row->Blob.Left, m_constArray = (nint)row->Blob.Next };

    /// <summary>For a property or an event, pairs of a method and what it does.</summary>
    public static int[] Children(LoadedModule module, Table table, int parent)
    {
        bool areAccessors = table == Table.MethodDef;
        Rows rows = module.Children(parent, areAccessors ? Table.MethodSemantics : table);
        var tokens = new int[areAccessors ? rows.Count * 2 : rows.Count];
        for (int i = 0; i < rows.Count; i++)
        {
            if (areAccessors)
                (tokens[2 * i], tokens[2 * i + 1]) = (rows[i]->Extra, rows[i]->Flags);
            else
                tokens[i] = rows[i]->Token;
        }
        return tokens;
    }
}

/// <summary>The library's reader of metadata, over the catalog. A scope is the address of a LoadedModule.</summary>
[Alias("System.Reflection.MetadataImport")]
unsafe struct MetadataImport
{
    nint m_metadataImport2;

    [Replace]
    static nint GetMetadataImport(RuntimeModule module) => module.m_pData;

    [Replace]
    void Enum(TokenType type, int parent, out TokenList result)
    {
        LoadedModule module = LoadedModule.At(m_metadataImport2);
        var table = (Table)((int)type >>> 24);
        if (parent >>> 24 == (int)Table.TypeDef && table != Table.CustomAttribute &&
            module.Find(parent) is var owner && owner != null)
            _ = LoadedType.Of(Catalog.Type(owner->Extra)).RowWithMembers;
        int[] tokens = Metadata.Children(module, table, parent);
        result = new TokenList { _length = tokens.Length, _largeResult = tokens };
    }

    [Replace]
    static int GetDefaultValue(nint scope, int token, out long value, out char* text, out int length, out int code)
    {
        Row* row = LoadedModule.At(scope).Child(token, Table.Constant);
        Blob blob = row == null ? default : row->Blob;
        code = row == null ? (int)ElementCode.Void : row->Flags;
        value = 0;
        text = (char*)blob.Next;
        length = blob.Left / sizeof(char);
        for (int i = Math.Min(blob.Left, sizeof(long)) - 1; i >= 0; i--)
            value = value << 8 | blob.Next[i];
        return Metadata.Success;
    }

    [Replace]
    static int GetName(nint scope, int token, out byte* name)
    {
        name = Catalog.At(Metadata.RowOf(scope, token)->Name);
        return Metadata.Success;
    }

    [Replace]
    static int GetEventProps(nint scope, int token, out void* name, out int flags) =>
        GetPropertyProps(scope, token, out name, out flags, out _);

    [Replace]
    static int GetPropertyProps(nint scope, int token, out void* name, out int flags, out ConstArray signature)
    {
        Row* row = Metadata.RowOf(scope, token);
        name = Catalog.At(row->Name);
        flags = row->Flags;
        signature = Metadata.Bytes(row);
        return Metadata.Success;
    }

    [Replace]
    static int GetFieldDefProps(nint scope, int token, out int flags) =>
        GetPropertyProps(scope, token, out _, out flags, out _);

    [Replace]
    static int GetGenericParamProps(nint scope, int token, out int flags) =>
        GetPropertyProps(scope, token, out _, out flags, out _);

    [Replace]
    static int GetSigOfMethodDef(nint scope, int token, ref ConstArray signature) =>
        GetMemberRefProps(scope, token, out signature);

    [Replace]
    static int GetSigOfFieldDef(nint scope, int token, ref ConstArray signature) =>
        GetMemberRefProps(scope, token, out signature);

    [Replace]
    static int GetMemberRefProps(nint scope, int token, out ConstArray signature) =>
        GetPropertyProps(scope, token, out _, out _, out signature);

    [Replace]
    static int GetParentToken(nint scope, int token, out int parent)
    {
        parent = Metadata.RowOf(scope, token)->Parent;
        return Metadata.Success;
    }

    [Replace]
    static int GetParamDefProps(nint scope, int token, out int sequence, out int flags)
    {
        Row* row = Metadata.RowOf(scope, token);
        (sequence, flags) = (row->Extra, row->Flags);
        return Metadata.Success;
    }

    [Replace]
    static int GetScopeProps(nint scope, out Guid version)
    {
        version = new Guid(Metadata.RowOf(scope, LoadedModule.ModuleToken)->Blob.Span);
        return Metadata.Success;
    }

    [Replace]
    static int GetCustomAttributeProps(nint scope, int token, out int constructor, out ConstArray value)
    {
        Intrinsics.MayReadAttributes();
        Row* row = Metadata.RowOf(scope, token);
        constructor = row->Extra;
        value = Metadata.Bytes(row);
        return Metadata.Success;
    }

    [Replace]
    static int GetClassLayout(nint scope, int token, out int packing, out int size)
    {
        Row* row = LoadedModule.At(scope).Child(token, Table.ClassLayout);
        (packing, size) = row == null ? (0, 0) : (row->Flags, row->Extra);
        return Metadata.Success;
    }

    [Replace]
    static int GetFieldOffset(nint scope, int type, int field, out int offset, out bool isFound)
    {
        Row* row = LoadedModule.At(scope).Child(field, Table.FieldLayout);
        isFound = row != null;
        offset = isFound ? row->Extra : 0;
        return Metadata.Success;
    }

    [Replace]
    static int GetFieldMarshal(nint scope, int token, ref ConstArray description)
    {
        description = Metadata.Bytes(LoadedModule.At(scope).Child(token, Table.FieldMarshal));
        return Metadata.Success;
    }

    [Replace]
    static int GetPInvokeMap(nint scope, int token, out int flags, out byte* symbol, out byte* library)
    {
        Row* row = LoadedModule.At(scope).Child(token, Table.ImplMap);
        flags = row->Flags;
        symbol = Catalog.At(row->Name);
        library = Catalog.At(row->Extra);
        return Metadata.Success;
    }

    [Replace]
    static bool IsValidToken(nint scope, int token) => LoadedModule.At(scope).Find(token) != null;

    // ECMA-335 II.23.4. The details of COM's types and of custom marshalers are left out.
    [Replace]
    static MarshalAsAttribute GetMarshalAs(ConstArray description, RuntimeModule scope)
    {
        var blob = new Blob((byte*)description.m_constArray, description.m_length);
        var attribute = new MarshalAsAttribute((UnmanagedType)blob.Read<byte>());
        int Next() => blob.Left > 0 ? blob.ReadNumber() : 0;
        if (attribute.Value == UnmanagedType.LPArray)
            (attribute.ArraySubType, attribute.SizeParamIndex, attribute.SizeConst) =
                ((UnmanagedType)Next(), (short)Next(), Next());
        else if (attribute.Value is UnmanagedType.ByValArray or UnmanagedType.ByValTStr)
            (attribute.SizeConst, attribute.ArraySubType) = (Next(), (UnmanagedType)Next());
        return attribute;
    }
}

[Alias("System.ModuleHandle")]
unsafe struct ModuleHandleAlias
{
    RuntimeModule m_ptr;

    [Replace]
    static int GetToken(RuntimeModule module) => LoadedModule.ModuleToken;

    [Replace]
    static int GetMDStreamVersion(RuntimeModule module) => 0x20000;

    // Global methods and fields are not listed.
    [Replace]
    static RuntimeType? GetModuleType(RuntimeModule module) => null;

    [Replace]
    static void GetPEKind(RuntimeModule module, out PortableExecutableKinds kind, out ImageFileMachine machine) =>
        (kind, machine) = (PortableExecutableKinds.ILOnly, ImageFileMachine.I386);

    [Replace]
    RuntimeTypeHandle ResolveTypeHandle(
        int token, RuntimeTypeHandle[]? typeArguments, RuntimeTypeHandle[]? methodArguments) =>
        NamedMembers.TypeOf(m_ptr.Loaded, token).AsType.TypeHandle;

    [Replace]
    static MethodPointer ResolveMethodHandleInternal(
        RuntimeModule module, int token, ReadOnlySpan<nint> typeArguments, ReadOnlySpan<nint> methodArguments)
    {
        Row* row = module.Loaded.Get(token);
        RuntimeType owner = NamedMembers.TypeOf(module.Loaded, row->Parent);
        if (owner.IsGenericTypeDefinition && !typeArguments.IsEmpty)
        {
            var arguments = new RuntimeType[typeArguments.Length];
            for (int i = 0; i < arguments.Length; i++)
                arguments[i] = TypeQueries.AsRuntimeType((TypeDescriptor*)typeArguments[i]);
            owner = MadeTypes.Instance(owner, arguments);
        }
        return LoadedType.Of(owner).Method(row->Table == Table.MemberRef ? row->Extra : token).Pointer;
    }

    [Replace]
    RuntimeFieldHandle ResolveFieldHandle(
        int token, RuntimeTypeHandle[]? typeArguments, RuntimeTypeHandle[]? methodArguments) =>
        LoadedType.Of(NamedMembers.TypeOf(m_ptr.Loaded, m_ptr.Loaded.Get(token)->Parent)).Field(token).Handle;
}

/// <summary>Members by their tokens, and by their index among those whose handles the program takes.</summary>
static unsafe class NamedMembers
{
    public static CatalogMember* At(int index) => (CatalogMember*)Catalog.At(Catalog.Header->Members) + index;

    public static RuntimeType TypeOf(LoadedModule module, int token)
    {
        Row* row = module.Get(token);
        return row->Table == Table.TypeDef
            ? Catalog.Type(row->Extra)
            : new SignatureReader(row->Blob, [], []).ReadType();
    }

    public static LoadedMethod Loaded(int index)
    {
        LoadedMethod method = LoadedType.Of(Catalog.Type(At(index)->Type)).Method(At(index)->Token);
        return At(index)->Arguments == 0 ? method : method.Instance(Catalog.TypeList(At(index)->Arguments));
    }

    public static MethodBase Method(int index) => Loaded(index).Info;

    public static RuntimeMethodHandle MethodHandle(int index) =>
        RuntimeMethodHandle.FromIntPtr(Loaded(index).Pointer.m_handle);

    public static RuntimeFieldHandle FieldHandle(int index) =>
        LoadedType.Of(Catalog.Type(At(index)->Type)).Field(At(index)->Token).Handle;
}
