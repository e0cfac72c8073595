// The shared pool never gives one array to two renters, and reuses large ones.
using System.Buffers;

ArrayPool<byte> pool = ArrayPool<byte>.Shared;
Console.WriteLine(string.Join(" ", new[] { 0, 1, 17, 1 << 20, (1 << 20) + 1 }.Select(size => pool.Rent(size).Length)));

byte[] large = pool.Rent(3 << 20);
large[5] = 1;
pool.Return(large, clearArray: true);
Console.WriteLine(ArrayPool<sbyte>.Shared.Rent(3 << 20).GetType());
Console.WriteLine($"{pool.Rent(4 << 20) == large} {large[5]} {pool.Rent(4 << 20) == large}");

int clashes = 0;
Parallel.For(1, 5, owner =>
{
    var random = new Random(owner);
    var held = new Queue<byte[]>();
    for (int round = 0; round < 300; round++)
    {
        byte[] array = pool.Rent(1 << random.Next(18, 23));
        BitConverter.TryWriteBytes(array, owner * 1000 + round);
        held.Enqueue(array);
        if (held.Count < 3)
            continue;
        array = held.Dequeue();
        if (BitConverter.ToInt32(array) != owner * 1000 + round - 2)
            Interlocked.Increment(ref clashes);
        pool.Return(array);
    }
});
Console.WriteLine($"{clashes} clashes");
