// Measures the class library's own loops: searching and changing collections, and parsing and formatting numbers.
uint seed = 11;
int Next(int limit) => (int)((seed = seed * 1664525 + 1013904223) >> 8) % limit;

Guid[] keys = [.. Enumerable.Range(0, 600).Select(i => new Guid(Next(1 << 20), (short)i, 7, new byte[8]))];
var seen = new HashSet<Guid>();
var ranks = new SortedList<int, int>();
var due = new PriorityQueue<int, int>();
var recent = new Queue<(int Key, int Round)>();
Span<char> text = stackalloc char[20];
long total = 0;
for (int round = 0; round < 3_000_000; round++)
{
    int key = Next(keys.Length);
    if (!seen.Add(keys[key]))
        seen.Remove(keys[key]);
    ranks[key % 64] = round;
    due.Enqueue(key, round + Next(200));
    if (due.Count > 100)
        total += due.Dequeue();
    recent.Enqueue((key, round));
    if (recent.Count > 12)
        total += recent.Dequeue().Key + (recent.Contains((key, round - 1)) ? 1 : 0);
    (total % 1_000_000).TryFormat(text, out int length);
    total += int.Parse(text[..length]) % 7;
}
Console.WriteLine($"{total} {seen.Count} {ranks.Values.Sum(value => (long)value)}");
