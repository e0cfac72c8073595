// Entering, exiting, waiting and pulsing for real threads. Locks.cs has the class Monitor, and the case of one thread.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Pencil;

/// <summary>
/// Monitors in a program with threads. An object has no room for one, but it never moves, so a table by address holds
/// the state of each that is held or awaited. A thread that is woken competes for the monitor again. Static
/// constructors wait by means of these, so nothing here may need one to run.
/// </summary>
[StackTraceHidden]
static class Monitors
{
    const int BucketBits = 10;

    sealed class State
    {
        /// <summary>Null if the state is spare.</summary>
        public object? Target;
        public State? Next;
        public int Owner;
        public int Depth;
        public WaiterQueue Entering, Waiting;
    }

    sealed class PulseWaiter : Waiter
    {
        public bool IsPulsed;
    }

    struct Bucket
    {
        public Latch Latch;
        public State? First;
    }

    /// <summary>Holds a monitor for the stubs' own use, which Thread.Interrupt does not disturb.</summary>
    public readonly ref struct Held
    {
        readonly object target;

        public Held(object target) => Enter(this.target = target, Timeout.Infinite, isInterruptible: false);

        public void Dispose() => Exit(target);
    }

    public static long ContentionCount;
    static Bucket[]? buckets;

    public static void Initialize() => buckets = new Bucket[1 << BucketBits];

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static ref Bucket BucketOf(object target) =>
        ref buckets![(int)((ulong)Objects.AddressOf(target) * 0x9E3779B97F4A7C15 >> 64 - BucketBits)];

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static State? Find(ref Bucket bucket, object? target)
    {
        State? state = bucket.First;
        while (state is not null && state.Target != target)
            state = state.Next;
        return state;
    }

    /// <summary>Finds or makes the target's state. It returns with the bucket's latch held.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static State Claim(ref Bucket bucket, object target)
    {
        while (true)
        {
            bucket.Latch.Acquire();
            if ((Find(ref bucket, target) ?? Find(ref bucket, null)) is { } state)
            {
                state.Target = target;
                return state;
            }
            bucket.Latch.Release();
            AddSpare(ref bucket);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void AddSpare(ref Bucket bucket)
    {
        var spare = new State();
        bucket.Latch.Acquire();
        spare.Next = bucket.First;
        bucket.First = spare;
        bucket.Latch.Release();
    }

    /// <summary>As Claim, but throws if this thread does not hold the monitor.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static State ClaimOwned(ref Bucket bucket, object target)
    {
        int self = Threads.CurrentId;
        bucket.Latch.Acquire();
        if (Find(ref bucket, target) is { } state && state.Owner == self)
            return state;
        bucket.Latch.Release();
        throw new SynchronizationLockException();
    }

    /// <summary>Takes the monitor, or else puts the waiter, if there is one, in its queue.</summary>
    static bool TryEnter(object target, Waiter? waiter)
    {
        int self = Threads.CurrentId;
        ref Bucket bucket = ref BucketOf(target);
        State state = Claim(ref bucket, target);
        bool isFree = state.Owner == 0 || state.Owner == self;
        if (isFree)
        {
            state.Owner = self;
            state.Depth++;
        }
        else if (waiter is not null)
            state.Entering.Add(waiter);
        bucket.Latch.Release();
        return isFree;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool Enter(object target, int milliseconds, bool isInterruptible) =>
        TryEnter(target, null) || (milliseconds != 0 && Contend(target, new Deadline(milliseconds), isInterruptible));

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool Contend(object target, Deadline deadline, bool isInterruptible)
    {
        for (int round = 0; round < Parking.SpinRounds; round++)
        {
            Parking.Spin(round);
            if (TryEnter(target, null))
                return true;
        }
        Interlocked.Increment(ref ContentionCount);
        for (var waiter = new Waiter(); !TryEnter(target, waiter); waiter.IsWoken = false)
        {
            AwaitEntry(target, waiter, deadline, isInterruptible);
            // A waiter that was woken must try again even if its time is up, because no other waiter was woken in its
            // place.
            if (Withdraw(target, waiter))
                continue;
            if (isInterruptible)
                Threads.ThrowIfInterrupted();
            return false;
        }
        return true;
    }

    static void AwaitEntry(object target, Waiter waiter, Deadline deadline, bool isInterruptible)
    {
        try
        {
            WaitNotifications.Await(waiter, deadline, isInterruptible);
        }
        catch
        {
            // If it was this thread's turn, leaving the monitor gives that to the next.
            if (Withdraw(target, waiter) && TryEnter(target, null))
                Exit(target);
            throw;
        }
    }

    /// <summary>Takes the waiter from whichever queue it is in. Says whether it had been woken.</summary>
    static bool Withdraw(object target, Waiter waiter)
    {
        if (waiter.IsWoken)
            return true;
        ref Bucket bucket = ref BucketOf(target);
        bucket.Latch.Acquire();
        if (!waiter.IsWoken && Find(ref bucket, target) is { } state)
        {
            state.Entering.Remove(waiter);
            state.Waiting.Remove(waiter);
            RetireIfIdle(state);
        }
        bucket.Latch.Release();
        return waiter.IsWoken;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void RetireIfIdle(State state)
    {
        if (state.Owner == 0 && state.Entering.First is null && state.Waiting.First is null)
            state.Target = null;
    }

    /// <summary>Frees the monitor, however often it was entered, and the latch.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void GiveUp(ref Bucket bucket, State state)
    {
        state.Owner = state.Depth = 0;
        Waiter? next = state.Entering.Take();
        next?.IsWoken = true;
        RetireIfIdle(state);
        bucket.Latch.Release();
        if (next is not null)
            Parking.Wake(next);
    }

    public static void Exit(object target)
    {
        ref Bucket bucket = ref BucketOf(target);
        State state = ClaimOwned(ref bucket, target);
        if (--state.Depth == 0)
            GiveUp(ref bucket, state);
        else
            bucket.Latch.Release();
    }

    public static bool IsEntered(object target)
    {
        int self = Threads.CurrentId;
        ref Bucket bucket = ref BucketOf(target);
        bucket.Latch.Acquire();
        bool isEntered = Find(ref bucket, target)?.Owner == self;
        bucket.Latch.Release();
        return isEntered;
    }

    public static bool Wait(object target, Deadline deadline, bool isInterruptible)
    {
        var waiter = new PulseWaiter();
        ref Bucket bucket = ref BucketOf(target);
        State state = ClaimOwned(ref bucket, target);
        int depth = state.Depth;
        state.Waiting.Add(waiter);
        GiveUp(ref bucket, state);

        try
        {
            WaitNotifications.Await(waiter, deadline, isInterruptible);
        }
        finally
        {
            Withdraw(target, waiter);
            Enter(target, Timeout.Infinite, isInterruptible: false);
            ClaimOwned(ref bucket, target).Depth = depth;
            bucket.Latch.Release();
        }
        if (isInterruptible && !waiter.IsPulsed)
            Threads.ThrowIfInterrupted();
        return waiter.IsPulsed;
    }

    /// <summary>
    /// The caller still holds the monitor, so the waiters are not woken: they only move to the queue for entering.
    /// </summary>
    public static void Pulse(object target, int count)
    {
        ref Bucket bucket = ref BucketOf(target);
        State state = ClaimOwned(ref bucket, target);
        for (; count > 0 && state.Waiting.Take() is { } waiter; count--)
        {
            Unsafe.As<PulseWaiter>(waiter).IsPulsed = true;
            state.Entering.Add(waiter);
        }
        bucket.Latch.Release();
    }
}
