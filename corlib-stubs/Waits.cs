// Events and semaphores for a program with one thread: a wait either succeeds at once or runs out of time.
// The class library asks for them in the terms of Win32, even on Linux.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using Microsoft.Win32.SafeHandles;

namespace Pencil;

/// <summary>What a wait handle points to. An event is a semaphore of one.</summary>
unsafe struct Waitable
{
    const int TimedOut = 258;

    public int Count;
    public int Maximum;
    public bool StaysSet;

    public static SafeWaitHandle Create(Waitable state)
    {
        var waitable = (Waitable*)NativeMemory.Alloc((nuint)sizeof(Waitable));
        *waitable = state;
        return new SafeWaitHandle((nint)waitable, ownsHandle: true);
    }

    public static Waitable* Of(SafeWaitHandle handle)
    {
        ObjectDisposedException.ThrowIf(handle.IsClosed, handle);
        return (Waitable*)handle.DangerousGetHandle();
    }

    /// <summary>Gives the index of the one that it took.</summary>
    public static int WaitAny(ReadOnlySpan<nint> handles, int milliseconds)
    {
        for (int i = 0; i < handles.Length; i++)
        {
            if (((Waitable*)handles[i])->TryTake())
                return i;
        }
        return RunOut(milliseconds);
    }

    public static int WaitAll(ReadOnlySpan<nint> handles, int milliseconds)
    {
        for (int i = 0; i < handles.Length; i++)
        {
            if (handles[..i].Contains(handles[i]))
                throw new DuplicateWaitObjectException();
        }
        foreach (nint handle in handles)
        {
            if (((Waitable*)handle)->Count == 0)
                return RunOut(milliseconds);
        }
        foreach (nint handle in handles)
            ((Waitable*)handle)->TryTake();
        return 0;
    }

    bool TryTake()
    {
        if (Count == 0)
            return false;
        if (!StaysSet)
            Count--;
        return true;
    }

    static int RunOut(int milliseconds)
    {
        Threads.Sleep(milliseconds);
        return TimedOut;
    }
}

[Alias("Interop+Kernel32")]
static unsafe class WaitableHandles
{
    const uint ManualReset = 1;
    const uint InitiallySet = 2;

    [Replace]
    public static SafeWaitHandle CreateEventEx(nint security, string? name, uint flags, uint access)
    {
        Marshal.SetLastPInvokeError(0);
        return Waitable.Create(new() { Count = (flags & InitiallySet) != 0 ? 1 : 0, Maximum = 1, StaysSet = (flags & ManualReset) != 0 });
    }

    [Replace]
    public static SafeWaitHandle CreateSemaphoreEx(nint security, int count, int maximum, string? name, uint flags, uint access)
    {
        Marshal.SetLastPInvokeError(0);
        return Waitable.Create(new() { Count = count, Maximum = maximum });
    }

    [Replace]
    public static bool SetEvent(SafeWaitHandle handle)
    {
        Waitable.Of(handle)->Count = 1;
        return true;
    }

    [Replace]
    public static bool ResetEvent(SafeWaitHandle handle)
    {
        Waitable.Of(handle)->Count = 0;
        return true;
    }

    [Replace]
    public static bool ReleaseSemaphore(SafeWaitHandle handle, int count, out int previous)
    {
        Waitable* semaphore = Waitable.Of(handle);
        previous = semaphore->Count;
        if (count > semaphore->Maximum - previous)
            return false;
        semaphore->Count += count;
        return true;
    }

    [Replace]
    public static bool CloseHandle(nint handle)
    {
        NativeMemory.Free((void*)handle);
        return true;
    }

    // Nothing here fails with a Win32 error, and Linux has no texts for them.
    [Replace]
    public static string GetMessage(int error, nint module) => Messages.Format("Unknown error (0x{0:x})", [error]);
}

[Alias("System.Threading.WaitHandle")]
static class WaitHandleAlias
{
    [Replace]
    public static int WaitOneCore(nint handle, int milliseconds, bool usesTrivialWaits) => Waitable.WaitAny([handle], milliseconds);

    [Replace]
    public static int WaitMultipleIgnoringSyncContext(ReadOnlySpan<nint> handles, int count, bool waitsForAll, int milliseconds) =>
        waitsForAll ? Waitable.WaitAll(handles[..count], milliseconds) : Waitable.WaitAny(handles[..count], milliseconds);
}

// Any program with a Task reaches Set, and the real one's error path would bring the translation of Win32 errors with it.
[Alias("System.Threading.EventWaitHandle")]
sealed class EventWaitHandleAlias
{
    [Replace]
    public bool Set() => WaitableHandles.SetEvent(Unsafe.As<WaitHandle>(this).SafeWaitHandle);
}
