// Unrolled, strength-reduced and carried loops, copied dispatch, guarded delegates and recursion that is inlined.
using System.Runtime.CompilerServices;

class Machine(byte[] code)
{
    readonly int[] stack = new int[4];
    public int At, Depth;
    public sbyte Steps;

    public int Run()
    {
        while (true)
        {
            Steps += 50;
            switch (code[At++])
            {
                case 0: stack[Depth++] = code[At++]; break;
                case 1: stack[Depth - 2] += stack[--Depth]; break;
                case 2: stack[Depth - 2] /= stack[--Depth]; break;
                case 3: if (--stack[0] > 0) At = code[At]; else At++; break;
                case 4: Depth--; break;
                case 5: return stack[Depth - 1];
                default: throw new InvalidOperationException();
            }
        }
    }
}

record Item(int Weight);

static class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    static int progress;

    static void Show(string label, Func<object> run)
    {
        try { Console.WriteLine($"{label}: {run()}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name} after {progress}"); }
    }

    static string RunMachine(params byte[] code)
    {
        var machine = new Machine(code);
        try { return $"{machine.Run()} {machine.Steps}"; }
        catch (Exception e) { return $"{e.GetType().Name} at {machine.At}, depth {machine.Depth}, {machine.Steps}"; }
    }

    [MethodImpl(Apart)]
    static int Neighbours(int[,] grid, int x, int y)
    {
        var weights = new int[3];
        for (int i = 0; i < 3; i++) weights[i] = i * i + x;
        int sum = 0;
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = 1; dx >= -1; dx--)
            {
                if (dx == 0 && dy == 0) continue;
                progress = dy * 10 + dx;
                if (grid[y + dy, x + dx] < 0) break;
                sum = sum * 3 + grid[y + dy, x + dx] * weights[dx + 1];
            }
        return sum;
    }

    [MethodImpl(Apart)]
    static string Rotates(int a, int b, int c, int fails)
    {
        try { for (int i = 0; i < 4; i++) (a, b, c) = (b, c, a + 100 / (fails - i)); }
        catch (DivideByZeroException) { a = -a; }
        return $"{a} {b} {c}";
    }

    [MethodImpl(Apart)]
    static long Wraps(int start, int count, int scale, int offset)
    {
        long sum = 0;
        int last = 0;
        for (int i = start; i != start + count * 3; i += 3) sum = sum * 7 + (last = offset - (i - offset) * scale);
        return sum ^ last;
    }

    [MethodImpl(Apart)]
    static int Apply(Func<Item, object> select, Item[] items)
    {
        int length = 0;
        foreach (Item item in items) length += select(item).ToString()!.Length;
        return length;
    }

    static int Descend(int n) => n == 0 ? 1 / progress : Descend(n - 1) + 1;

    static void Main()
    {
        Console.WriteLine(RunMachine(0, 3, 0, 1, 0, 7, 1, 3, 4, 5));
        Console.WriteLine(RunMachine(0, 3, 0, 0, 2, 5));
        Console.WriteLine(RunMachine(0, 9, 0, 1, 3, 2));
        Console.WriteLine(RunMachine(0, 1, 4, 9));
        Console.WriteLine(RunMachine(0, 1, 0));

        int[,] grid = { { 1, 2, 3 }, { 4, 5, -6 }, { 7, 8, 9 } };
        Show("inside", () => Neighbours(grid, 1, 1));
        Show("at the edge", () => Neighbours(grid, 0, 1));
        Console.WriteLine(Rotates(1, 2, 3, 9) + ", " + Rotates(1, 2, 3, 2));
        Console.WriteLine(Wraps(int.MaxValue - 5, 6, 1_000_003, -77) + " " + Wraps(0, 0, 1, 1));

        Item[] items = [new(5), new(1234)];
        Func<Item, object> known = item => item;
        Func<object, string> variant = _ => "variant";
        Console.WriteLine($"{Apply(known, items)} {Apply(variant, items)} {Apply(known + known, items)}");
        Show("no delegate", () => Apply(null!, items));

        progress = 0;
        try { Descend(4); }
        catch (DivideByZeroException e) { Console.WriteLine(e.StackTrace!.Split("Descend").Length - 1); }
    }
}
