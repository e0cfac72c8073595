// What reflection asks the late compiler. late/reflection/ says what each function does.
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Pencil;

/// <summary>The start of the LateModule of late/reflection/modules.h.</summary>
[StructLayout(LayoutKind.Sequential)]
struct LateModule
{
    public nint Loaded, Assembly;
    public int IsFramework;
}

/// <summary>The mirror of LateMember in abi/catalog.h.</summary>
[StructLayout(LayoutKind.Sequential)]
unsafe struct LateMember
{
    TypeDescriptor* owner;
    int token, argumentCount;
    TypeDescriptor* firstArgument;

    public LoadedField Field => LoadedType.Of(TypeQueries.AsRuntimeType(owner)).Field(token);

    public LoadedMethod Method
    {
        get
        {
            LoadedMethod method = LoadedType.Of(TypeQueries.AsRuntimeType(owner)).Method(token);
            if (argumentCount == 0)
                return method;
            var arguments = new RuntimeType[argumentCount];
            fixed (TypeDescriptor** first = &firstArgument)
            {
                for (int i = 0; i < arguments.Length; i++)
                    arguments[i] = TypeQueries.AsRuntimeType(first[i]);
            }
            return method.Instance(arguments);
        }
    }
}

/// <summary>The first three are what the compiler makes of an <c>ldtoken</c>, and of GetCurrentMethod.</summary>
static unsafe class LateMembers
{
    public static System.Reflection.MethodBase Method(LateMember* member) => member->Method.Info;

    public static RuntimeMethodHandle MethodHandle(LateMember* member) =>
        RuntimeMethodHandle.FromIntPtr(member->Method.Pointer.m_handle);

    public static RuntimeFieldHandle FieldHandle(LateMember* member) => member->Field.Handle;

    /// <summary>The method that has this entry, or this address in its code. Null if no row defines it.</summary>
    public static LoadedMethod? MethodAt(nint address) =>
        LateMetadata.MemberAt(address) is var member && member != null ? member->Method : null;
}

static unsafe class LateMetadata
{
    [Import("pencil_late_catalog"), Pure]
    public static extern byte* Origin();

    [Import("pencil_late_input_module")]
    public static extern LateModule* InputModule();

    [Import("pencil_late_module_of")]
    public static extern LateModule* ModuleOf(nint assembly);

    [Import("pencil_late_row")]
    public static extern Row* Row(LateModule* module, int token);

    [Import("pencil_late_own_number"), Pure]
    public static extern uint OwnNumber(TypeDescriptor* lateType);

    [Import("pencil_late_home")]
    public static extern LateModule* Home(RuntimeType type, out int token);

    [Import("pencil_late_resolve_type")]
    public static extern RuntimeType ResolveType(
        LateModule* module, int token, RuntimeType[] typeArguments, RuntimeType[] methodArguments);

    [Import("pencil_late_make_type")]
    public static extern RuntimeType MakeType(int kind, TypeDescriptor* head, RuntimeType[] arguments);

    [Import("pencil_late_method_parameter")]
    public static extern RuntimeType MethodParameter(RuntimeType owner, int method, int position);

    [Import("pencil_late_next_type")]
    public static extern int NextType(LateModule* module, int previous);

    [Import("pencil_late_slot")]
    public static extern int Slot(RuntimeType type, int method);

    [Import("pencil_late_calling_convention")]
    public static extern int CallingConvention(RuntimeType functionPointer);

    [Import("pencil_late_method")]
    public static extern nint Method(RuntimeType owner, int token, RuntimeType[] arguments);

    [Import("pencil_late_field")]
    public static extern nint Field(RuntimeType owner, int token);

    [Import("pencil_late_method_entry")]
    public static extern CatalogEntry* MethodEntry(nint method);

    /// <summary>The invoker for a static method with this result and these parameters, or zero.</summary>
    [Import("pencil_late_invoker")]
    public static extern nint Invoker(RuntimeType[] types);

    [Import("pencil_late_entry")]
    public static extern CatalogEntry* Entry(RuntimeType owner, int token);

    [Import("pencil_late_function_pointer")]
    public static extern nint FunctionPointer(nint method);

    [Import("pencil_late_open_entry")]
    public static extern nint OpenEntry(nint method);

    [Import("pencil_late_prepare_method")]
    public static extern void PrepareMethod(nint method);

    [Import("pencil_late_is_initialized")]
    public static extern int IsInitialized(RuntimeType type);

    [Import("pencil_late_member_at")]
    public static extern LateMember* MemberAt(nint address);

    [Import("pencil_late_resolve_member")]
    public static extern LateMember* ResolveMember(
        LateModule* module, int token, RuntimeType[] typeArguments, RuntimeType[] methodArguments);

    [Import("pencil_late_implementation")]
    public static extern LateMember* Implementation(RuntimeType type, RuntimeType declaring, int method);

    public static Rows Children(LateModule* module, int parent, Table table)
    {
        int* count = ListChildren(module, parent, table);
        return new Rows((Row*)(count + 1), (Row*)(count + 1) + *count);
    }

    /// <summary>The bytes of a resource, a string literal or a method's body.</summary>
    public static Blob Contents(LateModule* module, int token)
    {
        byte* start = Contents(module, token, out nint size);
        return start == null ? default : new Blob(start, (int)size);
    }

    public static RuntimeType ReadType(
        LateModule* module, ref Blob blob, RuntimeType[] typeArguments, RuntimeType[] methodArguments) =>
        blob.Left > 0
            ? ReadType(module, ref blob.Next, blob.End, typeArguments, methodArguments)
            : throw new BadImageFormatException();

    public static RuntimeType? FindType(LateModule* module, int enclosing, string name)
    {
        fixed (byte* text = Utf8(name))
            return name.Contains('\0') ? null : FindType(module, enclosing, text);
    }

    static byte[] Utf8(string text) => Encoding.UTF8.GetBytes(text + "\0");

    [Import("pencil_late_children")]
    static extern int* ListChildren(LateModule* module, int parent, Table table);

    [Import("pencil_late_contents")]
    static extern byte* Contents(LateModule* module, int token, out nint size);

    [Import("pencil_late_read_type")]
    static extern RuntimeType ReadType(
        LateModule* module, ref byte* next, byte* end, RuntimeType[] typeArguments, RuntimeType[] methodArguments);

    [Import("pencil_late_find_type")]
    static extern RuntimeType? FindType(LateModule* module, int enclosing, byte* name);
}
