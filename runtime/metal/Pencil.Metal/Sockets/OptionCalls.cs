// The class library's calls for the options of sockets. It numbers them as Windows does.
using System;
using System.Net.Sockets;

namespace Pencil.Metal;

/// <summary>A level in the upper half, and a name in the lower.</summary>
enum SocketOption
{
    IsListening = -1 << 16 | 0x2,
    ReuseAddress = -1 << 16 | 0x4,
    KeepAlive = -1 << 16 | 0x8,
    DoNotRoute = -1 << 16 | 0x10,
    Broadcast = -1 << 16 | 0x20,
    SendBuffer = -1 << 16 | 0x1001,
    ReceiveBuffer = -1 << 16 | 0x1002,
    Type = -1 << 16 | 0x1008,
    ExclusiveAddress = ~0x4,
    TypeOfService = 3,
    TimeToLive = 4,
    DoNotFragment = 14,
    PacketInformation = 19,
    NoDelay = 6 << 16 | 1,
    KeepAliveTime = 6 << 16 | 3,
    KeepAliveCount = 6 << 16 | 16,
    KeepAliveInterval = 6 << 16 | 17,
    HopLimit = 41 << 16 | 4,
    PacketInformation6 = 41 << 16 | 19,
    OnlyVersion6 = 41 << 16 | 27,
}

static unsafe partial class SystemNative
{
    // Interop.Sys.LingerOption
    struct Linger
    {
        public int IsOn, Seconds;
    }

    static SocketOption OptionOf(int level, int name) => (SocketOption)(level << 16 | name);

    // Null for an option that cannot be set. Only those that other files name have any effect.
    static int? FirstValue(SocketOption option) => option switch
    {
        SocketOption.SendBuffer or SocketOption.ReceiveBuffer => ByteQueue.Capacity,
        SocketOption.TimeToLive or SocketOption.HopLimit => 64,
        SocketOption.ReuseAddress or SocketOption.KeepAlive or SocketOption.DoNotRoute or SocketOption.Broadcast
            or SocketOption.TypeOfService or SocketOption.DoNotFragment or SocketOption.PacketInformation
            or SocketOption.NoDelay or SocketOption.KeepAliveTime or SocketOption.KeepAliveCount
            or SocketOption.KeepAliveInterval or SocketOption.PacketInformation6 or SocketOption.OnlyVersion6 => 0,
        _ => null,
    };

    static int WithSettings(nint number, Action<KernelSocket> action) => WithSocket(number, socket =>
    {
        lock (KernelSocket.Gate)
            action(socket);
        return Errno.None;
    });

    static int GetSockOpt(nint number, int level, int name, int* value, int* size)
    {
        SocketOption option = OptionOf(level, name);
        if (option is not (SocketOption.IsListening or SocketOption.Type or SocketOption.ExclusiveAddress) &&
            FirstValue(option) is null)
            return Errors.Portable(Errno.ENOTSUP);
        if (*size < sizeof(int))
            return Errors.Portable(Errno.EINVAL);
        *size = sizeof(int);
        return WithSettings(number, socket => *value = option switch
        {
            SocketOption.IsListening => socket is StreamSocket { IsListening: true } ? 1 : 0,
            SocketOption.Type => socket is StreamSocket ? StreamType : DatagramType,
            SocketOption.ExclusiveAddress => socket.IsOn(SocketOption.ReuseAddress) ? 0 : 1,
            _ => socket.Options.TryGetValue((int)option, out int set) ? set : FirstValue(option)!.Value,
        });
    }

    static int SetSockOpt(nint number, int level, int name, int* value, int size)
    {
        SocketOption option = OptionOf(level, name);
        if (option != SocketOption.ExclusiveAddress && FirstValue(option) is null)
            return Errors.Portable(Errno.ENOTSUP);
        if (size < sizeof(int))
            return Errors.Portable(Errno.EINVAL);
        return option == SocketOption.ExclusiveAddress
            ? WithSettings(number, socket => socket.Options[(int)SocketOption.ReuseAddress] = *value == 0 ? 1 : 0)
            : WithSettings(number, socket => socket.Options[(int)option] = *value);
    }

    static int GetSocketErrorOption(nint number, int* error) =>
        WithSettings(number, socket => *error = Errors.Portable(socket.TakeError()));

    static int GetSocketType(nint number, AddressFamily* family, int* type, int* protocol, int* isListening) =>
        WithSettings(number, socket =>
        {
            *family = socket.IsVersion6 ? AddressFamily.InterNetworkV6 : AddressFamily.InterNetwork;
            (*type, *protocol) = socket is StreamSocket ? (StreamType, TcpProtocol) : (DatagramType, UdpProtocol);
            *isListening = socket is StreamSocket { IsListening: true } ? 1 : 0;
        });

    static int GetLingerOption(nint number, Linger* linger) => WithSettings(number, socket =>
        *linger = new Linger { IsOn = socket.Lingers ? 1 : 0, Seconds = socket.LingerSeconds });

    static int SetLingerOption(nint number, Linger* linger) =>
        WithSettings(number, socket => (socket.Lingers, socket.LingerSeconds) = (linger->IsOn != 0, linger->Seconds));

    static int SetSendTimeout(nint number, int milliseconds) =>
        WithSettings(number, socket => socket.SendTimeout = milliseconds);

    static int SetReceiveTimeout(nint number, int milliseconds) =>
        WithSettings(number, socket => socket.ReceiveTimeout = milliseconds);

    // These three fail as the C library does. No program is ever executed, so each descriptor counts as closed on that.

    static int FcntlGetFD(nint number) => 1;

    static int FcntlSetIsNonBlocking(nint number, int isNonBlocking) =>
        Errors.Result(WithSettings(number, socket => socket.IsNonBlocking = isNonBlocking != 0) == 0
            ? Errno.None : Errno.EBADF);

    static int FcntlGetIsNonBlocking(nint number, int* isNonBlocking) =>
        Errors.Result(WithSettings(number, socket => *isNonBlocking = socket.IsNonBlocking ? 1 : 0) == 0
            ? Errno.None : Errno.EBADF);

    // A transport has neither Linux's own options nor multicast. Any socket reaches these, so they fail when called.

    static int GetRawSockOpt(nint number, int level, int name, byte* value, int* size) => Unsupported();

    static int SetRawSockOpt(nint number, int level, int name, byte* value, int size) => Unsupported();

    static int GetIPv4MulticastOption(nint number, int action, void* option) => Unsupported();

    static int SetIPv4MulticastOption(nint number, int action, void* option) => Unsupported();

    static int GetIPv6MulticastOption(nint number, int action, void* option) => Unsupported();

    static int SetIPv6MulticastOption(nint number, int action, void* option) => Unsupported();

    static int Unsupported() => Errors.Portable(Errno.ENOTSUP);
}
