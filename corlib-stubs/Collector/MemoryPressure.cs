// GC.AddMemoryPressure and RemoveMemoryPressure.
using System;
using System.Threading;

namespace Pencil;

/// <summary>
/// Native memory that objects say they own. Its growth brings on full collections, so that their finalizers free it.
/// </summary>
static class MemoryPressure
{
    const long LeastGrowth = 4 << 20;

    // Collecting does nothing for pressure that stays live, so between full collections the program runs at least this
    // many times as long as the last one took.
    const long RunsPerPause = 4;

    static long current;

    // The least that `current` has been since it last brought on a collection. Races lose only a little accuracy.
    static long lowest;

    public static void Add(long bytes)
    {
        long growth = Interlocked.Add(ref current, bytes) - Volatile.Read(ref lowest);
        if (growth < LeastGrowth)
            return;
        Collector.Statistics now = Collector.Now;
        bool isTooSoon =
            now.Nanoseconds - now.LatestFull.EndNanoseconds < RunsPerPause * now.LatestFull.PauseNanoseconds;
        if (growth < now.OldBytes / 3 || isTooSoon || QuietRegion.IsIntact)
            return;
        Volatile.Write(ref lowest, Volatile.Read(ref current));
        Collector.Collect(isFull: 1, givesAllBack: 0);
    }

    public static void Remove(long bytes)
    {
        long left = Interlocked.Add(ref current, -bytes);
        if (left < Volatile.Read(ref lowest))
            Volatile.Write(ref lowest, left);
    }
}

[Alias("System.GC")]
static class GCPressureAlias
{
    // No machine has more, and sums of such amounts do not overflow.
    const ulong Most = 1ul << 48;

    [Replace]
    static void _AddMemoryPressure(ulong bytes) => MemoryPressure.Add((long)Math.Min(bytes, Most));

    [Replace]
    static void _RemoveMemoryPressure(ulong bytes) => MemoryPressure.Remove((long)Math.Min(bytes, Most));
}
