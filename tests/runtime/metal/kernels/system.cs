// Modules, page tables, faults, contexts and ring 3. It prints each check that fails.
using System.Runtime.CompilerServices;
using System.Text;
using Pencil.Metal;

static unsafe class Kernel
{
    const ulong Code = AddressSpace.Start, Data = Code + Pages.Size, StackTop = Data + Pages.Size;
    const PageAccess ForData = PageAccess.User | PageAccess.Writable | PageAccess.NoExecute;

    static ulong refusedAddress, refusedCode;
    static object? kept;

    static void Main()
    {
        Modules();
        if (Uefi.IsPresent)
            Disk();
        Uefi.ExitBootServices();
        Tables();
        Protection();
        Fibers();
        Preemption();
        Ring3();
        Numbers();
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

    // All free memory is written before the modules are read.
    static void Modules()
    {
        var taken = new List<(ulong, int)>(1000);
        for (int count = 1 << 12; count > 0 && taken.Count < taken.Capacity;)
        {
            if (Pages.FreeBytes < 4 << 20)
                break;
            try { taken.Add((Pages.Allocate(count), count)); }
            catch (OutOfMemoryException) { count /= 2; }
            count = taken.Count < 64 ? 16 : count;
        }
        taken.ForEach(row => Pages.Free(row.Item1, row.Item2));
        foreach (BootModule module in Boot.Modules)
            Console.WriteLine($"{module.Name}: {new StreamReader(module.Open()).ReadToEnd().Replace("module! ", "").Length} of {module.Size}");
        Check(Encoding.ASCII.GetString((byte*)Boot.AcpiRoot, 8) == "RSD PTR ");

        var buffer = new DmaBuffer(5000);
        buffer.At<int>(4996) = 7;
        Check(buffer.Memory.Span[4996] == 7 && *(int*)(buffer.PhysicalAddress + 4996) == 7 && buffer.PhysicalAddress % Pages.Size == 0);
        Check(Throws<ArgumentOutOfRangeException>(() => buffer.At<int>(4997)));
        buffer.Dispose();
        buffer.Dispose();
        Check(Throws<ObjectDisposedException>(() => buffer.Span.Clear()));
    }

    // The second array has pages that lie apart, since the one after the heap's end is taken first.
    static void Disk()
    {
        const int ConnectController = 33, LocateHandleBuffer = 39, HandleProtocol = 19, ByProtocol = 2, ReadBlocks = 3;
        const int Size = 6 << 20;
        var blockIo = new Guid("964e5b21-6459-11d2-8e39-00a0c969723b");
        var pciIo = new Guid("4cf5b200-68b8-4ca5-9eec-b23e3f50029a");
        nint* services = Uefi.SystemTable->BootServices, handles;
        nint count;
        Uefi.Call(services[LocateHandleBuffer], ByProtocol, (nint)(&pciIo), 0, (nint)(&count), (nint)(&handles));
        for (int i = 0; i < count; i++)
            Uefi.Call(services[ConnectController], handles[i], 0, 0, 0);
        Uefi.Call(services[LocateHandleBuffer], ByProtocol, (nint)(&blockIo), 0, (nint)(&count), (nint)(&handles));
        for (int i = 0; i < count; i++)
        {
            nint* disk;
            Uefi.Call(services[HandleProtocol], handles[i], (nint)(&blockIo), (nint)(&disk));
            if (((long*)disk[1])[3] != Size / 512 - 1)
                continue;
            byte[] whole = new byte[Size + 512];
            Read(disk, whole, Size);
            Pages.Allocate(4 << 10);
            while (Pages.Allocate(256) < PhysicalEnd(whole))
                continue;
            Read(disk, new byte[1024], 512);
            byte[] scattered = new byte[3 * Size];
            Read(disk, scattered, Size);
            Check(PhysicalEnd(scattered) != Pages.Translate((ulong)Unsafe.AsPointer(ref scattered[0])) + 3ul * Size - 1);
            Console.WriteLine("read the disk");
        }

        static ulong PhysicalEnd(byte[] array) => Pages.Translate((ulong)Unsafe.AsPointer(ref array[^1]))!.Value;

        static void Read(nint* disk, byte[] array, int size)
        {
            fixed (byte* start = array)
            {
                nint aligned = ((nint)start + 511) & -512;
                Check(Uefi.Call(disk[ReadBlocks], (nint)disk, *(int*)disk[1], 0, size, aligned) == 0);
                Check(!new Span<byte>((void*)aligned, size).ContainsAnyExcept((byte)'D'));
            }
        }
    }

    static void Tables()
    {
        const ulong Window = Pages.UpperHalf;
        ulong first = Cpu.Cr3, copy = Pages.Allocate(), page = Pages.Allocate();
        Buffer.MemoryCopy((void*)first, (void*)copy, Pages.Size, Pages.Size);
        Cpu.Cr3 = copy;
        Pages.Map(Window, page);
        Volatile.Write(ref *(int*)Window, 5);
        kept = new byte[8 << 20];
        Check(*(int*)page == 5 && Pages.Translate(Window) == page);
        Cpu.Cr3 = first;
        Check(Pages.Translate(Window) is null);
        Check(Throws<ArgumentException>(() => Pages.Map(Window, page, 1, (PageAccess)(1 << 7))));
        Check(Throws<ArgumentException>(() => Pages.Map(Window, page, 1, (PageAccess)(1 << 20))));

        // Random changes to a space agree with a model, and its tables come back.
        ulong free = Pages.FreeBytes;
        var random = new Random(1);
        var model = new Dictionary<ulong, ulong>(4096);
        using (var space = new AddressSpace())
        {
            for (int round = 0; round < 60; round++)
            {
                int unit = random.Next(2) == 0 ? 1 : 512, start = random.Next(2048) / unit * unit, count = random.Next(1, 700);
                ulong physical = (ulong)random.Next(1 << 20) * (ulong)unit * Pages.Size;
                bool maps = random.Next(3) != 0;
                if (maps)
                    space.Map(Code + (ulong)start * Pages.Size, physical, count, ForData);
                else
                    space.Unmap(Code + (ulong)start * Pages.Size, count);
                for (ulong i = 0; i < (ulong)count; i++)
                    model[Code + ((ulong)start + i) * Pages.Size] = maps ? physical + i * Pages.Size : ulong.MaxValue;
            }
            Check(model.All(pair => (space.Translate(pair.Key) ?? ulong.MaxValue) == pair.Value));
            Check(Throws<ArgumentOutOfRangeException>(() => space.Map(0x40_0000, page, 1, ForData)));
            using (space.Enter())
                Check(Cpu.Cr3 == space.Root && Throws<InvalidOperationException>(space.Dispose));
        }
        Check(Pages.FreeBytes == free && Cpu.Cr3 == first);
    }

    // It goes on as if the function that made the access had returned.
    static bool Refuse(ref Registers registers)
    {
        if (registers.FaultAddress < Pages.Size || registers.IsUser)
            return false;
        (refusedAddress, refusedCode) = (registers.FaultAddress, registers.ErrorCode);
        (registers.Rip, registers.Rsp) = (*(ulong*)registers.Rsp, registers.Rsp + 8);
        return true;
    }

    static bool IsRefused(ulong function, ulong address, ulong code)
    {
        Volatile.Write(ref refusedAddress, 0);
        ((delegate*<ulong, void>)function)(address);
        return Volatile.Read(ref refusedAddress) == address && refusedCode == code;
    }

    static ulong Assemble(ReadOnlySpan<byte> code)
    {
        ulong page = Pages.Allocate();
        code.CopyTo(new Span<byte>((void*)page, Pages.Size));
        return page;
    }

    static void Protection()
    {
        const ulong Write = 3, Fetch = 17;
        ulong poke = Assemble([0x80, 0x0F, 0x00, 0xC3]); // or byte [rdi], 0; ret
        byte* onStack = stackalloc byte[] { 0xC3 };
        Faults.SetHandler(Fault.Page, Refuse);
        Check(IsRefused(poke, (ulong)(delegate*<void>)&Protection, Write));
        Check(IsRefused((ulong)onStack, (ulong)onStack, Fetch));
        foreach (ulong data in (ulong[])[(ulong)Unsafe.AsPointer(ref refusedCode), (ulong)Unsafe.AsPointer(ref ((byte[])kept!)[0])])
            Check(IsRefused(data, data, Fetch) && !IsRefused(poke, data, Write));
        Pages.Map(Pages.UpperHalf, poke, 1, PageAccess.NoExecute);
        Check(IsRefused(Pages.UpperHalf, Pages.UpperHalf, Fetch) && IsRefused(poke, Pages.UpperHalf, Write));
        Check(Throws<NullReferenceException>(() => Console.WriteLine(((string)(kept = null)!).Length)));

        // A handler changes a register, meets a fault of its own, and leaves what is below the stack pointer alone.
        // mov [rsp - 8], rdi; int3; add rax, [rsp - 8]; ret
        var trap = (delegate*<long, long>)Assemble([0x48, 0x89, 0x7C, 0x24, 0xF8, 0xCC, 0x48, 0x03, 0x44, 0x24, 0xF8, 0xC3]);
        Faults.SetHandler(Fault.Page, (ref registers) =>
        {
            Pages.Map(registers.FaultAddress / Pages.Size * Pages.Size, Pages.Allocate());
            return true;
        });
        Faults.SetHandler(Fault.Breakpoint, (ref registers) =>
        {
            registers.Rax = 40 + Volatile.Read(ref *(ulong*)(Pages.UpperHalf + (1 << 30)));
            return true;
        });
        Check(trap(2) == 42);

        // An interrupt comes while a stack is empty, and nothing is mapped above it.
        // mov rdx, rsp; mov rsp, rdi; int 0xff; mov rsp, rdx; ret
        const ulong Top = Pages.UpperHalf + (2ul << 30);
        Faults.SetHandler(Fault.Page, null);
        Pages.Map(Top - 4 * Pages.Size, Pages.Allocate(4), 4);
        var interruptOn = (delegate*<ulong, void>)Assemble([0x48, 0x89, 0xE2, 0x48, 0x89, 0xFC, 0xCD, 0xFF, 0x48, 0x89, 0xD4, 0xC3]);
        interruptOn(Top);
        interruptOn(Top - 8);
        Check(new Span<ulong>((void*)(Top - Pages.Size), Pages.Size / 8).Contains(Top - 8));
        Faults.SetHandler(Fault.Breakpoint, null);
    }

    static void Churn()
    {
        GC.Collect();
        for (int i = 0; i < 50_000; i++)
            kept = new[] { -1, -1, -1, -1 };
    }

    // Each side collects while only the other's stack holds its objects.
    static void Fibers()
    {
        Context main = Context.Current;
        var log = new List<string>();
        var fiber = new Context(() =>
        {
            List<int[]> mine = [.. Enumerable.Range(0, 1000).Select(_ => new[] { 7, 7, 7, 7 })];
            try
            {
                main.SwitchTo();
                Churn();
                throw new InvalidDataException($"{mine.Sum(row => row.Sum())}");
            }
            catch (InvalidDataException error) when (Switch(main))
            {
                log.Add(error.Message);
            }
        });
        int[] own = [.. Enumerable.Range(0, 100)];
        for (; !fiber.IsFinished; Churn())
            fiber.SwitchTo();
        Check(log is ["28000"] && own.Sum() == 4950 && Context.Current == main && !Cpu.InterruptsEnabled);
        Check(Throws<InvalidOperationException>(fiber.SwitchTo) && Throws<InvalidOperationException>(main.Dispose));

        ulong free = Pages.FreeBytes;
        for (int i = 0; i < 100; i++)
        {
            using var abandoned = new Context(main.SwitchTo);
            if (i % 2 == 0)
                abandoned.SwitchTo();
        }
        Check(Pages.FreeBytes + (1 << 20) > free);

        static bool Switch(Context context)
        {
            context.SwitchTo();
            return true;
        }
    }

    // The timer switches among contexts that allocate, lock and throw.
    static void Preemption()
    {
        var gate = new object();
        int total = 0, turn = 0, switches = 0;
        Context[] tasks = [Context.Current, .. Enumerable.Range(1, 3).Select(index => new Context(() =>
        {
            for (int round = 0; round < 10 || Volatile.Read(ref switches) < 100; round++)
            {
                long[][] rows = [.. Enumerable.Range(0, 2000).Select(i => Enumerable.Repeat((long)index, i % 40).ToArray())];
                Check(Throws<FormatException>(() => int.Parse("x")));
                lock (gate)
                    Check(rows.All(row => row.All(cell => cell == index)) && Interlocked.Exchange(ref total, total + 1) >= 0);
            }
        }))];
        Interrupts.SetTimerRate(2000);
        Interrupts.SetHandler(Interrupts.Timer, () => switches += tasks[++turn % tasks.Length].TrySwitchTo() ? 1 : 0);
        while (tasks.Count(task => task.IsFinished) < 3)
            Cpu.WaitForInterrupt();
        Interrupts.SetHandler(Interrupts.Timer, null);
        Check(total >= 30);
    }

    static Fault? RunUser(ReadOnlySpan<byte> code, out UserContext user, SystemCallHandler? handler = null)
    {
        var space = new AddressSpace();
        space.Map(Code, Assemble(code), 1, PageAccess.User);
        space.Map(Data, Pages.Allocate(), 1, ForData);
        user = new UserContext(space, Code, StackTop);
        return user.Run(handler ?? ((ref _) => false));
    }

    static void Ring3()
    {
        Check(RunUser([0xFA], out UserContext user) == Fault.GeneralProtection && user.Registers is { Rip: Code, IsUser: true });
        Check(RunUser([0xE4, 0x60], out _) == Fault.GeneralProtection && RunUser([0xCD, 0xFE], out _) == Fault.GeneralProtection);
        Check(RunUser([0x0F, 0x0B], out _) == Fault.InvalidOpcode && RunUser([0xF7, 0xF1], out _) == Fault.DivideError);
        Check(RunUser([0x8A, 0x00], out user) == Fault.Page && user.Registers.FaultAddress == 0);
        Check(RunUser([0x6A, 0xC3, 0xFF, 0xE4], out user) == Fault.Page && user.Registers.FaultAddress == StackTop - 8);
        Check(user.Space.TryWrite(StackTop - 2, [1, 2]) && !user.Space.TryWrite(Data - 1, [1, 2]));
        Check(user.Space.TryRead(Data - 1, new byte[2]) && !user.Space.TryRead(StackTop - 1, new byte[2]));
        Check(!user.Space.TryRead((ulong)Unsafe.AsPointer(ref refusedCode), new byte[1]));
        user.Registers.Rip = 1ul << 47;
        Check(user.Run((ref _) => false) == Fault.GeneralProtection);

        // It keeps its registers, with no stack and a wrong R15, through system calls that collect and through interrupts.
        // xor esp, esp; std; movq xmm3, rdi; 1: syscall; 2: cmp qword [rip + Data], 0; je 2b; movq rax, xmm3; int3
        ReadOnlySpan<byte> code =
        [
            0x0F, 0x05, 0x31, 0xE4, 0xFD, 0x66, 0x48, 0x0F, 0x6E, 0xDF, 0x0F, 0x05, 0x48, 0x83, 0x3D, 0xEC, 0x0F, 0, 0, 0, 0x74, 0xF6,
            0x66, 0x48, 0x0F, 0x7E, 0xD8, 0xCC,
        ];
        int calls = 0, ticks = 0;
        Interrupts.SetHandler(Interrupts.Timer, () =>
        {
            if (calls == 2 && ++ticks > 3 && Pages.Translate(Data) is ulong data)
                *(ulong*)data = (ulong)Math.Sqrt(ticks);
        });
        Fault? fault = RunUser(code, out user, (ref registers) =>
        {
            Churn();
            registers.Rdi = 1234;
            registers.Rflags |= 3 << 12;
            return ++calls > 0;
        });
        Interrupts.SetHandler(Interrupts.Timer, null);
        Check(fault == Fault.Breakpoint && user.Registers is { Rax: 1234, Rsp: 0, R15: 0 } && (user.Registers.Rflags & 3 << 12) == 0);

        // A program that loops for ever is stopped by the timer, and then ended with the context that runs it.
        RunUser([0x0F, 0x05, 0xEB, 0xFE], out user);
        UserContext endless = user;
        Interrupts.SetHandler(Interrupts.Timer, endless.Stop);
        for (int i = 0; i < 3; i++)
            Check(endless.Run((ref _) => true) is null && endless.Registers.Rip == Code + 2);
        Context main = Context.Current;
        var runner = new Context(() => { while (true) endless.Run((ref _) => true); });
        Interrupts.SetHandler(Interrupts.Timer, () => _ = Cpu.Cr3 == endless.Space.Root && main.TrySwitchTo());
        runner.SwitchTo();
        Interrupts.SetHandler(Interrupts.Timer, null);
        Churn();
        Check(Cpu.Cr3 != endless.Space.Root && Throws<InvalidOperationException>(endless.Space.Dispose));
        runner.Dispose();
        endless.Space.Dispose();

        // A handler mends a fault of ring 3. mov al, [rip + 0x10000]; syscall
        Faults.SetHandler(Fault.Page, (ref registers) =>
        {
            Pages.Map(registers.FaultAddress / Pages.Size * Pages.Size, Pages.Allocate(), 1, ForData);
            return registers.IsUser;
        });
        Check(RunUser([0x8A, 0x05, 0, 0, 1, 0, 0x0F, 0x05], out user) is null && user.Registers.Rip == Code + 8);
        Check(Throws<TimeoutException>(() => RunUser([0x0F, 0x05], out _, (ref _) => throw new TimeoutException())));
        Check(Pages.Translate(Code) is null);
    }

    // A handler prints each line, and then the class library does.
    static void Numbers()
    {
        var random = new Random(2);
        var done = new InterruptSignal();
        long value = 0;
        Interrupts.SetHandler(Interrupts.FirstFree, () =>
        {
            Interrupts.Print($"= {value}|{(ulong)value:x}|{(int)value,14:D11}|{(sbyte)value:X3}|{(short)value,-7}|{(byte)value:b}|{value < 0}|{'c',2}\n");
            done.Set();
        });
        foreach (long next in (long[])[0, -1, long.MinValue, long.MaxValue, .. Enumerable.Range(0, 12).Select(_ => random.NextInt64() << 1 >> random.Next(64))])
        {
            value = next;
            Cores.Interrupt(0, Interrupts.FirstFree);
            done.Wait();
            Console.Write($"= {value}|{(ulong)value:x}|{(int)value,14:D11}|{(sbyte)value:X3}|{(short)value,-7}|{(byte)value:b}|{value < 0}|{'c',2}\n");
        }
        Interrupts.Print($"{value:N0} {value / 8.0:F1} {Fault.Page,5}\n");
        Console.Write($"{value:N0} {value / 8.0:F1} {Fault.Page,5}\n");
    }
}
