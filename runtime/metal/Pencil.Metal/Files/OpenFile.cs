// An open file: its position, what it may do, and its lock.
using System;
using System.Collections.Generic;
using System.IO;

namespace Pencil.Metal;

/// <summary>What all nodes for one file share. A file system may make a new node at each look.</summary>
sealed class Identity
{
    static long count;

    public readonly long Number = ++count;
    public int SharedLockCount, ExclusiveLockCount;

    public static Identity Of(Place place) => place.Node!.Identity ??= OpenFile.IdentityAt(place) ?? new Identity();
}

/// <summary>Interop.Sys.LockOperations</summary>
enum FileLock
{
    Shared = 1,
    Exclusive = 2,
    WithoutWaiting = 4,
    None = 8,
}

/// <summary>The callers of all but <see cref="Close"/> hold <see cref="Paths.Gate"/>.</summary>
sealed class OpenFile : Descriptor
{
    static readonly List<OpenFile> all = [];

    readonly FileAccess access;
    readonly bool writesThrough;
    string? path;
    FileLock held = FileLock.None;

    public readonly FileSystemNode Node;
    public readonly Identity Identity;
    public readonly long Device;
    public long Position;

    public OpenFile(Place place, FileAccess access, bool writesThrough)
    {
        (Node, Identity, Device, path) = (place.Node!, Identity.Of(place), place.Device, place.Path);
        (this.access, this.writesThrough) = (access, writesThrough);
        all.Add(this);
    }

    public long Length => Node is FileNode file ? file.Length : 0;

    FileNode? Writable => (access & FileAccess.Write) != 0 ? Node as FileNode : null;

    public static Identity? IdentityAt(Place place)
    {
        foreach (OpenFile file in all)
        {
            if (file.path == place.Path && file.Device == place.Device)
                return file.Identity;
        }
        return null;
    }

    /// <inheritdoc cref="Paths.AfterMove"/>
    public static void NoteMove(string from, string? to)
    {
        foreach (OpenFile file in all)
            file.path = Paths.AfterMove(file.path, from, to);
    }

    public Errno Read(long offset, Span<byte> bytes, out int count)
    {
        count = 0;
        if ((access & FileAccess.Read) == 0)
            return Errno.EBADF;
        if (Node is not FileNode file)
            return Errno.EISDIR;
        count = (int)Math.Clamp(file.Length - offset, 0, bytes.Length);
        if (count > 0)
            file.Read(offset, bytes[..count]);
        return Errno.None;
    }

    public Errno Write(long offset, ReadOnlySpan<byte> bytes)
    {
        if (Writable is not { } file)
            return Errno.EBADF;
        if (offset > long.MaxValue - bytes.Length)
            return Errno.EINVAL;
        try
        {
            if (!bytes.IsEmpty)
                file.Write(offset, bytes);
        }
        catch (OutOfMemoryException) when (file is MemoryFile)
        {
            return Errno.ENOSPC;
        }
        return writesThrough ? Flush() : Errno.None;
    }

    public Errno SetLength(long length)
    {
        if (Writable is not { } file || length < 0)
            return Errno.EINVAL;
        file.SetLength(length);
        return Errno.None;
    }

    public Errno Flush()
    {
        Writable?.Flush();
        return Errno.None;
    }

    /// <summary>It never waits, since the class library never asks it to.</summary>
    public Errno Lock(FileLock wanted)
    {
        Count(-1);
        bool isRefused = wanted != FileLock.None &&
            (Identity.ExclusiveLockCount > 0 || (wanted == FileLock.Exclusive && Identity.SharedLockCount > 0));
        held = isRefused ? FileLock.None : wanted;
        Count(1);
        return isRefused ? Errno.EAGAIN : Errno.None;
    }

    public override void Close()
    {
        lock (Paths.Gate)
        {
            Lock(FileLock.None);
            all.RemoveAt(all.FindIndex(file => file == this));
            Flush();
        }
    }

    void Count(int change)
    {
        if (held == FileLock.Shared)
            Identity.SharedLockCount += change;
        if (held == FileLock.Exclusive)
            Identity.ExclusiveLockCount += change;
    }
}
