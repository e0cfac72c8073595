// The figures that only the counters of the event source System.Runtime ask the virtual machine for.
using System;
using System.Threading;

namespace Pencil;

static class RuntimeCounters
{
    /// <summary>Only an open program counts them.</summary>
    public static uint ExceptionCount;

    public static void CountException() => Interlocked.Increment(ref ExceptionCount);
}

[Alias("System.Exception")]
static class ExceptionCounter
{
    [Replace]
    static uint GetExceptionCount() => RuntimeCounters.ExceptionCount;
}

[Alias("System.Reflection.Assembly")]
static class AssemblyCounter
{
    [Replace]
    static uint GetAssemblyCount() => (uint)AppDomain.CurrentDomain.GetAssemblies().Length;
}

[Alias("System.GC")]
static class CollectorCounters
{
    // The collector does not record when the collection before the latest ended, so this is since the start.
    [Replace]
    static int GetLastGCPercentTimeInGC() => (int)GC.GetGCMemoryInfo().PauseTimePercentage;

    [Replace]
    static ulong GetGenerationSize(int generation) =>
        (ulong)GC.GetGCMemoryInfo().GenerationInfo[generation].SizeAfterBytes;

    // What was allocated before the latest young collection. The library asks about no other generation.
    [Replace]
    static long GetGenerationBudget(int generation) => Collector.Now.LatestYoung.YoungBytes;
}
