// Throws inside filters, finally blocks and catches, and what each leaves of the exception that was in flight.
using System;
using System.Runtime.CompilerServices;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool Throw(string message) => throw new InvalidOperationException(message);

    static bool Say(string text, bool result)
    {
        Console.WriteLine(text);
        return result;
    }

    static bool ThrowThroughFinally()
    {
        try { return Throw("from a filter"); }
        finally { Say("finally in the filter", true); }
    }

    static bool CatchAndCollect()
    {
        try { return Throw("within a filter"); }
        catch (Exception e) when (Say("filter in the filter", true))
        {
            GC.Collect();
            return Say(e.Message, true);
        }
    }

    // Every activation has the same handlers, and only one of them takes the exception.
    static void Recurse(int depth)
    {
        try
        {
            if (depth == 100)
                Throw("deep");
            Recurse(depth + 1);
        }
        catch (Exception) when (depth == 40) { Say("caught at 40 after " + cleanups, true); }
        finally { cleanups++; }
    }

    static int cleanups;

    static void Main()
    {
        try
        {
            try
            {
                try { Throw("first"); }
                finally { Say("inner finally", true); }
            }
            catch (Exception) when (ThrowThroughFinally()) { Say("wrong", true); }
        }
        catch (Exception e) when (CatchAndCollect()) { Say(e.Message, true); }

        try
        {
            try { Throw("kept"); }
            finally
            {
                try { Throw("passing"); }
                catch (Exception e) { Say(e.Message, true); }
                GC.Collect();
            }
        }
        catch (Exception e) { Say(e.Message, true); }

        try
        {
            try { Throw("lost"); }
            finally { Throw("replacement"); }
        }
        catch (Exception e) { Say(e.Message, true); }

        Recurse(0);
        Console.WriteLine(cleanups);
    }
}
