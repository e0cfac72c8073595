// A transport that leads back to the same machine. Put after any program, it gives that a network.
namespace Loopback
{
    using System.Net;
    using System.Net.Sockets;
    using Pencil.Metal;

    sealed class LoopbackTransport : Transport
    {
        [System.Runtime.CompilerServices.ModuleInitializer]
        internal static void Install() => Current = new LoopbackTransport();

        protected override IPAddress? AddressFor(IPAddress remote) => IPAddress.IsLoopback(remote) ? remote : null;

        protected override void Send(IPEndPoint from, IPEndPoint to, ReadOnlySpan<byte> datagram) =>
            Deliver(from, to, datagram);

        protected override async Task ConnectAsync(Connection near, CancellationToken cancellation)
        {
            await Task.Yield();
            Connection far = Accept(near.LocalEndPoint, near.RemoteEndPoint) ??
                throw new SocketException((int)SocketError.ConnectionRefused);
            Carry(near, far);
            Carry(far, near);
        }

        static async void Carry(Connection from, Connection to)
        {
            var buffer = new byte[10_000];
            try
            {
                while (await from.TakeAsync(buffer) is > 0 and int count)
                    await to.DeliverAsync(buffer.AsMemory(0, count));
                to.DeliverEnd();
            }
            catch (SocketException)
            {
                from.Fail();
                to.Fail();
            }
        }
    }
}
