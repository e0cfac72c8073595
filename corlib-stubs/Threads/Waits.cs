// Events, semaphores and mutexes. The class library asks for them in the terms of Win32, even on Linux.
// With one thread, a wait either succeeds at once or runs out of time.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using Microsoft.Win32.SafeHandles;

namespace Pencil;

/// <summary>What a wait handle points to. An event and a mutex have a count of one or zero.</summary>
unsafe struct Waitable
{
    public int Count;
    public int Maximum;
    public bool IsEvent, StaysSet;
    public int WaiterCount;

    public bool IsMutex, IsAbandoned;
    public int Owner, Depth;
    public Waitable* NextMutex;

    /// <summary>The runtime's handle, if this is a named mutex. None of the fields above is used then.</summary>
    public nint Shared;

    public static Waitable Mutex(bool isOwned) =>
        isOwned
            ? new() { IsMutex = true, Owner = Threads.IdAtAnyTime(), Depth = 1 }
            : new() { IsMutex = true, Count = 1 };

    public readonly bool IsReadyFor(int thread) => Count > 0 || Owner == thread;

    /// <summary>Says whether it was an abandoned mutex.</summary>
    public bool Take(int thread)
    {
        if (!StaysSet && Owner != thread)
            Count--;
        if (!IsMutex)
            return false;
        Owner = thread;
        Depth++;
        bool wasAbandoned = IsAbandoned;
        IsAbandoned = false;
        return wasAbandoned;
    }
}

/// <summary>
/// One latch guards every Waitable, so that a wait for several takes all or none. A signal is handed to a waiter at
/// once.
/// </summary>
static unsafe class Waitables
{
    public const int TimedOut = 258;
    const int Abandoned = 128;

    sealed class HandleWaiter : Waiter
    {
        public Waitable** Handles;
        public int Count;
        public bool WaitsForAll;
        public int Outcome;
    }

    static Latch latch;
    static WaiterQueue waiters;
    static Waitable* firstMutex;

    public static SafeWaitHandle Create(Waitable state)
    {
        var waitable = (Waitable*)NativeMemory.Alloc((nuint)sizeof(Waitable));
        *waitable = state;
        if (state.IsMutex)
        {
            latch.Acquire();
            waitable->NextMutex = firstMutex;
            firstMutex = waitable;
            latch.Release();
        }
        Marshal.SetLastPInvokeError(0);
        return new SafeWaitHandle((nint)waitable, ownsHandle: true);
    }

    public static void Destroy(Waitable* waitable)
    {
        if (NamedMutexes.Act != null && waitable->Shared != 0)
            NamedMutexes.Act(NamedMutexes.Action.Close, waitable->Shared, 0);
        if (waitable->IsMutex)
        {
            latch.Acquire();
            ref Waitable* link = ref firstMutex;
            while (link != waitable)
                link = ref link->NextMutex;
            link = waitable->NextMutex;
            latch.Release();
        }
        NativeMemory.Free(waitable);
    }

    /// <summary>Runs an operation while no other thread can dispose of the handle.</summary>
    public static int With(SafeWaitHandle handle, delegate*<Waitable*, int, int> operation, int argument)
    {
        ObjectDisposedException.ThrowIf(handle.IsClosed, handle);
        if (handle.IsInvalid)
            throw new System.IO.IOException("The handle is invalid.", unchecked((int)0x80070006));
        bool isHeld = false;
        if (Threading.IsUsed)
            handle.DangerousAddRef(ref isHeld);
        int result = operation((Waitable*)handle.DangerousGetHandle(), argument);
        if (isHeld)
            handle.DangerousRelease();
        return result;
    }

    /// <summary>
    /// Sets an event, or releases a semaphore or a mutex. Gives the count before, or -1 if that is not allowed.
    /// </summary>
    public static int Signal(Waitable* waitable, int count)
    {
        if (NamedMutexes.Act != null && waitable->Shared != 0)
            return NamedMutexes.Act(NamedMutexes.Action.Release, waitable->Shared, 0) - 1;
        int self = Threads.IdAtAnyTime();
        latch.Acquire();
        int previous = waitable->Count;
        if (waitable->IsMutex ? waitable->Owner != self : !waitable->IsEvent && count > waitable->Maximum - previous)
            previous = -1;
        else if (!waitable->IsMutex || --waitable->Depth == 0)
        {
            waitable->Owner = 0;
            waitable->Count = waitable->IsEvent ? 1 : previous + count;
        }
        ServeWaitersAndUnlatch(waitable);
        return previous;
    }

    public static int Reset(Waitable* waitable, int count)
    {
        latch.Acquire();
        waitable->Count = count;
        latch.Release();
        return 0;
    }

    /// <summary>For a thread that is ending.</summary>
    public static void AbandonMutexes()
    {
        if (NamedMutexes.Act != null)
            NamedMutexes.Act(NamedMutexes.Action.AbandonAll, 0, 0);
        for (int self = Threads.CurrentId; firstMutex != null;)
        {
            latch.Acquire();
            Waitable* mutex = firstMutex;
            while (mutex != null && mutex->Owner != self)
                mutex = mutex->NextMutex;
            if (mutex == null)
            {
                latch.Release();
                return;
            }
            (mutex->Owner, mutex->Depth, mutex->Count, mutex->IsAbandoned) = (0, 0, 1, true);
            ServeWaitersAndUnlatch(mutex);
        }
    }

    static void ServeWaitersAndUnlatch(Waitable* signalled)
    {
        if (!Threading.IsUsed)
            return;
        var served = new WaiterQueue();
        for (Waiter? previous = null, next = waiters.First;
            next is not null && signalled->Count > 0 && signalled->WaiterCount > 0;)
        {
            var waiter = Unsafe.As<HandleWaiter>(next);
            next = waiter.Next;
            waiter.Outcome = TryTake(waiter.Handles, waiter.Count, waiter.WaitsForAll, waiter.Thread.ManagedThreadId);
            if (waiter.Outcome == TimedOut)
            {
                previous = waiter;
                continue;
            }
            waiters.RemoveAfter(previous, waiter);
            CountWaiter(waiter, -1);
            waiter.IsWoken = true;
            served.Add(waiter);
        }
        latch.Release();
        while (served.Take() is { } waiter)
            Parking.Wake(waiter);
    }

    static void CountWaiter(HandleWaiter waiter, int change)
    {
        for (int i = 0; i < waiter.Count; i++)
            waiter.Handles[i]->WaiterCount += change;
    }

    static int TryTake(Waitable** handles, int count, bool takesAll, int thread)
    {
        for (int i = 0; i < count; i++)
        {
            if (handles[i]->IsReadyFor(thread) != takesAll)
                return takesAll ? TimedOut : handles[i]->Take(thread) ? Abandoned + i : i;
        }
        int outcome = takesAll ? 0 : TimedOut;
        for (int i = 0; takesAll && i < count; i++)
            outcome |= handles[i]->Take(thread) ? Abandoned : 0;
        return outcome;
    }

    /// <param name="isInternal">No interrupt ends the wait, and the latest such waiter is served first.</param>
    public static int Wait(Waitable** handles, int count, bool waitsForAll, int milliseconds, bool isInternal)
    {
        for (int i = 0; NamedMutexes.Act != null && i < count; i++)
        {
            if (handles[i]->Shared != 0)
                return NamedMutexes.Act(count == 1 ? NamedMutexes.Action.Take : NamedMutexes.Action.TakeWithOthers,
                    handles[i]->Shared, milliseconds);
        }
        int self = Threads.IdAtAnyTime();
        if (!isInternal)
            Threads.ThrowIfInterrupted();
        if (!Threading.IsUsed)
        {
            int outcome = TryTake(handles, count, waitsForAll, self);
            if (outcome == TimedOut)
                Threads.Sleep(milliseconds);
            return outcome;
        }
        var waiter = new HandleWaiter { Handles = handles, Count = count, WaitsForAll = waitsForAll };
        latch.Acquire();
        waiter.Outcome = TryTake(handles, count, waitsForAll, self);
        bool blocks = waiter.Outcome == TimedOut && milliseconds != 0;
        if (blocks)
        {
            CountWaiter(waiter, 1);
            if (isInternal)
                waiters.AddFirst(waiter);
            else
                waiters.Add(waiter);
        }
        latch.Release();
        if (blocks)
            Block(waiter, new Deadline(milliseconds), !isInternal);
        return waiter.Outcome;
    }

    static void Block(HandleWaiter waiter, Deadline deadline, bool isInterruptible)
    {
        Parking.Await(waiter, deadline, isInterruptible);
        if (waiter.IsWoken)
            return;
        latch.Acquire();
        if (!waiter.IsWoken)
        {
            waiters.Remove(waiter);
            CountWaiter(waiter, -1);
        }
        latch.Release();
        if (isInterruptible && !waiter.IsWoken)
            Threads.ThrowIfInterrupted();
    }
}

[Alias("Interop+Kernel32")]
static unsafe class WaitableHandles
{
    const uint ManualReset = 1;
    const uint InitiallySet = 2;

    [Replace]
    public static SafeWaitHandle CreateEventEx(nint security, string? name, uint flags, uint access) =>
        Waitables.Create(new()
        {
            Count = (flags & InitiallySet) != 0 ? 1 : 0, IsEvent = true, StaysSet = (flags & ManualReset) != 0
        });

    [Replace]
    public static SafeWaitHandle CreateSemaphoreEx(
        nint security, int count, int maximum, string? name, uint flags, uint access) =>
        Waitables.Create(new() { Count = count, Maximum = maximum });

    [Replace]
    public static bool SetEvent(SafeWaitHandle handle) => Waitables.With(handle, &Waitables.Signal, 1) >= 0;

    [Replace]
    public static bool ResetEvent(SafeWaitHandle handle) => Waitables.With(handle, &Waitables.Reset, 0) >= 0;

    [Replace]
    public static bool ReleaseSemaphore(SafeWaitHandle handle, int count, out int previous) =>
        (previous = Waitables.With(handle, &Waitables.Signal, count)) >= 0;

    [Replace]
    public static bool ReleaseMutex(SafeWaitHandle handle) => Waitables.With(handle, &Waitables.Signal, 1) >= 0;

    [Replace]
    public static bool CloseHandle(nint handle)
    {
        Waitables.Destroy((Waitable*)handle);
        return true;
    }

    // Nothing here fails with a Win32 error, and Linux has no texts for them.
    [Replace]
    public static string GetMessage(int error, nint module) => Messages.Format("Unknown error (0x{0:x})", [error]);
}

[Alias("System.Threading.WaitHandle")]
static unsafe class WaitHandleAlias
{
    const int TooManyPosts = 298;

    [Replace]
    public static int WaitOneCore(nint handle, int milliseconds, bool usesTrivialWaits) =>
        Waitables.Wait((Waitable**)&handle, 1, waitsForAll: false, milliseconds, isInternal: usesTrivialWaits);

    [Replace]
    public static int WaitMultipleIgnoringSyncContext(
        ReadOnlySpan<nint> handles, int count, bool waitsForAll, int milliseconds)
    {
        for (int i = 0; waitsForAll && i < count; i++)
        {
            if (handles[..i].Contains(handles[i]))
                throw new DuplicateWaitObjectException();
        }
        fixed (nint* first = handles)
            return Waitables.Wait((Waitable**)first, count, waitsForAll, milliseconds, isInternal: false);
    }

    [Replace]
    public static int SignalAndWait(nint signalled, nint awaited, int milliseconds)
    {
        if (Waitables.Signal((Waitable*)signalled, 1) >= 0)
            return WaitOneCore(awaited, milliseconds, false);
        if (!((Waitable*)signalled)->IsMutex)
            return TooManyPosts;
        throw new ApplicationException("Attempt to release mutex not owned by caller.\n (0x80070120)")
        {
            HResult = unchecked((int)0x80070120),
        };
    }
}

// Any program with a Task reaches Set, and the real one's error path would bring the translation of Win32 errors with
// it.
[Alias("System.Threading.EventWaitHandle")]
sealed class EventWaitHandleAlias
{
    [Replace]
    public bool Set() => WaitableHandles.SetEvent(Unsafe.As<WaitHandle>(this).SafeWaitHandle);
}

[Alias("System.Threading.Mutex")]
sealed class MutexAlias
{
    [Replace]
    public void CreateMutexCore(bool isOwned) =>
        Unsafe.As<WaitHandle>(this).SafeWaitHandle = Waitables.Create(Waitable.Mutex(isOwned));
}

// Idle workers of the thread pool wait here.
[Alias("System.Threading.LowLevelLifoSemaphore")]
sealed unsafe class WorkerSemaphore
{
    [Replace]
    public static int WaitNative(SafeWaitHandle handle, int milliseconds) =>
        WaitHandleAlias.WaitOneCore(handle.DangerousGetHandle(), milliseconds, true);
}
