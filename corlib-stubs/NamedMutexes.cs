using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

namespace Pencil;

/// <summary>Mutexes that processes share, by runtime/linux/named-mutexes.c.</summary>
static unsafe class NamedMutexes
{
    [Flags]
    public enum Options { MayCreate = 1, StartsOwned = 2, IsGlobal = 4, IsForOneUser = 8 }

    public enum Action { Take, TakeWithOthers, Release, Close }

    /// <summary>Set with the first one, so that other programs carry none of this.</summary>
    public static delegate*<Action, nint, int, int> Act;

    /// <summary>The error is Win32's.</summary>
    public static SafeWaitHandle Open(string? name, Options options, out int error)
    {
        const int NotFound = 2, AccessDenied = 5, AlreadyExists = 183, TooLong = 206, InvalidName = 123;
        error = 0;
        if (string.IsNullOrEmpty(name))
            return Waitables.Create(Waitable.Mutex(options.HasFlag(Options.StartsOwned)));
        if (name.StartsWith(@"Global\", StringComparison.Ordinal))
            (name, options) = (name[@"Global\".Length..], options | Options.IsGlobal);
        else if (name.StartsWith(@"Local\", StringComparison.Ordinal))
            name = name[@"Local\".Length..];
        nint mutex = 0;
        fixed (byte* text = Encoding.UTF8.GetBytes(name + "\0"))
        {
            error = name.Length == 0 || name.AsSpan().ContainsAny('/', '\\') ? InvalidName : OpenShared(text, options, &mutex) switch
            {
                0 => 0,
                2 => NotFound,
                13 => AccessDenied,
                17 => AlreadyExists,
                36 => TooLong,
                int other => throw new IOException(Marshal.GetPInvokeErrorMessage(other), other),
            };
        }
        Act = &Perform;
        return mutex == 0 ? new SafeWaitHandle() : Waitables.Create(new Waitable { Shared = mutex });
    }

    static int Perform(Action action, nint mutex, int milliseconds)
    {
        if (action == Action.TakeWithOthers)
            throw new PlatformNotSupportedException("Wait operations on multiple wait handles including a named synchronization primitive are not supported on this platform.");
        if (action == Action.Close)
            Close(mutex);
        return action == Action.Take ? Take(mutex, milliseconds) : action == Action.Release ? Release(mutex) : 0;
    }

    [DllImport("pencil", EntryPoint = "pencil_open_named_mutex")]
    static extern int OpenShared(byte* name, Options options, nint* mutex);

    [DllImport("pencil", EntryPoint = "pencil_take_named_mutex")]
    static extern int Take(nint mutex, int milliseconds);

    [DllImport("pencil", EntryPoint = "pencil_release_named_mutex")]
    static extern int Release(nint mutex);

    [DllImport("pencil", EntryPoint = "pencil_close_named_mutex")]
    static extern void Close(nint mutex);
}

[Alias("System.Threading.Mutex")]
sealed class NamedMutexAlias
{
    [Replace]
    public static SafeWaitHandle CreateMutexCore(bool isOwned, string name, bool isForOneUser, out int error, out string? details)
    {
        details = null;
        NamedMutexes.Options options = NamedMutexes.Options.MayCreate | (isOwned ? NamedMutexes.Options.StartsOwned : 0);
        return NamedMutexes.Open(name, options | (isForOneUser ? NamedMutexes.Options.IsForOneUser : 0), out error);
    }

    [Replace]
    public static SafeWaitHandle OpenMutexCore(string name, bool isForOneUser, out int error, out string? details)
    {
        details = null;
        return NamedMutexes.Open(name, isForOneUser ? NamedMutexes.Options.IsForOneUser : 0, out error);
    }
}
