// Sizes and offsets that a program can see are CoreCLR's.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

Size<Empty>(); Size<Mixed>(); Size<Packed>(); Size<Sized>(); Size<SizedSmall>(); Size<Auto3>(); Size<AutoMixed>();
Size<WithReference>(); Size<Union>(); Size<Holes>(); Size<Wide>(); Size<Fixed>(); Size<Five<Mixed>>(); Size<Five<string>>();
Size<(byte, long)>(); Size<(byte, short, byte)>(); Size<(int, string, byte)>(); Size<(byte, (byte, int), byte)>();
Size<int?>(); Size<Mixed?>(); Size<decimal?>(); Size<Int128?>(); Size<DateTimeOffset>(); Size<Guid?>();
Size<KeyValuePair<byte, string>>(); Size<KeyValuePair<byte, Vector128<int>>>(); Size<KeyValuePair<byte, Auto3>>();
Size<KeyValuePair<Sized, Sized>>(); Size<KeyValuePair<byte, AutoMixed>>();

var auto = new AutoMixed();
Console.WriteLine($"{Offset(ref auto, ref auto.A)} {Offset(ref auto, ref auto.B)} {Offset(ref auto, ref auto.C)} {Offset(ref auto, ref auto.D)}");
var held = new WithReference();
Console.WriteLine($"{Offset(ref held, ref held.A)} {Offset(ref held, ref held.B)} {Offset(ref held, ref held.C)} {Offset(ref held, ref held.D)}");
var derived = new Derived();
Console.WriteLine($"{Offset(ref derived.A, ref derived.B)} {Offset(ref derived.A, ref derived.C)} {Offset(ref derived.A, ref derived.D)} {Offset(ref derived.A, ref derived.E)}");

var holes = new Holes();
Unsafe.Add(ref Unsafe.As<Holes, byte>(ref holes), 3) = 77;
var copy = Pass(holes);
Console.WriteLine(Unsafe.Add(ref Unsafe.As<Holes, byte>(ref copy), 3));
var union = Pass(new Union { Real = 1.5f });
Console.WriteLine($"{union.Bits:x} {union.High:x}");

static void Size<T>() => Console.WriteLine($"{typeof(T).Name} {Unsafe.SizeOf<T>()}");
static nint Offset<T, F>(ref T from, ref F to) => Unsafe.ByteOffset(ref Unsafe.As<T, byte>(ref from), ref Unsafe.As<F, byte>(ref to));
[MethodImpl(MethodImplOptions.NoInlining)] static T Pass<T>(T value) => value;

#pragma warning disable CS0649
struct Empty;
struct Mixed { public byte A; public long B; public short C; }
[StructLayout(LayoutKind.Sequential, Pack = 2)] struct Packed { public byte A; public long B; public byte C; }
[StructLayout(LayoutKind.Sequential, Size = 13)] struct Sized { public int A; }
[StructLayout(LayoutKind.Sequential, Size = 2)] struct SizedSmall { public int A; public byte B; }
[StructLayout(LayoutKind.Auto)] struct Auto3 { public byte A, B, C; }
[StructLayout(LayoutKind.Auto)] struct AutoMixed { public byte A; public Auto3 B; public int C; public short D; }
struct WithReference { public byte A; public long B; public string C; public int D; }
[StructLayout(LayoutKind.Explicit)] struct Union { [FieldOffset(0)] public float Real; [FieldOffset(0)] public int Bits; [FieldOffset(2)] public ushort High; }
[StructLayout(LayoutKind.Explicit)] struct Holes { [FieldOffset(0)] public byte A; [FieldOffset(6)] public short B; }
struct Wide { public byte A; public Int128 B; }
unsafe struct Fixed { public byte A; public fixed short B[5]; }
[InlineArray(5)] struct Five<T> { T first; }
class Base { public byte A; }
class Derived : Base { public long B; public short C; public byte D; public object? E; }
