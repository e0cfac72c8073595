// Which methods a trace names after a throw, a rethrow and a dispatch.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Origin() => throw new FormatException();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Rethrow()
    {
        try { Origin(); }
        catch (FormatException) { throw; }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Exception Caught()
    {
        try { Origin(); }
        catch (FormatException e) { return e; }
        return null;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ThrowAgain() => throw Caught();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Dispatch() => ExceptionDispatchInfo.Throw(Caught());

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fault() => Console.WriteLine(nothing.Length);

    static int[] nothing = null;

    static void Show(string label, Exception exception)
    {
        Console.WriteLine(label + ": " + exception.GetType().Name);
        foreach (string line in exception.StackTrace.Split('\n'))
            Console.WriteLine(line.Split('(')[0]);
    }

    static void Main()
    {
        Console.WriteLine(new Exception().StackTrace is null);
        try { Rethrow(); } catch (Exception e) { Show("rethrow", e); }
        try { ThrowAgain(); } catch (Exception e) { Show("throw again", e); }
        try { Dispatch(); } catch (Exception e) { Show("dispatch", e); }
        try { Fault(); } catch (Exception e) { Show("fault", e); }
    }
}
