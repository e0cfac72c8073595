// Threads, monitors, Lock, wait handles and static constructors, each under contention.
Console.WriteLine($"{Environment.CurrentManagedThreadId} {Thread.CurrentThread.IsBackground} {Thread.CurrentThread.ThreadState}");

object gate = new();
Lock modern = new();
using var mutex = new Mutex();
using var two = new Semaphore(2, 2);
int monitored = 0, locked = 0, excluded = 0, atomic = 0, inside = 0, mostInside = 0;
Together(4, _ =>
{
    for (int i = 0; i < 5000; i++)
    {
        lock (gate)
            lock (gate)
                monitored++;
        lock (modern)
            locked++;
        Interlocked.Increment(ref atomic);
        Local.Count++;
        if (i % 20 != 0)
            continue;
        mutex.WaitOne();
        excluded++;
        mutex.ReleaseMutex();
        two.WaitOne();
        int now = Interlocked.Increment(ref inside);
        lock (gate)
            mostInside = Math.Max(mostInside, now);
        Interlocked.Decrement(ref inside);
        two.Release();
    }
    if (Local.Count != 5000)
        Console.WriteLine("a thread static is shared");
});
Console.WriteLine($"{monitored} {locked} {excluded} {atomic} {mostInside <= 2} {Local.Count}");

// Turns pass by Wait and PulseAll, through a monitor that is held twice.
string order = "";
int turn = 0;
Together(3, id =>
{
    for (int round = 0; round < 4; round++)
        lock (gate)
            lock (gate)
            {
                while (turn % 3 != id)
                    Monitor.Wait(gate);
                order += id;
                turn++;
                Monitor.PulseAll(gate);
            }
});
Console.WriteLine(order);

lock (gate)
    lock (modern)
        Together(1, _ =>
        {
            Console.WriteLine($"{Monitor.TryEnter(gate)} {Monitor.TryEnter(gate, 5)} {Monitor.IsEntered(gate)} {modern.TryEnter(5)} {modern.IsHeldByCurrentThread}");
            Fails(() => Monitor.Exit(gate));
            Fails(() => Monitor.Pulse(gate));
            Fails(modern.Exit);
            Fails(mutex.ReleaseMutex);
        });
lock (gate)
    Console.WriteLine($"{Monitor.Wait(gate, 1)} {Monitor.IsEntered(gate)}");

using var never = new ManualResetEvent(false);
foreach (Action block in new Action[]
{
    () => Thread.Sleep(-1), () => never.WaitOne(), () => { lock (never) Monitor.Wait(never); },
    () => { lock (gate) { } }, modern.Enter, Thread.CurrentThread.Join,
})
    lock (gate)
        lock (modern)
        {
            var sleeper = new Thread(() => Fails(block));
            sleeper.Start();
            while (sleeper.ThreadState != ThreadState.WaitSleepJoin)
                Thread.Yield();
            sleeper.Interrupt();
            sleeper.Join();
        }

using AutoResetEvent first = new(false), second = new(false);
var named = new Thread(state => Console.WriteLine($"{state} {Thread.CurrentThread.Name} {WaitHandle.WaitAll([first, second])} {WaitHandle.WaitAny([never, first])}")) { Name = "worker" };
Console.WriteLine($"{named.ThreadState} {named.IsAlive}");
Fails(() => named.Join());
named.Start("started");
first.Set();
Console.WriteLine(named.Join(5));
second.Set();
while (!named.Join(1))
    first.Set();
Console.WriteLine($"{named.ThreadState} {named.IsAlive}");
Fails(() => named.Start());
Fails(() => named.IsBackground = true);

Together(1, _ => mutex.WaitOne());
Fails(() => mutex.WaitOne());
mutex.ReleaseMutex();
using var shared = new ReaderWriterLockSlim();
using var barrier = new Barrier(3, phase => Console.Write($"phase {phase.CurrentPhaseNumber}; "));
Together(3, _ =>
{
    barrier.SignalAndWait();
    shared.EnterWriteLock();
    turn++;
    shared.ExitWriteLock();
    barrier.SignalAndWait();
});
Console.WriteLine(turn);

Together(4, _ => Interlocked.Add(ref atomic, Slow.Value));
Together(2, id => Interlocked.Add(ref atomic, id == 0 ? Left.Value : Right.Value));
Together(1, _ => Console.WriteLine($"{Slow.Runs} {atomic} {Asker.Id == Environment.CurrentManagedThreadId}"));

// A null reference on another thread, and a stack of the size that was asked for.
var deep = new Thread(() => Fails(() => Console.WriteLine(Depth(150_000) + Local.Text!.Length)), 64 << 20);
deep.Start();
deep.Join();

new Thread(() => Thread.Sleep(-1)) { IsBackground = true }.Start();
new Thread(() =>
{
    Thread.Sleep(20);
    Console.WriteLine("after Main");
}).Start();
AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("exit");

static int Depth(int left) => left == 0 ? 0 : Depth(left - 1) * 3 % 7 + 1;

static void Together(int count, Action<int> work)
{
    var threads = new Thread[count];
    for (int i = 0; i < count; i++)
        (threads[i] = new Thread(id => work((int)id!))).Start(i);
    foreach (Thread thread in threads)
        thread.Join();
}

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

static class Local
{
    [ThreadStatic] public static int Count;
    [ThreadStatic] public static string? Text;
    public static readonly Barrier BothStarted = new(2);
}

static class Slow
{
    public static readonly int Value, Runs;

    static Slow()
    {
        Runs++;
        Thread.Sleep(20);
        Value = 100;
    }
}

static class Asker
{
    public static readonly int Id;

    static Asker() => Id = Environment.CurrentManagedThreadId;
}

// Each constructor needs the other, on another thread.
static class Left
{
    public static readonly int Value = 1;

    static Left()
    {
        Local.BothStarted.SignalAndWait();
        Value += Right.Value * 0;
    }
}

static class Right
{
    public static readonly int Value = 2;

    static Right()
    {
        Local.BothStarted.SignalAndWait();
        Value += Left.Value * 0;
    }
}
