// A chain grows at one end and is dropped at the other. Each case has held its first link in another way, and must
// let go of it. The link is made in a method of its own, so that .NET's unoptimised code does not keep it either.
using System.Runtime.CompilerServices;

static class Program
{
    const int Steps = 1_500_000;
    static Link? latest;

    class Link
    {
        public Link? Next;
        public long Number;
    }

    record struct Wide(Link First, long A, long B, long C, long D, long E);

    class Holder(Link first)
    {
        public Link First = first;
    }

    static void Main()
    {
        Check("register", () => { InRegister(); return Grow(); });
        Check("spill", () => { InSpill(); return Grow(); });
        Check("address", () => { ByAddress(); return Grow(); });
        Check("struct", () => { InStruct(); return Grow(); });
        Check("handler", () => { InHandler(); return Grow(); });
        Check("neighbour", () => { Start(); var next = new Link(); return Grow() && Touch(next) == 0; });
        Check("blocked thread", WhileBlocked);
        Check("sleeping thread", WhileSleeping);
    }

    static void Check(string name, Func<bool> isBounded) => Console.WriteLine($"{name}: {isBounded()}");

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Link Start() => latest = new Link();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Touch(Link link) => link.Number;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fetch(out Link link) => link = Start();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Read(Wide wide) => wide.First.Number + wide.E;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static bool Grow()
    {
        for (int i = 0; i < Steps; i++)
            latest = latest!.Next = new Link { Number = i };
        return GC.GetTotalMemory(true) < 10_000_000;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void InRegister()
    {
        Link first = Start();
        Touch(first);
        Touch(first);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void InSpill()
    {
        Link a = Start(), b = a.Next = Start(), c = b.Next = Start(), d = c.Next = Start(), e = d.Next = Start();
        Link f = e.Next = Start(), g = f.Next = Start();
        latest!.Number = Touch(a) + Touch(b) + Touch(c) + Touch(d) + Touch(e) + Touch(f) + Touch(g);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void ByAddress()
    {
        Fetch(out Link first);
        Touch(first);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void InStruct() => Read(new Wide(new Holder(Start()).First, 1, 2, 3, 4, 5));

    static void InHandler()
    {
        Link? first = null;
        try
        {
            first = Start();
            Touch(first.Next!);
        }
        catch (NullReferenceException)
        {
            Touch(first!);
        }
    }

    static bool WhileBlocked()
    {
        bool isBounded = false;
        InRegister();
        ByAddress();
        var worker = new Thread(() => isBounded = Grow());
        worker.Start();
        worker.Join();
        return isBounded;
    }

    static bool WhileSleeping()
    {
        InSpill();
        Task<bool> work = Task.Run(Grow);
        while (!work.IsCompleted)
            Thread.Sleep(200);
        return work.Result;
    }
}
