// Objects that static initializers make are collected once nothing refers to them, and not before.
using System.Collections.Concurrent;
using System.Runtime.CompilerServices;

WeakReference dropped = Drop(), inDroppedArray = FillAndOutgrow();
Node local = TakeFromStatic();
var onHeap = new Node { Next = State.Third };
State.Third = null;
local.Next!.Payload = new string('a', 3);
onHeap.Next!.Payload = new string('b', 3);
for (int i = 0; i < 3_000_000; i++)
{
    State.Queue.Enqueue(i);
    if (i >= 40 && !State.Queue.TryDequeue(out _))
        return;
}
GC.Collect();
for (int i = 0; i < 100_000; i++)
    _ = new string('x', 3);
Console.WriteLine($"{dropped.IsAlive} {inDroppedArray.IsAlive} {local.Next.Payload} {onHeap.Next.Payload}");
Console.WriteLine($"{State.Kept.Next!.Next!.Payload} {State.Queue.Count} {GC.GetTotalMemory(true) < 5_000_000}");

[MethodImpl(MethodImplOptions.NoInlining)]
static WeakReference Drop()
{
    State.Kept.Next!.Next!.Payload = new string('c', 3);
    var weak = new WeakReference(State.First!.Next!.Payload = new object());
    State.First = null;
    return weak;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static WeakReference FillAndOutgrow()
{
    State.Items.AddRange([new object(), new object()]);
    var weak = new WeakReference(State.Items[0]);
    State.Items.Add(new object());
    State.Items.Clear();
    return weak;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static Node TakeFromStatic() => Interlocked.Exchange(ref State.Second, null)!;

class Node
{
    public Node? Next;
    public object? Payload;
}

static class State
{
    public static Node? First = new() { Next = new() }, Second = new() { Next = new() }, Third = new();
    public static readonly Node Kept = new() { Next = new() { Next = new() } };
    public static readonly List<object> Items = new(2);
    public static readonly ConcurrentQueue<int> Queue = new();
}
