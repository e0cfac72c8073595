// Sockets between this program and itself. Over loopback.cs a kernel must print what .NET prints on Linux.
using System.Net;
using System.Net.Http;
using System.Net.Sockets;

var any = new IPEndPoint(IPAddress.Loopback, 0);
var buffer = new byte[1 << 16];

// Blocking calls, on sockets that have never been asynchronous.
using var listener = new TcpListener(any);
listener.Start();
var address = (IPEndPoint)listener.LocalEndpoint;
Fails(() => new TcpListener(address).Start());
Fails(() => new TcpListener(IPAddress.Parse("203.0.113.1"), 0).Start());
Task<TcpClient> accepting = Task.Run(listener.AcceptTcpClient);
using (var client = new TcpClient("localhost", address.Port) { ReceiveTimeout = 20, NoDelay = true })
{
    using TcpClient server = await accepting;
    Show(server.Client.LocalEndPoint!.Equals(address), client.NoDelay, listener.Pending());
    Fails(() => client.Client.Receive(buffer));
    server.Client.Send([new ArraySegment<byte>([1, 2]), new ArraySegment<byte>([3])]);
    List<Socket> ready = [server.Client, client.Client];
    Socket.Select(ready, null, null, -1);
    Show(ready.Count, client.Client.Receive(buffer, SocketFlags.Peek), client.Available, client.GetStream().ReadByte());
    Task blocked = Task.Run(() => server.Client.Receive(buffer));
    client.Close();
    await FailsAsync(blocked.ContinueWith(_ => server.Client.Send(new byte[8 << 20])), showsCode: false);
}

// More than the buffers hold, so that both ends must wait, from a socket in dual mode.
using (var client = new Socket(SocketType.Stream, ProtocolType.Tcp))
{
    accepting = listener.AcceptTcpClientAsync();
    await client.ConnectAsync(address);
    using TcpClient server = await accepting;
    Show(((IPEndPoint)client.RemoteEndPoint!).Address.MapToIPv4(), client.Poll(0, SelectMode.SelectRead));
    await FailsAsync(client.ReceiveAsync(buffer, new CancellationTokenSource(20).Token).AsTask());
    var sent = new byte[300_000];
    new Random(1).NextBytes(sent);
    File.WriteAllBytes("sent", sent);
    Task sending = Task.Run(async () =>
    {
        await client.SendAsync(sent);
        await client.SendFileAsync("sent");
        client.Shutdown(SocketShutdown.Send);
    });
    var received = new MemoryStream();
    await server.GetStream().CopyToAsync(received);
    Show(received.ToArray().AsSpan().SequenceEqual([.. sent, .. sent]));
    await sending;
    File.Delete("sent");
    Fails(() => client.Send(buffer));
    Task waiting = client.ReceiveAsync(buffer);
    server.Client.Close(0);
    await FailsAsync(waiting);
}

// HTTP needs nothing more.
Task<string> page = new HttpClient(new SocketsHttpHandler { UseProxy = false }).GetStringAsync($"http://{address}/a");
using (TcpClient server = await listener.AcceptTcpClientAsync())
{
    string? request = await new StreamReader(server.GetStream()).ReadLineAsync();
    await server.GetStream().WriteAsync("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi"u8.ToArray());
    Show(request, await page);
}

await FailsAsync(listener.AcceptSocketAsync(new CancellationTokenSource(20).Token).AsTask());
accepting = listener.AcceptTcpClientAsync();
listener.Stop();
await FailsAsync(accepting);
Fails(() => new TcpClient().Connect(address));
await FailsAsync(new TcpClient().ConnectAsync(address));

using var first = new UdpClient(any);
using var second = new UdpClient();
address = (IPEndPoint)first.Client.LocalEndPoint!;
Fails(() => new UdpClient(address));
Task<UdpReceiveResult> arriving = first.ReceiveAsync();
second.Send("one"u8, address);
UdpReceiveResult arrived = await arriving;
await first.SendAsync(new byte[100], arrived.RemoteEndPoint);
first.Send([], arrived.RemoteEndPoint);
(EndPoint from, SocketFlags flags) = (any, SocketFlags.None);
int size = second.Client.ReceiveMessageFrom(buffer.AsSpan(0, 64), ref flags, ref from, out _);
Show(arrived.Buffer.Length, size, flags, from.Equals(address), second.Client.Receive(buffer));
Fails(() => second.Send(buffer, address));
second.Client.ReceiveTimeout = 20;
Fails(() => second.Receive(ref address));
await FailsAsync(first.ReceiveAsync(new CancellationTokenSource(20).Token).AsTask());
second.Client.Blocking = false;
Fails(() => second.Client.Receive(buffer));

static void Show(params object?[] values) => Console.WriteLine(string.Join(" | ", values));

static void Fails(Action action) => FailsAsync(Task.Run(action)).Wait();

static async Task FailsAsync(Task task, bool showsCode = true)
{
    try
    {
        await task;
        Show("no exception");
    }
    catch (Exception e)
    {
        Show(e is SocketException error && showsCode ? error.SocketErrorCode : e.GetType().Name);
    }
}
