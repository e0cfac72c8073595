// What a TypeBuilder asks of the virtual machine: a row for each thing that it defines, and at last the type.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Pencil;

[Alias("System.Reflection.Emit.ExceptionHandler")]
struct BuiltClause
{
    public int m_exceptionClass, m_tryStartOffset, m_tryEndOffset, m_filterOffset;
    public int m_handlerStartOffset, m_handlerEndOffset;
    public ExceptionHandlingClauseOptions m_kind;
}

[Alias("System.Reflection.MethodSemanticsAttributes")]
enum AccessorKind;

[Alias("System.Runtime.Loader.AssemblyLoadContext")]
static class TypeResolution
{
    public static extern RuntimeAssembly? OnTypeResolve(RuntimeAssembly assembly, string name);
}

static unsafe class BuiltTypes
{
    [Import("pencil_late_define_type")]
    public static extern int Define(LateModule* module, byte* name, TypeAttributes flags, int parent, int enclosing);

    [Import("pencil_late_create_type")]
    public static extern TypeDescriptor* Create(LateModule* module, int type);

    [LateExport("pencil_raise_type_resolve")]
    static void RaiseTypeResolve(LateModule* module, byte* name) =>
        TypeResolution.OnTypeResolve(LoadedModule.Of(module).Assembly, TypeNames.Decode(name));

    /// <summary>The tokens of a list that a zero ends.</summary>
    public static ReadOnlySpan<int> Listed(ReadOnlySpan<int> tokens) =>
        tokens.IsEmpty ? [] : tokens[..tokens.IndexOf(0)];

    /// <summary>A body as a file has it (ECMA-335 II.25.4), always in the fat form.</summary>
    public static ReadOnlySpan<byte> EncodeBody(
        ReadOnlySpan<byte> code, int locals, bool zeroesLocals, int stackSize, ReadOnlySpan<BuiltClause> clauses)
    {
        const int Fat = 0x3003, HasSections = 0x8, ZeroesLocals = 0x10, FatClauses = 0x41;
        const int HeaderWords = 3, ClauseWords = 6, MostClauses = 0xffffff / sizeof(int) / ClauseWords;
        if (clauses.Length >= MostClauses)
            throw new OutOfMemoryException();
        int next = HeaderWords + (code.Length + 3) / sizeof(int);
        var words = new int[next + 1 + clauses.Length * ClauseWords];
        words[0] = Fat | (clauses.IsEmpty ? 0 : HasSections) | (zeroesLocals ? ZeroesLocals : 0) | stackSize << 16;
        (words[1], words[2]) = (code.Length, locals);
        code.CopyTo(MemoryMarshal.AsBytes(words.AsSpan(HeaderWords)));
        words[next] = FatClauses | (words.Length - next) * sizeof(int) << 8;
        next++;
        foreach (BuiltClause clause in clauses)
        {
            words[next++] = (int)clause.m_kind;
            words[next++] = clause.m_tryStartOffset;
            words[next++] = clause.m_tryEndOffset - clause.m_tryStartOffset;
            words[next++] = clause.m_handlerStartOffset;
            words[next++] = clause.m_handlerEndOffset - clause.m_handlerStartOffset;
            bool isFilter = clause.m_kind == ExceptionHandlingClauseOptions.Filter;
            words[next++] = isFilter ? clause.m_filterOffset : clause.m_exceptionClass;
        }
        return MemoryMarshal.AsBytes(words.AsSpan());
    }
}

[Alias("System.Reflection.Emit.RuntimeTypeBuilder")]
static unsafe class RuntimeTypeBuilder
{
    const int GlobalType = LoadedModule.GlobalsToken;
    const int TypeBaseColumn = 3, MethodBodyColumn = 0;

    [Replace]
    static int DefineType(
        QCallModule module, string name, int parent, TypeAttributes flags, int enclosing, int[]? interfaces)
    {
        int type;
        fixed (byte* text = BuiltModule.Utf8(name))
            type = BuiltTypes.Define(new BuiltModule(module).Native, text, flags, parent, enclosing);
        if (type == 0)
            throw new ArgumentException(SR.GetResourceString("Argument_DuplicateTypeName"));
        foreach (int implemented in BuiltTypes.Listed(interfaces))
            AddInterfaceImpl(module, type, implemented);
        return type;
    }

    [Replace]
    static void SetParentType(QCallModule module, int type, int parent) =>
        new BuiltModule(module).SetCell(type, TypeBaseColumn, parent);

    [Replace]
    static void AddInterfaceImpl(QCallModule module, int type, int implemented) =>
        new BuiltModule(module).AddRow(Table.InterfaceImpl, type, type, implemented);

    [Replace]
    static int DefineGenericParam(
        QCallModule module, string name, int owner, GenericParameterAttributes flags, int position, int[] constraints)
    {
        var built = new BuiltModule(module);
        int parameter = built.AddRow(Table.GenericParam, owner, position, (int)flags, owner, built.Text(name));
        foreach (int constraint in BuiltTypes.Listed(constraints))
            built.AddRow(Table.Constraint, parameter, parameter, constraint);
        return parameter;
    }

    // The builder of global members has a token without a row.
    [Replace]
    static int DefineMethod(
        QCallModule module, int type, string name, byte[] signature, int length, MethodAttributes flags)
    {
        var built = new BuiltModule(module);
        flags &= ~MethodAttributes.ReservedMask;
        if (name is ".ctor" or ".cctor")
            flags |= MethodAttributes.SpecialName | MethodAttributes.RTSpecialName;
        return built.AddRow(Table.MethodDef, Math.Max(type, GlobalType), 0, 0, (ushort)flags, built.Text(name),
            built.Blob(signature, length));
    }

    [Replace]
    static int DefineField(
        QCallModule module, int type, string name, byte[] signature, int length, FieldAttributes flags)
    {
        var built = new BuiltModule(module);
        if (name == "value__")
            flags |= FieldAttributes.SpecialName | FieldAttributes.RTSpecialName;
        return built.AddRow(
            Table.Field, Math.Max(type, GlobalType), (ushort)flags, built.Text(name), built.Blob(signature, length));
    }

    [Replace]
    static int DefineProperty(
        QCallModule module, int type, string name, PropertyAttributes flags, byte[] signature, int length)
    {
        const PropertyAttributes Reserved = PropertyAttributes.ReservedMask;
        var built = new BuiltModule(module);
        return built.AddRow(
            Table.Property, type, (ushort)(flags & ~Reserved), built.Text(name), built.Blob(signature, length));
    }

    [Replace]
    static int DefineEvent(QCallModule module, int type, string name, EventAttributes flags, int handler)
    {
        var built = new BuiltModule(module);
        return built.AddRow(
            Table.Event, type, (ushort)(flags & ~EventAttributes.ReservedMask), built.Text(name), handler);
    }

    [Replace]
    static void DefineMethodSemantics(QCallModule module, int owner, AccessorKind kind, int method) =>
        new BuiltModule(module).AddRow(Table.MethodSemantics, owner, (int)kind, method, owner);

    [Replace]
    static void DefineMethodImpl(QCallModule module, int type, int body, int declaration) =>
        new BuiltModule(module).AddRow(Table.MethodImpl, type, type, body, declaration);

    [Replace]
    static int DefineMethodSpec(QCallModule module, int method, byte[] signature, int length)
    {
        var built = new BuiltModule(module);
        return built.AddRow(Table.MethodSpec, 0, method, built.Blob(signature, length));
    }

    [Replace]
    static int GetTokenFromSig(QCallModule module, byte[] signature, int length)
    {
        var built = new BuiltModule(module);
        return built.AddRow(Table.Signature, 0, built.Blob(signature, length));
    }

    [Replace]
    static void SetMethodIL(QCallModule module, int method, bool zeroesLocals, byte[]? code, int codeLength,
        byte[] locals, int localsLength, int stackSize, BuiltClause[]? clauses, int clauseCount, int[]? fixups,
        int fixupCount)
    {
        int signature = GetTokenFromSig(module, locals, localsLength);
        if (codeLength == 0)
            return;
        var built = new BuiltModule(module);
        built.SetCell(method, MethodBodyColumn, built.Blob(BuiltTypes.EncodeBody(
            code.AsSpan(0, codeLength), signature, zeroesLocals, stackSize, clauses.AsSpan(0, clauseCount))));
    }

    [Replace]
    static void SetMethodImpl(QCallModule module, int method, MethodImplAttributes flags) =>
        new BuiltModule(module).SetImplementationFlags(method, (ushort)flags, clearedFlags: -1);

    [Replace]
    static int SetParamInfo(QCallModule module, int method, int sequence, ParameterAttributes flags, string? name)
    {
        var built = new BuiltModule(module);
        return built.AddRow(Table.Param, method, (ushort)flags, sequence, built.Text(name));
    }

    [Replace]
    static void SetFieldLayoutOffset(QCallModule module, int field, int offset) =>
        new BuiltModule(module).AddRow(Table.FieldLayout, field, offset, field);

    [Replace]
    static void SetClassLayout(QCallModule module, int type, PackingSize packing, int size) =>
        new BuiltModule(module).AddRow(Table.ClassLayout, type, (ushort)packing, size, type);

    [Replace]
    static void SetConstantValue(QCallModule module, int owner, int code, void* value)
    {
        ReadOnlySpan<byte> bytes = (ElementCode)code switch
        {
            ElementCode.Boolean or ElementCode.SByte or ElementCode.Byte => new(value, 1),
            ElementCode.Char or ElementCode.Int16 or ElementCode.UInt16 => new(value, 2),
            ElementCode.Int32 or ElementCode.UInt32 or ElementCode.Single => new(value, 4),
            ElementCode.Int64 or ElementCode.UInt64 or ElementCode.Double => new(value, 8),
            ElementCode.String =>
                MemoryMarshal.AsBytes(MemoryMarshal.CreateReadOnlySpanFromNullTerminated((char*)value)),
            _ => new byte[4], // A null reference.
        };
        var built = new BuiltModule(module);
        built.AddRow(Table.Constant, owner, code, owner, built.Blob(bytes));
        built.SetFlags(owner, BuiltModule.TableOf(owner) switch
        {
            Table.Field => (int)FieldAttributes.HasDefault,
            Table.Property => (int)PropertyAttributes.HasDefault,
            _ => (int)ParameterAttributes.HasDefault,
        });
    }

    [Replace]
    static void SetPInvokeData(QCallModule module, string library, string symbol, int method, int flags)
    {
        PseudoAttributes.AddImport(new BuiltModule(module), method, library, symbol, flags);
        SetMethodImpl(module, method, MethodImplAttributes.IL);
    }

    [Replace]
    static void DefineCustomAttribute(
        QCallModule module, int owner, int constructor, ReadOnlySpan<byte> arguments, int length)
    {
        var built = new BuiltModule(module);
        if (!PseudoAttributes.Apply(built, owner, constructor, arguments))
            built.AddRow(Table.CustomAttribute, owner, owner, constructor, built.Blob(arguments));
    }

    [Replace]
    static void TermCreateClass(QCallModule module, int type, ObjectHandleOnStack result)
    {
        try
        {
            TypeDescriptor* created = BuiltTypes.Create(new BuiltModule(module).Native, Math.Max(type, GlobalType));
            Unsafe.AsRef<object>(result._ptr) = TypeQueries.AsRuntimeType(created);
        }
        catch (BadImageFormatException damage)
        {
            // The loader takes rows that make no sense for a damaged file.
            throw new TypeLoadException(damage.Message);
        }
    }
}
