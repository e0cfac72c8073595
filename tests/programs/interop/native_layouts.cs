// What Marshal makes of structs whose fields have unusual native forms, or none.
// flags: --closed
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

Type[] types =
[
    typeof(HasObject), typeof(Automatic), typeof(HasAutomatic), typeof(NestsObject), typeof(NestsAutomatic),
    typeof(HasArray), typeof(HasBuilder), typeof(HasTuple), typeof(HasNullable), typeof(HasMarshaler),
    typeof(ClassWithObject), typeof(Unusual),
];
nint memory = Marshal.AllocHGlobal(256);
foreach (Type type in types)
{
    Console.Write(type.Name);
    Show(() => Marshal.SizeOf(type));
    Show(() => Marshal.OffsetOf(type, "Last"));
    object blank = RuntimeHelpers.GetUninitializedObject(type);
    Show(() => { Marshal.StructureToPtr(blank, memory, false); return "copied"; });
    Console.WriteLine();
}
Show(() => Marshal.SizeOf<HasObject>());
Show(() => Marshal.SizeOf<NestsObject>());
Show(() => Marshal.SizeOf(new KeyValuePair<bool, long>()));
Show(() => Marshal.PtrToStructure<NestsObject>(memory));
Show(() => Marshal.ReadInt32(0));
Show(() => { Marshal.WriteByte(0, 1); return "written"; });
Console.WriteLine();

Console.WriteLine(new Tree()); // Its form has no end, which must not stop the build.

var unusual = new Unusual { Price = -12.3456m, Narrow = "né", Wide = "wide" };
unusual.Flags[2] = true;
Marshal.StructureToPtr(unusual, memory, false);
nint narrow = Marshal.ReadIntPtr(memory, 8);
Console.WriteLine($"{Marshal.ReadInt64(memory)} {Marshal.PtrToStringUTF8(narrow)} {Marshal.ReadInt32(memory, 32)}");
unusual = Marshal.PtrToStructure<Unusual>(memory);
Console.WriteLine($"{unusual.Price} {unusual.Narrow} {unusual.Wide} {unusual.Flags[1]} {unusual.Flags[2]}");
Marshal.DestroyStructure<Unusual>(memory);

static void Show(Func<object> body)
{
    try { Console.Write($" {body()}"); }
    catch (Exception thrown) { Console.Write($" {thrown.GetType().Name}"); }
}

struct HasObject { public byte First; public object Middle; public byte Last; }
[StructLayout(LayoutKind.Auto)] struct Automatic { public byte First; public long Middle; public byte Last; }
struct HasAutomatic { public byte First; public Automatic Middle; public byte Last; }
struct NestsObject { public byte First; public HasObject Middle; public byte Last; }
struct NestsAutomatic { public int First; public HasAutomatic Middle; public byte Last; }
struct HasArray { public int[] Middle; public byte Last; }
struct HasBuilder { public StringBuilder Middle; public byte Last; }
struct HasTuple { public (int, long) Middle; public byte Last; }
struct HasNullable { public byte First; public int? Middle; public byte Last; }
struct HasMarshaler { [MarshalAs(UnmanagedType.CustomMarshaler, MarshalType = "Any")] public string Last; }
[StructLayout(LayoutKind.Sequential)] class ClassWithObject { public object? Middle; public byte Last; }
[StructLayout(LayoutKind.Sequential)] class Tree { public Tree? Left, Right; }
[InlineArray(3)] struct ThreeFlags { bool flag; }

#pragma warning disable CS0618
struct Unusual
{
    [MarshalAs(UnmanagedType.Currency)] public decimal Price;
    [MarshalAs(UnmanagedType.AnsiBStr)] public string Narrow;
    [MarshalAs(UnmanagedType.TBStr)] public string Wide;
    public ThreeFlags Flags;
    public byte Last;
}
