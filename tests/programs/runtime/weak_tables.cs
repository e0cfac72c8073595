// Handles of each kind, from C#. A few dead objects may linger, since stacks are scanned conservatively.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Program
{
    const int Count = 500;
    static readonly ConditionalWeakTable<object, object[]> table = new();
    static int finalized;

    sealed class Mortal
    {
        ~Mortal() => finalized++;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference<object[]> Attach(object key)
    {
        object[] value = [key, new Mortal()];
        table.Add(key, value);
        return new(value);
    }

    static int Alive(WeakReference<object[]>[] values) => values.Count(value => value.TryGetTarget(out _));

    static void Main()
    {
        GCHandle[] keys = Enumerable.Range(0, Count).Select(i => GCHandle.Alloc(new int[] { i })).ToArray();
        WeakReference<object[]>[] values = keys.Select(key => Attach(key.Target)).ToArray();
        int collections = GC.CollectionCount(2);
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine(GC.CollectionCount(2) > collections);
        Console.WriteLine(Alive(values) + " " + finalized + " " + keys.Sum(key => ((int[])key.Target)[0]));

        foreach (GCHandle key in keys)
            key.Free();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine((Alive(values) < Count / 10) + " " + (finalized > Count - Count / 10));
    }
}
