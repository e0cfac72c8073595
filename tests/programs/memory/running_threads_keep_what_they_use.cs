// A thread that never calls or blocks is stopped in the middle of a loop. What it uses there survives, and what it has
// finished with does not.
using System.Runtime.CompilerServices;

static class Program
{
    static Link? latest;
    static volatile bool isDone;

    class Link
    {
        public Link? Next;
        public long Number;
    }

    static void Main()
    {
        Console.WriteLine($"idle: {Spin()}");
        Console.WriteLine($"walking: {Walk()}");
        Console.WriteLine($"rotating: {Rotate()}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Link New(long number) => new() { Number = number };

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Link Start() => latest = New(0);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Task<bool> InBackground(Func<bool> work)
    {
        isDone = false;
        return Task.Factory.StartNew(() => { bool result = work(); isDone = true; return result; }, TaskCreationOptions.LongRunning);
    }

    // A collection may find the other thread anywhere, so this gives it many chances.
    static bool Grow()
    {
        for (int i = 0; i < 1_000_000; i++)
            latest = latest!.Next = New(i);
        for (int round = 0; round < 500; round++, Thread.Sleep(1))
        {
            if (GC.GetTotalMemory(true) < 5_000_000)
                return true;
        }
        return false;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization | MethodImplOptions.NoInlining)]
    static bool Spin()
    {
        Link first = Start();
        Task<bool> grower = InBackground(Grow);
        GC.KeepAlive(first);
        while (!isDone) { }
        return grower.Result;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization | MethodImplOptions.NoInlining)]
    static bool Walk()
    {
        Link current = Start();
        Task<bool> grower = InBackground(Grow);
        while (!isDone)
            current = Volatile.Read(ref current.Next) ?? current;
        return grower.Result && current.Number >= 0;
    }

    static bool Churn()
    {
        for (int round = 0; round < 40; round++)
        {
            GC.Collect();
            for (int i = 0; i < 2000; i++)
                New(-1);
        }
        return true;
    }

    // There are more of them than registers.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Rotate()
    {
        Link a = New(1), b = New(2), c = New(3), d = New(4), e = New(5), f = New(6), g = New(7), h = New(8);
        Link i = New(9), j = New(10), k = New(11), l = New(12), m = New(13), n = New(14), o = New(15), p = New(16);
        ref long number = ref New(0).Number;
        InBackground(Churn);
        while (!isDone)
        {
            (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p) = (b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, a);
            number |= a.Number | i.Number;
        }
        return (number & ~31) + new[] { a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p }.Sum(link => link.Number);
    }
}
