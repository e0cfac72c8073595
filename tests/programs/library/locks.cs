// Monitor, Lock and Thread with one thread.
using System.Diagnostics;
using System.Runtime.CompilerServices;

object a = new(), b = new();
Monitor.Enter(a);
Monitor.Enter(b);
Monitor.Enter(a);
Monitor.Exit(a);
Console.WriteLine($"{Monitor.IsEntered(a)} {Monitor.IsEntered(b)}");
Monitor.Exit(a);
Console.WriteLine($"{Monitor.IsEntered(a)} {Monitor.IsEntered(b)}");
Monitor.Exit(b);
Fails(() => Monitor.Exit(b));
Fails(() => Monitor.Pulse(a));
Fails(() => Monitor.PulseAll(a));
Fails(() => Monitor.Wait(a, 0));
Fails(() => Monitor.Enter(null!));
Fails(() => Monitor.Exit(null!));
Fails(() => Monitor.TryEnter(null!));
Fails(() => Monitor.IsEntered(null!));
Fails(() => Monitor.TryEnter(a, -2));
Fails(() => Monitor.Wait(a, -2));
bool taken = false;
Monitor.TryEnter(a, 10, ref taken);
Fails(() => Monitor.Enter(a, ref taken));
Monitor.PulseAll(a);
Console.WriteLine($"{taken} {Monitor.Wait(a, 1)} {Monitor.IsEntered(a)}");
Monitor.Exit(a);

var guarded = new Guarded();
Fails(guarded.Throw);
Console.WriteLine(Monitor.IsEntered(guarded));

var gate = new Lock();
lock (gate)
{
    Console.WriteLine(gate.TryEnter(5));
    gate.Exit();
    Console.WriteLine(gate.IsHeldByCurrentThread);
}
Console.WriteLine(gate.IsHeldByCurrentThread);
Fails(gate.Exit);
Fails(() => gate.TryEnter(-2));

Thread main = Thread.CurrentThread;
Console.WriteLine($"{main == Thread.CurrentThread} {main.ManagedThreadId == Environment.CurrentManagedThreadId}");
Describe(main);
main.Name = "main";
main.IsBackground = true;
Describe(main);
Console.WriteLine(main.Join(1));
var other = new Thread(() => { }) { Priority = ThreadPriority.Lowest };
Describe(other);
Console.WriteLine(other.ManagedThreadId != main.ManagedThreadId);
Fails(other.Join);
Fails(() => other.Priority = (ThreadPriority)9);
Fails(() => Thread.Sleep(-2));
main.Interrupt();
Fails(() => Thread.Sleep(Timeout.Infinite));

var watch = Stopwatch.StartNew();
Thread.Sleep(5);
Thread.SpinWait(10);
Thread.Yield();
Console.WriteLine(watch.ElapsedMilliseconds >= 5);
Console.WriteLine(new Lazy<int>(() => 42).Value);

static void Describe(Thread thread) =>
    Console.WriteLine($"'{thread.Name}' {thread.ThreadState} {thread.Priority} {thread.IsAlive} {thread.IsBackground} {thread.IsThreadPoolThread}");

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

class Guarded
{
    [MethodImpl(MethodImplOptions.Synchronized)]
    public void Throw() => throw new InvalidOperationException($"held: {Monitor.IsEntered(this)}");
}
