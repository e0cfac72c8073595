// The monitors that are held in a program with one thread.
using System.Runtime.CompilerServices;
using System.Threading;

namespace Pencil;

/// <summary>
/// Each entry to a monitor is in a list, newest first. Once many are held, a table by address has a list for each of its
/// places. Until then no address is used, so that a static constructor that locks can run at build time.
/// </summary>
static class HeldMonitors
{
    const int MostInOneList = 16;

    sealed class Entry
    {
        public object? Target;
        public Entry? Next;
    }

    struct Chain
    {
        public Entry? Newest;
    }

    static Entry? newest;
    static Chain[]? table;
    static Entry? spare;
    static int count;

    /// <summary>In a kernel: how many objects of the class Lock are held.</summary>
    public static int LockCount;

    public static bool IsEmpty => count == 0 && LockCount == 0;

    public static void Add(object target)
    {
        if (spare is null)
            AddSpare();
        Entry entry = spare!;
        spare = entry.Next;
        entry.Target = target;
        Link(entry);
        count++;
    }

    public static bool Contains(object target) => LinkTo(target) is not null;

    public static void Require(object target)
    {
        if (!Contains(target))
            throw new SynchronizationLockException();
    }

    public static void Remove(object target)
    {
        ref Entry? link = ref LinkTo(target);
        Entry entry = link ?? throw new SynchronizationLockException();
        link = entry.Next;
        entry.Target = null;
        entry.Next = spare;
        spare = entry;
        count--;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void AddSpare()
    {
        spare = new Entry();
        if (count < (table?.Length ?? MostInOneList))
            return;
        Chain[]? before = table;
        table = new Chain[count * 4];
        LinkAll(newest);
        newest = null;
        for (int i = 0; i < before?.Length; i++)
            LinkAll(before[i].Newest);
    }

    static void LinkAll(Entry? entry)
    {
        for (Entry? next; entry is not null; entry = next)
        {
            next = entry.Next;
            Link(entry);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void Link(Entry entry)
    {
        ref Entry? head = ref HeadFor(entry.Target!);
        entry.Next = head;
        head = entry;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static ref Entry? HeadFor(object target)
    {
        if (table is not { } chains)
            return ref newest;
        return ref chains[(int)((ulong)Objects.AddressOf(target) * 0x9E3779B97F4A7C15 >> 33) & chains.Length - 1].Newest;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static ref Entry? LinkTo(object target)
    {
        ref Entry? link = ref HeadFor(target);
        while (link is not null && link.Target != target)
            link = ref link.Next;
        return ref link;
    }
}
