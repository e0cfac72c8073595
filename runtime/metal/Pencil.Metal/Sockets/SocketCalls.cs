// The class library's calls that make and connect sockets, and move their bytes. Most give an Interop.Error.
using System;
using System.Net.Sockets;
using System.Runtime.InteropServices;

namespace Pencil.Metal;

static unsafe partial class SystemNative
{
    // Values of SocketType, ProtocolType and SocketShutdown. A kernel without sockets does not carry their assembly.
    const int StreamType = 1, DatagramType = 2, TcpProtocol = 6, UdpProtocol = 17, ShutReceive = 0, ShutSend = 1;

    // Interop.Sys.MessageHeader
    [StructLayout(LayoutKind.Sequential)]
    struct MessageHeader
    {
        public SocketAddress* Address;
        public ByteRange* Ranges;
        public PacketInformation* Control;
        public int AddressSize, RangeCount, ControlSize;
        public MessageFlags Flags;
    }

    // Interop.Sys.IPPacketInformation. The class library never looks into a message's control bytes, so they are this.
    struct PacketInformation
    {
        public HostAddress Destination;
        public int InterfaceIndex;
    }

    static Errno NoSocket(nint number) => Descriptors.Find(number) is null ? Errno.EBADF : Errno.ENOTSOCK;

    static int WithSocket(nint number, Func<KernelSocket, Errno> action) =>
        Errors.Portable(Descriptors.Find(number) is KernelSocket socket ? action(socket) : NoSocket(number));

    // It works without a transport, since the class library makes one socket to learn which families there are.
    static int Socket(AddressFamily family, int type, int protocol, nint* made)
    {
        *made = -1;
        bool isVersion6 = family == AddressFamily.InterNetworkV6;
        Errno error = !isVersion6 && family != AddressFamily.InterNetwork ? Errno.EAFNOSUPPORT
            : type is not (StreamType or DatagramType) ? Errno.ESOCKTNOSUPPORT
            : protocol != 0 && protocol != (type == StreamType ? TcpProtocol : UdpProtocol) ? Errno.EPROTONOSUPPORT
            : Errno.None;
        if (error == Errno.None)
            *made = Descriptors.Add(type == StreamType ? new StreamSocket(isVersion6) : new DatagramSocket(isVersion6));
        return Errors.Portable(error);
    }

    static int Bind(nint number, int protocol, SocketAddress* address, int size) => WithSocket(number, socket =>
        ReadAddress(socket, address, size, out var end) is not Errno.None and var error ? error : socket.Bind(end));

    static int Listen(nint number, int backlog) =>
        WithSocket(number, socket => (socket as StreamSocket)?.Listen(backlog) ?? Errno.ENOTSUP);

    static int Accept(nint number, byte* address, int* size, nint* accepted) => WithSocket(number, socket =>
    {
        StreamSocket? arrival = null;
        Errno error = (socket as StreamSocket)?.Accept(out arrival) ?? Errno.ENOTSUP;
        *accepted = arrival is null ? -1 : Descriptors.Add(arrival);
        return arrival is null ? error : WriteAddress(arrival, arrival.Remote, address, size);
    });

    static int Connect(nint number, SocketAddress* address, int size) => WithSocket(number, socket =>
        ReadAddress(socket, address, size, out var end) is not Errno.None and var error ? error : socket.Connect(end));

    // The data goes with the first send.
    static int Connectx(nint number, SocketAddress* address, int size, byte* data, int dataSize, int isFast, int* sent)
    {
        *sent = 0;
        return Connect(number, address, size);
    }

    static int Shutdown(nint number, int how) =>
        WithSocket(number, socket => socket.Shutdown(how != ShutSend, how != ShutReceive));

    static int Disconnect(nint number) =>
        WithSocket(number, socket => (socket as StreamSocket)?.Reset() ?? socket.Shutdown(true, true));

    static int GetSockName(nint number, byte* address, int* size) =>
        WithSocket(number, socket => WriteAddress(socket, socket.Local, address, size));

    static int GetPeerName(nint number, byte* address, int* size) => WithSocket(number, socket =>
        socket.Remote is { } remote ? WriteAddress(socket, remote, address, size) : Errno.ENOTCONN);

    static int GetBytesAvailable(nint number, int* count) => WithSocket(number, socket =>
    {
        lock (KernelSocket.Gate)
            *count = socket.Available;
        return Errno.None;
    });

    static int GetAtOutOfBandMark(nint number, int* isAtMark) => *isAtMark = 0;

    static int SendMessage(nint number, MessageHeader* header, MessageFlags flags, long* sent)
    {
        *sent = 0;
        if (Descriptors.Find(number) is not KernelSocket socket)
            return Errors.Portable(NoSocket(number));
        var message = new Message(header->Ranges, header->RangeCount, flags);
        Errno error = (flags & ~(MessageFlags.DoNotRoute | MessageFlags.DoNotWait)) != 0 ? Errno.ENOTSUP
            : header->AddressSize == 0 ? Errno.None
            : ReadAddress(socket, header->Address, header->AddressSize, out message.Remote);
        if (error == Errno.None)
            error = socket.Send(ref message);
        *sent = message.Count;
        return Errors.Portable(error);
    }

    static int ReceiveMessage(nint number, MessageHeader* header, MessageFlags flags, long* received)
    {
        if (Descriptors.Find(number) is not KernelSocket socket)
            return Errors.Portable(NoSocket(number));
        var message = new Message(header->Ranges, header->RangeCount, flags);
        Errno error = (flags & ~(MessageFlags.Peek | MessageFlags.DoNotRoute | MessageFlags.DoNotWait)) != 0
            ? Errno.ENOTSUP
            : socket.Receive(ref message);
        *received = message.Count;
        header->Flags = message.IsTruncated ? MessageFlags.Truncated : 0;
        if (message.Remote is not null)
            WriteAddress(socket, message.Remote, (byte*)header->Address, &header->AddressSize);
        else if (error == Errno.None)
            header->AddressSize = 0;
        if (message.Destination is null || header->ControlSize < sizeof(PacketInformation))
            header->ControlSize = 0;
        else
            *header->Control = new PacketInformation { Destination = new(message.Destination), InterfaceIndex = 1 };
        return Errors.Portable(error);
    }

    static int Send(nint number, byte* bytes, int size, MessageFlags flags, int* sent)
    {
        var range = new ByteRange(bytes, size);
        var header = new MessageHeader { Ranges = &range, RangeCount = 1 };
        long count;
        int error = SendMessage(number, &header, flags, &count);
        *sent = (int)count;
        return error;
    }

    static int Receive(nint number, byte* bytes, int size, MessageFlags flags, int* received)
    {
        var range = new ByteRange(bytes, size);
        var header = new MessageHeader { Ranges = &range, RangeCount = 1 };
        long count = 0;
        int error = ReceiveMessage(number, &header, flags, &count);
        *received = (int)count;
        return error;
    }

    // The class library calls it until all has gone.
    static int SendFile(nint number, nint file, long offset, long size, long* sent)
    {
        const int BlockSize = 16 << 10;
        byte* block = stackalloc byte[BlockSize];
        int count = PRead(file, block, (int)Math.Min(size, BlockSize), offset), done = 0;
        int error = count < 0 ? Errors.Portable((Errno)Marshal.GetLastSystemError())
            : count == 0 ? 0 : Send(number, block, count, 0, &done);
        *sent = done;
        return error;
    }

    static int PlatformSupportsDualModeIPv4PacketInfo() => 1;

    static int GetControlMessageBufferSize(int hasVersion4, int hasVersion6) => sizeof(PacketInformation);

    // Gives whether there is any.
    static int TryGetIPPacketInformation(MessageHeader* header, int isVersion4, PacketInformation* packet)
    {
        if (header->ControlSize == 0)
            return 0;
        *packet = *header->Control;
        return 1;
    }
}
