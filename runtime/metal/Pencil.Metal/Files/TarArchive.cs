// Unpacks a tar archive into memory. System.Formats.Tar takes some kinds of damage for the archive's end, and would add
// its size to the kernel.
using System;
using System.Buffers.Text;
using System.Collections.Generic;
using System.IO;
using System.Text;

namespace Pencil.Metal;

sealed class TarArchive(Stream stream)
{
    const int BlockSize = 512, LargestExtension = 1 << 20;

    // The fields of a header.
    static Range Name => 0..100;
    static Range Mode => 100..108;
    static Range Size => 124..136;
    static Range Time => 136..148;
    static Range Checksum => 148..156;
    static Index Kind => 156;
    static Range LinkTarget => 157..257;
    static Range Magic => 257..263;
    static Range Prefix => 345..500;

    readonly MemoryFolder top = new();
    readonly byte[] header = new byte[BlockSize], buffer = new byte[1 << 16];

    // What pax and GNU headers have said about all entries from here on, and about the next one.
    readonly Dictionary<string, string> standing = [], pending = [];

    // What is put in a folder changes its time, so these are set at the end.
    readonly List<FileSystemNode> nodes = [];
    readonly List<DateTime> times = [];

    long position, headerPosition;

    public static MemoryFolder Unpack(Stream stream)
    {
        var archive = new TarArchive(stream);
        while (archive.ReadHeader())
            archive.ReadEntry();
        for (int i = 0; i < archive.nodes.Count; i++)
            archive.nodes[i].LastWriteTimeUtc = archive.times[i];
        return archive.top;
    }

    InvalidDataException Refusal(string why) =>
        new($"The tar archive cannot be unpacked: {why}, at byte {headerPosition}.");

    static string Text(ReadOnlySpan<byte> field) =>
        Encoding.UTF8.GetString(field.IndexOf((byte)0) is >= 0 and int end ? field[..end] : field);

    bool ReadHeader()
    {
        headerPosition = position;
        int count = stream.ReadAtLeast(header, BlockSize, throwOnEndOfStream: false);
        position += count;
        if (count == BlockSize && !header.AsSpan().ContainsAnyExcept((byte)0))
        {
            // The end is two such blocks, of which some writers leave out the second.
            stream.ReadAtLeast(header, BlockSize, throwOnEndOfStream: false);
            if (pending.Count > 0 || header.AsSpan().ContainsAnyExcept((byte)0))
                throw Refusal("a header is all zeros");
            return false;
        }
        if (count == BlockSize && HasRightChecksum())
            return true;
        // The first bytes of gzip, bzip2, xz and zstd.
        bool isCompressed = header is [0x1f, 0x8b, ..] or [0x42, 0x5a, 0x68, ..] or [0xfd, 0x37, 0x7a, ..]
            or [0x28, 0xb5, 0x2f, ..];
        throw Refusal(headerPosition == 0 && isCompressed ? "it is compressed"
            : count < BlockSize ? "it ends too early" : "a header has the wrong checksum");
    }

    // The sum counts its own field as spaces. Old writers summed signed bytes.
    bool HasRightChecksum()
    {
        long sum = 0, signedSum = 0;
        for (int i = 0; i < BlockSize; i++)
        {
            byte value = i >= Checksum.Start.Value && i < Checksum.End.Value ? (byte)' ' : header[i];
            sum += value;
            signedSum += (sbyte)value;
        }
        return Octal(header.AsSpan(Checksum)) is { } stated && (stated == sum || stated == signedSum);
    }

    static long? Octal(ReadOnlySpan<byte> field)
    {
        long value = 0;
        foreach (char digit in Text(field).Trim(' '))
        {
            if (digit is < '0' or > '7')
                return null;
            value = value * 8 + digit - '0';
        }
        return value;
    }

    // GNU writes what octal cannot hold in base 256, with the top bit set and the next one as the sign.
    long Number(Range range)
    {
        ReadOnlySpan<byte> field = header.AsSpan(range);
        if (field[0] < 0x80)
            return Octal(field) ?? throw Refusal("a header has a number that is not octal");
        long value = (sbyte)(field[0] << 1) >> 1;
        foreach (byte digit in field[1..])
            value = value << 8 >> 8 == value ? value << 8 | digit : throw Refusal("a header has too large a number");
        return value;
    }

    // An empty value undoes a standing one.
    string? Extended(string key) =>
        (pending.TryGetValue(key, out string? value) || standing.TryGetValue(key, out value)) && value != ""
            ? value : null;

    long Whole(string text) => long.TryParse(text, out long value) ? value : throw Refusal($"'{text}' is no number");

    void ReadEntry()
    {
        char kind = (char)header[Kind];
        if (kind is 'x' or 'g' or 'L' or 'K')
        {
            ReadExtension(kind);
            return;
        }
        string prefix = header.AsSpan(Magic).SequenceEqual("ustar\0"u8) ? Text(header.AsSpan(Prefix)) : "";
        string path = Extended("path") ?? (prefix == "" ? "" : prefix + "/") + Text(header.AsSpan(Name));
        string target = Extended("linkpath") ?? Text(header.AsSpan(LinkTarget));
        long size = Extended("size") is { } stated ? Whole(stated) : Number(Size);
        FileSystemNode? node = kind switch
        {
            'S' => throw Refusal($"'{path}' is a sparse file"),
            '1' => FindFile(target) ?? throw Refusal($"'{path}' is a hard link to '{target}', which is not there"),
            '2' => new MemoryLink(target),
            '3' or '4' or '6' or 'V' => null,
            '5' or 'D' => new MemoryFolder(),
            '0' or '\0' or '7' => path.EndsWith('/') ? new MemoryFolder() : new MemoryFile(),
            _ => throw Refusal($"'{path}' is of the unknown kind '{kind}'"),
        };
        // A link or a plain folder has no data, whatever its size says.
        if (kind is not ('1' or '2' or '5'))
            ReadData(size, node is MemoryFile file ? file : null);
        if (node is not null && Insert(path, node) is { } inserted && kind != '1')
        {
            if (inserted is not LinkNode)
                inserted.Mode = (UnixFileMode)(Number(Mode) & 0b111_111_111_111);
            nodes.Add(inserted);
            times.Add(ReadTime());
        }
        pending.Clear();
    }

    DateTime ReadTime()
    {
        string[]? parts = Extended("mtime")?.Split('.', 2);
        long seconds = parts is null ? Number(Time) : Whole(parts[0]);
        long ticks = parts is [_, string fraction] ? Whole(fraction.PadRight(7, '0')[..7]) : 0;
        Int128 total = DateTime.UnixEpoch.Ticks + (Int128)seconds * TimeSpan.TicksPerSecond +
            (parts is [['-', ..], _] ? -ticks : ticks);
        return new DateTime((long)Int128.Clamp(total, 0, DateTime.MaxValue.Ticks), DateTimeKind.Utc);
    }

    // Data is padded to whole blocks. A null file drops it.
    void ReadData(long size, MemoryFile? file)
    {
        if (size < 0)
            throw Refusal("a size is negative");
        for (long done = 0; done < size; done += buffer.Length)
        {
            int count = (int)Math.Min(size - done, buffer.Length), padded = (count + BlockSize - 1) & -BlockSize;
            if (stream.ReadAtLeast(buffer.AsSpan(0, padded), padded, throwOnEndOfStream: false) < padded)
                throw Refusal("it ends too early, within the entry");
            position += padded;
            file?.Write(done, buffer.AsSpan(0, count));
        }
    }

    void ReadExtension(char kind)
    {
        if (Number(Size) > LargestExtension)
            throw Refusal("an extended header takes more than 1 MB");
        var file = new MemoryFile();
        ReadData(Number(Size), file);
        Span<byte> data = new byte[file.Length];
        file.Read(0, data);
        if (kind is 'L' or 'K')
        {
            pending[kind == 'L' ? "path" : "linkpath"] = Text(data);
            return;
        }
        // Each record is "LENGTH KEY=VALUE\n", and the length counts all of that.
        for (int length; !data.IsEmpty; data = data[length..])
        {
            if (!Utf8Parser.TryParse(data, out length, out int digits) || length < digits + 3 || length > data.Length ||
                Encoding.UTF8.GetString(data[digits..length]) is not [' ', .. string record, '\n'] ||
                record.Split('=', 2) is not [string key, string value])
                throw Refusal("an extended header is damaged");
            if (key.StartsWith("GNU.sparse.", StringComparison.Ordinal))
                throw Refusal("it has a sparse file");
            (kind == 'g' ? standing : pending)[key] = value;
        }
    }

    List<string> Names(string path)
    {
        if (path.Length > Paths.LongestPath)
            throw Refusal($"a path takes more than {Paths.LongestPath} bytes");
        var names = new List<string>();
        foreach (string name in path.Split('/'))
        {
            if (name is not ("" or "."))
                names.Add(Paths.IsName(name) ? name : throw Refusal($"no file can have the path '{path}'"));
        }
        return names;
    }

    FileSystemNode? FindFile(string path)
    {
        FileSystemNode? node = top;
        foreach (string name in Names(path))
            node = (node as MemoryFolder)?.Find(name);
        return node is FolderNode ? null : node;
    }

    // Gives the node that is there afterwards, or null for the top folder.
    FileSystemNode? Insert(string path, FileSystemNode node)
    {
        List<string> names = Names(path);
        if (names.Count == 0)
            return node is FolderNode ? null : throw Refusal("a file has no name");
        MemoryFolder folder = top;
        for (int i = 0; i < names.Count - 1; i++)
        {
            folder = (folder.Find(names[i]) ?? folder.CreateFolder(names[i])) as MemoryFolder ??
                throw Refusal($"'{path}' lies in '{names[i]}', which is no folder");
        }
        if (node is FolderNode && folder.Find(names[^1]) is FolderNode present)
            return present;
        folder.Add(names[^1], node);
        return node;
    }
}
