// A reference caps a struct's alignment at a word. A generic struct may be a field of one that is marshalled.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

Console.WriteLine($"{Unsafe.SizeOf<Named>()} {Unsafe.SizeOf<(byte, Named)>()} {Unsafe.SizeOf<Named?>()}");
Console.WriteLine($"{Unsafe.SizeOf<(Int128, byte)>()} {Unsafe.SizeOf<(byte, (Int128, byte))>()}");

Console.WriteLine($"{Marshal.SizeOf<Reading>()} {Marshal.OffsetOf<Reading>("Level")}");
nint native = Marshal.AllocHGlobal(Marshal.SizeOf<Reading>());
Marshal.StructureToPtr(new Reading(1.5f, 9), native, false);
Console.WriteLine($"{Marshal.ReadInt32(native, 4)} {Marshal.ReadByte(native, 8)} {Marshal.PtrToStructure<Reading>(native)}");
Marshal.FreeHGlobal(native);

record struct Named(Int128 Id, string Name, byte Kind);

struct Reading(float time, byte? level)
{
    public float Time = time;
    public byte? Level = level;
    public override string ToString() => $"{Time} {Level}";
}
