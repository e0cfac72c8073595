// A driver for a virtio disk, and a file system that mounts the tar archive on that disk under System.IO.
//
// tar cf disk.tar docs
// pencil run --target multiboot --disk disk.tar examples/kernels/virtio-disk.cs
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading;
using Pencil.Metal;

Uefi.ExitBootServices();
var disk = new VirtioDisk();
Console.WriteLine($"The disk has {disk.Length >> 10} kB.");
FileSystems.Mount("/disk", TarFolder.Read(disk));

// From here on it is any C# program.
foreach (string path in Directory.GetFiles("/disk", "*", SearchOption.AllDirectories).Order(StringComparer.Ordinal))
{
    string[] lines = File.ReadAllLines(path);
    Console.WriteLine($"{path}: {new FileInfo(path).Length} bytes, ending in \"{lines.LastOrDefault()}\"");
}

/// <summary>Each file of a tar archive is a sector of header, and then its bytes. Long paths are cut short.</summary>
sealed class TarFolder : FolderNode
{
    readonly Dictionary<string, FileSystemNode> nodes = [];

    public override FileSystemNode? Find(string name) => nodes.GetValueOrDefault(name);

    public override IEnumerable<string> List() => nodes.Keys;

    public static TarFolder Read(VirtioDisk disk)
    {
        const int Sector = VirtioDisk.SectorSize;
        var top = new TarFolder();
        var header = new byte[Sector];
        string Field(int start, int size) => Encoding.UTF8.GetString(header, start, size).Split('\0')[0];
        for (long offset = 0; offset < disk.Length; offset += Sector)
        {
            disk.Read(offset, header);
            if (!Field(257, 6).StartsWith("ustar"))
                break;
            long size = Convert.ToInt64(Field(124, 12).Trim(), 8);
            string[] path = Field(0, 100).Split('/').Where(name => name != ".").ToArray();
            if (header[156] == '0')
                top.Add(path, new TarFile(disk, offset + Sector, size));
            offset += (size + Sector - 1) / Sector * Sector;
        }
        return top;
    }

    void Add(string[] path, TarFile file)
    {
        nodes.TryAdd(path[0], path.Length == 1 ? file : new TarFolder());
        if (path.Length > 1)
            ((TarFolder)nodes[path[0]]).Add(path[1..], file);
    }
}

sealed class TarFile(VirtioDisk disk, long start, long length) : FileNode
{
    public override long Length => length;

    public override void Read(long offset, Span<byte> bytes) => disk.Read(start + offset, bytes);
}

/// <summary>The legacy interface of the Virtio Specification 1.1, with one request at a time.</summary>
sealed class VirtioDisk
{
    public const int SectorSize = 512;

    // The registers, from the device's first port.
    const int QueuePage = 8, QueueSize = 12, Notify = 16, Status = 18, InterruptStatus = 19, Capacity = 20;

    // A request is a header, the data and a byte of status, here all in one buffer.
    const int DataStart = 16, DataSize = 64 * SectorSize, StatusStart = DataStart + DataSize;

    record struct Descriptor(ulong Address, int Length, ushort Flags, ushort Next);

    readonly DmaBuffer queue, request = new(StatusStart + 1);
    readonly InterruptSignal interrupt = new();
    readonly int ports, offered, used; // The last two are where the queue's rings start.
    ushort requestCount;

    public VirtioDisk()
    {
        const byte Found = 1 | 2, Ready = Found | 4;
        (ports, int line) = Pci.Enable(vendor: 0x1af4, product: 0x1001);
        Port.Write8(Register(Status), 0);
        Port.Write8(Register(Status), Found);

        // The queue has descriptors, a ring of those that we offer, and on its own page a ring of those that are done.
        int size = Port.Read16(Register(QueueSize));
        offered = 16 * size;
        used = (offered + 6 + 2 * size + Pages.Size - 1) / Pages.Size * Pages.Size;
        queue = new DmaBuffer(used + 6 + 8 * size);
        Port.Write32(Register(QueuePage), (uint)(queue.PhysicalAddress / Pages.Size));

        Interrupts.SetHandler((byte)(Interrupts.FirstLine + line), () =>
        {
            Port.Read8(Register(InterruptStatus)); // Reading it lowers the line.
            interrupt.Set();
        });
        Cpu.EnableInterrupts();
        Port.Write8(Register(Status), Ready);
        Length = (Port.Read32(Register(Capacity)) | (long)Port.Read32(Register(Capacity + 4)) << 32) * SectorSize;
    }

    public long Length { get; }

    public void Read(long offset, Span<byte> bytes)
    {
        for (int count; !bytes.IsEmpty; offset += count, bytes = bytes[count..])
        {
            int skipped = (int)(offset % SectorSize);
            count = Math.Min(bytes.Length, DataSize - skipped);
            ReadSectors(offset / SectorSize, (skipped + count + SectorSize - 1) / SectorSize);
            request.Span.Slice(DataStart + skipped, count).CopyTo(bytes);
        }
    }

    void ReadSectors(long first, int count)
    {
        const ushort GoesOn = 1, DeviceWrites = 2;
        ulong address = request.PhysicalAddress;
        request.At<long>(8) = first; // The zeros before it ask for a read.
        queue.At<Descriptor>(0) = new(address, DataStart, GoesOn, 1);
        queue.At<Descriptor>(16) = new(address + DataStart, count * SectorSize, GoesOn | DeviceWrites, 2);
        queue.At<Descriptor>(32) = new(address + StatusStart, 1, DeviceWrites, 0);

        // Each slot of the ring is still zero, and so names the first descriptor.
        Volatile.Write(ref queue.At<ushort>(offered + 2), ++requestCount);
        Port.Write16(Register(Notify), 0);
        while (Volatile.Read(ref queue.At<ushort>(used + 2)) != requestCount)
            interrupt.Wait();
        if (request.Span[StatusStart] != 0)
            throw new IOException($"The disk cannot read sector {first}.");
    }

    ushort Register(int offset) => (ushort)(ports + offset);
}

static class Pci
{
    /// <summary>Finds a device on the first bus, lets it use memory, and gives its first port and its line.</summary>
    public static (int Ports, int Line) Enable(int vendor, int product)
    {
        const ushort AddressPort = 0xcf8, DataPort = 0xcfc, UsesPortsAndMemory = 1 | 4;
        for (int device = 0; device < 32; device++)
        {
            ushort Select(int offset)
            {
                Port.Write32(AddressPort, (uint)(1 << 31 | device << 11 | offset));
                return DataPort;
            }
            if (Port.Read32(Select(0)) != (product << 16 | vendor))
                continue;
            Port.Write16(Select(4), UsesPortsAndMemory);
            return (Port.Read16(Select(0x10)) & ~3, Port.Read8(Select(0x3c)));
        }
        throw new IOException("There is no virtio disk. Run this kernel with --disk.");
    }
}
