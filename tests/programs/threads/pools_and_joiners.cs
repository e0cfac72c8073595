// Arrays that one thread returns are rented again by another, and each of many threads is joined by several.
using System.Buffers;

foreach (int length in new[] { 1 << 10, 1 << 22 })
{
    byte[][] first = [.. Enumerable.Range(0, 12).Select(_ => ArrayPool<byte>.Shared.Rent(length))];
    var returner = new Thread(() => Array.ForEach(first, array => ArrayPool<byte>.Shared.Return(array)));
    returner.Start();
    returner.Join();
    byte[][] again = [.. first.Select(_ => ArrayPool<byte>.Shared.Rent(length))];
    Console.WriteLine($"{length}: distinct {again.Distinct().Count()}, most reused {again.Count(first.Contains) >= 8}");
}

var start = new ManualResetEventSlim();
var threads = new Thread[600];
int early = 0;
for (int i = 0; i < threads.Length; i++)
{
    Thread? awaited = i == 0 ? null : threads[(i - 1) / 3];
    threads[i] = new Thread(() =>
    {
        if (awaited is null)
            start.Wait();
        awaited?.Join();
        if (awaited?.IsAlive == true || !start.IsSet)
            Interlocked.Increment(ref early);
    }, 256 << 10);
    threads[i].Start();
}
Console.WriteLine($"timed out: {!threads[^1].Join(10)}");
start.Set();
Array.ForEach(threads, thread => thread.Join());
Console.WriteLine($"woken early: {early}");
