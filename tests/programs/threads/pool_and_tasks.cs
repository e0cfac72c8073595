// The thread pool and what is built on it: tasks, timers, Parallel, channels and asynchronous files.
using System.Threading.Channels;

var flowing = new AsyncLocal<string> { Value = "flows" };
Console.WriteLine(await Task.Run(() => $"{Thread.CurrentThread.IsThreadPoolThread} {Thread.CurrentThread.IsBackground} {flowing.Value}"));

long sum = 0;
Parallel.For(0, 10_000, i => Interlocked.Add(ref sum, i));
Console.WriteLine(sum);

// The pool must grow, since every worker blocks until all have begun.
using var begun = new CountdownEvent(Environment.ProcessorCount + 2);
Task Block() => Task.Run(() => begun.Signal() || Task.Run(begun.Wait).Wait(-1));
ThreadPool.SetMinThreads(begun.InitialCount * 2, 1);
var blocked = new Task[begun.InitialCount];
for (int i = 0; i < blocked.Length; i++)
    blocked[i] = Block();
await Task.WhenAll(blocked);

Channel<int> channel = Channel.CreateBounded<int>(2);
Task producer = Task.Run(async () =>
{
    for (int i = 1; i <= 500; i++)
        await channel.Writer.WriteAsync(i);
    channel.Writer.Complete();
});
sum = 0;
await foreach (int item in channel.Reader.ReadAllAsync())
    sum = sum * 31 % 1_000_003 + item;
Console.WriteLine(sum);

var ticked = new TaskCompletionSource<string>();
int ticks = 0;
using (new Timer(_ => _ = Interlocked.Increment(ref ticks) == 3 && ticked.TrySetResult("three ticks"), null, 1, 2))
    Console.WriteLine(await ticked.Task);

var registered = new TaskCompletionSource<bool>();
using var signal = new AutoResetEvent(false);
ThreadPool.RegisterWaitForSingleObject(signal, (_, timedOut) => registered.SetResult(timedOut), null, -1, executeOnlyOnce: true);
signal.Set();
Console.WriteLine(await registered.Task);

using var cancel = new CancellationTokenSource(5);
try
{
    await Task.Delay(-1, cancel.Token);
}
catch (OperationCanceledException e)
{
    Console.WriteLine(e.Message);
}
try
{
    Task.Run(() => throw new InvalidOperationException("inside")).Wait();
}
catch (AggregateException e)
{
    Console.WriteLine(e.Message);
}

await File.WriteAllTextAsync("note.txt", "written and read by the pool");
Console.WriteLine(await File.ReadAllTextAsync("note.txt"));
