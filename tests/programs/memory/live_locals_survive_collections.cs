// Each case holds the only way to an object in another part of a frame, while garbage of the same size overwrites all
// that the collector frees.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class Program
{
    static void* escaped;

    class Box(long value)
    {
        public long Value = value;
    }

    record struct Wide(Box A, long B, Box C, long D, Box E);

    ref struct Views(Span<long> first, Span<long> second, Box third)
    {
        public Span<long> First = first, Second = second;
        public Box Third = third;
    }

    [InlineArray(40)]
    struct Pairs
    {
        (Box Box, long Number) element;
    }

    static void Main()
    {
        Console.WriteLine(OnTheStack(New(1), New(2), New(3), New(4), New(5), New(6), New(7), New(8), New(9)));
        Console.WriteLine(InAStruct(new Wide(New(10), 1, New(20), 2, New(30))));
        Console.WriteLine(InARefStruct());
        Console.WriteLine(InAnInlineArray());
        Console.WriteLine(PastTheEnd());
        Console.WriteLine(ThroughAnEscapedAddress());
        Console.WriteLine(InHandlers());
        Console.WriteLine(BelowAStackAllocation(New(5).Value));
        Console.WriteLine(AcrossSlowPaths());
        Console.WriteLine(Pinned());
        Console.WriteLine(AfterAnEarlyExit(New(77), 6));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Box New(long value) => new(value);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long[] Numbers() => [1, 2, 3, 4];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool Churn()
    {
        GC.Collect();
        for (int i = 0; i < 3000; i++)
        {
            New(-1);
            Numbers().AsSpan().Fill(-1);
        }
        return true;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long OnTheStack(Box a, Box b, Box c, Box d, Box e, Box f, Box g, Box h, Box i)
    {
        for (int round = 0; round < 2; round++)
            Churn();
        return a.Value + b.Value + c.Value + d.Value + e.Value + f.Value + g.Value + h.Value + i.Value;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long InAStruct(Wide wide) => Churn() ? wide.A.Value + wide.C.Value + wide.E.Value : 0;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Sum(ref Views views) => Churn() ? views.First[1] + views.Second[0] + views.Third.Value : 0;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long InARefStruct()
    {
        var views = new Views(Numbers(), Numbers().AsSpan(3), New(100));
        Churn();
        return Sum(ref views);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long InAnInlineArray()
    {
        var pairs = new Pairs();
        for (int i = 0; i < 40; i++)
            pairs[i] = (New(i), i);
        Churn();
        long sum = 0;
        foreach (var (box, number) in pairs)
            sum += box.Value * number;
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ref long EndOf(long[] numbers) => ref Unsafe.Add(ref numbers[0], numbers.Length);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long PastTheEnd()
    {
        ref long end = ref EndOf(Numbers());
        Churn();
        return Unsafe.Subtract(ref end, 1);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long ReadEscaped() => Churn() ? Unsafe.AsRef<Box>(escaped).Value : 0;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static long ThroughAnEscapedAddress()
    {
        Box box = New(42);
        escaped = Unsafe.AsPointer(ref box);
        Churn();
        return ReadEscaped();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ThrowThroughFinally()
    {
        try { throw new InvalidOperationException(); }
        finally { Churn(); }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long InHandlers()
    {
        Box forFilter = New(3), forCatch = New(4), changed = New(0);
        try
        {
            changed = New(5);
            Churn();
            ThrowThroughFinally();
            return 0;
        }
        catch (InvalidOperationException) when (Churn() && forFilter.Value == 3)
        {
            return forCatch.Value * changed.Value;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long BelowAStackAllocation(long size)
    {
        Box a = New(1), b = New(2), c = New(3), d = New(4), e = New(5), f = New(6);
        Span<long> room = stackalloc long[(int)size];
        room.Fill(7);
        Churn();
        return room[^1] + a.Value + b.Value + c.Value + d.Value + e.Value + f.Value;
    }

    // The loop calls nothing, so its variables are in registers that a call would not keep.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long AcrossSlowPaths()
    {
        Box a = New(1), b = New(2), c = New(3), d = New(4), e = New(5), f = New(6), g = New(7);
        double half = 0;
        for (int i = 0; i < 1_000_000; i++, half += 0.5)
            (a, b, c, d, e, f, g) = (b, c, d, e, f, g, new Box(a.Value));
        return a.Value * 10 + b.Value + c.Value + d.Value + e.Value + f.Value + g.Value + (long)half;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Pinned()
    {
        fixed (long* numbers = Numbers())
        {
            nint hidden = ~(nint)numbers;
            Churn();
            return ((long*)~hidden)[2];
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long AfterAnEarlyExit(Box box, int depth)
    {
        if (depth == 0)
            return Churn() ? 1 : 0;
        return AfterAnEarlyExit(New(depth), depth - 1) + box.Value;
    }
}
