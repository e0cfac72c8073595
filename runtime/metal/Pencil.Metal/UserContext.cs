using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Pencil.Metal;

/// <summary>
/// Runs for a <c>syscall</c> instruction, as ordinary code: it may allocate, wait and throw. True makes ring 3 go on from
/// the registers, and false stops it.
/// </summary>
public delegate bool SystemCallHandler(ref Registers registers);

/// <summary>Code in ring 3, with its general and floating-point registers. One thread at a time runs it.</summary>
public sealed unsafe class UserContext
{
    // The layout of InterruptState in runtime/metal/interrupts/interrupt-state.h.
    const int StateSize = 1024, StateAlignment = 64, SseControlOffset = 24, RegistersOffset = 840;
    const ushort DefaultX87Control = 0x37F, DefaultSseControl = 0x1F80;
    const ulong SystemCall = 256;

    readonly byte[] room = new byte[StateSize + StateAlignment];
    int mustStop;

    /// <summary>Makes one that will start at an address, with every other general register zero.</summary>
    /// <param name="space">Where it finds its pages, which need <see cref="PageAccess.User"/>.</param>
    /// <param name="entry">Its first instruction.</param>
    /// <param name="stackTop">Its stack pointer.</param>
    public UserContext(AddressSpace space, ulong entry, ulong stackTop)
    {
        ArgumentNullException.ThrowIfNull(space);
        Space = space;
        Unsafe.As<byte, ushort>(ref State) = DefaultX87Control;
        Unsafe.As<byte, ushort>(ref Unsafe.Add(ref State, SseControlOffset)) = DefaultSseControl;
        (Registers.Rip, Registers.Rsp) = (entry, stackTop);
    }

    /// <summary>Where it finds its pages.</summary>
    public AddressSpace Space { get; }

    /// <summary>Those that it will go on with. Its segments and privileged flags cannot be changed.</summary>
    public ref Registers Registers => ref Unsafe.As<byte, Registers>(ref Unsafe.Add(ref State, RegistersOffset));

    // Objects never move.
    ref byte State => ref room[-(nint)Unsafe.AsPointer(ref room[0]) & (StateAlignment - 1)];

    /// <summary>
    /// Enters ring 3 on the calling thread. Interrupts come there, and can preempt it, if they are enabled in the caller.
    /// It can be run again after it has stopped.
    /// </summary>
    /// <returns>
    /// Null if the handler or <see cref="Stop"/> has stopped it, or else a fault that no <see cref="FaultHandler"/> has mended.
    /// </returns>
    /// <exception cref="InvalidOperationException">The firmware has the machine until <see cref="Uefi.ExitBootServices"/>.</exception>
    public Fault? Run(SystemCallHandler onSystemCall)
    {
        ArgumentNullException.ThrowIfNull(onSystemCall);
        Uefi.RequireOwnMachine();
        using AddressSpace.Visit visit = Space.Enter();
        while (Interlocked.Exchange(ref mustStop, 0) == 0)
        {
            pencil_run_user((byte*)Unsafe.AsPointer(ref State), (int*)Unsafe.AsPointer(ref mustStop));
            if (Registers.Vector < Interrupts.FirstLine)
                return (Fault)Registers.Vector;
            if (Registers.Vector == SystemCall && !onSystemCall(ref Registers))
                break;
        }
        return null;
    }

    /// <summary>
    /// Makes <see cref="Run"/> return at its next interrupt or after its next system call. Any thread or handler may call this.
    /// If it is not running, the next run returns at once.
    /// </summary>
    public void Stop() => Volatile.Write(ref mustStop, 1);

    [DllImport(Native.Library)] static extern void pencil_run_user(byte* state, int* mustStop);
}
