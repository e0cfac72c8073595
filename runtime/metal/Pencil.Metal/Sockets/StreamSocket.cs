// A socket of TCP, as the program sees it: it listens, or it has a Connection.
using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace Pencil.Metal;

sealed class StreamSocket(bool isVersion6) : KernelSocket(isVersion6)
{
    const int LargestBacklog = 4096;

    Connection? connection;
    CancellationTokenSource? connecting;
    Queue<StreamSocket>? arrivals;
    int backlog;

    public bool IsListening => arrivals is not null;

    public override Readiness Readiness =>
        arrivals is not null ? (arrivals.Count > 0 ? Readiness.Read : 0)
        : connection is null ? Readiness.Write | Readiness.HangUp
        : connecting is not null && !connection.IsBroken ? 0
        : (connection.Incoming.Count > 0 || connection.HasIncomingEnded ? Readiness.Read : 0) |
            (connection.Outgoing.Room > 0 || connection.HasOutgoingEnded ? Readiness.Write : 0) |
            (connection.HasIncomingEnded && connection.HasOutgoingEnded ? Readiness.HangUp : 0) |
            (PendingError != Errno.None ? Readiness.Error : 0);

    public override int Available => connection?.Incoming.Count ?? 0;

    public override void Notify()
    {
        connection?.Wake();
        base.Notify();
    }

    public Errno Listen(int wanted)
    {
        Errno error = connection is null ? EnsureBound() : Errno.EINVAL;
        lock (Gate)
        {
            backlog = (int)Math.Min((uint)wanted, LargestBacklog);
            if (error == Errno.None)
                arrivals ??= [];
            return error;
        }
    }

    public static Connection? Offer(IPEndPoint from, IPEndPoint to)
    {
        lock (Gate)
        {
            foreach (KernelSocket bound in Bound)
            {
                if (bound is not StreamSocket { arrivals: { } arrivals } listener || listener.Local!.Port != to.Port ||
                    !listener.Covers(to.Address) || arrivals.Count > listener.backlog)
                    continue;
                var socket = new StreamSocket(listener.IsVersion6) { Local = to, Remote = from };
                (socket.Lingers, socket.LingerSeconds) = (listener.Lingers, listener.LingerSeconds);
                foreach ((int option, int value) in listener.Options)
                    socket.Options[option] = value;
                arrivals.Enqueue(socket);
                listener.Notify();
                return socket.connection = new Connection(socket, Addresses.Copy(to), Addresses.Copy(from));
            }
            return null;
        }
    }

    public Errno Accept(out StreamSocket? accepted)
    {
        accepted = null;
        lock (Gate)
        {
            if (arrivals is not null && !Await(Readiness.Read, ReceiveTimeout))
                return Errno.EAGAIN;
            accepted = arrivals?.Dequeue();
            return accepted is null ? Errno.EINVAL : Errno.None;
        }
    }

    public override Errno Connect(IPEndPoint remote)
    {
        Errno error = Route(ref remote, out IPEndPoint local, out Transport transport);
        if (error != Errno.None)
            return error;
        CancellationToken cancellation;
        lock (Gate)
        {
            if (IsListening || connection is { IsBroken: false })
                return connecting is null ? Errno.EISCONN : Errno.EALREADY;
            (Local, Remote, PendingError) = (local, null, Errno.None);
            connection = new Connection(this, Addresses.Copy(local), Addresses.Copy(remote));
            cancellation = (connecting = new()).Token;
        }
        Establish(transport, connection, remote, cancellation);
        lock (Gate)
            return IsNonBlocking || !Await(Readiness.Write, SendTimeout) ? Errno.EINPROGRESS : TakeError();
    }

    // Nothing awaits it, so a fault of the transport's is an unhandled exception, and is not lost.
    async void Establish(Transport transport, Connection opened, IPEndPoint remote, CancellationToken cancellation)
    {
        Errno error = Errno.None;
        try
        {
            await transport.ConnectAsync(opened, cancellation).ConfigureAwait(false);
        }
        catch (SocketException exception)
        {
            error = ErrorOf(exception);
        }
        catch (OperationCanceledException)
        {
            error = Errno.ECONNABORTED;
        }
        lock (Gate)
        {
            if (error != Errno.None)
                opened.Break(error);
            if (connection != opened)
                return;
            connecting = null;
            Remote = error == Errno.None ? remote : null;
            Notify();
        }
    }

    public override Errno Send(ref Message message)
    {
        lock (Gate)
        {
            if (!IsListening && !Await(Readiness.Write, SendTimeout, message.Flags))
                return Errno.EAGAIN;
            if (connection is null || connection.HasOutgoingEnded)
                return PendingError == Errno.None ? Errno.EPIPE : TakeError();
            foreach (ByteRange range in message.Ranges)
                message.Count += connection.Outgoing.Add(range.Span);
            connection.Wake();
            return Errno.None;
        }
    }

    public override Errno Receive(ref Message message)
    {
        lock (Gate)
        {
            if (connection is null)
                return Errno.ENOTCONN;
            if (!Await(Readiness.Read, ReceiveTimeout, message.Flags))
                return Errno.EAGAIN;
            if (connection.Incoming.Count == 0)
                return TakeError();
            foreach (ByteRange range in message.Ranges)
                message.Count += connection.Incoming.Peek(message.Count, range.Span);
            if ((message.Flags & MessageFlags.Peek) == 0)
                connection.Incoming.Remove(message.Count);
            connection.Wake();
            return Errno.None;
        }
    }

    public override Errno Shutdown(bool endsReceiving, bool endsSending)
    {
        lock (Gate)
        {
            if (connecting is not null || (IsListening && endsReceiving))
                return Reset();
            if (connection is not { IsBroken: false })
                return IsListening ? Errno.None : Errno.ENOTCONN;
            connection.HasIncomingEnded |= endsReceiving;
            connection.HasOutgoingEnded |= endsSending;
            Notify();
            return Errno.None;
        }
    }

    /// <summary>Drops the connection, or stops listening. It also ends the calls that are blocked.</summary>
    public Errno Reset()
    {
        lock (Gate)
        {
            foreach (StreamSocket arrival in arrivals ?? [])
                arrival.Reset();
            arrivals = null;
            connection?.Break(Errno.ECONNRESET);
            _ = connecting?.CancelAsync(); // The transport's callbacks must not run under the gate.
            connecting = null;
            Notify();
            return Errno.None;
        }
    }

    // As on Linux, what has been sent still goes out, unless bytes are left unread or the socket lingers for no time.
    public override void Close()
    {
        lock (Gate)
        {
            if (Available > 0 || (Lingers && LingerSeconds == 0))
                Reset();
            else
                Shutdown(true, true);
            base.Close();
        }
    }
}
