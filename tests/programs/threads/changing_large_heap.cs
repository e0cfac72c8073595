// Threads replace the entries of a heap that is large enough to be marked in slices, by several markers. The entries'
// sizes shift, so sparse blocks are lent meanwhile. Every entry must stay whole.
const int ThreadCount = 3, EntryCount = 150_000, Phases = 4;
var tables = new Entry[ThreadCount][];
long[] damaged = new long[ThreadCount];
Parallel.For(0, ThreadCount, number =>
{
    var random = new Random(number);
    Entry[] table = tables[number] = new Entry[EntryCount];
    for (int phase = 0; phase < Phases; phase++)
    {
        for (int i = 0; i < EntryCount; i++)
        {
            if (table[i] is { IsWhole: false })
                damaged[number]++;
            if (phase == 0 || random.Next(20) != 0)
                table[i] = new Entry(i, i % 5000 == 0 ? 9000 + i % 7 * 5000 : 200 + phase * 90);
            if (table[random.Next(EntryCount)] is { } other)
                (other.Tag, table[i].Tag) = (table[i].Tag, other.Tag);
        }
    }
});
Console.WriteLine($"damaged: {damaged.Sum() + tables.Sum(table => table.Count(entry => !entry.IsWhole))}");
Console.WriteLine($"entries: {tables.Sum(table => table.Length)}");

sealed class Entry
{
    readonly byte mark;
    readonly byte[] payload;
    public int[] Tag;

    public Entry(int key, int size)
    {
        mark = (byte)(key | 1);
        payload = new byte[size];
        Array.Fill(payload, mark);
        Tag = [key, ~key];
    }

    public bool IsWhole => !payload.AsSpan().ContainsAnyExcept(mark) && Tag is [int key, int inverse] && key == ~inverse;
}
