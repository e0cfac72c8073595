// NativeMemory and Marshal.
using System.Runtime.InteropServices;

unsafe
{
    byte* block = (byte*)NativeMemory.AllocZeroed(10, 4);
    NativeMemory.Fill(block, 3, 7);
    block = (byte*)NativeMemory.Realloc(block, 100_000);
    Console.WriteLine($"{block[2]} {block[3]}");
    NativeMemory.Free(block);

    block = (byte*)NativeMemory.AlignedAlloc(10, 256);
    block[9] = 9;
    block = (byte*)NativeMemory.AlignedRealloc(block, 5000, 4096);
    Console.WriteLine($"{(nuint)block % 4096} {block[9]}");
    NativeMemory.AlignedFree(block);
    Fails(() => NativeMemory.Alloc(nuint.MaxValue));
    Fails(() => NativeMemory.AlignedAlloc(8, 3));
}

nint text = Marshal.StringToCoTaskMemUTF8("caf\u00e9");
Console.WriteLine($"{Marshal.ReadByte(text, 3)} {Marshal.PtrToStringUTF8(text)}");
Marshal.FreeCoTaskMem(text);

nint memory = Marshal.AllocHGlobal(64);
Marshal.Copy([1, 2, 3], 0, memory, 3);
Console.WriteLine(Marshal.ReadInt32(memory, 8));
Marshal.FreeHGlobal(memory);

Marshal.SetLastPInvokeError(2);
int error = Marshal.GetLastWin32Error();
Console.WriteLine($"{error} {Marshal.GetPInvokeErrorMessage(error)}");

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
