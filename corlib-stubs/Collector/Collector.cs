// The class GC, over the runtime's collector, and the call by which the runtime runs a finalizer.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Pencil;

/// <summary>
/// The mirror of runtime/collector/collector.h. Young objects are generation 0, and old ones generation 2.
/// </summary>
[StackTraceHidden]
static unsafe class Collector
{
    public const int OldGeneration = 2;

    [StructLayout(LayoutKind.Sequential)]
    public struct Record
    {
        public long Index;
        public long EndNanoseconds, PauseNanoseconds;
        public long TotalPauseNanoseconds;
        public long YoungBytes;
        public long OldBytesBefore, OldBytesAfter;
        public long TakenBytes, CommittedBytes;
        public long PinnedCount, FinalizerCount;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Statistics
    {
        public long CollectionCount;
        public long FullCollectionCount;
        public long PauseNanoseconds;
        public long OldBytes;
        public long YoungBytes;
        public long AllocatedBytes;
        public long Nanoseconds;
        public Record LatestYoung, LatestFull;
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

    // What a finalizer throws ends the program, so no frame further down the stack may catch it.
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

    [Import("pencil_collect_and_reserve")]
    public static extern long CollectAndReserve(long size);

    [Import("pencil_end_collector_reservation")]
    public static extern void EndReservation();

    [Import("pencil_collector_statistics")]
    static extern void Read(Statistics* statistics);

    [Import("pencil_allocated_bytes")]
    public static extern long AllocatedBytes();

    [Import("pencil_heap_limit")]
    public static extern long HeapLimit();

    [Import("pencil_generation")]
    public static extern int Generation(object value);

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

[Alias("System.GC")]
static class GCAlias
{
    const int OptimizedMode = 4, AggressiveMode = 16;

    // What .NET has in generation 1 is old here, so it takes a full collection. In the Optimized mode, the collector's
    // own budgets decide whether the collection is full.
    [Replace]
    static void _Collect(int generation, int mode, bool lowMemoryPressure)
    {
        bool isFull = generation != 0 && (mode & OptimizedMode) == 0;
        Collector.Collect(isFull ? 1 : 0, mode & AggressiveMode);
        CollectorSettings.IsAskedToCompact &= !isFull;
    }

    [Replace]
    static int GetMaxGeneration() => Collector.OldGeneration;

    [Replace]
    static int GetGenerationInternal(object value) => Collector.Generation(value);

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
    static void WaitForPendingFinalizers()
    {
        if (Threading.IsUsed)
            Collector.AwaitFinalizers();
        else if (Threading.FinalizesInPlace)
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
