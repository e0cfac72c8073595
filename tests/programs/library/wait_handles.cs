// Events and semaphores with one thread.
var manual = new ManualResetEvent(false);
var automatic = new AutoResetEvent(true);
Console.WriteLine($"{manual.WaitOne(1)} {manual.Set()} {manual.WaitOne()} {manual.WaitOne(0)} {manual.Reset()} {manual.WaitOne(0)}");
Console.WriteLine($"{automatic.WaitOne()} {automatic.WaitOne(0)}");

var semaphore = new Semaphore(1, 3);
Console.WriteLine($"{semaphore.WaitOne(0)} {semaphore.WaitOne(0)} {semaphore.Release(2)} {semaphore.Release()}");
Fails(() => semaphore.Release());

WaitHandle[] all = [manual, automatic, semaphore];
automatic.Set();
Console.WriteLine($"{WaitHandle.WaitAll(all, 0)} {WaitHandle.WaitAny(all, 0)} {WaitHandle.WaitAny(all, 0)} {WaitHandle.WaitAny(all[..2], 1)}");
manual.Set();
automatic.Set();
Console.WriteLine($"{WaitHandle.WaitAll(all, 0)} {automatic.WaitOne(0)} {semaphore.Release()}");
Fails(() => WaitHandle.WaitAll([manual, manual], 0));

manual.Dispose();
Fails(() => manual.Set());
Fails(() => manual.WaitOne(0));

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
