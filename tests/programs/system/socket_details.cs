// Which protocols and options a socket takes, where .NET's rules are not Linux's.
using System.Net.Sockets;

const int UdpLite = 136;
Try(() => new Socket(AddressFamily.InterNetwork, SocketType.Dgram, (ProtocolType)UdpLite).ProtocolType);
Try(() => new Socket(AddressFamily.Unix, SocketType.Stream, ProtocolType.Icmp).ProtocolType);

using var socket = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Unspecified);
Try(() => new Socket(new SafeSocketHandle(socket.Handle, ownsHandle: false)).ProtocolType);
foreach (byte[] value in new byte[][] { [1], [0], [0, 1, 0, 0], [0, 0, 0, 0, 1, 1, 1, 1] })
{
    socket.SetSocketOption(SocketOptionLevel.IP, SocketOptionName.DontFragment, value);
    byte[] read = socket.GetSocketOption(SocketOptionLevel.IP, SocketOptionName.DontFragment, value.Length);
    Console.WriteLine($"{socket.DontFragment} {Convert.ToHexString(read)}");
}
foreach (int value in new[] { 0, 1, 2 })
{
    Try(() =>
    {
        socket.SetSocketOption(SocketOptionLevel.Socket, SocketOptionName.ExclusiveAddressUse, value);
        return socket.GetSocketOption(SocketOptionLevel.Socket, SocketOptionName.ReuseAddress);
    });
}

static void Try(Func<object?> action)
{
    try
    {
        Console.WriteLine(action());
    }
    catch (SocketException e)
    {
        Console.WriteLine(e.SocketErrorCode);
    }
}
