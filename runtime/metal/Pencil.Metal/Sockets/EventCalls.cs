// The class library's calls that wait for several sockets: poll, and what its asynchronous engine takes for epoll.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading;

namespace Pencil.Metal;

/// <summary>The sockets that have changed since the engine last looked. Its callers hold the sockets' gate.</summary>
sealed class EventPort : Descriptor
{
    readonly Queue<KernelSocket> changed = [];

    public void Add(KernelSocket socket)
    {
        if (!socket.HasEvent)
            changed.Enqueue(socket);
        socket.HasEvent = true;
    }

    public KernelSocket? Take()
    {
        if (changed.TryDequeue(out KernelSocket? socket))
            socket.HasEvent = false;
        return socket;
    }

    public override void Close() { }
}

static unsafe partial class SystemNative
{
    // Interop.Sys.SocketEvent
    struct SocketEvent
    {
        public const int Read = 1, Write = 2, Error = 16;

        public nint Data;
        public int Events;
    }

    // Interop.PollEvent
    [StructLayout(LayoutKind.Sequential)]
    struct PollEvent
    {
        public int Number;
        public Readiness Wanted, Found;
    }

    static int Poll(PollEvent* events, int count, int milliseconds, int* readyCount)
    {
        long start = Environment.TickCount64;
        lock (KernelSocket.Gate)
        {
            do
            {
                *readyCount = 0;
                for (PollEvent* one = events; one < events + count; one++)
                {
                    one->Found = Descriptors.Find(one->Number) is not KernelSocket socket ? Readiness.Invalid
                        : socket.Readiness & (one->Wanted | Readiness.Error | Readiness.HangUp);
                    *readyCount += one->Found == 0 ? 0 : 1;
                }
            }
            while (*readyCount == 0 && KernelSocket.AwaitChange(start, milliseconds));
            return 0;
        }
    }

    static int CreateSocketEventPort(nint* port)
    {
        *port = Descriptors.Add(new EventPort());
        return 0;
    }

    static int CloseSocketEventPort(nint port) => Errors.Portable(Descriptors.Close(port));

    static int CreateSocketEventBuffer(int count, SocketEvent** buffer)
    {
        *buffer = (SocketEvent*)NativeMemory.Alloc((nuint)count, (nuint)sizeof(SocketEvent));
        return 0;
    }

    static int FreeSocketEventBuffer(SocketEvent* buffer)
    {
        NativeMemory.Free(buffer);
        return 0;
    }

    // The engine asks for all events or none.
    static int TryChangeSocketEventRegistration(nint port, nint number, int old, int wanted, nint data) =>
        WithSocket(number, socket =>
        {
            lock (KernelSocket.Gate)
            {
                (socket.EventPort, socket.EventData) = (wanted == 0 ? null : Descriptors.Find(port) as EventPort, data);
                socket.Notify();
                return Errno.None;
            }
        });

    static int WaitForSocketEvents(nint number, SocketEvent* buffer, int* count)
    {
        if (Descriptors.Find(number) is not EventPort port)
            return Errors.Portable(Errno.EBADF);
        lock (KernelSocket.Gate)
        {
            int capacity = *count;
            for (*count = 0; ; Monitor.Wait(KernelSocket.Gate))
            {
                while (*count < capacity && port.Take() is { } socket)
                {
                    Readiness ready = socket.EventPort == port ? socket.Readiness : 0;
                    int events = ((ready & (Readiness.Read | Readiness.HangUp)) != 0 ? SocketEvent.Read : 0) |
                        ((ready & (Readiness.Write | Readiness.HangUp)) != 0 ? SocketEvent.Write : 0) |
                        ((ready & Readiness.Error) != 0 ? SocketEvent.Error : 0);
                    if (events != 0)
                        buffer[(*count)++] = new SocketEvent { Data = socket.EventData, Events = events };
                }
                if (*count > 0)
                    return 0;
            }
        }
    }
}
