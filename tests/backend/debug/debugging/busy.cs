// Small functions with and without frames, slow paths, a switch and calls of the runtime.
using System.Runtime.CompilerServices;

static class Program
{
    static object? kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Leaf(int[] items, int i) => (i % 7) switch { 0 => items[0], 1 => items[1] * 3, 2 => 9 / i, 3 => i, 4 => -i, 5 => i * i, _ => 4 };

    [MethodImpl(MethodImplOptions.NoInlining)]
    static object Allocate(int i, double x) => new double[i % 20 + 2] is var made && (made[1] = x) > 0 ? made : "";

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Middle(int i)
    {
        if (i % 5 == 0)
            return 1;
        Span<int> scratch = stackalloc int[i % 9 + 1];
        kept = Allocate(i, i);
        return Leaf([i, 2], i) + scratch[0] + i.ToString().Length;
    }

    static void Main(string[] args)
    {
        long sum = 0;
        for (int i = 0; i < 100_000 + 30_000_000 * args.Length; i++)
            sum += Middle(i);
        Console.WriteLine(sum);
    }
}
