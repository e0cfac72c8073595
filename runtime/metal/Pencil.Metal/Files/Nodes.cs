// What a kernel derives from to make a file system of its own.
using System;
using System.Collections.Generic;
using System.IO;

namespace Pencil.Metal;

/// <summary>
/// A file, a folder or a symbolic link. Calls from <c>System.IO</c> come one at a time, whichever threads make them,
/// and what a node throws reaches the program as it is.
/// </summary>
public abstract class FileSystemNode
{
    private protected FileSystemNode(UnixFileMode mode) => this.mode = mode;

    UnixFileMode mode;

    /// <summary>Unless this is overridden, any change fails as it does on a read-only file system.</summary>
    public virtual bool CanWrite => false;

    /// <summary>The permissions. They are kept and shown, but a kernel is root, so they forbid nothing.</summary>
    public virtual UnixFileMode Mode { get => mode; set => mode = value; }

    /// <summary>When the contents last changed. The node itself keeps it up to date.</summary>
    public virtual DateTime LastWriteTimeUtc { get; set; } = DateTime.UnixEpoch;

    /// <summary>When the contents were last read. The node itself keeps it up to date.</summary>
    public virtual DateTime LastAccessTimeUtc { get; set; } = DateTime.UnixEpoch;

    internal Identity? Identity;

    private protected NotSupportedException Lacks(string member) => new($"{GetType().Name} does not have {member}.");
}

/// <summary>A file. One that can be read needs only <see cref="Length"/> and <see cref="Read"/>.</summary>
public abstract class FileNode() : FileSystemNode((UnixFileMode)0b110_100_100)
{
    /// <summary>In bytes.</summary>
    public abstract long Length { get; }

    /// <summary>Fills the span from this offset on. It is never empty, and never reaches past the file's end.</summary>
    public abstract void Read(long offset, Span<byte> bytes);

    /// <summary>Writes all the bytes. The file grows as needed, and a gap before them reads as zeros.</summary>
    public virtual void Write(long offset, ReadOnlySpan<byte> bytes) => throw Lacks(nameof(Write));

    /// <summary>Cuts the file short, or adds zeros.</summary>
    public virtual void SetLength(long length) => throw Lacks(nameof(SetLength));

    /// <summary>Called for <c>FileStream.Flush(true)</c>, and when a handle that could write is closed.</summary>
    public virtual void Flush() { }
}

/// <summary>
/// A folder. One that can be read needs only <see cref="Find"/> and <see cref="List"/>. A name is never empty,
/// <c>.</c> or <c>..</c>, has no slash, and takes at most 255 bytes of UTF-8.
/// </summary>
public abstract class FolderNode() : FileSystemNode((UnixFileMode)0b111_101_101)
{
    /// <summary>What has this name, or null. It may be a new object each time.</summary>
    public abstract FileSystemNode? Find(string name);

    /// <summary>The names in the folder, in any order.</summary>
    public abstract IEnumerable<string> List();

    /// <summary>Makes an empty file. The name is free.</summary>
    public virtual FileNode CreateFile(string name) => throw Lacks(nameof(CreateFile));

    /// <summary>Makes an empty folder. The name is free.</summary>
    public virtual FolderNode CreateFolder(string name) => throw Lacks(nameof(CreateFolder));

    /// <summary>Makes a symbolic link. The name is free.</summary>
    public virtual void CreateLink(string name, string target) => throw Lacks(nameof(CreateLink));

    /// <summary>Removes a file, a link or an empty folder, which is there. A file may still be open.</summary>
    public virtual void Delete(string name) => throw Lacks(nameof(Delete));

    /// <summary>
    /// Moves what has this name to a folder of the same mount, perhaps this one. If the new name is taken, it is by a
    /// file, a link or an empty folder, which must give way.
    /// </summary>
    public virtual void Move(string name, FolderNode folder, string newName) => throw Lacks(nameof(Move));
}

/// <summary>A symbolic link.</summary>
/// <param name="target">A path, from the root or from the link's folder.</param>
public class LinkNode(string target) : FileSystemNode((UnixFileMode)0b111_111_111)
{
    /// <summary>Where it leads.</summary>
    public string Target { get; } = target ?? throw new ArgumentNullException(nameof(target));
}
