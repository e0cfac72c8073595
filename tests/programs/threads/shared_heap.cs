// Threads allocate, and trade young objects through old ones, while one spins, one sleeps and one keeps collecting.
// Each object carries a check of its contents, so one that was freed too early shows. The argument scales the work.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

int rounds = args.Length > 0 ? int.Parse(args[0]) : 60_000;
var slots = new Node?[256];
var triples = new Triple[64];
var table = new ConditionalWeakTable<Node, Node>();
GC.Collect();

Thread[] bystanders =
[
    new(() =>
    {
        Node held = Node.Make(7, 3);
        while (!Shared.IsDone)
            continue;
        held.Check();
    }),
    new(() =>
    {
        Node held = Node.Make(8, 3);
        Shared.Finished.WaitOne();
        held.Check();
    }),
    new(() =>
    {
        for (int i = 0; !Shared.IsDone; i++)
        {
            GC.Collect(i % 8 == 0 ? 2 : 0);
            Thread.Yield();
        }
    }),
];
Array.ForEach(bystanders, thread => thread.Start());

var arrayTypes = new Type[3];
Thread[] workers = [.. Enumerable.Range(0, 3).Select(seed => new Thread(() => Work(seed)))];
Array.ForEach(workers, thread => thread.Start());
Array.ForEach(workers, thread => thread.Join());
Shared.IsDone = true;
Shared.Finished.Set();
Array.ForEach(bystanders, thread => thread.Join());
foreach (Node? node in slots)
    node?.Check();
Console.WriteLine($"damaged: {Shared.Damaged}; one array type: {arrayTypes.Distinct().Count() == 1}");

// Finalizers run on a thread of their own, unasked.
GC.Collect();
while (Volatile.Read(ref Shared.Finalized) < Shared.Made)
    Thread.Sleep(1);
GC.WaitForPendingFinalizers();
Console.WriteLine($"finalized: {Shared.Finalized == Shared.Made}; on the main thread: {Shared.FinalizerThread == Environment.CurrentManagedThreadId}");
Console.WriteLine(GC.GetTotalAllocatedBytes(precise: true) > GC.GetAllocatedBytesForCurrentThread() + rounds * 24L);

void Work(int seed)
{
    arrayTypes[seed] = Array.CreateInstance(typeof(Triple), [1, 1, 1]).GetType();
    var random = new Random(seed);
    var own = new Node?[400];
    for (int round = 0; round < rounds; round++)
    {
        int here = random.Next(slots.Length), there = random.Next(slots.Length);
        slots[there]?.Check();
        switch (random.Next(round % 64 == 0 ? 10 : 5))
        {
            case 0: slots[here] = Node.Make(round, 2); break;
            case 1: Interlocked.Exchange(ref slots[here], Node.Make(round, 0))?.Check(); break;
            case 2: slots[here]?.Next = Node.Make(round, 0); break;
            case 3: slots[here] = new Node(round, slots[there]?.Next is { Next: null } leaf ? leaf : null); break;
            case 4:
                triples[here % 64].Check();
                triples[here % 64] = triples[there % 64];
                triples[there % 64] = new Triple(Node.Make(round, 0), round, Node.Make(round, 0), 1, 2, Node.Make(round, 0));
                break;
            case 5:
                Array.Copy(slots, 0, own, here % 100, slots.Length);
                Array.Copy(own, 0, own, 3, 390);
                Array.Copy(own, there % 100, slots, 0, slots.Length);
                Array.Clear(own);
                break;
            case 6: slots[here] = ((Node?[])slots.Clone())[there]?.Copy(); break;
            case 7:
                GCHandle handle = GCHandle.Alloc(Node.Make(round, 1));
                slots[here] = new Node(round, null, 3000);
                ((Node)handle.Target!).Check();
                handle.Free();
                break;
            case 8: table.GetValue(slots[here] ?? Node.Make(0, 0), key => Node.Make(round, 1)).Check(); break;
            case 9: _ = new Mortal(); break;
        }
    }
}

static class Shared
{
    public static volatile bool IsDone;
    public static readonly ManualResetEvent Finished = new(false);
    public static int Damaged, Made, Finalized, FinalizerThread;
}

sealed class Node
{
    readonly int seed;
    readonly int[] numbers;
    public Node? Next;

    public Node(int seed, Node? next, int extra = 0)
    {
        this.seed = seed;
        Next = next;
        numbers = new int[1 + seed % 90 + extra];
        numbers[0] = numbers[^1] = ~seed;
    }

    public static Node Make(int seed, int depth) => new(seed, depth == 0 ? null : Make(seed + 1, depth - 1));

    public Node Copy() => (Node)MemberwiseClone();

    public void Check()
    {
        for (Node? node = this; node is not null; node = node.Next)
        {
            if (((object)node).GetType() != typeof(Node) || node.numbers[0] != ~node.seed || node.numbers[^1] != ~node.seed)
                Interlocked.Increment(ref Shared.Damaged);
        }
    }
}

readonly record struct Triple(Node? First, long A, Node? Second, long B, long C, Node? Third)
{
    public void Check()
    {
        First?.Check();
        Second?.Check();
        Third?.Check();
    }
}

sealed class Mortal
{
    public Mortal() => Interlocked.Increment(ref Shared.Made);

    ~Mortal()
    {
        Shared.FinalizerThread = Environment.CurrentManagedThreadId;
        Interlocked.Increment(ref Shared.Finalized);
    }
}
