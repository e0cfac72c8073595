// The class library's calls that open files, and move their bytes.
using System;
using System.IO;

namespace Pencil.Metal;

static unsafe partial class SystemNative
{
    // Interop.Sys.OpenFlags
    [Flags]
    enum OpenFlags
    {
        WriteOnly = 1,
        ReadWrite = 2,
        Create = 0x20,
        Exclusive = 0x40,
        Truncate = 0x80,
        Synchronous = 0x100,
        NoFollow = 0x200,
    }

    // The permissions that a new file or folder loses, as under the usual umask.
    const UnixFileMode Withheld = UnixFileMode.GroupWrite | UnixFileMode.OtherWrite;

    static nint Open(byte* path, OpenFlags flags, UnixFileMode mode) =>
        (nint)Errors.Result(TryOpen(Text(path), flags, mode, out int number), number);

    static Errno TryOpen(string path, OpenFlags flags, UnixFileMode mode, out int number)
    {
        number = -1;
        FileAccess access = (flags & OpenFlags.ReadWrite) != 0 ? FileAccess.ReadWrite
            : (flags & OpenFlags.WriteOnly) != 0 ? FileAccess.Write : FileAccess.Read;
        bool mayCreate = (flags & OpenFlags.Create) != 0, mustCreate = (flags & OpenFlags.Exclusive) != 0;
        lock (Paths.Gate)
        {
            if (mayCreate && path.EndsWith('/') && Paths.ResolveEntry(path, out _) == Errno.None)
                return Errno.EISDIR;
            Errno error = Paths.Resolve(path, !mustCreate && (flags & OpenFlags.NoFollow) == 0, out Place place);
            error = error != Errno.None ? error : place.Node switch
            {
                null when !mayCreate => Errno.ENOENT,
                null when place.MustBeFolder => Errno.EISDIR,
                null => place.Folder.CanWrite ? Errno.None : Errno.EROFS,
                _ when mustCreate => Errno.EEXIST,
                LinkNode => Errno.ELOOP,
                FolderNode when mayCreate || access != FileAccess.Read => Errno.EISDIR,
                { CanWrite: false } when access != FileAccess.Read => Errno.EROFS,
                _ => Errno.None,
            };
            if (error != Errno.None)
                return error;
            if (place.Node is null)
                (place.Node = place.Folder.CreateFile(place.Name)).Mode = mode & ~Withheld;
            else if ((flags & OpenFlags.Truncate) != 0 && access != FileAccess.Read)
                ((FileNode)place.Node).SetLength(0);
            number = Descriptors.Add(new OpenFile(place, access, (flags & OpenFlags.Synchronous) != 0));
            return Errno.None;
        }
    }

    static nint MksTemps(byte* pattern, int suffixLength)
    {
        const OpenFlags Flags = OpenFlags.ReadWrite | OpenFlags.Create | OpenFlags.Exclusive;
        const UnixFileMode Mode = UnixFileMode.UserRead | UnixFileMode.UserWrite;
        Errno error;
        int number;
        do
            error = TryOpen(RandomName(pattern, suffixLength), Flags, Mode, out number);
        while (error == Errno.EEXIST);
        return (nint)Errors.Result(error, number);
    }

    static int WithFile(nint number, Func<OpenFile, Errno> action)
    {
        lock (Paths.Gate)
            return Errors.Result(Descriptors.Find(number) is OpenFile file ? action(file) : Errno.EBADF);
    }

    // A null offset is the file's own position, which then moves on.
    static long Transfer(nint number, ByteRange* ranges, int rangeCount, long? offset, bool writes)
    {
        if (Descriptors.Find(number) is not OpenFile file)
            return Errors.Result(Errno.EBADF);
        lock (Paths.Gate)
        {
            long start = offset ?? file.Position, total = 0;
            Errno error = Errno.None;
            for (int i = 0; i < rangeCount && error == Errno.None; i++)
            {
                Span<byte> bytes = ranges[i].Span;
                int count = bytes.Length;
                error = writes ? file.Write(start + total, bytes) : file.Read(start + total, bytes, out count);
                total += error == Errno.None ? count : 0;
            }
            if (offset is null)
                file.Position += total;
            return total > 0 ? total : Errors.Result(error);
        }
    }

    static int Transfer(nint number, ByteRange range, long? offset, bool writes) =>
        (int)Transfer(number, &range, 1, offset, writes);

    static int Read(nint number, byte* bytes, int count) => Transfer(number, new(bytes, count), null, false);

    static int Write(nint number, byte* bytes, int count) => Transfer(number, new(bytes, count), null, true);

    static int PRead(nint number, byte* bytes, int count, long offset) =>
        Transfer(number, new(bytes, count), offset, false);

    static int PWrite(nint number, byte* bytes, int count, long offset) =>
        Transfer(number, new(bytes, count), offset, true);

    static long PReadV(nint number, ByteRange* ranges, int count, long offset) =>
        Transfer(number, ranges, count, offset, false);

    static long PWriteV(nint number, ByteRange* ranges, int count, long offset) =>
        Transfer(number, ranges, count, offset, true);

    static long LSeek(nint number, long offset, SeekOrigin origin)
    {
        if (Descriptors.Find(number) is not OpenFile file)
            return Errors.Result(Errno.EBADF);
        lock (Paths.Gate)
        {
            offset += origin == SeekOrigin.Begin ? 0 : origin == SeekOrigin.Current ? file.Position : file.Length;
            return offset < 0 ? Errors.Result(Errno.EINVAL) : file.Position = offset;
        }
    }

    static int FTruncate(nint number, long length) => WithFile(number, file => file.SetLength(length));

    static int FSync(nint number) => WithFile(number, file => file.Flush());

    static int FLock(nint number, FileLock wanted) =>
        WithFile(number, file => file.Lock(wanted & ~FileLock.WithoutWaiting));

    // These locks keep out only other processes.
    static int LockFileRegion(nint number, long offset, long length, short kind) => WithFile(number, _ => Errno.None);

    // The class library takes both as hints.
    static int FAllocate(nint number, long offset, long length) => Errors.Result(Errno.ENOTSUP);

    static int PosixFAdvise(nint number, long offset, long length, int advice) => 0;

    // That of Linux's tmpfs. The class library asks only to learn whether locks work.
    static uint GetFileSystemType(nint number) => 0x01021994;

    static int CopyFile(nint from, nint to, long expectedLength) => WithFile(to, target =>
    {
        if (Descriptors.Find(from) is not OpenFile source)
            return Errno.EBADF;
        var block = new byte[Math.Clamp(expectedLength, 512, 1 << 16)];
        DateTime accessed = source.Node.LastAccessTimeUtc;
        int count = -1;
        for (long offset = 0; count != 0; offset += count)
        {
            Errno error = source.Read(offset, block, out count);
            if (error != Errno.None || (error = target.Write(offset, block.AsSpan(0, count))) != Errno.None)
                return error;
        }
        target.Node.LastAccessTimeUtc = accessed;
        target.Node.LastWriteTimeUtc = source.Node.LastWriteTimeUtc;
        target.Node.Mode = source.Node.Mode & (UnixFileMode)0b111_111_111;
        return Errno.None;
    });
}
