using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Pencil.Metal;

/// <summary>
/// Runs when a device interrupts, with interrupts disabled. That may be in the middle of an allocation or a collection,
/// so pencil refuses to compile one that could allocate. If it throws, the kernel panics.
/// </summary>
public delegate void InterruptHandler();

/// <summary>Handlers for the interrupts of devices.</summary>
public static unsafe class Interrupts
{
    /// <summary>Line N of the 8259 controllers has this vector plus N, for N below 16.</summary>
    public const byte FirstLine = 32;

    /// <summary>The vector of the 8254 timer.</summary>
    public const byte Timer = FirstLine;

    /// <summary>The vector of the PS/2 keyboard.</summary>
    public const byte Keyboard = FirstLine + 1;

    /// <summary>The vector of COM1.</summary>
    public const byte Serial = FirstLine + 4;

    const int VectorCount = 256, ErrorFile = 2;

    static InterruptHandler?[]? handlers;

    /// <summary>
    /// Sets the handler of a vector, or removes it. A line of the 8259s is unmasked while it has one, and is
    /// acknowledged after each run. Nothing comes until <see cref="Cpu.EnableInterrupts"/>.
    /// The first call runs the static constructors that any handler needs.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The vector is below 32, and so belongs to the processor.</exception>
    /// <exception cref="InvalidOperationException">The firmware has the devices until <see cref="Uefi.ExitBootServices"/>.</exception>
    public static void SetHandler(byte vector, InterruptHandler? handler)
    {
        if (vector < FirstLine)
            throw new ArgumentOutOfRangeException(nameof(vector), "The vectors below 32 belong to the processor.");
        if (Uefi.HasBootServices)
            throw new InvalidOperationException("The firmware still has the devices. Call Uefi.ExitBootServices first.");
        if (PrepareHandlers())
            pencil_handlers_store_references();
        (handlers ??= new InterruptHandler?[VectorCount])[vector] = handler;
        if (pencil_set_interrupt_handler(vector, handler is null ? null : &Dispatch) == 0)
            throw new OutOfMemoryException();
    }

    /// <summary>Writes to the console without allocating, which <see cref="Console"/> cannot promise.</summary>
    public static void Print(ReadOnlySpan<char> text)
    {
        fixed (char* characters = text)
            pencil_console_print(ErrorFile, characters, text.Length, null, 0);
    }

    [StackTraceHidden]
    static void Dispatch(int vector) => handlers![vector]?.Invoke();

    // frontend/reach/interrupt-handlers.c adds the static constructors, and sets the result: whether handlers store references.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool PrepareHandlers() => true;

    [DllImport(Native.Library)] static extern void pencil_handlers_store_references();
    [DllImport(Native.Library)] static extern int pencil_set_interrupt_handler(byte vector, delegate*<int, void> handler);
    [DllImport(Native.Library)] static extern int pencil_console_print(int file, char* text, int length, char* end, int endLength);
}
