// What dynamic methods hold outside the heap, and the freeing of that once they have died.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Pencil;

/// <summary>
/// Each new method first frees those that a collection has found dead. So a program that goes on making them needs no
/// more memory for that, and no thread. Nothing here keeps an object, which would then wait for a full collection.
/// </summary>
static unsafe class DynamicRemains
{
    // The collector does not know what their code takes, so this many new ones bring on a collection.
    const int MostNew = 2048;

    // It is also the lock.
    static readonly List<(nint Keeper, nint Stub)> methods = [];

    // Weak handles of the literals that are not interned, by their hashes and lengths.
    static readonly Dictionary<long, nint> literals = [];
    static int sweptCollections, sweptCount;

    /// <summary>Gives the new method's stub.</summary>
    public static nint Add(DynamicCode owner, delegate*<nint, nint> compile)
    {
        nint keeper = Handles.New(GCHandleType.WeakTrackResurrection, owner, null);
        nint stub = NewStub(keeper, compile);
        lock (methods)
        {
            if (methods.Count > sweptCount * 2 + MostNew)
                GC.Collect(0);
            if (GC.CollectionCount(0) != sweptCollections)
                Sweep();
            methods.Add((keeper, stub));
        }
        return stub;
    }

    /// <summary>The one object that code gets for a literal with this text.</summary>
    public static string Intern(string text)
    {
        if (string.IsInterned(text) is { } known)
            return known;
        long key = (long)text.Length << 32 | (uint)text.GetHashCode();
        lock (methods)
        {
            if (!literals.TryGetValue(key, out nint handle))
                literals[key] = handle = Handles.New(GCHandleType.WeakTrackResurrection, null, null);
            if (Handles.ReadWeak(handle) is string shared)
                return shared == text ? shared : text;
            Handles.WriteWeak(handle, text);
            return text;
        }
    }

    static void Sweep()
    {
        sweptCollections = GC.CollectionCount(0);
        List<nint> stubs = [], handles = [];
        sweptCount = 0;
        for (int i = 0; i < methods.Count; i++)
        {
            if (Handles.ReadWeak(methods[i].Keeper) is not null)
            {
                methods[sweptCount++] = methods[i];
                continue;
            }
            handles.Add(methods[i].Keeper);
            stubs.Add(methods[i].Stub);
        }
        methods.RemoveRange(sweptCount, stubs.Count);
        foreach ((long key, nint handle) in literals)
        {
            if (Handles.ReadWeak(handle) is null && literals.Remove(key))
                handles.Add(handle);
        }
        // Until a method's blocks are gone, the collector reads its handle.
        fixed (nint* first = CollectionsMarshal.AsSpan(stubs))
            Free(first, stubs.Count);
        foreach (nint handle in handles)
            Handles.Free(handle);
    }

    [Import("pencil_late_new_dynamic_stub")]
    static extern nint NewStub(nint keeper, delegate*<nint, nint> compile);

    [Import("pencil_late_free_dynamic_methods")]
    static extern void Free(nint* stubs, int count);
}
