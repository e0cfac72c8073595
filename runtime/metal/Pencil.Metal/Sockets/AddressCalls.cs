// The class library keeps a socket's address as Linux's bytes, and reads and writes its fields through these calls.
using System;
using System.Buffers.Binary;
using System.Net;
using System.Net.Sockets;

namespace Pencil.Metal;

static class Addresses
{
    public static bool IsVersion6(IPAddress address) => address.AddressFamily == AddressFamily.InterNetworkV6;

    public static bool IsAny(IPAddress address) => address.Equals(IPAddress.Any) || address.Equals(IPAddress.IPv6Any);

    /// <summary>An end point can be changed, so none is shared with the transport. IPv4 comes out as such.</summary>
    public static IPEndPoint Copy(IPEndPoint end) =>
        new(end.Address.IsIPv4MappedToIPv6 ? end.Address.MapToIPv4() : end.Address, end.Port);
}

static unsafe partial class SystemNative
{
    const ushort LinuxVersion4 = 2, LinuxVersion6 = 10;
    const int Version4Size = 16, Version6Size = 28, LocalSize = 110, LargestAddressSize = 128, Version6HostSize = 16;

    // sockaddr_in6. The shorter sockaddr_in has its host in place of the flow.
    struct SocketAddress
    {
        public ushort Family, NetworkPort;
        public uint HostOrFlow;
        public fixed byte Host[Version6HostSize];
        public uint Scope;
    }

    // Interop.Sys.IPAddress
    struct HostAddress
    {
        public fixed byte Bytes[Version6HostSize];
        public int IsVersion6;
        public uint Scope;

        public HostAddress(IPAddress address)
        {
            fixed (byte* bytes = Bytes)
                address.TryWriteBytes(new Span<byte>(bytes, Version6HostSize), out _);
            (IsVersion6, Scope) = Addresses.IsVersion6(address) ? (1, (uint)address.ScopeId) : (0, 0);
        }
    }

    // The class library's number for each family, and then Linux's.
    static ReadOnlySpan<int> Families => [0, 0, 1, 1, 2, LinuxVersion4, 23, LinuxVersion6, 65536, 17, 65537, 29];

    static int TranslateFamily(int family, bool toLinux)
    {
        for (int i = toLinux ? 0 : 1; i < Families.Length; i += 2)
        {
            if (Families[i] == family)
                return Families[i ^ 1];
        }
        return -1;
    }

    // A family of zero stands for either version of IP.
    static Errno CheckAddress(SocketAddress* address, int size, int family) =>
        size < sizeof(ushort) ? Errno.EFAULT
        : family != 0 && address->Family != family ? Errno.EINVAL
        : address->Family is not (LinuxVersion4 or LinuxVersion6) ? Errno.EAFNOSUPPORT
        : size < (address->Family == LinuxVersion4 ? Version4Size : Version6Size) ? Errno.EFAULT : Errno.None;

    static Errno ReadAddress(KernelSocket socket, SocketAddress* address, int size, out IPEndPoint end)
    {
        end = null!;
        if (CheckAddress(address, size, socket.IsVersion6 ? 0 : LinuxVersion4) != Errno.None)
            return Errno.EAFNOSUPPORT;
        IPAddress host = address->Family == LinuxVersion4
            ? new IPAddress(address->HostOrFlow)
            : new IPAddress(new ReadOnlySpan<byte>(address->Host, Version6HostSize), address->Scope);
        end = Addresses.Copy(new(host, BinaryPrimitives.ReverseEndianness(address->NetworkPort)));
        return Errno.None;
    }

    // Null is the address of a socket that is not bound.
    static Errno WriteAddress(KernelSocket socket, IPEndPoint? end, byte* bytes, int* size)
    {
        var address = new SocketAddress { Family = socket.IsVersion6 ? LinuxVersion6 : LinuxVersion4 };
        if (end is not null)
        {
            var host = new HostAddress(socket.IsVersion6 ? end.Address.MapToIPv6() : end.Address);
            address.NetworkPort = BinaryPrimitives.ReverseEndianness((ushort)end.Port);
            address.Scope = host.Scope;
            new Span<byte>(host.Bytes, socket.IsVersion6 ? Version6HostSize : sizeof(uint))
                .CopyTo(new Span<byte>(socket.IsVersion6 ? address.Host : &address.HostOrFlow, Version6HostSize));
        }
        *size = Math.Min(*size, socket.IsVersion6 ? Version6Size : Version4Size);
        new Span<byte>(&address, *size).CopyTo(new Span<byte>(bytes, *size));
        return Errno.None;
    }

    static int GetSocketAddressSizes(int* version4, int* version6, int* local, int* largest)
    {
        (*version4, *version6, *local, *largest) = (Version4Size, Version6Size, LocalSize, LargestAddressSize);
        return 0;
    }

    static void GetDomainSocketSizes(int* pathOffset, int* pathSize, int* size) =>
        (*pathOffset, *pathSize, *size) = (sizeof(ushort), LocalSize - sizeof(ushort), LocalSize);

    static int GetMaximumAddressSize() => LargestAddressSize;

    static int GetAddressFamily(SocketAddress* address, int size, int* family)
    {
        if (size < sizeof(ushort))
            return Errors.Portable(Errno.EFAULT);
        *family = TranslateFamily(address->Family, toLinux: false);
        return 0;
    }

    static int SetAddressFamily(SocketAddress* address, int size, int family)
    {
        family = TranslateFamily(family, toLinux: true);
        if (size < sizeof(ushort) || family < 0)
            return Errors.Portable(family < 0 ? Errno.EAFNOSUPPORT : Errno.EFAULT);
        address->Family = (ushort)family;
        return 0;
    }

    static int GetPort(SocketAddress* address, int size, ushort* port)
    {
        Errno error = CheckAddress(address, size, 0);
        if (error == Errno.None)
            *port = BinaryPrimitives.ReverseEndianness(address->NetworkPort);
        return Errors.Portable(error);
    }

    static int SetPort(SocketAddress* address, int size, ushort port)
    {
        Errno error = CheckAddress(address, size, 0);
        if (error == Errno.None)
            address->NetworkPort = BinaryPrimitives.ReverseEndianness(port);
        return Errors.Portable(error);
    }

    static int GetIPv4Address(SocketAddress* address, int size, uint* host)
    {
        Errno error = CheckAddress(address, size, LinuxVersion4);
        if (error == Errno.None)
            *host = address->HostOrFlow;
        return Errors.Portable(error);
    }

    static int SetIPv4Address(SocketAddress* address, int size, uint host)
    {
        Errno error = CheckAddress(address, size, LinuxVersion4);
        if (error == Errno.None)
            address->HostOrFlow = host;
        return Errors.Portable(error);
    }

    static int GetIPv6Address(SocketAddress* address, int size, byte* host, int hostSize, uint* scope)
    {
        Errno error = CheckAddress(address, size, LinuxVersion6);
        if (error == Errno.None)
        {
            new Span<byte>(address->Host, Version6HostSize).CopyTo(new Span<byte>(host, hostSize));
            *scope = address->Scope;
        }
        return Errors.Portable(error);
    }

    static int SetIPv6Address(SocketAddress* address, int size, byte* host, int hostSize, uint scope)
    {
        Errno error = CheckAddress(address, size, LinuxVersion6);
        if (error == Errno.None)
        {
            new Span<byte>(host, hostSize).CopyTo(new Span<byte>(address->Host, Version6HostSize));
            address->HostOrFlow = 0;
            address->Scope = scope;
        }
        return Errors.Portable(error);
    }
}
