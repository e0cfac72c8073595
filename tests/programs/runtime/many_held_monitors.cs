// A program without threads holds thousands of monitors, some twice, and leaves them in no order.
var random = new Random(5);
object[] locks = [.. Enumerable.Range(0, 5000).Select(_ => new object())];
List<object> entries = [.. locks, .. locks.Where((_, index) => index % 3 == 0)];
for (int round = 0; round < 2; round++)
{
    entries.ForEach(Monitor.Enter);
    GC.Collect();
    Console.WriteLine(locks.Count(Monitor.IsEntered));
    random.Shuffle(locks);
    Array.ForEach(locks, Monitor.Exit);
    object[] twice = [.. locks.Where(Monitor.IsEntered)];
    Console.WriteLine(twice.Length);
    Array.ForEach(twice, Monitor.Exit);
    Console.WriteLine(locks.Count(Monitor.IsEntered));
}
try
{
    Monitor.Exit(locks[0]);
}
catch (SynchronizationLockException)
{
    Console.WriteLine("not held");
}
