// Monitor and Lock. With one thread, a lock is always free to take, but must be held to be released.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Pencil;

[Alias("System.Threading.Monitor")]
static class MonitorAlias
{
    public static long LockContentionCount { [Replace] get => Threading.IsUsed ? Monitors.ContentionCount : 0; }

    [Replace]
    public static void Enter(object obj)
    {
        ArgumentNullException.ThrowIfNull(obj, null);
        if (Threading.IsUsed)
            Monitors.Enter(obj, Timeout.Infinite, isInterruptible: true);
        else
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
    public static bool TryEnter(object obj) => TryEnter(obj, 0);

    [Replace]
    public static bool TryEnter(object obj, int timeout)
    {
        ArgumentNullException.ThrowIfNull(obj, null);
        ArgumentOutOfRangeException.ThrowIfLessThan(timeout, Timeout.Infinite, null);
        if (Threading.IsUsed)
            return Monitors.Enter(obj, timeout, isInterruptible: true);
        HeldMonitors.Add(obj);
        return true;
    }

    [Replace]
    public static void TryEnter_Timeout_WithLockTaken(object obj, int timeout, ref bool lockTaken) =>
        lockTaken = TryEnter(obj, timeout);

    [Replace]
    public static void Exit(object obj)
    {
        ArgumentNullException.ThrowIfNull(obj, null);
        if (Threading.IsUsed)
            Monitors.Exit(obj);
        else
            HeldMonitors.Remove(obj);
    }

    [Replace]
    public static bool IsEnteredNative(object obj) =>
        Threading.IsUsed ? Monitors.IsEntered(obj) : HeldMonitors.Contains(obj);

    [Replace]
    public static bool Wait(object obj, int millisecondsTimeout)
    {
        ArgumentNullException.ThrowIfNull(obj);
        ArgumentOutOfRangeException.ThrowIfLessThan(millisecondsTimeout, Timeout.Infinite);
        if (Threading.IsUsed)
            return Monitors.Wait(obj, new Deadline(millisecondsTimeout), isInterruptible: true);
        HeldMonitors.Require(obj);
        Thread.Sleep(millisecondsTimeout);
        return false;
    }

    [Replace]
    public static void Pulse(object obj)
    {
        ArgumentNullException.ThrowIfNull(obj);
        if (Threading.IsUsed)
            Monitors.Pulse(obj, 1);
        else
            HeldMonitors.Require(obj);
    }

    [Replace]
    public static void PulseAll(object obj)
    {
        ArgumentNullException.ThrowIfNull(obj);
        if (Threading.IsUsed)
            Monitors.Pulse(obj, int.MaxValue);
        else
            HeldMonitors.Require(obj);
    }

    static extern void ThrowLockTakenException();
}

/// <summary>Threads that cannot take a Lock wait on the monitor of an object that it keeps for them.</summary>
static class ContendedLocks
{
    static ref object? GateOf(LockAlias contended) => ref Unsafe.As<AutoResetEvent?, object?>(ref contended._waitEvent);

    public static bool TryTake(LockAlias contended, uint self) =>
        Interlocked.CompareExchange(ref contended._owningThreadId, self, 0) == 0;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static bool Take(LockAlias contended, uint self, Deadline deadline)
    {
        for (int round = 0; round < Parking.SpinRounds; round++)
        {
            Parking.Spin(round);
            if (Volatile.Read(ref contended._owningThreadId) == 0 && TryTake(contended, self))
                return true;
        }
        Interlocked.Increment(ref Monitors.ContentionCount);
        if (GateOf(contended) is null)
            Interlocked.CompareExchange(ref GateOf(contended), new object(), null);
        using var held = new Monitors.Held(GateOf(contended)!);
        do
        {
            Interlocked.Exchange(ref contended._state, 1);
            if (TryTake(contended, self))
                return true;
        }
        while (Monitors.Wait(GateOf(contended)!, deadline, isInterruptible: true));
        return false;
    }

    /// <summary>The thread that this wakes sets the flag again, on behalf of any that still wait.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void WakeOne(LockAlias contended)
    {
        using var held = new Monitors.Held(GateOf(contended)!);
        contended._state = 0;
        Monitors.Pulse(GateOf(contended)!, 1);
    }
}

[Alias("System.Threading.Lock")]
sealed class LockAlias
{
    public uint _owningThreadId;

    /// <summary>Not zero if a thread may be waiting.</summary>
    public uint _state;
    public AutoResetEvent? _waitEvent;
    uint _recursionCount;

    [Replace]
    public LockOwner TryEnter_Inlined(int timeout)
    {
        LockOwner self = LockOwner.Current_NoInitialize;
        if (_owningThreadId == self._id)
            _recursionCount += _recursionCount < uint.MaxValue
                ? 1U
                : throw new LockRecursionException(SR.GetResourceString("Lock_Enter_LockRecursionException"));
        else if (!Threading.IsUsed)
        {
            _owningThreadId = self._id;
            if (Threading.FinalizesInPlace)
                HeldMonitors.LockCount++;
        }
        else if (!ContendedLocks.TryTake(this, self._id) &&
            (timeout == 0 || !ContendedLocks.Take(this, self._id, new Deadline(timeout))))
            return default;
        return self;
    }

    [Replace]
    public void ExitImpl()
    {
        if (_recursionCount != 0)
            _recursionCount--;
        else if (!Threading.IsUsed)
        {
            _owningThreadId = 0;
            if (Threading.FinalizesInPlace)
                HeldMonitors.LockCount--;
        }
        else
        {
            Interlocked.Exchange(ref _owningThreadId, 0);
            if (Volatile.Read(ref _state) != 0)
                ContendedLocks.WakeOne(this);
        }
    }

    // The real constructor stores its flag in `_state`, which has another meaning here.
    [Replace]
    public LockAlias(bool useTrivialWaits) { }

    // The real static constructor reads settings for spinning, which are not used here.
    [Replace, Named(".cctor")]
    public static void Initialize() { }
}

[Alias("System.Threading.Lock+ThreadId")]
struct LockOwner
{
    public uint _id;

    public static LockOwner Current_NoInitialize { [Replace] get => new() { _id = (uint)Threads.IdAtAnyTime() }; }
}
