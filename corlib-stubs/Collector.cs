using System;
using System.Diagnostics;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Pencil;

/// <summary>The mirror of runtime/collector.h. Young objects are generation 0, and old ones generation 2.</summary>
[StackTraceHidden]
static unsafe class Collector
{
    public const int OldGeneration = 2;

    public static GCLatencyMode LatencyMode;
    public static bool IsAskedToCompact;

    [StructLayout(LayoutKind.Sequential)]
    public struct Statistics
    {
        public long CollectionCount;
        public long FullCollectionCount;
        public long PauseNanoseconds;
        public long OldBytes;
        public long YoungBytes;
        public long CommittedBytes;
        public long WasLastFull;
        public long AllocatedBytes;
    }

    public static Statistics Now
    {
        get
        {
            Statistics statistics;
            Read(&statistics);
            return statistics;
        }
    }

    // Nothing below a finalizer on the stack may catch what it throws.
    [Export("pencil_finalize")]
    static void RunFinalizerOf(Finalizable value)
    {
        try
        {
            value.RunFinalizer();
        }
        catch (Exception exception)
        {
            if (GlobalHandler.IsHandledByGlobalHandler(exception))
                return;
            Startup.ReportUnhandled(exception);
            Startup.Abort();
        }
    }

    [Import("pencil_collect")]
    public static extern void Collect(int isFull, int givesAllBack);

    [Import("pencil_collector_statistics")]
    static extern void Read(Statistics* statistics);

    [Import("pencil_allocated_bytes")]
    public static extern long AllocatedBytes();

    [Import("pencil_heap_limit")]
    public static extern long HeapLimit();

    [Import("pencil_is_old")]
    public static extern int IsOld(object value);

    [Import("pencil_register_finalizer")]
    public static extern void RegisterFinalizer(object value);

    [Import("pencil_suppress_finalizer")]
    public static extern void SuppressFinalizer(object value);

    [Import("pencil_run_finalizers")]
    public static extern void RunFinalizers();

    [Import("pencil_await_finalizers")]
    public static extern void AwaitFinalizers();
}

[Alias("System.Object")]
class Finalizable
{
    [Named("Finalize")]
    public virtual extern void RunFinalizer();
}

[Alias("System.Runtime.ExceptionServices.ExceptionHandling")]
static class GlobalHandler
{
    public static extern bool IsHandledByGlobalHandler(Exception exception);
}

[Alias("System.GCMemoryInfoData")]
sealed class MemoryInfoData
{
    public long _highMemoryLoadThresholdBytes;
    public long _totalAvailableMemoryBytes;
    public long _memoryLoadBytes;
    public long _heapSizeBytes;
    public long _totalCommittedBytes;
    public long _promotedBytes;
    public long _index;
    public int _generation;
}

[Alias("System.GC")]
static class GCAlias
{
    const int AggressiveMode = 16;

    [Replace]
    static void _Collect(int generation, int mode, bool lowMemoryPressure)
    {
        bool isFull = generation is < 0 or >= Collector.OldGeneration;
        Collector.Collect(isFull ? 1 : 0, mode & AggressiveMode);
        Collector.IsAskedToCompact &= !isFull;
    }

    [Replace]
    static int GetMaxGeneration() => Collector.OldGeneration;

    [Replace]
    static int GetGenerationInternal(object value) => Collector.IsOld(value) != 0 ? Collector.OldGeneration : 0;

    [Replace]
    static int _CollectionCount(int generation, int getSpecialCount) => (int)(generation switch
    {
        < Collector.OldGeneration => Collector.Now.CollectionCount,
        Collector.OldGeneration => Collector.Now.FullCollectionCount,
        _ => 0,
    });

    [Replace]
    static long GetTotalMemory()
    {
        Collector.Statistics now = Collector.Now;
        return now.OldBytes + now.YoungBytes;
    }

    [Replace]
    static long GetAllocatedBytesForCurrentThread() => Collector.AllocatedBytes();

    [Replace]
    static long GetTotalAllocatedBytes(bool precise) => Collector.Now.AllocatedBytes;

    [Replace]
    static long _GetTotalPauseDuration() => Collector.Now.PauseNanoseconds / TimeSpan.NanosecondsPerTick;

    [Replace]
    static void GetMemoryInfo(MemoryInfoData data, int kind)
    {
        Collector.Statistics now = Collector.Now;
        data._totalAvailableMemoryBytes = Collector.HeapLimit();
        data._highMemoryLoadThresholdBytes = data._totalAvailableMemoryBytes / 10 * 9;
        data._memoryLoadBytes = data._totalCommittedBytes = now.CommittedBytes;
        data._heapSizeBytes = data._promotedBytes = now.OldBytes;
        data._index = now.CollectionCount;
        data._generation = now.WasLastFull != 0 ? Collector.OldGeneration : 0;
    }

    // Only allocation in the heap brings on a collection.
    [Replace]
    static void _AddMemoryPressure(ulong bytes) { }

    [Replace]
    static void _RemoveMemoryPressure(ulong bytes) { }

    // The heap is one range of addresses.
    [Replace]
    static ulong GetSegmentSize() => (ulong)Collector.HeapLimit();

    // The status for too little memory: the caller learns that the region has not begun.
    [Replace]
    static int _StartNoGCRegion(long totalSize, bool knowsLargeSize, long largeSize, bool disallowsFullCollection) => 1;

    // The status for a region that has not begun.
    [Replace]
    static int _EndNoGCRegion() => 1;

    [Replace]
    static void WaitForPendingFinalizers()
    {
        if (Threading.IsUsed)
            Collector.AwaitFinalizers();
        else
            Collector.RunFinalizers();
    }

    [Replace]
    static void SuppressFinalize(object obj)
    {
        ArgumentNullException.ThrowIfNull(obj);
        Collector.SuppressFinalizer(obj);
    }

    [Replace]
    static void ReRegisterForFinalize(object obj)
    {
        ArgumentNullException.ThrowIfNull(obj);
        Collector.RegisterFinalizer(obj);
    }

    // No object moves, so every array is pinned.
    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    static T[] AllocateArray<T>(int length, bool pinned) => new T[length];

    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    static T[] AllocateUninitializedArray<T>(int length, bool pinned) => new T[length];
}

[Alias("System.Runtime.GCSettings")]
static class GCSettingsAlias
{
    public static bool IsServerGC
    {
        [Replace]
        get => false;
    }

    // The collector has one mode, so these only remember what was asked.
    public static GCLatencyMode LatencyMode
    {
        [Replace]
        get => Collector.LatencyMode;
        [Replace]
        set => Collector.LatencyMode = value is >= GCLatencyMode.Batch and <= GCLatencyMode.SustainedLowLatency
            ? value
            : throw new ArgumentOutOfRangeException(nameof(value), SR.GetResourceString("ArgumentOutOfRange_Enum"));
    }

    [Replace]
    static GCLargeObjectHeapCompactionMode GetLOHCompactionMode() =>
        Collector.IsAskedToCompact ? GCLargeObjectHeapCompactionMode.CompactOnce : GCLargeObjectHeapCompactionMode.Default;

    [Replace]
    static void SetLOHCompactionMode(GCLargeObjectHeapCompactionMode mode) =>
        Collector.IsAskedToCompact = mode == GCLargeObjectHeapCompactionMode.CompactOnce;
}
