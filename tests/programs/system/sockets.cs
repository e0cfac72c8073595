// TCP, UDP and local sockets between this program and itself.
using System.Net;
using System.Net.NetworkInformation;
using System.Net.Sockets;

byte[] buffer = new byte[64];
using var listener = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
listener.Bind(new IPEndPoint(IPAddress.Loopback, 0));
using (var early = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp))
    Fails(() => early.Connect(listener.LocalEndPoint!));
listener.Listen();

using var client = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true, ReceiveTimeout = 5, LingerState = new(true, 3) };
Task<Socket> accepting = listener.AcceptAsync();
await client.ConnectAsync(listener.LocalEndPoint!);
using Socket server = await accepting;
Console.WriteLine($"{server.RemoteEndPoint!.Equals(client.LocalEndPoint)} {client.NoDelay} {client.LingerState!.LingerTime} {client.ExclusiveAddressUse}");
Fails(() => client.Receive(buffer));
Fails(() => client.SetSocketOption(SocketOptionLevel.Socket, SocketOptionName.UseLoopback, 1));

// More than the kernel holds, so both ends must wait.
Task sending = client.SendAsync(new byte[8 << 20]).ContinueWith(_ => client.Shutdown(SocketShutdown.Send));
long total = 0;
byte[] large = new byte[1 << 16];
for (int count; (count = await server.ReceiveAsync(large)) > 0;)
    total += count;
server.Send([new ArraySegment<byte>([1, 2]), new ArraySegment<byte>([3])]);
Console.WriteLine($"{total} {client.Poll(-1, SelectMode.SelectRead)} {client.Receive(buffer, SocketFlags.Peek)} {client.Available}");

using var datagrams = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);
datagrams.SetSocketOption(SocketOptionLevel.IP, SocketOptionName.PacketInformation, true);
datagrams.Bind(new IPEndPoint(IPAddress.Loopback, 0));
datagrams.SendTo(new byte[100], datagrams.LocalEndPoint!);
EndPoint from = new IPEndPoint(IPAddress.Any, 0);
SocketFlags flags = SocketFlags.None;
int size = datagrams.ReceiveMessageFrom(buffer, ref flags, ref from, out IPPacketInformation packet);
Console.WriteLine($"{size} {flags} {packet.Address} {from.Equals(datagrams.LocalEndPoint)}");

using var local = new Socket(AddressFamily.Unix, SocketType.Dgram, ProtocolType.Unspecified);
local.Bind(new UnixDomainSocketEndPoint("socket"));
local.SendTo("local"u8, local.LocalEndPoint!);
Console.WriteLine($"{local.LocalEndPoint} {local.Receive(buffer)}");

NetworkInterface loopback = Array.Find(NetworkInterface.GetAllNetworkInterfaces(), each => each.NetworkInterfaceType == NetworkInterfaceType.Loopback)!;
UnicastIPAddressInformation address = loopback.GetIPProperties().UnicastAddresses[0];
Console.WriteLine($"{loopback.Name} {address.Address}/{address.PrefixLength} {Dns.GetHostAddresses("localhost", AddressFamily.InterNetwork)[0]}");

static void Fails(Action action)
{
    try
    {
        action();
    }
    catch (SocketException e)
    {
        Console.WriteLine(e.SocketErrorCode);
    }
}
