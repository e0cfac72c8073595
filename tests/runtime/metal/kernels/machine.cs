// Pencil.Metal and the platform's share of the class library. It prints each check that fails.
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Pencil.Metal;

static unsafe class Machine
{
    static int Main(string[] args)
    {
        Console.WriteLine(string.Join("|", args));
        Instructions();
        Memory();
        Exceptions();
        Firmware();
        Handlers();
        Time();
        Console.WriteLine(DateTimeOffset.UtcNow.ToUnixTimeSeconds());
        return 200;
    }

    static void Check(bool holds, [CallerArgumentExpression(nameof(holds))] string what = "")
    {
        if (!holds)
            Console.WriteLine("FAILED: " + what);
    }

    static bool Throws<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T) { return true; }
        return false;
    }

    static void Instructions()
    {
        const uint Efer = 0xC0000080, KernelGsBase = 0xC0000102;
        var (_, b, c, d) = Cpu.Id(0);
        Check(System.Text.Encoding.ASCII.GetString(MemoryMarshal.AsBytes([b, d, c])) == "AuthenticAMD");
        Check(Cpu.Id(4, 0) != Cpu.Id(1));
        Check((Cpu.ReadMsr(Efer) & 0x500) == 0x500);
        Cpu.WriteMsr(KernelGsBase, 0x1234_8765_4321);
        Check(Cpu.ReadMsr(KernelGsBase) == 0x1234_8765_4321);
        Check(Cpu.Cr0 >> 31 == 1 && (Cpu.Cr4 & 0x220) == 0x220 && Cpu.Cr3 % Pages.Size == 0);
        (Cpu.Cr0, Cpu.Cr3, Cpu.Cr4) = (Cpu.Cr0, Cpu.Cr3, Cpu.Cr4 | 4);
        Check((Cpu.Cr4 & 4) != 0);
        Check(Throws<NullReferenceException>(() => Console.WriteLine(*(int*)24)) && Cpu.Cr2 == 24);
        ulong before = Cpu.ReadTimeStamp();
        Cpu.Pause();
        Check(Cpu.ReadTimeStamp() > before);
        Port.Write8(0x3FF, 0xA5); // The serial port's scratch register.
        Check(Port.Read8(0x3FF) == 0xA5);
        Port.Write32(0xCF8, 1u << 31); // The host bridge.
        Check(Port.Read32(0xCFC) == 0x1237_8086 && Port.Read16(0xCFE) == 0x1237);
        Port.Write16(0x3D4, 0x5A0F); // An index and a value for VGA.
        Check(Port.Read8(0x3D5) == 0x5A);
    }

    static void Memory()
    {
        const ulong Window = Pages.UpperHalf + (5ul << 30), Low = 4ul << 30;
        Check(Boot.MemoryMap.ToArray().Any(region => region.Kind == MemoryKind.Usable && region.Start >= Low));
        var large = new byte[20 << 20];
        fixed (byte* middle = &large[10 << 20])
        {
            Check(Pages.Translate((ulong)middle) >= Low);
            *(byte*)Pages.Translate((ulong)middle)!.Value = 7;
        }
        Check(large[10 << 20] == 7);

        ulong pages = Pages.Allocate(2);
        Pages.Map(Window, pages, 2);
        *(int*)(Window + 5000) = 42;
        Cpu.InvalidatePage(Window);
        Check(*(int*)(pages + 5000) == 42 && Pages.Translate(Window + 5000) == pages + 5000);
        Pages.Unmap(Window, 2);
        Check(Pages.Translate(Window) == null && Pages.Translate(0) == null && Pages.Translate(1ul << 60) == null);
        ulong free = Pages.FreeBytes;
        Pages.Free(pages, 2);
        Check(Pages.FreeBytes == free + 2 * Pages.Size);
        Check(Throws<ArgumentException>(() => Pages.Free(pages)));
        Check(Throws<ArgumentException>(() => Pages.Map(Window + 1, pages)));
        Check(Throws<OutOfMemoryException>(() => Pages.Allocate(int.MaxValue)));

        var block = (long*)NativeMemory.AllocZeroed(100);
        block[11] = 11;
        block = (long*)NativeMemory.Realloc(block, 100_000);
        Check(block[0] == 0 && block[11] == 11 && (nint)NativeMemory.AlignedAlloc(10, 8192) % 8192 == 0);
        NativeMemory.Free(block);
    }

    static void Exceptions()
    {
        int zero = Environment.ProcessorCount - 1;
        string? nothing = zero == 0 ? null : "";
        Check(Throws<DivideByZeroException>(() => Console.WriteLine(1 / zero)));
        Check(Throws<NullReferenceException>(() => Console.WriteLine(nothing!.Length)));
        Check(Math.Pow(2 + zero, 0.5) == Math.Sqrt(2) && Math.Sin(1e22 + zero) == -0.8522008497671888);
    }

    static void Firmware()
    {
        const int GetTime = 3, Stall = 31;
        if (!Uefi.IsPresent)
            return;
        Check(new string(Uefi.SystemTable->FirmwareVendor).Contains("EDK II") && Uefi.SystemTable->Signature == 0x5453595320494249);
        Check(Uefi.Call(Uefi.SystemTable->BootServices[Stall], 20_000) == 0);
        Check(Throws<InvalidOperationException>(() => Interrupts.SetHandler(Interrupts.Timer, null)));
        for (int i = 0; i < 2; i++)
        {
            var time = new ushort[8];
            fixed (ushort* year = time)
                Check(Uefi.Call(Uefi.SystemTable->RuntimeServices[GetTime], (nint)year, 0) == 0 && *year >= 2025);
            Check(Uefi.HasBootServices == (i == 0));
            Uefi.ExitBootServices();
        }
    }

    sealed class Node(int value)
    {
        public Node? Next;
        public int Value = value;
    }

    static class Late
    {
        // The clock keeps this from being made at build time.
        public static readonly long[] Times = [Stopwatch.GetTimestamp(), 0];
    }

    // The handler moves the only references to objects, and uses the floating-point registers, while Main collects.
    static void Handlers()
    {
        Node first = new(0) { Next = new(1) }, second = new(0) { Next = new(2) };
        double sum = 0;
        Port.Write8(0x43, 0x34);
        Port.Write8(0x40, 0);
        Port.Write8(0x40, 2);
        Interrupts.SetHandler(Interrupts.Timer, () =>
        {
            (first.Next, second.Next) = (second.Next, first.Next);
            sum += Math.Sqrt(++Late.Times[1]);
            if (Late.Times[1] == 1)
                Interrupts.Print("tick\n");
        });
        Check(!Cpu.InterruptsEnabled);
        Cpu.EnableInterrupts();
        Check(Cpu.InterruptsEnabled);
        Cpu.Halt();
        while (Volatile.Read(ref sum) < 2000)
        {
            double total = 0;
            for (int i = 0; i < 20_000; i++)
                total += new Node[] { new(i) }.Single().Value * 0.5;
            Check(total == 99_995_000);
            GC.Collect();
        }
        Interrupts.SetHandler(Interrupts.Timer, null);
        Check(first.Next.Value + second.Next.Value == 3 && first.Next.Value * second.Next.Value == 2);
    }

    static void Time()
    {
        var watch = Stopwatch.StartNew();
        Thread.Sleep(30);
        Check(watch.ElapsedMilliseconds >= 30 && TimeZoneInfo.Local.BaseUtcOffset == TimeSpan.Zero);
        Check(Guid.NewGuid() != Guid.NewGuid() && new Random().Next() != new Random().Next());
    }
}
