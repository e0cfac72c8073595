using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Pencil.Metal;

/// <summary>The program's handlers, by vector. Those below 32 are for faults.</summary>
static unsafe class Handlers
{
    const int VectorCount = 256;

    static Delegate?[]? all;

    public static void Set(byte vector, Delegate? handler)
    {
        int storesReferences = PrepareHandlers() ? 1 : 0;
        if (all is null)
            Interlocked.CompareExchange(ref all, new Delegate?[VectorCount], null);
        all[vector] = handler;
        if (pencil_set_interrupt_handler(vector, handler is null ? null : &Dispatch, storesReferences) == 0)
            throw new OutOfMemoryException();
    }

    [StackTraceHidden]
    static int Dispatch(Registers* registers)
    {
        Delegate? handler = all![registers->Vector];
        if (registers->Vector < Interrupts.FirstLine)
            return handler is FaultHandler onFault && onFault(ref *registers) ? 1 : 0;
        (handler as InterruptHandler)?.Invoke();
        return 1;
    }

    // frontend/reach/interrupt-handlers.c adds the static constructors, and sets the result: whether handlers store references.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool PrepareHandlers() => true;

    [DllImport(Native.Library)]
    static extern int pencil_set_interrupt_handler(byte vector, delegate*<Registers*, int> dispatcher, int storesReferences);
}
