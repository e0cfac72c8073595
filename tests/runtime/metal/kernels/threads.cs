// Threads, tasks and cores. It prints each check that fails, and then the number of cores that ran threads.
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading.Channels;
using Pencil.Metal;

static class Kernel
{
    [ThreadStatic]
    static List<int[]>? own;

    static volatile bool isOver;
    static int finalizedCount, answeringCore = -1;

    static async Task Main()
    {
        BeforeThreads();
        Preemption();
        Check(Cpu.InterruptsEnabled && Cores.Current == 0);
        Collections();
        Stacks();
        if (Uefi.IsPresent)
            Firmware();
        Uefi.ExitBootServices();
        Collections();
        int[] ids = OnEachCore();
        Translations();
        Contexts();
        await Tasks();
        await Signals();
        Console.WriteLine($"{ids.Distinct().Count()} of {Environment.ProcessorCount} cores, {Console.ReadLine()}");
    }

    static void Check(bool holds, [CallerArgumentExpression(nameof(holds))] string what = "")
    {
        if (!holds)
            Console.WriteLine("FAILED: " + what);
    }

    static void RunAll(int count, Action<int> action)
    {
        Thread[] threads = [.. Enumerable.Range(0, count).Select(i => new Thread(() => action(i)))];
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());
    }

    sealed class Finalizable
    {
        ~Finalizable() => Interlocked.Increment(ref finalizedCount);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Finalize(int count)
    {
        int wanted = finalizedCount + count - 1;
        for (int i = 0; i < count; i++)
            _ = new Finalizable();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Check(finalizedCount >= wanted);
    }

    static void BeforeThreads()
    {
        Finalize(10);
        Thread.Sleep(2);
        Check(!Cpu.InterruptsEnabled);
    }

    // More threads spin than there are cores, and each keeps a sum in the floating-point registers.
    static void Preemption()
    {
        int count = Environment.ProcessorCount + 2, arrived = 0;
        RunAll(count, index =>
        {
            double sum = index;
            long rounds = 0;
            for (Interlocked.Increment(ref arrived); Volatile.Read(ref arrived) < count; rounds++)
                sum += 0.5;
            Check(sum == index + rounds * 0.5);
        });
    }

    // Each thread's objects are held only by its stack or its statics, while the others collect.
    static void Collections()
    {
        var gate = new object();
        long total = 0;
        int collections = GC.CollectionCount(0);
        RunAll(6, index =>
        {
            var random = new Random(index);
            var local = new LinkedList<string>();
            own = [];
            for (int i = 0; i < 4000; i++)
            {
                own.Add([.. Enumerable.Repeat(index, random.Next(1, 200))]);
                local.AddLast(new string((char)('a' + index), random.Next(1, 300)));
                if (i % 1500 == index)
                    GC.Collect();
                if (i % 500 == 499)
                {
                    Check(own.All(row => !row.AsSpan().ContainsAnyExcept(index)));
                    Check(local.All(text => !text.AsSpan().ContainsAnyExcept((char)('a' + index))));
                    (own, local) = ([], new());
                }
                lock (gate)
                    total++;
            }
            try { _ = own[own.Count]; }
            catch (ArgumentOutOfRangeException) { lock (gate) total++; }
        });
        Check(total == 6 * 4001 && GC.CollectionCount(0) > collections + 10);
        Finalize(10);
    }

    static void Stacks()
    {
        ulong before = Pages.FreeBytes;
        for (int i = 0; i < 10; i++)
            RunAll(4, _ => RuntimeHelpers.EnsureSufficientExecutionStack());
        Check(SpinWait.SpinUntil(() => Pages.FreeBytes + (8 << 20) > before, 20_000));
        bool wasRefused = false;
        var huge = new Thread(() => { }, int.MaxValue);
        try { huge.Start(); }
        catch (OutOfMemoryException) { wasRefused = true; }
        Check(wasRefused);
    }

    // The firmware's timer goes on working between the scheduler's ticks.
    static unsafe void Firmware()
    {
        const int CreateEvent = 10, SetTimer = 11, CheckEvent = 15, Relative = 2;
        nint* services = Uefi.SystemTable->BootServices;
        Check(Uefi.HasBootServices);
        RunAll(3, _ =>
        {
            nint timer;
            Check(Uefi.Call(services[CreateEvent], int.MinValue, 0, 0, 0, (nint)(&timer)) == 0);
            Check(Uefi.Call(services[SetTimer], timer, Relative, 200_000) == 0);
            while (Uefi.Call(services[CheckEvent], timer) != 0)
                Thread.Sleep(1);
        });
    }

    static int[] OnEachCore()
    {
        var ids = new int[Cores.Count];
        Interrupts.SetHandler(Interrupts.FirstFree, () => Volatile.Write(ref answeringCore, Cores.Current));
        for (int core = 0; core < Cores.Count; core++)
        {
            Cores.Start(core, () =>
            {
                Thread.Sleep(1);
                Check(Cores.Current == core);
                ids[core] = (int)(Cpu.Id(1).Ebx >> 24);
            }).Join();
            Cores.Interrupt(core, Interrupts.FirstFree);
            Check(SpinWait.SpinUntil(() => Volatile.Read(ref answeringCore) == core, 20_000));
        }
        return ids;
    }

    // The reader never touches the tables, so it sees the second page only if its core is told to forget the first.
    static unsafe void Translations()
    {
        ulong pages = Pages.Allocate(2);
        *(int*)(pages + Pages.Size) = 1;
        Pages.Map(Pages.UpperHalf, pages);
        using var hasRead = new ManualResetEventSlim();
        Thread reader = Cores.Start(Cores.Count - 1, () =>
        {
            while (Volatile.Read(ref *(int*)Pages.UpperHalf) == 0)
                hasRead.Set();
        });
        hasRead.Wait();
        Pages.Map(Pages.UpperHalf, pages + Pages.Size);
        reader.Join();
    }

    // Contexts take turns on the last core while other threads collect, and one waits for a lock that a thread holds.
    static void Contexts()
    {
        var gate = new object();
        var collector = new Thread(() =>
        {
            while (!isOver)
            {
                lock (gate)
                    GC.Collect();
                Thread.Sleep(1);
            }
        });
        collector.Start();
        Cores.Start(Cores.Count - 1, () =>
        {
            Context outer = Context.Current;
            var log = new List<string>();
            var inner = new Context(() =>
            {
                for (int i = 0; i < 50; i++, outer.SwitchTo())
                    lock (gate)
                        log.Add($"{i} on {Cores.Current}");
            });
            while (!inner.IsFinished)
                inner.SwitchTo();
            Check(log.SequenceEqual(Enumerable.Range(0, 50).Select(i => $"{i} on {Cores.Count - 1}")));
        }).Join();
        isOver = true;
        collector.Join();
    }

    static async Task Tasks()
    {
        var channel = Channel.CreateBounded<int>(2);
        Task producing = Parallel.ForAsync(0, 100, channel.Writer.WriteAsync);
        int sum = 0;
        for (int i = 0; i < 100; i++)
            sum += await channel.Reader.ReadAsync();
        await producing;
        var watch = Stopwatch.StartNew();
        await Task.Delay(30);
        using var ticker = new PeriodicTimer(TimeSpan.FromMilliseconds(5));
        Check(sum == 4950 && watch.ElapsedMilliseconds >= 28 && await ticker.WaitForNextTickAsync());
    }

    // The timer comes by its line, and then by the I/O APIC to the last core.
    static async Task Signals()
    {
        const int TimerInput = 2;
        var signal = new InterruptSignal();
        using var cancellation = new CancellationTokenSource();
        Task cancelled = signal.WaitAsync(cancellation.Token);
        cancellation.Cancel();
        Check(cancelled.IsCanceled && !signal.Wait(TimeSpan.FromMilliseconds(1)));
        signal.Set();
        Check(signal.WaitAsync().IsCompleted && !signal.Wait(TimeSpan.Zero));

        Interrupts.SetTimerRate(500);
        Interrupts.SetHandler(Interrupts.Timer, signal.Set);
        for (int i = 0; i < 5; i++)
            await signal.WaitAsync();
        signal.Wait();
        Interrupts.SetHandler(Interrupts.Timer, null);

        var routed = new InterruptSignal();
        Interrupts.SetHandler(Interrupts.LastFree, () =>
        {
            answeringCore = Cores.Current;
            routed.Set();
        });
        answeringCore = -1;
        Interrupts.Route(TimerInput, Interrupts.LastFree, Trigger.Edge, Cores.Count - 1);
        for (int i = 0; i < 3; i++)
            await routed.WaitAsync();
        Interrupts.Unroute(TimerInput);
        Check(answeringCore == Cores.Count - 1 && Interrupts.Message(50) == (0xFEE0_0000, 50));
    }
}
