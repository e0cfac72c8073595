// Marshal with primitives and with structs that need no conversion.
using System.Runtime.InteropServices;

Console.WriteLine($"{Marshal.SizeOf<bool>()} {Marshal.SizeOf<char>()} {Marshal.SizeOf<nint>()} {Marshal.SizeOf(typeof(byte*))}");
Console.WriteLine($"{Marshal.SizeOf<Sample>()} {Marshal.SizeOf(typeof(Packed))} {Marshal.SizeOf((object)new Packed())}");
Fails(() => Marshal.SizeOf<DayOfWeek>());
Fails(() => Marshal.SizeOf<string>());
Fails(() => Marshal.SizeOf<int[]>());
Fails(() => Marshal.SizeOf<KeyValuePair<int, int>>());

nint memory = Marshal.AllocHGlobal(Marshal.SizeOf<Sample>());
Marshal.StructureToPtr(new Sample(1, 2.5, new Packed(3, 4), DayOfWeek.Friday), memory, fDeleteOld: false);
Marshal.WriteInt32(memory, 17, 44);
Console.WriteLine(Marshal.PtrToStructure<Sample>(memory));
Console.WriteLine(Marshal.PtrToStructure(memory + 16, typeof(Packed)));
Fails(() => Marshal.StructureToPtr(new object(), memory, fDeleteOld: false));
Fails(() => Marshal.StructureToPtr(new Packed(), 0, fDeleteOld: false));
Fails(() => Marshal.PtrToStructure(memory, (object)new Packed()));
Fails(() => Marshal.PtrToStructure<Packed>(0));
Marshal.DestroyStructure<Sample>(memory);
Marshal.FreeHGlobal(memory);

static void Fails(Action action)
{
    try
    {
        action();
        Console.WriteLine("no exception");
    }
    catch (Exception e)
    {
        Console.WriteLine($"{e.GetType().Name}: {e.Message}");
    }
}

record struct Sample(byte Small, double Large, Packed Inner, DayOfWeek Day);

[StructLayout(LayoutKind.Sequential, Pack = 1)]
record struct Packed(byte First, int Second);
