using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

namespace Pencil.Metal;

/// <summary>
/// How a handler wakes a thread or a task. Each <see cref="Set"/> ends one wait. One that nobody waits for is
/// remembered, once, so look at the device again after each wait.
/// </summary>
public sealed unsafe class InterruptSignal
{
    /// <summary>It changes whenever a task's wait may have ended.</summary>
    static int changeCount;

    int isSet;

    /// <summary>A handler may call this.</summary>
    public void Set()
    {
        Interlocked.Exchange(ref isSet, 1);
        Wake(ref isSet);
        AnnounceChange();
    }

    /// <summary>Enables interrupts, and sleeps until it is set.</summary>
    public void Wait() => Wait(Timeout.InfiniteTimeSpan);

    /// <summary>Likewise, but it is false if the time runs out.</summary>
    public bool Wait(TimeSpan timeout)
    {
        bool isEndless = timeout == Timeout.InfiniteTimeSpan;
        if (timeout < TimeSpan.Zero && !isEndless)
            throw new ArgumentOutOfRangeException(nameof(timeout));
        Cpu.EnableInterrupts();
        for (long start = Stopwatch.GetTimestamp(); !TryTake();)
        {
            double left = (timeout - Stopwatch.GetElapsedTime(start)).TotalMilliseconds;
            if (left <= 0 && !isEndless)
                return false;
            Block(ref isSet, 0, isEndless ? Timeout.Infinite : (int)Math.Min(left + 1, int.MaxValue));
        }
        return true;
    }

    /// <summary>A task that ends when it is set. One that is cancelled takes no <see cref="Set"/> from a later wait.</summary>
    public Task WaitAsync(CancellationToken cancellation = default) =>
        cancellation.IsCancellationRequested ? Task.FromCanceled(cancellation)
        : TryTake() ? Task.CompletedTask
        : Relay.Add(this, cancellation);

    bool TryTake() => Interlocked.Exchange(ref isSet, 0) != 0;

    static void AnnounceChange()
    {
        Interlocked.Increment(ref changeCount);
        Wake(ref changeCount);
    }

    // Objects never move.
    static void Wake(ref int word) => futex_wake((int*)Unsafe.AsPointer(ref word));

    static void Block(ref int word, int expected, int milliseconds) =>
        pencil_futex_wait((int*)Unsafe.AsPointer(ref word), expected, milliseconds);

    /// <summary>The one thread that ends tasks, which a handler cannot do.</summary>
    static class Relay
    {
        sealed class Waiter(InterruptSignal signal) : TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously)
        {
            public InterruptSignal Signal => signal;
            public CancellationTokenRegistration Registration;
        }

        static readonly LinkedList<Waiter> waiters = [];
        static bool isStarted;

        public static Task Add(InterruptSignal signal, CancellationToken cancellation)
        {
            var waiter = new Waiter(signal);
            lock (waiters)
            {
                if (!isStarted)
                    new Thread(Serve) { IsBackground = true, Name = "Interrupt signals" }.UnsafeStart();
                isStarted = true;
                LinkedListNode<Waiter> node = waiters.AddLast(waiter);
                waiter.Registration = cancellation.UnsafeRegister((_, token) => Cancel(node, token), null);
            }
            AnnounceChange();
            return waiter.Task;
        }

        static void Cancel(LinkedListNode<Waiter> node, CancellationToken token)
        {
            lock (waiters)
            {
                if (node.Value.TrySetCanceled(token))
                    waiters.Remove(node);
            }
        }

        static void Serve()
        {
            while (true)
            {
                int seen = Volatile.Read(ref changeCount);
                EndWaits();
                Block(ref changeCount, seen, Timeout.Infinite);
            }
        }

        static void EndWaits()
        {
            lock (waiters)
            {
                for (LinkedListNode<Waiter>? node = waiters.First, next; node is not null; node = next)
                {
                    next = node.Next;
                    if (!node.Value.Signal.TryTake())
                        continue;
                    waiters.Remove(node);
                    node.Value.Registration.Unregister();
                    node.Value.SetResult();
                }
            }
        }
    }

    [DllImport(Native.Library)] static extern void futex_wake(int* word);
    [DllImport(Native.Library)] static extern void pencil_futex_wait(int* word, int expected, int milliseconds);
}
