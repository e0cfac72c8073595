// The transport's side of a stream socket, and the two buffers between it and the program.
using System;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;

namespace Pencil.Metal;

/// <summary>A stream socket as its <see cref="Transport"/> sees it. Each direction has a buffer of 64 kB.</summary>
public sealed class Connection
{
    readonly StreamSocket socket;
    TaskCompletionSource? nextChange;

    internal readonly ByteQueue Incoming = new(), Outgoing = new();
    internal bool HasIncomingEnded, HasOutgoingEnded, IsBroken;

    internal Connection(StreamSocket socket, IPEndPoint local, IPEndPoint remote) =>
        (this.socket, LocalEndPoint, RemoteEndPoint) = (socket, local, remote);

    /// <summary>This machine's end.</summary>
    public IPEndPoint LocalEndPoint { get; }

    /// <summary>The other end.</summary>
    public IPEndPoint RemoteEndPoint { get; }

    /// <summary>How many bytes <see cref="DeliverAsync"/> can take without waiting: TCP's window.</summary>
    public int Room
    {
        get
        {
            lock (KernelSocket.Gate)
                return Incoming.Room;
        }
    }

    /// <summary>Waits for bytes that the program has sent, and gives their count. Zero is their end.</summary>
    /// <exception cref="SocketException">The program has reset the connection, or it has failed.</exception>
    public async ValueTask<int> TakeAsync(Memory<byte> buffer, CancellationToken cancellation = default)
    {
        ArgumentOutOfRangeException.ThrowIfZero(buffer.Length, nameof(buffer));
        while (true)
        {
            Task change;
            lock (KernelSocket.Gate)
            {
                if (IsBroken)
                    throw new SocketException((int)SocketError.ConnectionReset);
                if (Outgoing.Count > 0 || HasOutgoingEnded)
                {
                    int count = Outgoing.Peek(0, buffer.Span);
                    Outgoing.Remove(count);
                    socket.Notify();
                    return count;
                }
                change = NextChange();
            }
            await change.WaitAsync(cancellation).ConfigureAwait(false);
        }
    }

    /// <summary>Hands the program bytes that have arrived, and waits while its buffer is full.</summary>
    /// <exception cref="SocketException">The program has closed the socket, or the connection has failed.</exception>
    public async ValueTask DeliverAsync(ReadOnlyMemory<byte> bytes, CancellationToken cancellation = default)
    {
        while (true)
        {
            Task change;
            lock (KernelSocket.Gate)
            {
                if (IsBroken || socket.IsClosed)
                    throw new SocketException((int)SocketError.ConnectionReset);
                bytes = bytes[Incoming.Add(bytes.Span)..];
                socket.Notify();
                if (bytes.IsEmpty)
                    return;
                change = NextChange();
            }
            await change.WaitAsync(cancellation).ConfigureAwait(false);
        }
    }

    /// <summary>Tells the program that the other end will send no more.</summary>
    public void DeliverEnd()
    {
        lock (KernelSocket.Gate)
        {
            HasIncomingEnded = true;
            socket.Notify();
        }
    }

    /// <summary>Ends both directions. The program gets the error once it has read what has arrived.</summary>
    public void Fail(SocketError error = SocketError.ConnectionReset) =>
        Break(KernelSocket.ErrorOf(new SocketException((int)error)));

    internal void Break(Errno error)
    {
        lock (KernelSocket.Gate)
        {
            if (IsBroken)
                return;
            IsBroken = HasIncomingEnded = HasOutgoingEnded = true;
            socket.PendingError = error;
            socket.Notify();
        }
    }

    internal void Wake()
    {
        nextChange?.SetResult();
        nextChange = null;
    }

    Task NextChange() => (nextChange ??= new(TaskCreationOptions.RunContinuationsAsynchronously)).Task;
}

/// <summary>A ring of bytes, which takes its memory at the first use.</summary>
sealed class ByteQueue
{
    public const int Capacity = 1 << 16;

    byte[]? ring;
    int first;

    public int Count { get; private set; }

    public int Room => Capacity - Count;

    /// <summary>Gives how many there was room for.</summary>
    public int Add(ReadOnlySpan<byte> bytes)
    {
        ring ??= new byte[Capacity];
        int count = Math.Min(bytes.Length, Room), start = (first + Count) % Capacity;
        int straight = Math.Min(count, Capacity - start);
        bytes[..straight].CopyTo(ring.AsSpan(start));
        bytes[straight..count].CopyTo(ring);
        Count += count;
        return count;
    }

    public int Peek(int skipped, Span<byte> bytes)
    {
        int count = Math.Min(bytes.Length, Count - skipped), start = (first + skipped) % Capacity;
        int straight = Math.Min(count, Capacity - start);
        ring.AsSpan(start, straight).CopyTo(bytes);
        ring.AsSpan(0, count - straight).CopyTo(bytes[straight..]);
        return count;
    }

    public void Remove(int count)
    {
        first = (first + count) % Capacity;
        Count -= count;
    }
}
