// A loop reads what its earlier turns wrote to an array that it has just made.
static int[] Down(int n)
{
    var items = new int[n];
    for (int i = n - 2; i >= 0; i--)
        items[i] = items[i + 1] + i;
    return items;
}

static string?[] Up(int n)
{
    var items = new string?[n];
    for (int i = 1; i < n; i++)
        items[i] = items[i - 1] is null ? "first" : "later";
    return items;
}

static long Fibonacci(int n)
{
    var table = new long[n + 1];
    for (int i = 2; i <= n; i++)
        table[i] = table[i - 1] + table[i - 2] + 1;
    return table[n];
}

int count = args.Length + 6;
Console.WriteLine($"{string.Join(' ', Down(count))}; {string.Join(' ', Up(count))}; {Fibonacci(count * 5)}");
