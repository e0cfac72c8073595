// A context that asks for it does its thread's waiting. Here each wait can end only through what the context does.
var context = new Pump();
SynchronizationContext.SetSynchronizationContext(context);
var gate = new object();

var source = new TaskCompletionSource<int>();
context.Work = () => source.SetResult(7);
Console.WriteLine(source.Task.Result);

lock (gate)
{
    context.Work = () => new Thread(() => { lock (gate) Monitor.Pulse(gate); }).Start();
    Console.WriteLine(Monitor.Wait(gate));
    Console.WriteLine(Monitor.Wait(gate, 1));
}

using var go = new SemaphoreSlim(0);
bool isHeld = false;
Thread Holder() => new(() =>
{
    lock (gate)
    {
        Volatile.Write(ref isHeld, true);
        go.Wait();
        isHeld = false;
    }
});

Thread holder = Holder();
holder.Start();
context.Work = () => go.Release();
holder.Join();
Console.WriteLine("joined");

Holder().Start();
while (!Volatile.Read(ref isHeld))
    Thread.Yield();
context.Work = () => go.Release();
lock (gate)
    Console.WriteLine("entered");

sealed class Pump : SynchronizationContext
{
    public Action? Work;

    public Pump() => SetWaitNotificationRequired();

    public override int Wait(nint[] handles, bool waitsForAll, int milliseconds)
    {
        Interlocked.Exchange(ref Work, null)?.Invoke();
        return base.Wait(handles, waitsForAll, milliseconds);
    }
}
