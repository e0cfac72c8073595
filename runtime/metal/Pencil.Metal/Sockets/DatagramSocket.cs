// A socket of UDP.
using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;

namespace Pencil.Metal;

sealed class DatagramSocket(bool isVersion6) : KernelSocket(isVersion6)
{
    // Each datagram counts for a little more than its bytes, so that empty ones cannot fill the heap.
    const int MostQueuedBytes = 256 << 10, Overhead = 128, LargestDatagram = 65507;

    sealed record Datagram(IPEndPoint From, IPAddress To, byte[] Bytes);

    readonly Queue<Datagram> queue = [];
    int queuedBytes;
    bool hasReceivingEnded, hasSendingEnded;

    public override Readiness Readiness =>
        Readiness.Write | (queue.Count > 0 || hasReceivingEnded ? Readiness.Read : 0);

    public override int Available => queue.TryPeek(out Datagram? first) ? first.Bytes.Length : 0;

    /// <summary>One socket gets it, a connected one by preference. All get a broadcast.</summary>
    public static bool Deliver(IPEndPoint from, IPEndPoint to, ReadOnlySpan<byte> bytes)
    {
        var datagram = new Datagram(from, to.Address, bytes.ToArray());
        bool isBroadcast = to.Address.Equals(IPAddress.Broadcast);
        lock (Gate)
        {
            DatagramSocket? chosen = null;
            foreach (KernelSocket bound in Bound)
            {
                if (bound is not DatagramSocket socket || socket.Local!.Port != to.Port ||
                    !socket.Covers(to.Address) || socket.Remote?.Equals(from) == false)
                    continue;
                if (isBroadcast)
                    socket.Add(datagram);
                if (chosen?.Remote is null)
                    chosen = socket;
            }
            if (!isBroadcast)
                chosen?.Add(datagram);
            return chosen is not null;
        }
    }

    public override Errno Connect(IPEndPoint remote)
    {
        Errno error = Route(ref remote, out IPEndPoint local, out _);
        lock (Gate)
        {
            if (error == Errno.None)
                (Local, Remote) = (local, remote);
            return error;
        }
    }

    public override Errno Send(ref Message message)
    {
        if ((message.Remote ?? Remote) is not { } remote)
            return Errno.EDESTADDRREQ;
        long size = 0;
        foreach (ByteRange range in message.Ranges)
            size += range.Span.Length;
        Errno error = hasSendingEnded ? Errno.EPIPE
            : size > LargestDatagram ? Errno.EMSGSIZE
            : remote.Port == 0 ? Errno.EINVAL
            : remote.Address.Equals(IPAddress.Broadcast) && !IsOn(SocketOption.Broadcast) ? Errno.EACCES : Errno.None;
        if (error != Errno.None || (error = Route(ref remote, out var local, out var transport)) != Errno.None)
            return error;
        try
        {
            transport.Send(local, Addresses.Copy(remote), Join(message.Ranges, (int)size));
            message.Count = (int)size;
            return Errno.None;
        }
        catch (SocketException exception)
        {
            return ErrorOf(exception);
        }
    }

    public override Errno Receive(ref Message message)
    {
        lock (Gate)
        {
            if (!Await(Readiness.Read, ReceiveTimeout, message.Flags))
                return Errno.EAGAIN;
            if (!queue.TryPeek(out Datagram? datagram))
                return Errno.None;
            foreach (ByteRange range in message.Ranges)
            {
                int count = Math.Min(range.Span.Length, datagram.Bytes.Length - message.Count);
                datagram.Bytes.AsSpan(message.Count, count).CopyTo(range.Span);
                message.Count += count;
            }
            (message.Remote, message.Destination) = (datagram.From, datagram.To);
            message.IsTruncated = message.Count < datagram.Bytes.Length;
            if ((message.Flags & MessageFlags.Peek) == 0)
                queuedBytes -= queue.Dequeue().Bytes.Length + Overhead;
            return Errno.None;
        }
    }

    // As on Linux, it takes effect even when it fails. The class library ends a blocked receive in this way.
    public override Errno Shutdown(bool endsReceiving, bool endsSending)
    {
        lock (Gate)
        {
            hasReceivingEnded |= endsReceiving;
            hasSendingEnded |= endsSending;
            Notify();
            return Remote is null ? Errno.ENOTCONN : Errno.None;
        }
    }

    static ReadOnlySpan<byte> Join(ReadOnlySpan<ByteRange> ranges, int size)
    {
        if (ranges.Length == 1)
            return ranges[0].Span;
        Span<byte> all = new byte[size], rest = all;
        foreach (ByteRange range in ranges)
        {
            range.Span.CopyTo(rest);
            rest = rest[range.Span.Length..];
        }
        return all;
    }

    void Add(Datagram datagram)
    {
        if (queuedBytes >= MostQueuedBytes)
            return;
        queuedBytes += datagram.Bytes.Length + Overhead;
        queue.Enqueue(datagram);
        Notify();
    }
}
