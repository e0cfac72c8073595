// GC.GetGCMemoryInfo, which describes the latest collection of a kind.
using System;
using System.Runtime.CompilerServices;

namespace Pencil;

[Alias("System.GCMemoryInfoData")]
sealed class MemoryInfoData
{
    public long _highMemoryLoadThresholdBytes;
    public long _totalAvailableMemoryBytes;
    public long _memoryLoadBytes;
    public long _heapSizeBytes;
    public long _fragmentedBytes;
    public long _totalCommittedBytes;
    public long _promotedBytes;
    public long _pinnedObjectsCount;
    public long _finalizationPendingCount;
    public long _index;
    public int _generation;
    public int _pauseTimePercentage;
    public GCGenerationInfo _generationInfo0;
    public GCGenerationInfo _generationInfo2;
    public TimeSpan _pauseDuration0;
}

[Alias("System.GC")]
static class GCMemoryInfoAlias
{
    [Replace]
    static void GetMemoryInfo(MemoryInfoData data, int kind) => MemoryInfo.Fill(data, (GCKind)kind);
}

static class MemoryInfo
{
    /// <summary>The fields of GCGenerationInfo.</summary>
    record struct Generation(long SizeBefore, long FragmentationBefore, long SizeAfter, long FragmentationAfter);

    public static void Fill(MemoryInfoData data, GCKind kind)
    {
        CollectorSettings.MemoryFacts memory = CollectorSettings.Memory;
        data._totalAvailableMemoryBytes = memory.HardLimit != 0 ? memory.HardLimit : memory.TotalBytes;
        data._highMemoryLoadThresholdBytes = (long)(memory.HighPercentage / 100.0 * memory.TotalBytes);

        Collector.Statistics now = Collector.Now;
        bool isFull = kind == GCKind.FullBlocking ||
            (kind == GCKind.Any && now.LatestFull.Index > now.LatestYoung.Index);
        Collector.Record record = isFull ? now.LatestFull : now.LatestYoung;
        if (kind == GCKind.Background || record.Index == 0)
            return;
        // Reading the machine's load takes longer than a young collection, so collections do not record it. This is the
        // load now.
        data._memoryLoadBytes = memory.UsedBytes;
        data._heapSizeBytes = record.TakenBytes;
        data._fragmentedBytes = record.TakenBytes - record.OldBytesAfter;
        data._totalCommittedBytes = record.CommittedBytes;
        data._promotedBytes = record.OldBytesAfter - (isFull ? 0 : record.OldBytesBefore);
        data._pinnedObjectsCount = record.PinnedCount;
        data._finalizationPendingCount = record.FinalizerCount;
        data._index = record.Index;
        data._generation = isFull ? Collector.OldGeneration : 0;
        long age = Math.Max(
            memory.AgeInNanoseconds - (now.Nanoseconds - record.EndNanoseconds), record.TotalPauseNanoseconds + 1);
        data._pauseTimePercentage = (int)(10_000.0 * record.TotalPauseNanoseconds / age); // In hundredths.
        data._pauseDuration0 = new TimeSpan(record.PauseNanoseconds / TimeSpan.NanosecondsPerTick);
        data._generationInfo0 = Unsafe.BitCast<Generation, GCGenerationInfo>(new(record.YoungBytes, 0, 0, 0));
        data._generationInfo2 = Unsafe.BitCast<Generation, GCGenerationInfo>(
            new(record.OldBytesBefore, 0, record.TakenBytes, data._fragmentedBytes));
    }
}
