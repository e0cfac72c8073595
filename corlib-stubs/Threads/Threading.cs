// What locks and waits are built from. Only a program with threads reaches more of this than IsUsed.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Pencil;

static class Threading
{
    /// <summary>A constant, once reachability has ended: whether the program reaches <see cref="Use"/>.</summary>
    public static extern bool IsUsed { get; }

    /// <summary>A constant: whether a program with one thread can have finalizers, as a kernel can.</summary>
    public static extern bool FinalizesInPlace { get; }

    /// <summary>Declares that the caller may start a thread, or run on one that native code started.</summary>
    public static void Use() { }
}

/// <summary>A lock for a few instructions that neither throw nor block.</summary>
struct Latch
{
    int isHeld;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Acquire()
    {
        if (Threading.IsUsed && Interlocked.Exchange(ref isHeld, 1) != 0)
            Contend();
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Release()
    {
        if (Threading.IsUsed)
            Volatile.Write(ref isHeld, 0);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    void Contend()
    {
        for (int round = 0; Volatile.Read(ref isHeld) != 0 || Interlocked.Exchange(ref isHeld, 1) != 0; round++)
        {
            if (round < Parking.SpinRounds)
                Parking.Spin(round);
            else
                Thread.Yield();
        }
    }
}

/// <summary>The moment at which a wait of so many milliseconds, or of Timeout.Infinite, runs out.</summary>
readonly struct Deadline(int milliseconds)
{
    const long NanosecondsPerMillisecond = 1_000_000;

    readonly long end = milliseconds == Timeout.Infinite ? -1 : Now() + milliseconds * NanosecondsPerMillisecond;

    /// <summary>Rounded up.</summary>
    public int MillisecondsLeft =>
        end < 0
            ? Timeout.Infinite
            : (int)(Math.Max(end - Now() + NanosecondsPerMillisecond - 1, 0) / NanosecondsPerMillisecond);

    [Import("SystemNative_GetTimestamp")]
    static extern long Now();
}

/// <summary>A thread's place in a queue. The queue's latch guards it.</summary>
class Waiter
{
    public readonly Thread Thread = Thread.CurrentThread;
    public Waiter? Next;

    /// <summary>Whoever takes it from the queue sets this, and then calls <see cref="Parking.Wake"/>.</summary>
    public volatile bool IsWoken;

    /// <summary>See <see cref="WaitNotifications"/>.</summary>
    public Action? OnWake;
}

struct WaiterQueue
{
    public Waiter? First;
    Waiter? last;

    public void Add(Waiter waiter)
    {
        waiter.Next = null;
        if (last is null)
            First = waiter;
        else
            last.Next = waiter;
        last = waiter;
    }

    public void AddFirst(Waiter waiter)
    {
        waiter.Next = First;
        First = waiter;
        last ??= waiter;
    }

    public Waiter? Take()
    {
        Waiter? waiter = First;
        if (waiter is not null)
            RemoveAfter(null, waiter);
        return waiter;
    }

    /// <summary>Does nothing if the waiter is not in the queue.</summary>
    public void Remove(Waiter waiter)
    {
        for (Waiter? previous = null, current = First; current is not null; previous = current, current = current.Next)
        {
            if (current == waiter)
            {
                RemoveAfter(previous, waiter);
                return;
            }
        }
    }

    public void RemoveAfter(Waiter? previous, Waiter waiter)
    {
        if (previous is null)
            First = waiter.Next;
        else
            previous.Next = waiter.Next;
        if (last == waiter)
            last = previous;
    }
}

/// <summary>Blocks and wakes threads. Each sleeps on a word of its own, which every signal to it changes.</summary>
static class Parking
{
    public const int SpinRounds = 7;
    const int Interrupted = 1;
    const int OneWakening = 2;

    public static void Spin(int round) => Thread.SpinWait(1 << round);

    /// <summary>
    /// Returns once the waiter is woken, the time runs out or, if allowed, the thread is interrupted.
    /// </summary>
    public static void Await(Waiter waiter, Deadline deadline, bool isInterruptible)
    {
        ref ThreadWords words = ref ThreadWords.Of(waiter.Thread);
        Interlocked.Or(ref words.State, (int)ThreadState.WaitSleepJoin);
        while (true)
        {
            int seen = Volatile.Read(ref words.Signals);
            if (waiter.IsWoken || (isInterruptible && (seen & Interrupted) != 0) ||
                deadline.MillisecondsLeft is not (int left and not 0))
                break;
            Block(ref words.Signals, seen, left);
        }
        Interlocked.And(ref words.State, ~(int)ThreadState.WaitSleepJoin);
    }

    public static void Wake(Waiter waiter)
    {
        ref int signals = ref ThreadWords.Of(waiter.Thread).Signals;
        Interlocked.Add(ref signals, OneWakening);
        Unblock(ref signals);
        waiter.OnWake?.Invoke();
    }

    public static void Interrupt(Thread thread)
    {
        ref int signals = ref ThreadWords.Of(thread).Signals;
        Interlocked.Or(ref signals, Interrupted);
        Unblock(ref signals);
    }

    public static bool TakeInterrupt()
    {
        ref int signals = ref ThreadWords.Of(Thread.CurrentThread).Signals;
        return (Volatile.Read(ref signals) & Interrupted) != 0 &&
            (Interlocked.And(ref signals, ~Interrupted) & Interrupted) != 0;
    }

    [Import("pencil_futex_wait")]
    static extern void Block(ref int word, int expected, int milliseconds);

    [Import("futex_wake")]
    static extern void Unblock(ref int word);
}
