// What datagram and stream sockets share: addresses, options, and waiting.
using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace Pencil.Metal;

/// <summary>Interop.PollEvents</summary>
[Flags]
enum Readiness : short
{
    Read = 1,
    Write = 4,
    Error = 8,
    HangUp = 16,
    Invalid = 32,
}

/// <summary>One send or receive.</summary>
unsafe ref struct Message(ByteRange* ranges, int rangeCount, MessageFlags flags)
{
    public readonly ReadOnlySpan<ByteRange> Ranges = new(ranges, rangeCount);
    public readonly MessageFlags Flags = flags;
    public IPEndPoint? Remote;
    public IPAddress? Destination;
    public int Count;
    public bool IsTruncated;
}

/// <summary>System.Net.Sockets.SocketFlags</summary>
[Flags]
enum MessageFlags
{
    Peek = 2,
    DoNotRoute = 4,
    Truncated = 0x100,
    DoNotWait = 0x1000,
}

/// <summary>
/// A socket. The operations take <see cref="Gate"/> themselves, since they must not hold it while they call the
/// transport. An IPv4 address is kept as such, even by a socket of IPv6.
/// </summary>
abstract class KernelSocket(bool isVersion6) : Descriptor
{
    // Linux's range.
    const int FirstFreePort = 32768, FreePortCount = 28232;

    /// <summary>The one lock of all sockets. It is pulsed at each change.</summary>
    public static readonly object Gate = new();

    protected static readonly List<KernelSocket> Bound = [];

    public readonly bool IsVersion6 = isVersion6;
    public readonly Dictionary<int, int> Options = [];
    public IPEndPoint? Local, Remote;
    public Errno PendingError;
    public bool IsNonBlocking, IsClosed, Lingers;
    public int LingerSeconds, SendTimeout, ReceiveTimeout;

    // For the class library's engine of asynchronous operations.
    public EventPort? EventPort;
    public nint EventData;
    public bool HasEvent;

    /// <summary>What would not block now. The caller holds the gate.</summary>
    public abstract Readiness Readiness { get; }

    /// <summary>The bytes that a receive could give now. The caller holds the gate.</summary>
    public abstract int Available { get; }

    public abstract Errno Connect(IPEndPoint remote);

    public abstract Errno Send(ref Message message);

    public abstract Errno Receive(ref Message message);

    public abstract Errno Shutdown(bool endsReceiving, bool endsSending);

    public static Errno ErrorOf(SocketException exception) =>
        exception.NativeErrorCode == 0 ? Errno.EIO : (Errno)exception.NativeErrorCode;

    /// <summary>The caller holds the gate.</summary>
    public virtual void Notify()
    {
        EventPort?.Add(this);
        Monitor.PulseAll(Gate);
    }

    public override void Close()
    {
        lock (Gate)
        {
            IsClosed = true;
            EventPort = null;
            Bound.Remove(this);
            Notify();
        }
    }

    /// <summary>Waits for a change, for what is left of the milliseconds, or for ever if they are negative.</summary>
    public static bool AwaitChange(long start, int milliseconds)
    {
        long left = milliseconds - (Environment.TickCount64 - start);
        if (milliseconds >= 0 && left <= 0)
            return false;
        Monitor.Wait(Gate, milliseconds < 0 ? Timeout.Infinite : (int)left);
        return true;
    }

    /// <summary>The caller holds the gate. A timeout of zero is none.</summary>
    protected bool Await(Readiness wanted, int timeout, MessageFlags flags = 0)
    {
        long start = Environment.TickCount64;
        bool mayWait = !IsNonBlocking && (flags & MessageFlags.DoNotWait) == 0;
        while ((Readiness & (wanted | Readiness.Error | Readiness.HangUp)) == 0)
        {
            if (!mayWait || !AwaitChange(start, timeout > 0 ? timeout : -1))
                return false;
        }
        return true;
    }

    public Errno TakeError()
    {
        Errno error = PendingError;
        PendingError = Errno.None;
        return error;
    }

    public bool IsOn(SocketOption option) => Options.TryGetValue((int)option, out int value) && value != 0;

    /// <summary>Whether what is sent to this address is for this socket, which is bound.</summary>
    protected bool Covers(IPAddress address) =>
        Local!.Address.Equals(address) || (Addresses.IsAny(Local.Address) && (Addresses.IsVersion6(address)
            ? Addresses.IsVersion6(Local.Address)
            : !Addresses.IsVersion6(Local.Address) || !IsOn(SocketOption.OnlyVersion6)));

    public Errno Bind(IPEndPoint local)
    {
        if (Transport.Current is not { } transport)
            return NoTransport();
        if (!Addresses.IsAny(local.Address) && !local.Address.Equals(transport.AddressFor(local.Address)))
            return Errno.EADDRNOTAVAIL;
        lock (Gate)
        {
            if (Local is not null)
                return Errno.EINVAL;
            int start = Random.Shared.Next(FreePortCount);
            for (int i = 0; i < (local.Port == 0 ? FreePortCount : 1); i++)
            {
                Local = local.Port == 0 ? new(local.Address, FirstFreePort + (start + i) % FreePortCount) : local;
                if (!IsTaken(mayShare: local.Port != 0 && IsOn(SocketOption.ReuseAddress)))
                {
                    Bound.Add(this);
                    return Errno.None;
                }
            }
            Local = null;
            return Errno.EADDRINUSE;
        }
    }

    /// <summary>Gives the socket a port, unless it has one.</summary>
    protected Errno EnsureBound()
    {
        Errno error = Local is null ? Bind(new(IsVersion6 ? IPAddress.IPv6Any : IPAddress.Any, 0)) : Errno.None;
        return Local is null ? error : Errno.None;
    }

    /// <summary>Finds the two ends for talking to another, which may be "any" for this machine.</summary>
    protected Errno Route(ref IPEndPoint remote, out IPEndPoint local, out Transport transport)
    {
        (local, transport) = (remote, Transport.Current!);
        if (transport is null)
            return NoTransport();
        bool isVersion6 = Addresses.IsVersion6(remote.Address);
        if (Addresses.IsAny(remote.Address))
            remote = new(isVersion6 ? IPAddress.IPv6Loopback : IPAddress.Loopback, remote.Port);
        if ((!isVersion6 && IsOn(SocketOption.OnlyVersion6)) || transport.AddressFor(remote.Address) is not { } source)
            return Errno.ENETUNREACH;
        Errno error = EnsureBound();
        if (error == Errno.None)
            local = new(Addresses.IsAny(Local!.Address) ? source : Local.Address, Local.Port);
        return error;
    }

    static Errno NoTransport()
    {
        Errors.WhyNetworkIsDown = ": this kernel has not set Pencil.Metal.Transport.Current";
        return Errno.ENETDOWN;
    }

    bool IsTaken(bool mayShare)
    {
        foreach (KernelSocket other in Bound)
        {
            if (other.Local!.Port == Local!.Port && other is StreamSocket == this is StreamSocket &&
                (Covers(other.Local.Address) || other.Covers(Local.Address)) &&
                !(mayShare && other.IsOn(SocketOption.ReuseAddress)))
                return true;
        }
        return false;
    }
}
