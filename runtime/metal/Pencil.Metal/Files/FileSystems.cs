// How a kernel puts file systems under System.IO.
using System;
using System.IO;

namespace Pencil.Metal;

/// <summary>The file systems that <c>File</c>, <c>Directory</c> and the rest of <c>System.IO</c> see.</summary>
public static class FileSystems
{
    static MemoryFolder? root;

    /// <summary>
    /// What is at <c>/</c>, unless something is mounted over it. At first it has only <c>/tmp</c> and <c>/home</c>,
    /// which is the current folder.
    /// </summary>
    public static MemoryFolder Root
    {
        get
        {
            lock (Paths.Gate)
            {
                if (root is null)
                {
                    root = new MemoryFolder();
                    root.CreateFolder("home");
                    root.CreateFolder("tmp").Mode = (UnixFileMode)0b1_111_111_111;
                }
                return root;
            }
        }
    }

    /// <summary>
    /// Shows a folder at a path, over any folder that is there. The path need not exist. If this hides the current
    /// folder, the path becomes that.
    /// </summary>
    /// <exception cref="IOException">A file is in the way, or the folders above it cannot be made.</exception>
    public static void Mount(string path, FolderNode folder)
    {
        ArgumentNullException.ThrowIfNull(folder);
        path = Path.TrimEndingDirectorySeparator(Path.GetFullPath(path));
        lock (Paths.Gate)
        {
            Directory.CreateDirectory(Path.GetDirectoryName(path) ?? path);
            Errno error = Paths.Resolve(path, followsLink: true, out Place place);
            if (error == Errno.None && place.Node is FileNode)
                error = Errno.ENOTDIR;
            if (error != Errno.None)
                throw new IOException($"Nothing can be mounted at '{path}': {Errors.Text(error)}.");
            Paths.Mounts.Add(new Mount(place.Path, folder));
            if (Paths.CurrentFolder is { } current && Paths.IsWithin(current, place.Path))
                Paths.CurrentFolder = place.Path;
        }
    }

    /// <summary>Undoes the last <see cref="Mount"/> at a path. Files that are open stay so.</summary>
    /// <exception cref="IOException">Nothing is mounted there, or something is mounted below it.</exception>
    public static void Unmount(string path)
    {
        path = Path.GetFullPath(path);
        lock (Paths.Gate)
        {
            if (Paths.Resolve(path, followsLink: true, out Place place) != Errno.None ||
                Paths.MountAt(place.Path) is not { } mount)
                throw new IOException($"Nothing is mounted at '{path}'.");
            if (Paths.Mounts.FindLast(other => Paths.IsWithin(other.Path, mount.Path)) != mount)
                throw new IOException($"Something is still mounted below '{path}'.");
            Paths.Mounts.RemoveAt(Paths.Mounts.FindLastIndex(other => other == mount));
        }
    }
}
