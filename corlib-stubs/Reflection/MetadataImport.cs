// What the class library would read from an assembly's metadata by token, answered from the rows of a LoadedModule.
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

/// <summary>The library's reader of metadata. A scope is the address of a LoadedModule.</summary>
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
        if (!Late.IsOpen && parent >>> 24 == (int)Table.TypeDef && table != Table.CustomAttribute &&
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
    static int GetSignatureFromToken(nint scope, int token, ref ConstArray signature)
    {
        Intrinsics.NeedsLateCompiler("Module.ResolveSignature");
        return GetMemberRefProps(scope, token, out signature);
    }

    [Replace]
    static int GetUserString(nint scope, int token, out char* text, out int length)
    {
        Intrinsics.NeedsLateCompiler("Module.ResolveString");
        Blob blob = LateMetadata.Contents(LoadedModule.At(scope).Native, token);
        text = (char*)blob.Next;
        length = blob.Left / sizeof(char);
        return Metadata.Success;
    }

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
        if (row == null)
            throw new BadImageFormatException();
        flags = row->Flags;
        symbol = Catalog.At(row->Name);
        library = Catalog.At(row->Extra);
        return Metadata.Success;
    }

    [Replace]
    static bool IsValidToken(nint scope, int token) => LoadedModule.At(scope).Find(token) != null;

    // The first patches read each text up to a NUL, which the blob lacks. Few programs ask, so the copies are kept.
    [Replace, SomePatches]
    static bool GetMarshalAs(nint start, int size, out int type, out int safeElement, out byte* safeName,
        out int element, out int sizeParameter, out int count, out byte* marshaler, out byte* cookie,
        out int interfaceParameter)
    {
        static byte* Ended(byte* text, int size)
        {
            if (text == null)
                return null;
            var copy = (byte*)NativeMemory.AllocZeroed((nuint)size + 1);
            NativeMemory.Copy(text, copy, (nuint)size);
            return copy;
        }

        GetMarshalAs(start, size, out type, out safeElement, out safeName, out _, out element, out sizeParameter,
            out count, out marshaler, out int marshalerSize, out cookie, out int cookieSize, out interfaceParameter);
        marshaler = Ended(marshaler, marshalerSize);
        cookie = Ended(cookie, cookieSize);
        return true;
    }

    // ECMA-335 II.23.4.
    [Replace, SomePatches]
    static bool GetMarshalAs(nint start, int size, out int type, out int safeElement, out byte* safeName,
        out int safeNameSize, out int element, out int sizeParameter, out int count, out byte* marshaler,
        out int marshalerSize, out byte* cookie, out int cookieSize, out int interfaceParameter)
    {
        var blob = new Blob((byte*)start, size);
        int Next() => blob.Left > 0 ? blob.ReadNumber() : 0;
        byte* Text(out int length) => blob.Left > 0 ? blob.Take(length = Next()) : (byte*)(length = 0);

        safeElement = safeNameSize = element = sizeParameter = count = 0;
        marshalerSize = cookieSize = interfaceParameter = 0;
        safeName = marshaler = cookie = null;
        switch ((UnmanagedType)(type = *blob.Take(1)))
        {
            case UnmanagedType.LPArray:
                (element, sizeParameter, count) = (Next(), Next(), Next());
                break;
            case UnmanagedType.ByValArray or UnmanagedType.ByValTStr:
                (count, element) = (Next(), Next());
                break;
            case UnmanagedType.CustomMarshaler:
                // Its GUID and the name of its native type come first.
                Text(out _);
                Text(out _);
                marshaler = Text(out marshalerSize);
                cookie = Text(out cookieSize);
                break;
        }
        return true;
    }
}

[Alias("System.Reflection.Metadata.AssemblyExtensions")]
static unsafe class RawMetadata
{
    [Replace]
    static bool InternalTryGetRawMetadata(QCallAssembly assembly, ref byte* start, ref int size)
    {
        Intrinsics.NeedsLateCompiler("Assembly.TryGetRawMetadata");
        Blob metadata = LateMetadata.Contents(LoadedModule.At(assembly._assembly).Native, LoadedModule.ModuleToken);
        start = metadata.Next;
        size = metadata.Left;
        return size > 0;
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

    // A closed program lists no global methods and fields.
    [Replace]
    static RuntimeType? GetModuleType(RuntimeModule module) =>
        Late.IsOpen ? module.Loaded.TypeOf(LoadedModule.GlobalsToken, [], []) : null;

    [Replace]
    static void GetPEKind(RuntimeModule module, out PortableExecutableKinds kind, out ImageFileMachine machine) =>
        (kind, machine) = (PortableExecutableKinds.ILOnly, ImageFileMachine.I386);

    [Replace]
    RuntimeTypeHandle ResolveTypeHandle(
        int token, RuntimeTypeHandle[]? typeArguments, RuntimeTypeHandle[]? methodArguments) =>
        Tokens.ModuleWith(m_ptr, token, "typeToken")
            .TypeOf(token, Tokens.Types(typeArguments), Tokens.Types(methodArguments)).AsType.TypeHandle;

    [Replace]
    static MethodPointer ResolveMethodHandleInternal(
        RuntimeModule module, int token, ReadOnlySpan<nint> typeArguments, ReadOnlySpan<nint> methodArguments)
    {
        LoadedModule loaded = Tokens.ModuleWith(module, token, "methodToken");
        Row* row = loaded.Get(token);
        if (Late.IsOpen && row->Table != Table.MethodDef)
            return Tokens.Member(loaded, token, Tokens.Types(typeArguments), Tokens.Types(methodArguments))
                ->Method.Checked().Pointer;
        RuntimeType owner = loaded.TypeOf(row->Parent, [], []);
        if (!Late.IsOpen && owner.IsGenericTypeDefinition && !typeArguments.IsEmpty)
            owner = MadeTypes.Instance(owner, Tokens.Types(typeArguments));
        return LoadedType.Of(owner).Method(row->Table == Table.MemberRef ? row->Extra : token).Pointer;
    }

    [Replace]
    RuntimeFieldHandle ResolveFieldHandle(
        int token, RuntimeTypeHandle[]? typeArguments, RuntimeTypeHandle[]? methodArguments)
    {
        LoadedModule loaded = Tokens.ModuleWith(m_ptr, token, "fieldToken");
        Row* row = loaded.Get(token);
        return Late.IsOpen && row->Table != Table.Field
            ? Tokens.Member(loaded, token, Tokens.Types(typeArguments), Tokens.Types(methodArguments))->Field.Handle
            : LoadedType.Of(loaded.TypeOf(row->Parent, [], [])).Field(token).Handle;
    }
}

/// <summary>What resolving any kind of token needs.</summary>
static unsafe class Tokens
{
    /// <summary>It checks that the module has the token.</summary>
    public static LoadedModule ModuleWith(RuntimeModule? module, int token, string parameter)
    {
        if (Late.IsOpen && module is null)
            throw new InvalidOperationException(SR.GetResourceString("InvalidOperation_NullModuleHandle"));
        if (Late.IsOpen && module!.Loaded.Find(token) == null)
        {
            throw new ArgumentOutOfRangeException(
                parameter, SR.Format(SR.GetResourceString("Argument_InvalidToken"), token, default(ModuleHandle)));
        }
        return module!.Loaded;
    }

    public static LateMember* Member(
        LoadedModule module, int token, RuntimeType[] typeArguments, RuntimeType[] methodArguments) =>
        (Table)(token >>> 24) is Table.MemberRef or Table.MethodSpec
            ? LateMetadata.ResolveMember(module.Native, token, typeArguments, methodArguments)
            : throw new BadImageFormatException();

    public static RuntimeType[] Types(RuntimeTypeHandle[]? handles) =>
        !Late.IsOpen || handles is null ? [] : Types(Array.ConvertAll(handles, handle => handle.Value));

    public static RuntimeType[] Types(ReadOnlySpan<nint> handles)
    {
        RuntimeType[] types = handles.IsEmpty ? [] : new RuntimeType[handles.Length];
        for (int i = 0; i < types.Length; i++)
            types[i] = TypeQueries.AsRuntimeType((TypeDescriptor*)handles[i]) ?? throw new ArgumentException();
        return types;
    }
}

/// <summary>In a closed program: members by their index among those whose handles the program takes.</summary>
static unsafe class NamedMembers
{
    public static CatalogMember* At(int index) => (CatalogMember*)Catalog.At(Catalog.Header->Members) + index;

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
