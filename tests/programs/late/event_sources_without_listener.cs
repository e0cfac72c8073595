// Sources, counters, meters and activities that nothing listens to leave a program closed.
// flags: --closed --strict
using System.Diagnostics;
using System.Diagnostics.Metrics;
using System.Diagnostics.Tracing;

using var meter = new Meter("Ovens");
meter.CreateCounter<int>("loaves").Add(1);
using var activities = new ActivitySource("Bakery");
using var weights = new EventCounter("weight", Bakery.Log);
weights.WriteMetric(1);
Bakery.Log.Baked("rye", 2);
Console.WriteLine($"{Bakery.Log.IsEnabled()} {activities.StartActivity("day") is null} {new StackTrace().FrameCount}");

[EventSource(Name = "Bakery")]
sealed class Bakery : EventSource
{
    public static readonly Bakery Log = new();

    public void Baked(string what, int count) => WriteEvent(1, what, count);
}
