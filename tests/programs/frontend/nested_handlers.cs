// A finally is compiled twice, with handlers and exits of its own in each copy.
for (int mode = 0; mode < 7; mode++)
{
    try { Console.WriteLine($" = {Run(mode)}"); }
    catch (Exception e) { Console.WriteLine($" ! {e.Message}"); }
}
Console.WriteLine(Generic<ArgumentException>(new ArgumentNullException()) + Generic<FormatException>(new ArgumentNullException()));

static int Run(int mode)
{
    int seen = 0;
    for (int round = 0; round < 2; round++)
    {
        try
        {
            try
            {
                seen++;
                if (mode == 1) continue;
                if (mode == 2) break;
                if (mode == 3) return seen;
                if (mode >= 4) throw new InvalidOperationException("first");
            }
            catch (InvalidOperationException) when (++seen > 0 && mode >= 5)
            {
                try { if (mode == 5) throw; }
                finally { Console.Write($"[catch {seen}]"); }
            }
            finally
            {
                try
                {
                    try { if (mode % 2 == 0) throw new FormatException("inner"); }
                    finally { seen += 10; }
                }
                catch (FormatException) when (seen++ > 0) { Console.Write("[inner]"); }
            }
            Console.Write("[after]");
        }
        finally { Console.Write($"[outer {seen}]"); seen += 100; }
    }
    return seen;
}

static string Generic<T>(Exception thrown) where T : Exception
{
    try
    {
        try { throw thrown; }
        catch (T) { return "exact "; }
    }
    catch (Exception e) when (e is not T) { return "other "; }
}
