// Loads a program from a module, and runs it in ring 3 with three system calls.
//
// gcc -nostdlib -static-pie examples/kernels/user-program.S -o program
// pencil run --target multiboot --module program examples/kernels/user-mode.cs
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using Pencil.Metal;

Uefi.ExitBootServices();
if (Boot.Modules is not [BootModule program])
{
    Console.WriteLine("Give the program as the one module.");
    return 1;
}
for (ulong argument = 0; argument < 2; argument++)
{
    using var process = new Process(program.Bytes);
    Console.WriteLine(process.Run(argument));
}
return 0;

sealed unsafe class Process : IDisposable
{
    const ulong ImageStart = AddressSpace.Start, StackTop = AddressSpace.End, StackSize = 16 * Pages.Size;

    enum Call : ulong { Exit, Write, Sleep }

    /// <summary>A program header of ELF.</summary>
    readonly record struct Segment(
        uint Type, uint Flags, long Offset, ulong Address, ulong Unused, long FileSize, ulong Size, ulong Alignment);

    readonly AddressSpace space = new();
    readonly List<(ulong Start, int Count)> memory = [];
    readonly UserContext user;

    /// <summary>The file is a position-independent ELF executable that needs no relocations.</summary>
    public Process(ReadOnlySpan<byte> file)
    {
        const int EntryField = 24, SegmentsField = 32, CountField = 56;
        const uint Loadable = 1, Executable = 1, Writable = 2;
        var segments = MemoryMarshal.Cast<byte, Segment>(file[BitConverter.ToInt32(file[SegmentsField..])..]);
        foreach (Segment segment in segments[..BitConverter.ToUInt16(file[CountField..])])
        {
            if (segment.Type != Loadable)
                continue;
            PageAccess access = ((segment.Flags & Writable) != 0 ? PageAccess.Writable : 0) |
                ((segment.Flags & Executable) != 0 ? 0 : PageAccess.NoExecute);
            file.Slice((int)segment.Offset, (int)segment.FileSize)
                .CopyTo(AddMemory(ImageStart + segment.Address, segment.Size, access));
        }
        AddMemory(StackTop - StackSize, StackSize, PageAccess.Writable | PageAccess.NoExecute);
        user = new UserContext(space, ImageStart + BitConverter.ToUInt64(file[EntryField..]), StackTop);
    }

    public string Run(ulong argument)
    {
        user.Registers.Rdi = argument;
        return user.Run(OnSystemCall) switch
        {
            null => $"It exited with {(long)user.Registers.Rdi}.",
            Fault.Page => $"It was stopped for touching 0x{user.Registers.FaultAddress:x}.",
            Fault other => $"It was stopped by a fault: {other}.",
        };
    }

    public void Dispose()
    {
        space.Dispose();
        foreach ((ulong start, int count) in memory)
            Pages.Free(start, count);
    }

    // This is ordinary code, unlike the handler of an interrupt. It may allocate and wait.
    bool OnSystemCall(ref Registers registers)
    {
        const ulong Refused = ulong.MaxValue, LongestText = 4096;
        switch ((Call)registers.Rax)
        {
            case Call.Exit:
                return false;
            case Call.Write:
                var text = new byte[Math.Min(registers.Rsi, LongestText)];
                bool isReadable = space.TryRead(registers.Rdi, text);
                if (isReadable)
                    Console.Write(Encoding.UTF8.GetString(text));
                registers.Rax = isReadable ? (ulong)text.Length : Refused;
                return true;
            case Call.Sleep:
                Thread.Sleep((int)Math.Min(registers.Rdi, int.MaxValue));
                registers.Rax = 0;
                return true;
            default:
                registers.Rax = Refused;
                return true;
        }
    }

    // The kernel fills the pages through their physical addresses, whatever ring 3 may do with them.
    Span<byte> AddMemory(ulong address, ulong size, PageAccess access)
    {
        ulong offset = address % Pages.Size;
        int count = checked((int)((offset + size + Pages.Size - 1) / Pages.Size));
        ulong start = Pages.Allocate(count);
        memory.Add((start, count));
        space.Map(address - offset, start, count, access | PageAccess.User);
        return new Span<byte>((void*)(start + offset), checked((int)size));
    }
}
