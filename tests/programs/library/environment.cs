// Variables, facts about the process, clocks and sources of randomness.
using System.Diagnostics;

const string Name = "PENCIL_TEST_\u00e9";
Console.WriteLine(Environment.GetEnvironmentVariable(Name) ?? "unset");
int inherited = Environment.GetEnvironmentVariables().Count;
foreach (string? value in new[] { "one", "tw\u00f6=2", "", "cut\0here", null })
{
    Environment.SetEnvironmentVariable(Name, value);
    var all = Environment.GetEnvironmentVariables();
    Console.WriteLine($"'{Environment.GetEnvironmentVariable(Name) ?? "unset"}' '{all[Name]}' {all.Count - inherited}");
    Console.WriteLine(Environment.ExpandEnvironmentVariables($"<%{Name}%>"));
}
Console.WriteLine(Environment.GetEnvironmentVariable("") ?? "unset");
Fails(() => Environment.GetEnvironmentVariable(null!));
Fails(() => Environment.SetEnvironmentVariable("a=b", "c"));
Fails(() => Environment.SetEnvironmentVariable("", "c"));

Console.WriteLine($"{Environment.ProcessorCount > 0} {Environment.SystemPageSize} {Environment.Is64BitProcess} {Environment.NewLine == "\n"}");
Console.WriteLine(new DirectoryInfo("/proc/self").LinkTarget == Environment.ProcessId.ToString());
Console.WriteLine(File.Exists(Environment.ProcessPath));
Console.WriteLine(File.ReadAllText("/proc/sys/kernel/hostname").StartsWith(Environment.MachineName));
Console.WriteLine($"{Environment.OSVersion.Platform} {Environment.OSVersion.Version.Major > 0}");

long ticks = Environment.TickCount64, stamp = Stopwatch.GetTimestamp();
Thread.Sleep(30);
Console.WriteLine($"{Environment.TickCount64 > ticks} {Stopwatch.GetElapsedTime(stamp).TotalMilliseconds >= 30} {Stopwatch.Frequency}");
Console.WriteLine(DateTime.UtcNow.Year is > 2020 and < 3000);

Guid first = Guid.NewGuid();
Console.WriteLine($"{first != Guid.NewGuid()} {first.Version}");
Console.WriteLine(new Random().NextInt64() != Random.Shared.NextInt64());
var seeded = new Random(42);
Console.WriteLine($"{seeded.Next()} {seeded.Next(10)} {seeded.NextDouble()}");

static void Fails(Action action)
{
    try
    {
        action();
        Console.WriteLine("no exception");
    }
    catch (Exception e)
    {
        Console.WriteLine($"{e.GetType().Name}: {e.Message}");
    }
}
