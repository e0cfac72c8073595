// Named mutexes, the frames of a stack, and result codes.
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

string name = @"Global\test-" + Guid.NewGuid();
using (Mutex first = new(true, name, out bool isFirstNew), second = new(true, name, out bool isSecondNew))
{
    Console.WriteLine($"{isFirstNew} {isSecondNew} {second.WaitOne(0)}");
    OnThread(() => Console.WriteLine(second.WaitOne(5)));
    first.ReleaseMutex();
    first.ReleaseMutex();
    Fails(first.ReleaseMutex);
    OnThread(() => second.WaitOne());
    Fails(() => first.WaitOne());
    first.ReleaseMutex();
    Fails(() => WaitHandle.WaitAny([first, new ManualResetEvent(true)]));
    Mutex.OpenExisting(name).Dispose();
}
Console.WriteLine(Mutex.TryOpenExisting(name, out _));
Fails(() => new Mutex(false, "a/b"));

Frames.Outer();
Fails(() => Marshal.ThrowExceptionForHR(unchecked((int)0x80070057)));
Fails(() => Marshal.ThrowExceptionForHR(unchecked((int)0x80991234)));

static void OnThread(ThreadStart action)
{
    var thread = new Thread(action);
    thread.Start();
    thread.Join();
}

static void Fails(Action action)
{
    try
    {
        action();
    }
    catch (Exception e)
    {
        Console.WriteLine($"{e.GetType().Name} {e.HResult:x}");
    }
}

static class Frames
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Outer()
    {
        try
        {
            Inner(1);
        }
        catch (Exception e)
        {
            Console.Write(new StackTrace(e));
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Inner(int depth) => throw new Exception(Say($"{new StackTrace().GetFrame(0)!.GetMethod()!.Name} {new StackFrame(depth).GetMethod()!.Name} {new StackFrame(99).HasMethod()}"));

    static string Say(string text)
    {
        Console.WriteLine(text);
        return text;
    }
}
