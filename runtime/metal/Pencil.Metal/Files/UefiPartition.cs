// The EFI partition as a file system.
using System;
using System.Collections.Generic;
using System.IO;

namespace Pencil.Metal;

/// <summary>The partition that UEFI loaded the kernel from, through the firmware's own driver.</summary>
public static class UefiPartition
{
    static UefiFolder? top;

    /// <summary>
    /// Gives its top folder, for <see cref="FileSystems.Mount"/>. Names ignore case, there are no links, and a file
    /// that is deleted is gone even if it is open. After <see cref="Uefi.ExitBootServices"/>, each use throws an
    /// <see cref="IOException"/>.
    /// </summary>
    /// <exception cref="PlatformNotSupportedException">This is a Multiboot kernel.</exception>
    /// <exception cref="IOException">The kernel came from no file system, or boot services have ended.</exception>
    public static FolderNode Open()
    {
        if (!Uefi.IsPresent)
            throw new PlatformNotSupportedException("UEFI did not start this kernel.");
        lock (Paths.Gate)
        {
            if (top is null)
            {
                UefiHandle volume = UefiHandle.OpenVolume();
                top = new UefiFolder(new UefiEntry(volume, !volume.IsVolumeReadOnly(), null, volume.GetInfo()));
            }
            return top;
        }
    }
}

/// <summary>
/// Where a file or a folder is, and what was last read of it. It is opened for each operation, so nothing is left
/// unwritten when the kernel ends.
/// </summary>
sealed class UefiEntry(UefiHandle volume, bool canWrite, UefiEntry? parent, UefiInfo info)
{
    public readonly bool CanWrite = canWrite;
    public UefiEntry? Parent = parent;
    public UefiInfo Info = info;
    public bool IsDeleted;

    string Path => Parent is null ? "\\" : Parent.PathOf(Info.Name);

    public string PathOf(string name) => Parent is null ? "\\" + name : Path + "\\" + name;

    public UefiEntry Child(UefiInfo child) => new(volume, CanWrite, this, child);

    public UefiHandle? TryOpen(string name, UefiOpenMode mode, ulong attributes = 0) =>
        volume.TryOpen(PathOf(name), mode, attributes);

    public UefiHandle Open(UefiOpenMode mode) => (IsDeleted ? null : volume.TryOpen(Path, mode, 0)) ??
        throw new IOException($"'{Path}' is no longer on the EFI partition.");

    public void Change(Func<UefiInfo, UefiInfo> change)
    {
        using UefiHandle handle = Open(UefiOpenMode.Write);
        handle.SetInfo(change(handle.GetInfo()));
        Info = handle.GetInfo();
    }
}

sealed class UefiFile(UefiEntry entry) : FileNode
{
    public UefiEntry Entry => entry;

    public override bool CanWrite => entry.CanWrite;

    public override long Length => entry.Info.Size;

    public override DateTime LastWriteTimeUtc
    {
        get => entry.Info.Modified;
        set => entry.Change(info => info with { Modified = value });
    }

    public override void Read(long offset, Span<byte> bytes)
    {
        using UefiHandle handle = entry.Open(UefiOpenMode.Read);
        handle.Read(offset, bytes);
    }

    public override void Write(long offset, ReadOnlySpan<byte> bytes)
    {
        if (offset > Length)
            SetLength(offset);
        using UefiHandle handle = entry.Open(UefiOpenMode.Write);
        handle.Write(offset, bytes);
        entry.Info = handle.GetInfo();
    }

    public override void SetLength(long length) =>
        entry.Change(info => info with { Size = length, Modified = DateTime.UtcNow });
}

sealed class UefiFolder(UefiEntry entry) : FolderNode
{
    // By the name as the partition spells it. Each file has one node, so that it can move while it is open.
    readonly Dictionary<string, FileSystemNode> known = [];

    UefiEntry Entry => entry;

    public override bool CanWrite => entry.CanWrite;

    public override DateTime LastWriteTimeUtc
    {
        get => entry.Info.Modified;
        set => entry.Change(info => info with { Modified = value });
    }

    public override FileSystemNode? Find(string name) =>
        IsName(name) ? NodeFor(entry.TryOpen(name, UefiOpenMode.Read)) : null;

    public override IEnumerable<string> List()
    {
        using UefiHandle handle = entry.Open(UefiOpenMode.Read);
        var names = new List<string>();
        while (handle.ReadEntry() is { } child)
            names.Add(child.Name);
        return names;
    }

    public override FileNode CreateFile(string name) => (FileNode)Create(name, 0);

    public override FolderNode CreateFolder(string name) => (FolderNode)Create(name, UefiInfo.FolderAttribute);

    public override void CreateLink(string name, string target) =>
        throw new IOException("The EFI partition cannot hold links.");

    public override void Delete(string name)
    {
        UefiEntry child = EntryOf(Find(name)!);
        child.Open(UefiOpenMode.Write).Delete();
        child.IsDeleted = true;
        known.Remove(child.Info.Name);
    }

    public override void Move(string name, FolderNode folder, string newName)
    {
        var target = (UefiFolder)folder;
        CheckName(newName);
        FileSystemNode node = Find(name)!;
        UefiEntry child = EntryOf(node);
        name = child.Info.Name;
        if (target.Find(newName) is { } present && present != node)
            target.Delete(newName);
        child.Change(info => info with { Name = target.Entry.PathOf(newName) });
        child.Parent = target.Entry;
        known.Remove(name);
        target.known[child.Info.Name] = node;
    }

    // The firmware drops the dots and spaces at a name's end, so one of those alone would be a folder above.
    static bool IsName(string name) => name.AsSpan().IndexOfAny("\\:*?\"<>|") < 0 && name.TrimEnd('.', ' ') != "";

    static void CheckName(string name)
    {
        if (!IsName(name))
            throw new IOException($"No file on the EFI partition can have the name '{name}'.");
    }

    static UefiEntry EntryOf(FileSystemNode node) => node is UefiFile file ? file.Entry : ((UefiFolder)node).Entry;

    FileSystemNode Create(string name, ulong attributes)
    {
        CheckName(name);
        return NodeFor(entry.TryOpen(name, UefiOpenMode.Create, attributes)) ??
            throw new IOException($"'{entry.PathOf(name)}' cannot be made on the EFI partition.");
    }

    // It closes the handle.
    FileSystemNode? NodeFor(UefiHandle? opened)
    {
        if (opened is null)
            return null;
        using UefiHandle handle = opened;
        UefiInfo info = handle.GetInfo();
        if (known.TryGetValue(info.Name, out FileSystemNode? node) && node is FolderNode == info.IsFolder)
        {
            EntryOf(node).Info = info;
            return node;
        }
        return known[info.Name] = info.IsFolder ? new UefiFolder(entry.Child(info)) : new UefiFile(entry.Child(info));
    }
}
