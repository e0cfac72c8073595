using System;
using System.Runtime.InteropServices;

namespace Pencil.Metal;

/// <summary>
/// Runs when a device interrupts, with interrupts disabled. That may be in the middle of an allocation or a collection,
/// so pencil refuses to compile one that could allocate or wait. If it throws, the kernel panics.
/// </summary>
public delegate void InterruptHandler();

/// <summary>How a device signals on an input of an I/O APIC. The values are the bits of its entry there.</summary>
[Flags]
public enum Trigger
{
    /// <summary>By a rising edge, as ISA devices do.</summary>
    Edge = 0,

    /// <summary>Low means that it wants service.</summary>
    ActiveLow = 1 << 13,

    /// <summary>For as long as it wants service, as PCI devices do.</summary>
    Level = 1 << 15,
}

/// <summary>Handlers for the interrupts of devices.</summary>
public static unsafe class Interrupts
{
    /// <summary>Line N of the 8259 controllers has this vector plus N, for N below 16. They interrupt the first core.</summary>
    public const byte FirstLine = 32;

    /// <summary>The vector of the 8254 timer, which ticks 18.2 times a second until <see cref="SetTimerRate"/>.</summary>
    public const byte Timer = FirstLine;

    /// <summary>The vector of the PS/2 keyboard.</summary>
    public const byte Keyboard = FirstLine + 1;

    /// <summary>The vector of COM1.</summary>
    public const byte Serial = FirstLine + 4;

    /// <summary>The vectors from this to <see cref="LastFree"/> are for the APICs: routes, messages and other cores.</summary>
    public const byte FirstFree = 48;

    /// <summary>The scheduler has the vectors above this.</summary>
    public const byte LastFree = 253;

    const int ErrorFile = 2;
    const uint Masked = 1 << 16;

    /// <summary>
    /// Sets the handler of a vector, or removes it. A line of the 8259s is unmasked while it has one. The controller is
    /// acknowledged after each run. Nothing comes until <see cref="Cpu.EnableInterrupts"/>, or until a thread is started.
    /// The first call runs the static constructors that any handler needs.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The vector is below 32, and so belongs to <see cref="Faults"/>.</exception>
    /// <exception cref="InvalidOperationException">The firmware has the devices until <see cref="Uefi.ExitBootServices"/>.</exception>
    public static void SetHandler(byte vector, InterruptHandler? handler)
    {
        if (vector < FirstLine)
            throw new ArgumentOutOfRangeException(nameof(vector), "The vectors below 32 belong to the processor.");
        Uefi.RequireOwnMachine();
        Handlers.Set(vector, handler);
    }

    /// <summary>Sets how often <see cref="Timer"/> comes, from 19 to 10,000 times a second.</summary>
    /// <exception cref="InvalidOperationException">The firmware has the devices until <see cref="Uefi.ExitBootServices"/>.</exception>
    public static void SetTimerRate(int hertz)
    {
        const int CountsPerSecond = 1_193_182;
        const ushort Counter = 0x40, Command = 0x43;
        const byte Periodic = 0x34;
        if (hertz is < 19 or > 10_000)
            throw new ArgumentOutOfRangeException(nameof(hertz), "The rate must be from 19 to 10,000.");
        Uefi.RequireOwnMachine();
        int count = (CountsPerSecond + hertz / 2) / hertz;
        Port.Write8(Command, Periodic);
        Port.Write8(Counter, (byte)count);
        Port.Write8(Counter, (byte)(count >> 8));
    }

    /// <summary>Sends an input of the I/O APICs, by ACPI's number, to a free vector on a core.</summary>
    /// <exception cref="ArgumentOutOfRangeException">There is no such input, free vector or running core.</exception>
    public static void Route(int input, byte vector, Trigger trigger = Trigger.Edge, int core = 0) =>
        SetRoute(input, CheckFree(vector) | (uint)(trigger & (Trigger.Level | Trigger.ActiveLow)), DeviceTarget(core));

    /// <summary>Masks an input of the I/O APICs again.</summary>
    public static void Unroute(int input) => SetRoute(input, Masked, 0);

    /// <summary>What a device must write, by MSI or MSI-X, to give a core a free vector.</summary>
    /// <exception cref="ArgumentOutOfRangeException">There is no such free vector or running core.</exception>
    public static (ulong Address, uint Data) Message(byte vector, int core = 0) =>
        (0xFEE0_0000 | DeviceTarget(core) << 12, CheckFree(vector));

    /// <summary>Writes to the console without allocating, which <see cref="Console"/> cannot promise.</summary>
    public static void Print(ReadOnlySpan<char> text)
    {
        fixed (char* characters = text)
            pencil_console_print(ErrorFile, characters, text.Length, null, 0);
    }

    /// <summary>Likewise for text with numbers in it, such as <c>$"tick {count} at {address:x16}\n"</c>.</summary>
    public static void Print(ref HandlerText text) => text.Flush();

    internal static uint CheckFree(byte vector) => vector is >= FirstFree and <= LastFree
        ? vector
        : throw new ArgumentOutOfRangeException(nameof(vector), "It is not from Interrupts.FirstFree to LastFree.");

    static uint DeviceTarget(int core) => Cores.ApicIdOf(core) is uint id and < byte.MaxValue
        ? id
        : throw new ArgumentOutOfRangeException(nameof(core), "A device cannot name a core whose id is above 254.");

    static void SetRoute(int input, uint route, uint apicId)
    {
        Uefi.RequireOwnMachine();
        if (input < 0 || pencil_route_input(input, route, apicId) == 0)
            throw new ArgumentOutOfRangeException(nameof(input), "No I/O APIC has this input.");
    }

    [DllImport(Native.Library)] static extern int pencil_route_input(int input, uint route, uint apicId);
    [DllImport(Native.Library)] static extern int pencil_console_print(int file, char* text, int length, char* end, int endLength);
}
