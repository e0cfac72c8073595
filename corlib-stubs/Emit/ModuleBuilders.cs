// What a ModuleBuilder asks of the virtual machine: tokens for what its code names. late/emit/ keeps the rows.
using System;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;

namespace Pencil;

/// <summary>Adds to the metadata of an assembly that the program builds.</summary>
readonly unsafe struct BuiltModule(LoadedModule loaded)
{
    /// <summary>As in late/emit/rows.h.</summary>
    enum Heap { Texts, Blobs, UserStrings }

    public BuiltModule(QCallModule module) : this(LoadedModule.At(module._module)) { }

    public LoadedModule Loaded => loaded;
    public LateModule* Native => loaded.Native;

    /// <summary>With a NUL after it.</summary>
    public static byte[] Utf8(string? text) => Encoding.UTF8.GetBytes(text + "\0");

    public int Text(string? text)
    {
        ReadOnlySpan<byte> bytes = Utf8(text);
        return Add(Heap.Texts, bytes[..bytes.IndexOf((byte)0)]);
    }

    public int Blob(ReadOnlySpan<byte> bytes) => Add(Heap.Blobs, bytes);

    public int Blob(byte[] bytes, int length) => Blob(bytes.AsSpan(0, length));

    // A byte follows the text, which only other readers need.
    public int UserString(string text) =>
        0x70 << 24 | Add(Heap.UserStrings, [.. MemoryMarshal.AsBytes(text.AsSpan()), 0]);

    /// <summary>The cells are in the order of ECMA-335 II.22, and hold whole tokens.</summary>
    /// <param name="owner">The row that this one belongs to, or zero.</param>
    public int AddRow(Table table, int owner, params ReadOnlySpan<int> cells)
    {
        fixed (int* first = cells)
            return AddRow(Native, table, owner, first, cells.Length);
    }

    public void SetCell(int row, int column, int value) => ChangeCell(Native, row, column, -1, value);

    public void SetFlags(int row, int flags, int clearedFlags = 0) =>
        ChangeCell(Native, row, TableOf(row) == Table.MethodDef ? 2 : 0, clearedFlags, flags);

    public void SetImplementationFlags(int method, int flags, int clearedFlags = 0) =>
        ChangeCell(Native, method, 1, clearedFlags, flags);

    public static Table TableOf(int token) => (Table)(token >>> 24);

    public int ReferToType(LoadedModule home, int enclosing, string name)
    {
        CheckLifetime(home);
        fixed (byte* text = Utf8(name))
            return ReferToType(Native, home.Native, enclosing, text);
    }

    public int ReferToMember(LoadedModule home, int parent, int member)
    {
        CheckLifetime(home);
        return ReferToMember(Native, home.Native, parent, member);
    }

    void CheckLifetime(LoadedModule home)
    {
        if (home.IsCollectible && !loaded.IsCollectible)
            throw new NotSupportedException(SR.GetResourceString("NotSupported_CollectibleBoundNonCollectible"));
    }

    int Add(Heap heap, ReadOnlySpan<byte> bytes)
    {
        fixed (byte* first = bytes)
            return AddToHeap(Native, heap, first, bytes.Length);
    }

    [Import("pencil_late_add_to_heap")]
    static extern int AddToHeap(LateModule* module, Heap heap, byte* bytes, int size);

    [Import("pencil_late_add_row")]
    static extern int AddRow(LateModule* module, Table table, int owner, int* cells, int count);

    [Import("pencil_late_change_cell")]
    static extern void ChangeCell(LateModule* module, int row, int column, int clearedBits, int setBits);

    [Import("pencil_late_refer_to_type")]
    static extern int ReferToType(LateModule* module, LateModule* home, int enclosing, byte* name);

    [Import("pencil_late_refer_to_member")]
    static extern int ReferToMember(LateModule* module, LateModule* home, int parent, int member);
}

[Alias("System.Reflection.Emit.RuntimeModuleBuilder")]
static unsafe class RuntimeModuleBuilder
{
    // The name is escaped as in Type.FullName.
    [Replace]
    static int GetTypeRef(QCallModule module, string name, QCallModule home, int enclosing)
    {
        ArgumentNullException.ThrowIfNull(name, null);
        var plain = new StringBuilder();
        for (int i = 0; i < name.Length; i++)
            plain.Append(name[name[i] == '\\' && i + 1 < name.Length && @",[]&*+\".Contains(name[i + 1]) ? ++i : i]);
        return new BuiltModule(module).ReferToType(LoadedModule.At(home._module), enclosing, plain.ToString());
    }

    [Replace]
    static int GetMemberRef(QCallModule module, QCallModule home, int parent, int member) =>
        new BuiltModule(module).ReferToMember(LoadedModule.At(home._module), parent, member);

    [Replace]
    static int GetMemberRefFromSignature(QCallModule module, int parent, string name, byte[] signature, int length)
    {
        var built = new BuiltModule(module);
        return built.AddRow(Table.MemberRef, 0, parent, built.Text(name), built.Blob(signature, length));
    }

    [Replace]
    static int GetArrayMethodToken(QCallModule module, int array, string name, byte[] signature, int length) =>
        GetMemberRefFromSignature(module, array, name, signature, length);

    [Replace]
    static int GetMemberRefOfMethodInfo(QCallModule module, int parent, MethodPointer handle)
    {
        var built = new BuiltModule(module);
        LoadedMethod method = handle.Loaded;
        LoadedModule home = method.Owner.Module;
        return home == built.Loaded && BuiltModule.TableOf(parent) == Table.TypeDef
            ? method.Row->Token
            : built.ReferToMember(home, parent, method.Row->Token);
    }

    [Replace]
    static int GetMemberRefOfFieldInfo(QCallModule module, int parent, QCallTypeHandle owner, int field) =>
        BuiltModule.TableOf(parent) == Table.TypeDef
            ? field
            : new BuiltModule(module).ReferToMember(
                LoadedType.Of(TypeQueries.AsRuntimeType((TypeDescriptor*)owner._handle)).Module, parent, field);

    [Replace]
    static int GetTokenFromTypeSpec(QCallModule module, byte[] signature, int length)
    {
        var built = new BuiltModule(module);
        return built.AddRow(Table.TypeSpec, 0, built.Blob(signature, length));
    }

    [Replace]
    static int GetStringConstant(QCallModule module, string text, int length) =>
        new BuiltModule(module).UserString(text);

    [Replace]
    static void SetFieldRVAContent(QCallModule module, int field, byte[]? data, int length)
    {
        var built = new BuiltModule(module);
        built.AddRow(Table.FieldRva, field, built.Blob(data ?? new byte[length], length), field);
        built.SetFlags(field, (int)FieldAttributes.HasFieldRVA);
    }
}
