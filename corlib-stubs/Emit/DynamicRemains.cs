// What a dynamic method holds outside its own objects, and the freeing of that once the method has died.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Pencil;

/// <summary>
/// Each new method first frees those that a collection has found dead. So a program that goes on making them needs no
/// more memory for that, and no thread.
/// </summary>
sealed unsafe class DynamicRemains
{
    // The collector does not know what their code takes, so this many new ones bring on a collection.
    const int MostNew = 2048;

    // It is also the lock.
    static readonly List<DynamicRemains> all = [];

    // The literals of live methods that are not interned, with the number of uses of each.
    static readonly Dictionary<string, (string Literal, int Uses)> literals = [];
    static int sweptCollections, sweptCount;

    public readonly nint Stub;

    readonly nint keeper;
    List<string>? ownLiterals;

    public DynamicRemains(DynamicCode owner, delegate*<nint, nint> compile)
    {
        keeper = Handles.New(GCHandleType.WeakTrackResurrection, owner, null);
        Stub = NewStub(keeper, compile);
        lock (all)
        {
            if (all.Count > sweptCount * 2 + MostNew)
                GC.Collect(0);
            if (GC.CollectionCount(0) != sweptCollections)
                Sweep();
            all.Add(this);
        }
    }

    /// <summary>The one object that code gets for a literal with this text.</summary>
    public string Intern(string text)
    {
        if (string.IsInterned(text) is { } known)
            return known;
        lock (all)
        {
            ref var shared = ref CollectionsMarshal.GetValueRefOrAddDefault(literals, text, out _);
            shared.Uses++;
            (ownLiterals ??= []).Add(text);
            return shared.Literal ??= text;
        }
    }

    static void Sweep()
    {
        sweptCollections = GC.CollectionCount(0);
        var stubs = new List<nint>();
        var dead = new List<DynamicRemains>();
        int liveCount = 0;
        for (int i = 0; i < all.Count; i++)
        {
            DynamicRemains remains = all[i];
            if (Handles.Target(remains.keeper) is not null)
            {
                all[liveCount++] = remains;
                continue;
            }
            dead.Add(remains);
            stubs.Add(remains.Stub);
        }
        all.RemoveRange(liveCount, dead.Count);
        sweptCount = liveCount;
        fixed (nint* first = CollectionsMarshal.AsSpan(stubs))
            Free(first, stubs.Count);
        foreach (DynamicRemains remains in dead)
            remains.Release();
    }

    // Until its blocks are gone, the collector reads the handle.
    void Release()
    {
        Handles.Free(keeper);
        foreach (string text in CollectionsMarshal.AsSpan(ownLiterals))
        {
            if (--CollectionsMarshal.GetValueRefOrNullRef(literals, text).Uses == 0)
                literals.Remove(text);
        }
    }

    [Import("pencil_late_new_dynamic_stub")]
    static extern nint NewStub(nint keeper, delegate*<nint, nint> compile);

    [Import("pencil_late_free_dynamic_methods")]
    static extern void Free(nint* stubs, int count);
}
