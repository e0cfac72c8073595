using System;

namespace Pencil.Metal;

/// <summary>The processor's exceptions, by their vectors.</summary>
public enum Fault
{
    /// <summary>A division by zero in ring 3 or in linked code. C# throws instead.</summary>
    DivideError = 0,

    /// <summary>A single step, or a debug register.</summary>
    Debug = 1,

    /// <summary>An NMI. It can come in the middle of anything, so its handler should only look and print.</summary>
    NonMaskableInterrupt = 2,

    /// <summary><c>int3</c>. The registers are those after it.</summary>
    Breakpoint = 3,

    /// <summary>An instruction that the processor does not have.</summary>
    InvalidOpcode = 6,

    /// <summary>A floating-point instruction while they are turned off.</summary>
    DeviceNotAvailable = 7,

    /// <summary>A fault on the way to another's handler. The code cannot go on.</summary>
    DoubleFault = 8,

    /// <summary>A segment that is not present.</summary>
    SegmentNotPresent = 11,

    /// <summary>An access to the stack at an address that cannot exist.</summary>
    StackSegment = 12,

    /// <summary>A privileged instruction in ring 3, an address that cannot exist, a register that does not, and more.</summary>
    GeneralProtection = 13,

    /// <summary>An access that the page tables do not allow, at <see cref="Registers.FaultAddress"/>.</summary>
    Page = 14,

    /// <summary>An unmasked exception of the x87.</summary>
    FloatingPoint = 16,

    /// <summary>A misaligned access in ring 3, if those are checked.</summary>
    Alignment = 17,

    /// <summary>An error of the hardware.</summary>
    MachineCheck = 18,

    /// <summary>An unmasked exception of SSE or AVX.</summary>
    SimdFloatingPoint = 19,
}

/// <summary>What code had in its registers when it was stopped. It goes on with whatever is written here.</summary>
public struct Registers
{
    /// <summary>For a page fault, the address that was accessed.</summary>
    public ulong FaultAddress;

    /// <summary>A general register. In ring 0, C# needs R15 to stay as it is.</summary>
    public ulong Rax, Rbx, Rcx, Rdx, Rsi, Rdi, Rbp, R8, R9, R10, R11, R12, R13, R14, R15;

    /// <summary>That of the <see cref="Fault"/>, or 256 for a system call.</summary>
    public ulong Vector;

    /// <summary>The processor's code. For a page fault, bit 0 says that the page is present, and bit 1 that it was a write.</summary>
    public ulong ErrorCode;

    /// <summary>Where the code goes on, its flags and its stack.</summary>
    public ulong Rip, Cs, Rflags, Rsp, Ss;

    /// <summary>Whether the code was in ring 3.</summary>
    public readonly bool IsUser => (Cs & 3) != 0;
}

/// <summary>
/// Runs at one of the processor's exceptions, under the rules of an <see cref="InterruptHandler"/>. True makes the code go
/// on from the registers. False leaves the fault to what would happen without a handler.
/// </summary>
public delegate bool FaultHandler(ref Registers registers);

/// <summary>Handlers for the processor's exceptions.</summary>
public static class Faults
{
    /// <summary>
    /// Sets the handler of a fault for all cores and both rings, or removes it. A stack overflow never reaches it.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The vector is not below 32.</exception>
    public static void SetHandler(Fault fault, FaultHandler? handler)
    {
        if ((uint)fault >= Interrupts.FirstLine)
            throw new ArgumentOutOfRangeException(nameof(fault), "The processor's exceptions have the vectors below 32.");
        Handlers.Set((byte)fault, handler);
    }
}
