// The class library's calls for the kind, size, permissions and times of files.
using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;

namespace Pencil.Metal;

static unsafe partial class SystemNative
{
    // Linux's, as the top bits of a mode and as the kind of a folder's entry.
    enum NodeKind
    {
        Folder = 4,
        File = 8,
        Link = 10,
        Socket = 12,
    }

    const int KindShift = 12;

    // Interop.Sys.TimeSpec
    struct Time
    {
        public long Seconds, Nanoseconds;

        public Time(DateTime time)
        {
            Seconds = time.Ticks / TimeSpan.TicksPerSecond - DateTime.UnixEpoch.Ticks / TimeSpan.TicksPerSecond;
            Nanoseconds = time.Ticks % TimeSpan.TicksPerSecond * TimeSpan.NanosecondsPerTick;
        }

        public readonly DateTime Value =>
            DateTime.UnixEpoch.AddTicks(Seconds * TimeSpan.TicksPerSecond + Nanoseconds / TimeSpan.NanosecondsPerTick);
    }

    // Interop.Sys.FileStatus. As on Linux there is no time of birth, so the class library takes the earlier of
    // Modified and Changed for it.
    [StructLayout(LayoutKind.Sequential)]
    struct FileStatus
    {
        public int Flags, Mode, UserId, GroupId;
        public long Size;
        public Time Accessed, Modified, Changed, Born;
        public long Device, SpecialDevice, Inode;
        public int UserFlags;
    }

    static NodeKind KindOf(FileSystemNode? node) =>
        node is FolderNode ? NodeKind.Folder : node is LinkNode ? NodeKind.Link : NodeKind.File;

    static Errno Describe(FileSystemNode node, Identity identity, long device, FileStatus* status)
    {
        *status = new FileStatus
        {
            Mode = (int)KindOf(node) << KindShift | ((int)node.Mode & (1 << KindShift) - 1),
            Size = node is FileNode file ? file.Length
                : node is LinkNode link ? Encoding.UTF8.GetByteCount(link.Target) : 0,
            Accessed = new(node.LastAccessTimeUtc),
            Modified = new(node.LastWriteTimeUtc),
            Changed = new(DateTime.UtcNow),
            Device = device,
            Inode = identity.Number,
        };
        return Errno.None;
    }

    static int Stat(byte* path, FileStatus* status) =>
        WithPlace(path, true, place => Describe(place.Node!, Identity.Of(place), place.Device, status));

    static int LStat(byte* path, FileStatus* status) =>
        WithPlace(path, false, place => Describe(place.Node!, Identity.Of(place), place.Device, status));

    static int FStat(nint number, FileStatus* status)
    {
        if (Descriptors.Find(number) is null or OpenFile)
            return WithFile(number, file => Describe(file.Node, file.Identity, file.Device, status));
        *status = new FileStatus { Mode = (int)NodeKind.Socket << KindShift };
        return 0;
    }

    static int Access(byte* path, int wanted)
    {
        const int Execute = 1, Write = 2;
        const UnixFileMode Executable = (UnixFileMode)0b001_001_001;
        return WithPlace(path, true, place =>
            (wanted & Write) != 0 && !place.Node!.CanWrite ? Errno.EROFS
            : (wanted & Execute) != 0 && place.Node is FileNode { Mode: var mode } && (mode & Executable) == 0
                ? Errno.EACCES : Errno.None);
    }

    static Errno SetMode(FileSystemNode node, int mode)
    {
        if (!node.CanWrite)
            return Errno.EROFS;
        node.Mode = (UnixFileMode)(mode & (1 << KindShift) - 1);
        return Errno.None;
    }

    static int ChMod(byte* path, int mode) => WithPlace(path, true, place => SetMode(place.Node!, mode));

    static int FChMod(nint number, int mode) => WithFile(number, file => SetMode(file.Node, mode));

    static Errno SetTimes(FileSystemNode node, Time* times)
    {
        if (!node.CanWrite)
            return Errno.EROFS;
        node.LastAccessTimeUtc = times[0].Value;
        node.LastWriteTimeUtc = times[1].Value;
        return Errno.None;
    }

    static int UTimensat(byte* path, Time* times) => WithPlace(path, false, place => SetTimes(place.Node!, times));

    static int FUTimens(nint number, Time* times) => WithFile(number, file => SetTimes(file.Node, times));

    // As on Linux, no flag hides a file. The class library asks first, so it never tries to set one.
    static int CanGetHiddenFlag() => 0;

    static int LChflagsCanSetHiddenFlag() => 0;

    static int LChflags(byte* path, uint flags) => Errors.Result(Errno.ENOTSUP);

    static int FChflags(nint number, uint flags) => Errors.Result(Errno.ENOTSUP);

    // There are no special files. System.Formats.Tar asks for these.
    static int MkFifo(byte* path, uint mode) => Errors.Result(Errno.EPERM);

    static int MkNod(byte* path, uint mode, uint major, uint minor) => Errors.Result(Errno.EPERM);

    static void GetDeviceIdentifiers(ulong device, uint* major, uint* minor) => *major = *minor = 0;
}
