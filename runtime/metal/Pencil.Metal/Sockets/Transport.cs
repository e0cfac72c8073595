// What a kernel derives from to put its own network under System.Net.Sockets.
using System;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;

namespace Pencil.Metal;

/// <summary>
/// Carries the datagrams and the streams of all sockets. pencil keeps the ports, the buffers and the waiting, so a
/// transport only moves bytes. Any thread may call it, and several at once, but never with a lock of pencil's held.
/// A <see cref="SocketException"/> that it throws becomes the socket's error. It sees an IPv4 address as such, also
/// from a socket in dual mode.
/// </summary>
public abstract class Transport
{
    static volatile Transport? current;

    /// <summary>The one in use. While it is null, sockets fail with <see cref="SocketError.NetworkDown"/>.</summary>
    public static Transport? Current { get => current; set => current = value; }

    /// <summary>
    /// This machine's address for talking to another, or null if that cannot be reached. For an address of this
    /// machine it gives that same one, and sockets can be bound to just those.
    /// </summary>
    protected internal abstract IPAddress? AddressFor(IPAddress remote);

    /// <summary>Sends a datagram, or drops it. The bytes last only for the call.</summary>
    protected internal virtual void Send(IPEndPoint from, IPEndPoint to, ReadOnlySpan<byte> datagram) =>
        throw new SocketException((int)SocketError.ProtocolNotSupported);

    /// <summary>
    /// Opens a stream to the connection's remote end, and starts to carry its bytes. The socket is connected when the
    /// task ends. Any exception but a <see cref="SocketException"/> or a cancellation is an unhandled one.
    /// </summary>
    /// <param name="connection">The transport's side of the socket.</param>
    /// <param name="cancellation">Cancelled if the program gives up first.</param>
    protected internal virtual Task ConnectAsync(Connection connection, CancellationToken cancellation) =>
        throw new SocketException((int)SocketError.ProtocolNotSupported);

    /// <summary>The addresses of a host, for <c>Dns</c>. It may block. <c>localhost</c> is known without it.</summary>
    protected internal virtual IPAddress[] Resolve(string name) => [];

    /// <summary>
    /// Hands over a copy of a datagram that has arrived. It is dropped if the socket already holds 256 kB.
    /// </summary>
    /// <returns>Whether a socket is bound to receive it.</returns>
    protected static bool Deliver(IPEndPoint from, IPEndPoint to, ReadOnlySpan<byte> datagram) =>
        DatagramSocket.Deliver(Addresses.Copy(from), Addresses.Copy(to), datagram);

    /// <summary>Hands over a stream that another machine has opened.</summary>
    /// <returns>The transport's side of the new socket. Null if none listens there, or its backlog is full.</returns>
    protected static Connection? Accept(IPEndPoint from, IPEndPoint to) =>
        StreamSocket.Offer(Addresses.Copy(from), Addresses.Copy(to));
}
