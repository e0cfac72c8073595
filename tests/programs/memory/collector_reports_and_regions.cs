// What GC and GCSettings report, and regions without collections.
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

var large = new byte[2_000_000];
GCHandle pinned = GCHandle.Alloc(large, GCHandleType.Pinned);
Console.WriteLine($"{GC.GetGeneration(large)} {GCSettings.IsServerGC} {GCSettings.LatencyMode}");
GC.Collect(0);
GCMemoryInfo young = GC.GetGCMemoryInfo();
Abandon();
GC.Collect();
GCMemoryInfo full = GC.GetGCMemoryInfo(GCKind.FullBlocking);
Console.WriteLine($"{young.Generation} {full.Generation} {full.Index > young.Index} {GC.GetGCMemoryInfo(GCKind.Background).Index}");
Console.WriteLine(GC.GetGCMemoryInfo(GCKind.Ephemeral).Index is var index && index >= young.Index && index < full.Index);
Console.WriteLine(full.HeapSizeBytes > large.Length && full.HeapSizeBytes <= full.TotalCommittedBytes);
Console.WriteLine(full.HeapSizeBytes - full.FragmentedBytes > large.Length && full.PromotedBytes > large.Length);
Console.WriteLine(full.PinnedObjectsCount > 0 && full.FinalizationPendingCount > 0);
Console.WriteLine(full.PauseDurations[0] > TimeSpan.Zero && full.PauseTimePercentage is >= 0 and <= 100);
Console.WriteLine(full.MemoryLoadBytes > 0 && full.HighMemoryLoadThresholdBytes > 0);
Console.WriteLine(full.GenerationInfo.ToArray().Sum(generation => generation.SizeAfterBytes) == full.HeapSizeBytes);
pinned.Free();

WeakReference survivor = SurviveOnce();
GC.Collect(1);
Console.WriteLine(survivor.IsAlive);

Console.WriteLine($"{GC.TryStartNoGCRegion(50_000_000)} {GCSettings.LatencyMode}");
int count = GC.CollectionCount(0);
for (int i = 0; i < 400_000; i++)
    Keep(new byte[i % 150]);
Try(() => GCSettings.LatencyMode = GCLatencyMode.Batch);
Console.WriteLine(GC.CollectionCount(0) - count);
Try(GC.EndNoGCRegion);
Try(GC.EndNoGCRegion);
GC.TryStartNoGCRegion(1_000_000);
Try(() => GC.TryStartNoGCRegion(1000));
Try(GC.EndNoGCRegion);
GC.TryStartNoGCRegion(1_000_000);
GC.Collect();
Console.WriteLine(GCSettings.LatencyMode);
Try(GC.EndNoGCRegion);
GC.TryStartNoGCRegion(1_000_000);
for (count = GC.CollectionCount(0); count == GC.CollectionCount(0);)
    Keep(new byte[1000]);
Try(GC.EndNoGCRegion);

AppContext.SetData("GCHeapHardLimit", 200ul << 20);
GC.RefreshMemoryLimit();
Console.WriteLine(GC.GetGCMemoryInfo().TotalAvailableMemoryBytes >> 20);
Try(() => Keep(new byte[300 << 20]));

static void Try(Action action)
{
    try
    {
        action();
        Console.WriteLine("done");
    }
    catch (Exception exception) when (exception is InvalidOperationException or OutOfMemoryException)
    {
        Console.WriteLine(exception.Message);
    }
}

[MethodImpl(MethodImplOptions.NoInlining)]
static void Keep(object value) => GC.KeepAlive(value);

[MethodImpl(MethodImplOptions.NoInlining)]
static void Abandon() => Keep(new Mortal());

[MethodImpl(MethodImplOptions.NoInlining)]
static WeakReference SurviveOnce()
{
    var value = new object();
    GC.Collect(0);
    return new WeakReference(value);
}

class Mortal
{
    ~Mortal() => Thread.Sleep(1);
}
