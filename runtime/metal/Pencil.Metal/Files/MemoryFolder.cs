// The file system in memory.
using System;
using System.Collections.Generic;
using System.IO;

namespace Pencil.Metal;

/// <summary>A folder in the heap. <see cref="FileSystems.Root"/> is one, and others can be mounted.</summary>
public sealed class MemoryFolder : FolderNode
{
    readonly Dictionary<string, FileSystemNode> nodes = [];

    /// <summary>It is empty.</summary>
    public MemoryFolder() => LastAccessTimeUtc = LastWriteTimeUtc = DateTime.UtcNow;

    /// <inheritdoc/>
    public override bool CanWrite => true;

    /// <summary>Puts any node here, such as a file of the kernel's own, in place of what has that name.</summary>
    /// <exception cref="ArgumentException">No file can have this name.</exception>
    public void Add(string name, FileSystemNode node)
    {
        ArgumentNullException.ThrowIfNull(name);
        ArgumentNullException.ThrowIfNull(node);
        if (!Paths.IsName(name))
            throw new ArgumentException($"No file can have the name '{name}'.", nameof(name));
        lock (Paths.Gate)
        {
            nodes[name] = node;
            LastWriteTimeUtc = DateTime.UtcNow;
        }
    }

    /// <summary>
    /// Unpacks a tar archive, in the ustar, GNU or pax format, with its links, permissions and times. Folders merge
    /// with those that are here, and anything else is replaced. Devices and pipes are left out.
    /// </summary>
    /// <exception cref="InvalidDataException">It is damaged, compressed or sparse. Nothing has changed.</exception>
    public void AddTar(Stream archive)
    {
        ArgumentNullException.ThrowIfNull(archive);
        MemoryFolder unpacked = TarArchive.Unpack(archive);
        lock (Paths.Gate)
            Merge(unpacked);
    }

    /// <inheritdoc/>
    public override FileSystemNode? Find(string name)
    {
        lock (Paths.Gate)
            return nodes.TryGetValue(name, out FileSystemNode? node) ? node : null;
    }

    /// <inheritdoc/>
    public override IEnumerable<string> List()
    {
        lock (Paths.Gate)
        {
            var names = new string[nodes.Count];
            nodes.Keys.CopyTo(names, 0);
            return names;
        }
    }

    /// <inheritdoc/>
    public override FileNode CreateFile(string name) => Added(name, new MemoryFile());

    /// <inheritdoc/>
    public override FolderNode CreateFolder(string name) => Added(name, new MemoryFolder());

    /// <inheritdoc/>
    public override void CreateLink(string name, string target) => Add(name, new MemoryLink(target));

    /// <inheritdoc/>
    public override void Delete(string name)
    {
        lock (Paths.Gate)
        {
            nodes.Remove(name);
            LastWriteTimeUtc = DateTime.UtcNow;
        }
    }

    /// <inheritdoc/>
    public override void Move(string name, FolderNode folder, string newName)
    {
        if (folder is not MemoryFolder target)
            throw new IOException($"'{name}' cannot move from memory to another file system.");
        lock (Paths.Gate)
        {
            target.Add(newName, nodes[name]);
            if (target != this || newName != name)
                Delete(name);
        }
    }

    T Added<T>(string name, T node) where T : FileSystemNode
    {
        Add(name, node);
        return node;
    }

    void Merge(MemoryFolder other)
    {
        foreach ((string name, FileSystemNode node) in other.nodes)
        {
            if (node is MemoryFolder added && Find(name) is MemoryFolder present)
                present.Merge(added);
            else
                Add(name, node);
        }
    }
}

sealed class MemoryLink : LinkNode
{
    public MemoryLink(string target) : base(target) => LastAccessTimeUtc = LastWriteTimeUtc = DateTime.UtcNow;

    public override bool CanWrite => true;
}

/// <summary>It lies in blocks, so that it grows without copying, and its holes take no room.</summary>
sealed class MemoryFile : FileNode
{
    const int BlockSize = 1 << 16;

    // By number. What a block lacks of its full size is zeros, and so is all past the file's end.
    readonly Dictionary<long, byte[]> blocks = [];
    long length;

    public MemoryFile() => LastAccessTimeUtc = LastWriteTimeUtc = DateTime.UtcNow;

    public override bool CanWrite => true;

    public override long Length => length;

    public override void Read(long offset, Span<byte> bytes)
    {
        for (int count; !bytes.IsEmpty; offset += count, bytes = bytes[count..])
        {
            int start = (int)(offset % BlockSize);
            count = Math.Min(bytes.Length, BlockSize - start);
            ReadOnlySpan<byte> stored = Block(offset);
            stored = stored[Math.Min(start, stored.Length)..Math.Min(start + count, stored.Length)];
            stored.CopyTo(bytes);
            bytes[stored.Length..count].Clear();
        }
        // As Linux does by default, only the first read after a change is noted.
        if (LastAccessTimeUtc <= LastWriteTimeUtc)
            LastAccessTimeUtc = DateTime.UtcNow;
    }

    public override void Write(long offset, ReadOnlySpan<byte> bytes)
    {
        LastWriteTimeUtc = DateTime.UtcNow;
        for (int count; !bytes.IsEmpty; offset += count, bytes = bytes[count..])
        {
            int start = (int)(offset % BlockSize);
            count = Math.Min(bytes.Length, BlockSize - start);
            byte[] block = Block(offset);
            if (block.Length < start + count)
            {
                Array.Resize(ref block, Math.Clamp(2 * block.Length, start + count, BlockSize));
                blocks[offset / BlockSize] = block;
            }
            bytes[..count].CopyTo(block.AsSpan(start));
            length = Math.Max(length, offset + count);
        }
    }

    public override void SetLength(long newLength)
    {
        if (newLength < length)
        {
            byte[] last = Block(newLength);
            last.AsSpan(Math.Min((int)(newLength % BlockSize), last.Length)).Clear();
            foreach (long number in blocks.Keys)
            {
                if (number * BlockSize >= newLength)
                    blocks.Remove(number);
            }
        }
        length = newLength;
        LastWriteTimeUtc = DateTime.UtcNow;
    }

    byte[] Block(long offset) => blocks.TryGetValue(offset / BlockSize, out byte[]? block) ? block : [];
}
