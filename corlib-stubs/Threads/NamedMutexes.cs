// A Mutex that has a name.
using System;
using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;
using Options = Pencil.NamedMutexes.Options;

namespace Pencil;

/// <summary>Mutexes that processes share, by runtime/linux/threads/named-mutexes.c.</summary>
static unsafe class NamedMutexes
{
    [Flags]
    public enum Options { MayCreate = 1, StartsOwned = 2, IsGlobal = 4, IsForOneUser = 8 }

    public enum Action { Take, TakeWithOthers, Release, Close, AbandonAll }

    /// <summary>Set when the first named mutex is opened, so that other programs carry none of this.</summary>
    public static delegate*<Action, nint, int, int> Act;

    // Win32's errors, from which the class library makes its exceptions.
    const int NotFound = 2, NotAMutex = 6, OutOfMemory = 8, EmptyName = 87, OpenFailed = 110, InvalidName = 123;
    const int AlreadyExists = 183, TooLong = 206;

    const int LongestName = 255;

    public static SafeWaitHandle Open(string? name, Options options, out int error, out string? details)
    {
        (error, details) = (0, null);
        if (string.IsNullOrEmpty(name))
            return Waitables.Create(Waitable.Mutex(options.HasFlag(Options.StartsOwned)));
        if (name.StartsWith(@"Global\", StringComparison.Ordinal))
            (name, options) = (name[@"Global\".Length..], options | Options.IsGlobal);
        else if (name.StartsWith(@"Local\", StringComparison.Ordinal))
            name = name[@"Local\".Length..];
        error = name.Length == 0 ? EmptyName
            : Encoding.UTF8.GetByteCount(name) > LongestName ? TooLong
            : name.AsSpan().ContainsAny('/', '\\') ? InvalidName : 0;
        if (error != 0)
            return new SafeWaitHandle();
        Act = &Perform;
        nint mutex = 0;
        int errno;
        fixed (byte* text = Encoding.UTF8.GetBytes(name + "\0"))
            errno = OpenShared(text, options, &mutex);
        error = Win32Error(errno, options);
        if (error == OpenFailed)
            details = "Its file under /tmp/.dotnet* cannot be used: " + Marshal.GetPInvokeErrorMessage(errno) + ".";
        return mutex == 0 ? new SafeWaitHandle() : Waitables.Create(new Waitable { Shared = mutex });
    }

    static int Win32Error(int errno, Options options)
    {
        const int ENOENT = 2, ENOMEM = 12, EEXIST = 17, ENFILE = 23, EMFILE = 24, EBADMSG = 74;
        return errno switch
        {
            0 => 0,
            ENOENT when !options.HasFlag(Options.MayCreate) => NotFound,
            EEXIST => AlreadyExists,
            ENOMEM or ENFILE or EMFILE => OutOfMemory,
            EBADMSG => NotAMutex,
            _ => OpenFailed,
        };
    }

    static int Perform(Action action, nint mutex, int milliseconds)
    {
        if (action == Action.TakeWithOthers)
        {
            throw new PlatformNotSupportedException("Wait operations on multiple wait handles including a named "
                + "synchronization primitive are not supported on this platform.");
        }
        if (action == Action.Close)
            Close(mutex);
        if (action == Action.AbandonAll)
            AbandonAll();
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

    [DllImport("pencil", EntryPoint = "pencil_abandon_named_mutexes")]
    static extern void AbandonAll();
}

[Alias("System.Threading.Mutex")]
sealed class NamedMutexAlias
{
    [Replace]
    public static SafeWaitHandle CreateMutexCore(
        bool isOwned, string name, bool isForOneUser, out int error, out string? details)
    {
        Options options = (isOwned ? Options.StartsOwned : 0) | (isForOneUser ? Options.IsForOneUser : 0);
        return NamedMutexes.Open(name, options | Options.MayCreate, out error, out details);
    }

    [Replace]
    public static SafeWaitHandle OpenMutexCore(string name, bool isForOneUser, out int error, out string? details) =>
        NamedMutexes.Open(name, isForOneUser ? Options.IsForOneUser : 0, out error, out details);
}
