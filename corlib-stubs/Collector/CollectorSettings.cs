// The collector's limits and modes.
using System;
using System.Runtime;
using System.Runtime.InteropServices;

namespace Pencil;

/// <summary>The mirror of runtime/memory-facts.h.</summary>
static unsafe class CollectorSettings
{
    [StructLayout(LayoutKind.Sequential)]
    public struct MemoryFacts
    {
        public long TotalBytes;
        public long HardLimit;
        public long UsedBytes;
        public long HighPercentage;
        public long AgeInNanoseconds;
    }

    /// <summary>Null until the program sets it.</summary>
    public static GCLatencyMode? LatencyMode;
    public static bool IsAskedToCompact;

    public static MemoryFacts Memory
    {
        get
        {
            MemoryFacts facts;
            Read(&facts);
            return facts;
        }
    }

    /// <summary>Reads a boolean setting of the collector. The name must end with a NUL.</summary>
    public static bool IsOn(ReadOnlySpan<byte> name, bool fallback)
    {
        fixed (byte* text = name)
            return Setting(text, fallback ? 1ul : 0ul) != 0;
    }

    static extern byte* BuiltIn();

    [Export("pencil_built_in_settings")]
    static byte* BuiltInForRuntime() => BuiltIn();

    [Import("pencil_memory_facts")]
    static extern void Read(MemoryFacts* facts);

    [Import("pencil_refresh_memory_limit")]
    public static extern int Refresh(HardLimits* given);

    [Import("pencil_collector_setting")]
    static extern ulong Setting(byte* name, ulong fallback);
}

[Alias("System.GC+GCHeapHardLimitInfo")]
struct HardLimits;

/// <summary>A stretch of the program in which allocation brings on no collection.</summary>
static class QuietRegion
{
    // The class library's StartNoGCRegionStatus and EndNoGCRegionStatus.
    const int Succeeded = 0, NotEnoughMemory = 1, AmountTooLarge = 2, AlreadyInProgress = 3;
    const int NotInProgress = 1;

    // The index of the collection that began the region, or zero. As on .NET, any later collection ends the region.
    static long index;

    public static bool IsIntact => index != 0 && Collector.Now.CollectionCount == index;

    public static int Start(long size)
    {
        // As on .NET, a start that fails ends the region too.
        if (End() == Succeeded)
            return AlreadyInProgress;
        if (size > Collector.HeapLimit())
            return AmountTooLarge;
        index = Collector.CollectAndReserve(size);
        return index != 0 ? Succeeded : NotEnoughMemory;
    }

    public static int End()
    {
        int status = IsIntact ? Succeeded : NotInProgress;
        index = 0;
        Collector.EndReservation();
        return status;
    }
}

[Alias("System.GC")]
static unsafe class GCLimitsAlias
{
    [Replace]
    static int _RefreshMemoryLimit(HardLimits limits) => CollectorSettings.Refresh(&limits);

    // The heap is one range of addresses.
    [Replace]
    static ulong GetSegmentSize() => (ulong)Collector.HeapLimit();

    [Replace]
    static int _StartNoGCRegion(long totalSize, bool knowsLargeSize, long largeSize, bool disallowsFullCollection) =>
        QuietRegion.Start(totalSize);

    [Replace]
    static int _EndNoGCRegion() => QuietRegion.End();
}

/// <summary>The collector has one mode, so these only report what was asked for.</summary>
[Alias("System.Runtime.GCSettings")]
static class GCSettingsAlias
{
    public static bool IsServerGC
    {
        [Replace]
        get => CollectorSettings.IsOn("gcServer\0"u8, false) && Environment.ProcessorCount > 1;
    }

    public static GCLatencyMode LatencyMode
    {
        [Replace]
        get => QuietRegion.IsIntact
            ? GCLatencyMode.NoGCRegion
            : CollectorSettings.LatencyMode
                ?? (CollectorSettings.IsOn("gcConcurrent\0"u8, true) ? GCLatencyMode.Interactive : GCLatencyMode.Batch);
        [Replace]
        set
        {
            if (value is < GCLatencyMode.Batch or > GCLatencyMode.SustainedLowLatency)
                throw new ArgumentOutOfRangeException(nameof(value), SR.GetResourceString("ArgumentOutOfRange_Enum"));
            if (QuietRegion.IsIntact)
                throw new InvalidOperationException(SR.GetResourceString("InvalidOperation_SetLatencyModeNoGC"));
            CollectorSettings.LatencyMode = value;
        }
    }

    [Replace]
    static GCLargeObjectHeapCompactionMode GetLOHCompactionMode() =>
        CollectorSettings.IsAskedToCompact
            ? GCLargeObjectHeapCompactionMode.CompactOnce
            : GCLargeObjectHeapCompactionMode.Default;

    [Replace]
    static void SetLOHCompactionMode(GCLargeObjectHeapCompactionMode mode) =>
        CollectorSettings.IsAskedToCompact = mode == GCLargeObjectHeapCompactionMode.CompactOnce;
}
