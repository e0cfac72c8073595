// Finds the node that a path names, through mounts and symbolic links.
using System;
using System.Collections.Generic;
using System.Text;

namespace Pencil.Metal;

sealed class Mount(string path, FolderNode folder)
{
    static long count;

    public readonly string Path = path;
    public readonly FolderNode Folder = folder;

    /// <summary>That of <see cref="FileSystems.Root"/> is zero.</summary>
    public readonly long Device = ++count;
}

/// <summary>A name in a folder, and what has it, if anything. The root has no parent.</summary>
sealed class Place(Place? parent, string name, string path, FileSystemNode? node, long device)
{
    public readonly Place? Parent = parent;
    public readonly string Name = name;

    /// <summary>From the root, with no links.</summary>
    public readonly string Path = path;

    public readonly long Device = device;
    public FileSystemNode? Node = node;

    /// <summary>A slash came after the name, in the path or in a link.</summary>
    public bool MustBeFolder;

    public FolderNode Folder => (FolderNode)Parent!.Node!;
}

/// <summary>Its callers hold <see cref="Gate"/>.</summary>
static class Paths
{
    public const int LongestPath = 4095;
    const int LongestName = 255, MostLinks = 40;

    /// <summary>The one lock of all file systems and open files.</summary>
    public static readonly object Gate = new();

    /// <summary>The oldest first.</summary>
    public static readonly List<Mount> Mounts = [];

    /// <summary>Null once it has been deleted.</summary>
    public static string? CurrentFolder = "/home";

    public static bool IsName(string name) =>
        name is not ("" or "." or "..") && !name.Contains('/') && !name.Contains('\0') &&
        Encoding.UTF8.GetByteCount(name) <= LongestName;

    public static bool IsWithin(string path, string folder) =>
        path.StartsWith(folder, StringComparison.Ordinal) &&
        (path.Length == folder.Length || folder.Length == 1 || path[folder.Length] == '/');

    /// <summary>What a path becomes when `from` has moved, or has been deleted if `to` is null.</summary>
    public static string? AfterMove(string? path, string from, string? to) =>
        path is null || !IsWithin(path, from) ? path : to is null ? null : to + path[from.Length..];

    public static Mount? MountAt(string path)
    {
        for (int i = Mounts.Count; i-- > 0;)
        {
            if (Mounts[i].Path == path)
                return Mounts[i];
        }
        return null;
    }

    public static bool HoldsMount(Place place)
    {
        foreach (Mount mount in Mounts)
        {
            if (IsWithin(mount.Path, place.Path))
                return true;
        }
        return false;
    }

    /// <summary>All but the path's last name must exist.</summary>
    public static Errno Resolve(string path, bool followsLink, out Place place)
    {
        place = Top();
        if (Encoding.UTF8.GetByteCount(path) > LongestPath)
            return Errno.ENAMETOOLONG;
        if (path == "" || (path[0] != '/' && CurrentFolder is null))
            return Errno.ENOENT;
        int linkCount = 0;
        return Walk(ref place, path[0] == '/' ? path : CurrentFolder + "/" + path, followsLink, ref linkCount);
    }

    /// <summary>For what changes a folder's entry. A last link is not followed, even with a slash after it.</summary>
    public static Errno ResolveEntry(string path, out Place place) =>
        Resolve(path.TrimEnd('/') is { Length: > 0 } trimmed ? trimmed : path, followsLink: false, out place);

    /// <summary>The place has a node.</summary>
    public static Errno Find(string path, bool followsLink, out Place place)
    {
        Errno error = Resolve(path, followsLink, out place);
        return error == Errno.None && place.Node is null ? Errno.ENOENT : error;
    }

    /// <summary>The place is free, in a folder that can be written.</summary>
    public static Errno FindFree(string path, bool isFolder, out Place place)
    {
        Errno error = ResolveEntry(path, out place);
        return error != Errno.None ? error
            : place.Node is not null ? Errno.EEXIST
            : !isFolder && path.EndsWith('/') ? Errno.ENOENT
            : place.Folder.CanWrite ? Errno.None : Errno.EROFS;
    }

    /// <summary>What a folder holds, with what is mounted in it.</summary>
    public static List<Place> Children(Place folder)
    {
        var children = new List<Place>();
        foreach (string name in ((FolderNode)folder.Node!).List())
        {
            if (IsName(name) && Child(folder, name) is { Node: not null } child && MountAt(child.Path) is null)
                children.Add(child);
        }
        foreach (Mount mount in Mounts)
        {
            string name = mount.Path[(mount.Path.LastIndexOf('/') + 1)..];
            if (name != "" && mount.Path == Join(folder, name) && mount == MountAt(mount.Path))
                children.Add(Child(folder, name));
        }
        return children;
    }

    static string Join(Place folder, string name) => folder.Parent is null ? "/" + name : folder.Path + "/" + name;

    static Place Top() => MountAt("/") is { } mount
        ? new(null, "", "/", mount.Folder, mount.Device)
        : new(null, "", "/", FileSystems.Root, 0);

    static Place Child(Place folder, string name)
    {
        string path = Join(folder, name);
        return MountAt(path) is { } mount
            ? new(folder, name, path, mount.Folder, mount.Device)
            : new(folder, name, path, ((FolderNode)folder.Node!).Find(name), folder.Device);
    }

    static Errno Walk(ref Place place, string path, bool followsLastLink, ref int linkCount)
    {
        if (path.StartsWith('/'))
            place = Top();
        for (int start = 0, end; start < path.Length; start = end + 1)
        {
            end = path.IndexOf('/', start) is >= 0 and int slash ? slash : path.Length;
            string name = path[start..end];
            if (name == "")
                continue;
            if (place.Node is not FolderNode)
                return place.Node is null ? Errno.ENOENT : Errno.ENOTDIR;
            if (name is "." or "..")
            {
                place = name == "." ? place : place.Parent ?? place;
                continue;
            }
            if (!IsName(name))
                return Errno.ENAMETOOLONG;
            Place child = Child(place, name);
            if (child.Node is not LinkNode link || (end == path.Length && !followsLastLink))
                place = child;
            else if (++linkCount > MostLinks)
                return Errno.ELOOP;
            else if (Walk(ref place, link.Target, true, ref linkCount) is not Errno.None and Errno error)
                return error;
        }
        place.MustBeFolder |= path.EndsWith('/');
        return place.MustBeFolder && place.Node is FileNode ? Errno.ENOTDIR : Errno.None;
    }
}
