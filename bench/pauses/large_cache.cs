// A cache of 1 GB in small objects, whose entries are replaced at random. It prints the longest that a step took, in ms.
using System.Diagnostics;

const int EntryCount = 4_000_000;
var entries = new Entry[EntryCount];
var random = new Random(1);
long longest = 0, last = Stopwatch.GetTimestamp();
for (int step = 0; step < EntryCount * 4; step++)
{
    entries[step < EntryCount ? step : random.Next(EntryCount)] =
        new Entry(new string('k', 20), new byte[72], new Link(step, new Link(step, null)));
    if (step % 64 != 0)
        continue;
    long now = Stopwatch.GetTimestamp();
    longest = Math.Max(longest, now - last);
    last = now;
}
GC.KeepAlive(entries);
Console.WriteLine(Stopwatch.GetElapsedTime(0, longest).TotalMilliseconds);

sealed record Link(int Step, Link? Next);

sealed record Entry(string Key, byte[] Value, Link Links);
