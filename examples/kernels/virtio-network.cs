// A driver for a virtio network card, with just enough of ARP, IP and UDP for a UdpClient that echoes.
//
// pencil run --target multiboot --forward 7007:7 examples/kernels/virtio-network.cs
// echo hello > /dev/udp/127.0.0.1/7007
//
// QEMU's restricted network passes on no datagram from a kernel. docs/kernel-drivers.md shows how to see the echoes.
using System;
using System.Collections.Generic;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Pencil.Metal;
using static System.Buffers.Binary.BinaryPrimitives;

Uefi.ExitBootServices();
Transport.Current = new Internet(new VirtioCard(), IPAddress.Parse("10.0.2.15"));

// From here on it is any C# program.
using var socket = new UdpClient(7);
Console.WriteLine("Echoing on port 7, until \"stop\" comes.");
for (string text = ""; text != "stop";)
{
    UdpReceiveResult received = await socket.ReceiveAsync();
    await socket.SendAsync(received.Buffer, received.RemoteEndPoint);
    text = Encoding.UTF8.GetString(received.Buffer).TrimEnd();
    Console.WriteLine($"{received.RemoteEndPoint.Address} said \"{text}\".");
}

/// <summary>It answers those who have spoken first, so it never has to ask where they are.</summary>
sealed class Internet : Transport
{
    const int EthernetSize = 14, ArpSize = 28, IpSize = 20, UdpSize = 8, LargestPacket = 1500;
    const ushort IpType = 0x0800, ArpType = 0x0806;
    const byte UdpProtocol = 17;

    readonly VirtioCard card;
    readonly IPAddress address;
    readonly Dictionary<IPAddress, byte[]> neighbours = [];

    public Internet(VirtioCard card, IPAddress address)
    {
        (this.card, this.address) = (card, address);
        Serve();
    }

    protected override IPAddress? AddressFor(IPAddress remote) =>
        remote.AddressFamily == AddressFamily.InterNetwork ? address : null;

    protected override void Send(IPEndPoint from, IPEndPoint to, ReadOnlySpan<byte> datagram)
    {
        byte[]? neighbour;
        lock (neighbours)
            neighbour = neighbours.GetValueOrDefault(to.Address);
        if (neighbour is null || IpSize + UdpSize + datagram.Length > LargestPacket)
            throw new SocketException((int)(neighbour is null ? SocketError.HostUnreachable : SocketError.MessageSize));

        Span<byte> ip = new byte[IpSize + UdpSize + datagram.Length], udp = ip[IpSize..];
        (ip[0], ip[8], ip[9]) = (0x45, 64, UdpProtocol); // The version and the header's size, and the hops to live.
        WriteUInt16BigEndian(ip[2..], (ushort)ip.Length);
        from.Address.TryWriteBytes(ip[12..], out _);
        to.Address.TryWriteBytes(ip[16..], out _);
        WriteUInt16BigEndian(ip[10..], Checksum(ip[..IpSize]));
        WriteUInt16BigEndian(udp, (ushort)from.Port);
        WriteUInt16BigEndian(udp[2..], (ushort)to.Port);
        WriteUInt16BigEndian(udp[4..], (ushort)udp.Length); // UDP's own checksum may stay zero.
        datagram.CopyTo(udp[UdpSize..]);
        SendFrame(neighbour, IpType, ip);
    }

    async void Serve()
    {
        while (true)
        {
            byte[] frame = await card.ReceiveAsync();
            int type = frame.Length < EthernetSize + ArpSize ? 0 : ReadUInt16BigEndian(frame.AsSpan(12));
            if (type == ArpType)
                ReceiveArp(frame.AsSpan(EthernetSize));
            if (type == IpType)
                ReceiveIp(frame[6..12], frame.AsSpan(EthernetSize));
        }
    }

    // After a header that ends in the operation come the sender's two addresses, and then the target's.
    void ReceiveArp(ReadOnlySpan<byte> arp)
    {
        const byte Request = 1, Reply = 2;
        if (arp[7] == Request && new IPAddress(arp[24..28]).Equals(address))
            SendFrame(arp[8..14], ArpType, [.. arp[..7], Reply, .. card.Address, .. arp[24..28], .. arp[8..18]]);
    }

    // It drops fragments, packets with options, and all but UDP.
    void ReceiveIp(byte[] sender, ReadOnlySpan<byte> ip)
    {
        ReadOnlySpan<byte> udp = ip[IpSize..];
        int size = ReadUInt16BigEndian(udp[4..]);
        if (ip[0] != 0x45 || (ReadUInt16BigEndian(ip[6..]) & 0x3fff) != 0 || ip[9] != UdpProtocol ||
            Checksum(ip[..IpSize]) != 0 || size < UdpSize || size > udp.Length)
            return;
        var from = new IPEndPoint(new IPAddress(ip[12..16]), ReadUInt16BigEndian(udp));
        var to = new IPEndPoint(new IPAddress(ip[16..20]), ReadUInt16BigEndian(udp[2..]));
        lock (neighbours)
            neighbours[from.Address] = sender;
        if (to.Address.Equals(address))
            Deliver(from, to, udp[UdpSize..size]);
    }

    void SendFrame(ReadOnlySpan<byte> to, ushort type, ReadOnlySpan<byte> contents) =>
        card.Send([.. to, .. card.Address, (byte)(type >> 8), (byte)type, .. contents]);

    static ushort Checksum(ReadOnlySpan<byte> header)
    {
        int sum = 0;
        for (int i = 0; i < header.Length; i += 2)
            sum += ReadUInt16BigEndian(header[i..]);
        sum = (sum & 0xffff) + (sum >> 16);
        return (ushort)~(sum + (sum >> 16));
    }
}

/// <summary>The legacy interface of the Virtio Specification 1.1.</summary>
sealed class VirtioCard
{
    // The registers, from the device's first port.
    const int Features = 4, Status = 18, InterruptStatus = 19, AddressBytes = 20;

    // Each frame comes after a header, which is all zeros for a card that is asked for no help.
    const int HeaderSize = 10;

    readonly InterruptSignal interrupt = new();
    readonly VirtioQueue incoming, outgoing;
    readonly Stack<int> freeToSend = [];

    public VirtioCard()
    {
        const byte Found = 1 | 2, Ready = Found | 4;
        const uint HasAddress = 1 << 5, TakesAnyLayout = 1 << 27;
        (int ports, int line) = Pci.Enable(vendor: 0x1af4, product: 0x1000);
        Port.Write8((ushort)(ports + Status), 0);
        Port.Write8((ushort)(ports + Status), Found);
        Port.Write32((ushort)(ports + Features), HasAddress | TakesAnyLayout);
        for (int i = 0; i < Address.Length; i++)
            Address[i] = Port.Read8((ushort)(ports + AddressBytes + i));
        incoming = new VirtioQueue(ports, number: 0, deviceWrites: true);
        outgoing = new VirtioQueue(ports, number: 1, deviceWrites: false);

        Interrupts.SetHandler((byte)(Interrupts.FirstLine + line), () =>
        {
            Port.Read8((ushort)(ports + InterruptStatus)); // Reading it lowers the line.
            interrupt.Set();
        });
        Cpu.EnableInterrupts();
        Port.Write8((ushort)(ports + Status), Ready);
        for (int slot = 0; slot < VirtioQueue.SlotCount; slot++)
        {
            incoming.Offer(slot, VirtioQueue.SlotSize);
            freeToSend.Push(slot);
        }
    }

    public byte[] Address { get; } = new byte[6];

    public async Task<byte[]> ReceiveAsync()
    {
        int slot, size;
        while (!incoming.TryTakeBack(out slot, out size))
            await interrupt.WaitAsync();
        byte[] frame = incoming.Bytes(slot)[HeaderSize..size].ToArray();
        incoming.Offer(slot, VirtioQueue.SlotSize);
        return frame;
    }

    /// <summary>A card that is busy drops the frame.</summary>
    public void Send(ReadOnlySpan<byte> frame)
    {
        lock (freeToSend)
        {
            while (outgoing.TryTakeBack(out int sent, out _))
                freeToSend.Push(sent);
            if (!freeToSend.TryPop(out int slot))
                return;
            frame.CopyTo(outgoing.Bytes(slot)[HeaderSize..]);
            outgoing.Offer(slot, HeaderSize + frame.Length);
        }
    }
}

/// <summary>Descriptors of buffers, a ring of those that we offer, and one of those that the device has used.</summary>
sealed class VirtioQueue
{
    public const int SlotCount = 32, SlotSize = 2048;

    const int QueuePage = 8, QueueSize = 12, QueueSelect = 14, Notify = 16;

    record struct Descriptor(ulong Address, int Length, ushort Flags, ushort Next);

    readonly DmaBuffer rings, slots = new(SlotCount * SlotSize);
    readonly ushort number, flags;
    readonly int ports, size, offered, used; // The last two are where the rings start.
    ushort offeredCount, usedCount;

    public VirtioQueue(int ports, ushort number, bool deviceWrites)
    {
        (this.ports, this.number, flags) = (ports, number, (ushort)(deviceWrites ? 2 : 0));
        Port.Write16((ushort)(ports + QueueSelect), number);
        size = Port.Read16((ushort)(ports + QueueSize));
        offered = 16 * size;
        used = (offered + 6 + 2 * size + Pages.Size - 1) / Pages.Size * Pages.Size;
        rings = new DmaBuffer(used + 6 + 8 * size);
        Port.Write32((ushort)(ports + QueuePage), (uint)(rings.PhysicalAddress / Pages.Size));
    }

    public Span<byte> Bytes(int slot) => slots.Span.Slice(slot * SlotSize, SlotSize);

    public void Offer(int slot, int length)
    {
        rings.At<Descriptor>(16 * slot) = new(slots.PhysicalAddress + (ulong)(slot * SlotSize), length, flags, 0);
        rings.At<ushort>(offered + 4 + 2 * (offeredCount % size)) = (ushort)slot;
        Volatile.Write(ref rings.At<ushort>(offered + 2), ++offeredCount);
        Port.Write16((ushort)(ports + Notify), number);
    }

    public bool TryTakeBack(out int slot, out int length)
    {
        (slot, length) = (0, 0);
        if (Volatile.Read(ref rings.At<ushort>(used + 2)) == usedCount)
            return false;
        int entry = used + 4 + 8 * (usedCount++ % size);
        (slot, length) = (rings.At<int>(entry), rings.At<int>(entry + 4));
        return true;
    }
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
        throw new IOException("There is no virtio card. Run this kernel with --forward.");
    }
}
