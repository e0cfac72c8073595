// Monitor and Lock for a program with one thread: a lock is always free to take, but must be held to be released.
using System;
using System.Threading;

namespace Pencil;

/// <summary>The objects whose monitors are held, once for each entry, newest first. Most are left in that order.</summary>
static class HeldMonitors
{
    sealed class Entry
    {
        public object? Target;
        public Entry? Next;
    }

    static Entry? newest;
    static Entry? spare;

    public static void Add(object target)
    {
        Entry entry = spare ?? new Entry();
        spare = entry.Next;
        entry.Target = target;
        entry.Next = newest;
        newest = entry;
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
    }

    static ref Entry? LinkTo(object target)
    {
        ref Entry? link = ref newest;
        while (link is not null && link.Target != target)
            link = ref link.Next;
        return ref link;
    }
}

[Alias("System.Threading.Monitor")]
static class MonitorAlias
{
    public static long LockContentionCount { [Replace] get => 0; }

    [Replace]
    public static void Enter(object obj)
    {
        ArgumentNullException.ThrowIfNull(obj, null);
        HeldMonitors.Add(obj);
    }

    [Replace]
    public static void Enter(object obj, ref bool lockTaken)
    {
        if (lockTaken)
            ThrowLockTakenException();
        Enter(obj);
        lockTaken = true;
    }

    [Replace]
    public static bool TryEnter(object obj)
    {
        Enter(obj);
        return true;
    }

    [Replace]
    public static bool TryEnter(object obj, int timeout)
    {
        ArgumentNullException.ThrowIfNull(obj, null);
        ArgumentOutOfRangeException.ThrowIfLessThan(timeout, Timeout.Infinite, null);
        return TryEnter(obj);
    }

    [Replace]
    public static void TryEnter_Timeout_WithLockTaken(object obj, int timeout, ref bool lockTaken) => lockTaken = TryEnter(obj, timeout);

    [Replace]
    public static void Exit(object obj)
    {
        ArgumentNullException.ThrowIfNull(obj, null);
        HeldMonitors.Remove(obj);
    }

    [Replace]
    public static bool IsEnteredNative(object obj) => HeldMonitors.Contains(obj);

    // No other thread can pulse it, so the time always runs out.
    [Replace]
    public static bool Wait(object obj, int millisecondsTimeout)
    {
        ArgumentNullException.ThrowIfNull(obj);
        ArgumentOutOfRangeException.ThrowIfLessThan(millisecondsTimeout, Timeout.Infinite);
        HeldMonitors.Require(obj);
        Thread.Sleep(millisecondsTimeout);
        return false;
    }

    [Replace]
    public static void Pulse(object obj)
    {
        ArgumentNullException.ThrowIfNull(obj);
        HeldMonitors.Require(obj);
    }

    [Replace]
    public static void PulseAll(object obj) => Pulse(obj);

    static extern void ThrowLockTakenException();
}

[Alias("System.Threading.Lock")]
sealed class LockAlias
{
    uint _owningThreadId;
    uint _recursionCount;

    [Replace]
    public LockOwner TryEnter_Inlined(int timeout)
    {
        if (_owningThreadId == 0)
            _owningThreadId = Threads.MainId;
        else if (_recursionCount < uint.MaxValue)
            _recursionCount++;
        else
            throw new LockRecursionException(SR.GetResourceString("Lock_Enter_LockRecursionException"));
        return LockOwner.Current_NoInitialize;
    }

    [Replace]
    public void ExitImpl()
    {
        if (_recursionCount == 0)
            _owningThreadId = 0;
        else
            _recursionCount--;
    }

    // It reads the settings for spinning.
    [Replace, Named(".cctor")]
    public static void Initialize() { }
}

[Alias("System.Threading.Lock+ThreadId")]
struct LockOwner
{
    public uint _id;

    public static LockOwner Current_NoInitialize { [Replace] get => new() { _id = Threads.MainId }; }
}
