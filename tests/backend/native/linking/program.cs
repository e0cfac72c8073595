// Calls the C, C++ and assembly beside it, and is called by them.
using System.Runtime.InteropServices;

static unsafe class Program
{
    [DllImport("portable")] static extern nint start_order();
    [DllImport("portable")] static extern nint chosen_flavour();
    [DllImport("portable")] static extern int has_hook();
    [DllImport("portable")] static extern int commons();
    [DllImport("portable")] static extern ulong divide(ulong high, ulong by);
    [DllImport("portable")] static extern int call_back(delegate* unmanaged<int, int> function, int argument);
    [DllImport("portable")] static extern int run_command(string name, int argument);
    [DllImport("portable")] static extern string colour(int number);
    [DllImport("__Internal")] static extern int read_table();
    [DllImport("__Internal")] static extern int wait_in_red_zone(int* flags);
    [DllImport("hosted")] static extern int sum(int[] numbers, int count);
    [DllImport("hosted")] static extern void use_libc();
    [DllImport("shapes")] static extern int one(int value);
    [DllImport("shapes")] static extern int two(int value);
    [DllImport("libc")] static extern int abs(int value);

    [UnmanagedCallersOnly(EntryPoint = "exported_square")]
    static int Square(int value) => value * value;

    [UnmanagedCallersOnly]
    static int Collect(int count)
    {
        var kept = new List<int[]>();
        for (int i = 0; i < count; i++)
            kept.Add(new int[100]);
        GC.Collect();
        return kept.Count;
    }

    // The thread in native code must be interrupted, and its objects kept, for this one to get on.
    static void Preempt()
    {
        var flags = (int*)NativeMemory.AllocZeroed(2, sizeof(int));
        var waiter = new Thread(() =>
        {
            string held = new('y', 3);
            Console.WriteLine($"{wait_in_red_zone(flags)} {call_back(&Collect, 7)} {held}");
        });
        waiter.Start();
        while (Volatile.Read(ref flags[0]) == 0)
            Thread.Sleep(1);
        Thread.Sleep(30);
        call_back(&Collect, 1000);
        flags[1] = 1;
        waiter.Join();
    }

    static void Main()
    {
        string held = new('x', 3);
        Console.WriteLine($"{Marshal.PtrToStringUTF8(start_order())} {Marshal.PtrToStringUTF8(chosen_flavour())}");
        Console.WriteLine($"{has_hook()} {commons()} {divide(3, 1UL << 60)} {call_back(&Collect, 5)} {held}");
        Console.WriteLine($"{run_command("negate", 4)} {run_command("twice", 4)} {colour(1)} {read_table()}");
        Preempt();
#if LINUX
        Console.WriteLine($"{sum([1, 2, 3], 3)} {one(9)} {one(-1)} {two(-1)} {abs(-5)}");
        use_libc();
#endif
    }
}
