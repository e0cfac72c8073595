// A listener hears sources that were made before it and after it: declared events, self-describing ones, counters,
// activities and the class library's own.
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Diagnostics.Metrics;
using System.Diagnostics.Tracing;

[EventSource(Name = "Bakery")]
sealed class Bakery : EventSource
{
    public static readonly Bakery Log = new();
    public readonly EventCounter Weights;

    Bakery() => Weights = new EventCounter("weight", this);

    [Event(1, Level = EventLevel.Informational, Message = "{0} x{1}")]
    public void Baked(string what, int count) => WriteEvent(1, what, count);

    [Event(2, Level = EventLevel.Verbose)]
    public void Stirred() => WriteEvent(2);

    public void Sold(double price, bool isWarm, DayOfWeek day) => WriteEvent(3, price, isWarm, day);
    public void ShiftStart(string who) => WriteEvent(4, who);
    public void ShiftStop() => WriteEvent(5);
}

sealed class Mill : EventSource
{
    protected override void OnEventCommand(EventCommandEventArgs command) =>
        Console.WriteLine($"mill: {command.Command}");
}

sealed class Ear : EventListener
{
    public readonly ConcurrentDictionary<string, EventSource> Sources = [];
    public readonly BlockingCollection<EventWrittenEventArgs> Heard = [];

    protected override void OnEventSourceCreated(EventSource source) => Sources[source.Name] = source;
    protected override void OnEventWritten(EventWrittenEventArgs e) => Heard.Add(e);

    public void Report()
    {
        while (Heard.TryTake(out var e))
            Console.WriteLine($"{e.EventSource.Name}/{e.EventName} {e.Level} {e.Opcode} {e.Message} " +
                string.Join(" ", e.PayloadNames!.Zip(e.Payload!, (name, value) => $"{name}={value}")));
    }

    public IDictionary<string, object> NextCounter() => (IDictionary<string, object>)
        Heard.GetConsumingEnumerable().First(e => e.EventName == "EventCounters").Payload![0]!;
}

static class Program
{
    static void Main()
    {
        using var mill = new Mill();
        using var notes = new EventSource("Notes", EventSourceSettings.EtwSelfDescribingEventFormat, "key", "value");
        Console.WriteLine($"{mill} {notes.Guid} {notes.Settings} {notes.GetTrait("key")} {mill.IsEnabled()}");
        using var ear = new Ear();
        Bakery.Log.Baked("unheard", 1);
        foreach (string name in new[] { "Mill", "Bakery", "System.Runtime", "System.Diagnostics.Metrics" })
            Console.WriteLine($"{name} {ear.Sources.ContainsKey(name)}");

        ear.EnableEvents(mill, EventLevel.Error);
        ear.EnableEvents(Bakery.Log, EventLevel.Informational);
        ear.EnableEvents(notes, EventLevel.Verbose);
        Bakery.Log.Baked("rye", 2);
        Bakery.Log.Stirred();
        Bakery.Log.Sold(2.5, true, DayOfWeek.Friday);
        notes.Write("Note", new { Page = 3, Text = "knead", When = TimeSpan.FromMinutes(5) });
        ear.Report();
        Console.WriteLine(EventSource.GenerateManifest(typeof(Bakery), "")!.Contains("symbol=\"Baked\""));

        Task.Delay(1).Wait();
        Task.Run(() => { }).Wait();
        EventSource tasks = ear.Sources["System.Threading.Tasks.TplEventSource"];
        ear.EnableEvents(tasks, EventLevel.Informational, (EventKeywords)0x80);
        Bakery.Log.ShiftStart("Ann");
        Task.Run(() => Bakery.Log.Baked("bun", 9)).Wait();
        Bakery.Log.ShiftStop();
        var ids = Drain(ear).Where(e => e.EventSource == Bakery.Log).Select(e => e.ActivityId).ToList();
        Console.WriteLine($"{ids.Count} {ids.Distinct().Count()} {ids[0] != default} " +
            $"{EventSource.CurrentThreadActivityId}");
        ear.DisableEvents(tasks);

        var often = new Dictionary<string, string?> { ["EventCounterIntervalSec"] = "0.05" };
        using (var second = new Ear())
        {
            second.EnableEvents(Bakery.Log, EventLevel.Informational, EventKeywords.None, often);
            IDictionary<string, object> counter;
            do
            {
                Bakery.Log.Weights.WriteMetric(4);
                counter = second.NextCounter();
            } while (counter["Count"] is 0);
            Console.WriteLine($"{counter["Name"]} {counter["Mean"]}");
        }

        using (var third = new Ear())
        {
            third.EnableEvents(third.Sources["System.Runtime"], EventLevel.Informational, EventKeywords.None, often);
            var names = new HashSet<object>();
            foreach (var e in third.Heard.GetConsumingEnumerable())
            {
                if (e.EventName == "EventSourceMessage")
                    Console.WriteLine(e.Message);
                else if (e is { EventName: "EventCounters", EventSource.Name: "System.Runtime" })
                    names.Add(((IDictionary<string, object>)e.Payload![0]!)["Name"]);
                if (names.Contains("time-in-jit"))
                    break;
            }
            Console.WriteLine($"{names.Count} counters");
        }

        using var meter = new Meter("Ovens");
        using var meters = new MeterListener { InstrumentPublished = (i, l) => l.EnableMeasurementEvents(i) };
        var measured = new SortedSet<string>();
        meters.SetMeasurementEventCallback<long>((instrument, _, _, _) => measured.Add(instrument.Name));
        meters.SetMeasurementEventCallback<double>((instrument, _, _, _) => measured.Add(instrument.Name));
        meters.Start();
        meter.CreateCounter<long>("loaves").Add(3);
        GC.Collect();
        meters.RecordObservableInstruments();
        Console.WriteLine(string.Join("\n", measured));

        using var diagnostics = new DiagnosticListener("Shop");
        Drain(ear);
        ear.EnableEvents(ear.Sources["Microsoft-Diagnostics-DiagnosticSource"], EventLevel.Informational,
            (EventKeywords)2, new Dictionary<string, string?> { ["FilterAndPayloadSpecs"] = "Shop/Lit:-Oven" });
        diagnostics.Write("Lit", new { Oven = 2, Secret = 3 });
        var lit = Drain(ear).Single(e => e.EventName == "Event");
        Console.WriteLine(string.Join(" ", (IDictionary<string, object>)((object[])lit.Payload![2]!).Single()));
    }

    static List<EventWrittenEventArgs> Drain(Ear ear)
    {
        List<EventWrittenEventArgs> events = [];
        while (ear.Heard.TryTake(out var e))
            events.Add(e);
        return events;
    }
}
