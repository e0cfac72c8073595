// The class library's calls that list folders, and make, move and remove the names in them.
using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Pencil.Metal;

static unsafe partial class SystemNative
{
    // Interop.Sys.DirectoryEntry
    struct FolderEntry
    {
        public byte* Name;
        public int NameLength;
        public NodeKind Kind;
    }

    // A folder as it was when it was opened.
    sealed class Listing(List<Place> children) : Descriptor
    {
        int next = -2;
        byte[] name = []; // The class library points into it until its next call. Objects never move.

        public bool TryTake(FolderEntry* entry)
        {
            if (next == children.Count)
                return false;
            name = Encoding.UTF8.GetBytes(next == -2 ? "." : next == -1 ? ".." : children[next].Name);
            NodeKind kind = next < 0 ? NodeKind.Folder : KindOf(children[next].Node);
            *entry = new() { Name = (byte*)Unsafe.AsPointer(ref name[0]), NameLength = name.Length, Kind = kind };
            next++;
            return true;
        }

        public override void Close() { }
    }

    static int WithPlace(byte* path, bool followsLink, Func<Place, Errno> action)
    {
        lock (Paths.Gate)
        {
            Errno error = Paths.Find(Text(path), followsLink, out Place place);
            return Errors.Result(error == Errno.None ? action(place) : error);
        }
    }

    // Fills in the six letters that stand before a pattern's suffix.
    static string RandomName(byte* pattern, int suffixLength)
    {
        ReadOnlySpan<byte> letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"u8;
        int end = MemoryMarshal.CreateReadOnlySpanFromNullTerminated(pattern).Length - suffixLength;
        for (int i = end - 6; i < end; i++)
            pattern[i] = letters[Random.Shared.Next(letters.Length)];
        return Text(pattern);
    }

    static nint OpenDir(byte* path)
    {
        int number = 0;
        WithPlace(path, true, place =>
        {
            if (place.Node is not FolderNode)
                return Errno.ENOTDIR;
            number = Descriptors.Add(new Listing(Paths.Children(place)));
            return Errno.None;
        });
        return number;
    }

    // Gives 0, an errno, or -1 after the last entry.
    static int ReadDir(nint number, FolderEntry* entry) =>
        Descriptors.Find(number) is not Listing listing ? (int)Errno.EBADF : listing.TryTake(entry) ? 0 : -1;

    static int CloseDir(nint number) => Close(number);

    static byte* GetCwd(byte* buffer, int size)
    {
        Errno error = Paths.CurrentFolder is not { } folder ? Errno.ENOENT
            : TryStore(folder, buffer, size) ? Errno.None : Errno.ERANGE;
        return Errors.Result(error) == 0 ? buffer : null;
    }

    static int ChDir(byte* path) => WithPlace(path, true, place =>
    {
        if (place.Node is not FolderNode)
            return Errno.ENOTDIR;
        Paths.CurrentFolder = place.Path;
        return Errno.None;
    });

    static int GetAllMountPoints(delegate* unmanaged<void*, byte*, void> found, void* context)
    {
        var paths = new List<string> { "/" };
        lock (Paths.Gate)
            Paths.Mounts.ForEach(mount => paths.Add(mount.Path));
        foreach (string path in paths)
        {
            fixed (byte* text = Encoding.UTF8.GetBytes(path + '\0'))
                found(context, text);
        }
        return 0;
    }

    static Errno Create(string path, bool isFolder, Action<FolderNode, string> create)
    {
        lock (Paths.Gate)
        {
            Errno error = Paths.FindFree(path, isFolder, out Place place);
            if (error == Errno.None)
                create(place.Folder, place.Name);
            return error;
        }
    }

    static Errno CreateFolder(string path, UnixFileMode mode) =>
        Create(path, true, (folder, name) => folder.CreateFolder(name).Mode = mode & ~Withheld);

    static int MkDir(byte* path, UnixFileMode mode) => Errors.Result(CreateFolder(Text(path), mode));

    static byte* MkdTemp(byte* pattern)
    {
        Errno error;
        do
            error = CreateFolder(RandomName(pattern, 0), (UnixFileMode)0b111_000_000);
        while (error == Errno.EEXIST);
        return Errors.Result(error) == 0 ? pattern : null;
    }

    static int SymLink(byte* target, byte* path) =>
        Errors.Result(Create(Text(path), false, (folder, name) => folder.CreateLink(name, Text(target))));

    static int ReadLink(byte* path, byte* buffer, int size)
    {
        byte[] target = [];
        int result = WithPlace(path, false, place =>
        {
            if (place.Node is not LinkNode link)
                return Errno.EINVAL;
            target = Encoding.UTF8.GetBytes(link.Target);
            return Errno.None;
        });
        size = Math.Min(size, target.Length);
        target.AsSpan(0, size).CopyTo(new Span<byte>(buffer, size));
        return result < 0 ? result : size;
    }

    // Only the file system in memory has hard links. Elsewhere the class library falls back on a copy.
    static int Link(byte* from, byte* to) => WithPlace(from, false, source =>
    {
        Errno error = Paths.FindFree(Text(to), false, out Place target);
        if (error != Errno.None || source.Device != target.Device)
            return error != Errno.None ? error : Errno.EXDEV;
        if (source.Node is FolderNode || target.Folder is not MemoryFolder folder)
            return Errno.EPERM;
        folder.Add(target.Name, source.Node!);
        return Errno.None;
    });

    static void NoteMove(string from, string? to)
    {
        OpenFile.NoteMove(from, to);
        Paths.CurrentFolder = Paths.AfterMove(Paths.CurrentFolder, from, to);
    }

    // Why a file, or a folder, cannot be taken from this place.
    static Errno CheckRemoval(Place place, bool isFolder) =>
        place.Node is FolderNode != isFolder ? (isFolder ? Errno.ENOTDIR : Errno.EISDIR)
        : place.Parent is null || Paths.MountAt(place.Path) is not null ? Errno.EBUSY
        : !place.Folder.CanWrite ? Errno.EROFS
        : isFolder && Paths.Children(place).Count > 0 ? Errno.ENOTEMPTY : Errno.None;

    static Errno Remove(string path, bool isFolder)
    {
        lock (Paths.Gate)
        {
            Errno error = Paths.ResolveEntry(path, out Place place);
            error = error != Errno.None ? error
                : place.Node is null ? Errno.ENOENT
                : place.Node is not FolderNode && path.EndsWith('/') ? Errno.ENOTDIR : CheckRemoval(place, isFolder);
            if (error == Errno.None)
            {
                place.Folder.Delete(place.Name);
                NoteMove(place.Path, null);
            }
            return error;
        }
    }

    static int Unlink(byte* path) => Errors.Result(Remove(Text(path), isFolder: false));

    static int RmDir(byte* path) => Errors.Result(Remove(Text(path), isFolder: true));

    static int Rename(byte* from, byte* to)
    {
        lock (Paths.Gate)
            return Errors.Result(Move(Text(from), Text(to)));
    }

    // The checks come in Linux's order, which decides the exception.
    static Errno Move(string from, string to)
    {
        Errno error = Paths.ResolveEntry(from, out Place source);
        if (error != Errno.None || (error = Paths.ResolveEntry(to, out Place target)) != Errno.None)
            return error;
        bool isFolder = source.Node is FolderNode;
        error = source.Parent is null || target.Parent is null ? Errno.EBUSY
            : source.Parent.Device != target.Parent.Device ? Errno.EXDEV
            : !source.Folder.CanWrite || !target.Folder.CanWrite ? Errno.EROFS
            : source.Node is null ? Errno.ENOENT
            : !isFolder && (from.EndsWith('/') || to.EndsWith('/')) ? Errno.ENOTDIR
            : Paths.IsWithin(target.Parent.Path, source.Path) ? Errno.EINVAL
            : Paths.IsWithin(source.Parent.Path, target.Path) ? Errno.ENOTEMPTY
            : Paths.HoldsMount(source) ? Errno.EBUSY : Errno.None;
        if (error != Errno.None || source.Path == target.Path)
            return error;
        // Two hard links stay as they are. But a file system that ignores case finds the source under its new name.
        bool isSame = target.Node == source.Node;
        if (isSame && source.Folder is MemoryFolder)
            return Errno.None;
        if (target.Node is not null && !isSame && (error = CheckRemoval(target, isFolder)) != Errno.None)
            return error;
        source.Folder.Move(source.Name, target.Folder, target.Name);
        NoteMove(target.Path, null);
        NoteMove(source.Path, target.Path);
        return Errno.None;
    }
}
