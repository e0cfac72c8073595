using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Pencil.Metal;

/// <summary>
/// A stack with code on it, for a scheduler of one's own. The collector and exceptions know it, and it has its own
/// thread statics, locks, interrupt flag and <see cref="Cpu.Cr3"/>. It runs only when another context switches to it.
/// </summary>
/// <remarks>
/// A context that waits, as for a lock or in <see cref="Thread.Sleep(int)"/>, keeps its turn. So another context
/// can end that wait only if a handler switches to it.
/// </remarks>
public sealed unsafe class Context : IDisposable
{
    /// <summary>The mirror of ContextCell in runtime/metal/kernel-thread.h.</summary>
    struct Cell
    {
        public nint Thread, Context;
        public Cell* Successor;
    }

    readonly bool hasOwnStack;
    Cell cell;
    Context? successor;
    List<AddressSpace>? spaces;

    /// <summary>Makes a context that is suspended at the start of an action.</summary>
    /// <param name="action">An exception that leaves it is a panic.</param>
    /// <param name="stackSize">In bytes, of which there are at least 64 kB. Zero gives that of a thread.</param>
    /// <param name="successor">What runs when the action returns, if it is suspended then. By default it is the caller.</param>
    /// <exception cref="OutOfMemoryException">There is no memory for the stack.</exception>
    public Context(Action action, int stackSize = 0, Context? successor = null) : this()
    {
        ArgumentNullException.ThrowIfNull(action);
        hasOwnStack = true;
        SetSuccessor(successor ?? Current);
        var thread = new Thread([StackTraceHidden] () => Run(action), stackSize) { IsBackground = true };
        pencil_expect_context(Address);
        thread.UnsafeStart();
    }

    Context()
    {
        Context self = this;
        cell = new Cell { Thread = 0, Context = Unsafe.As<Context, nint>(ref self) }; // Objects never move.
    }

    /// <summary>That of the caller. A thread, or <c>Main</c>, becomes a context when it first asks.</summary>
    public static Context Current
    {
        get
        {
            if (Interrupted is { } known)
                return known;
            var context = new Context();
            pencil_become_context(context.Address);
            return context;
        }
    }

    /// <summary>For a handler: the context that it has interrupted. Null for any other thread, or an idle core.</summary>
    public static Context? Interrupted
    {
        get
        {
            nint address = pencil_running_context();
            return Unsafe.As<nint, Context?>(ref address);
        }
    }

    /// <summary>Whether its action has returned, or it has been disposed.</summary>
    public bool IsFinished => Volatile.Read(ref cell.Thread) == 0;

    /// <summary>Those that it has entered and not left.</summary>
    internal List<AddressSpace> Spaces => spaces ??= [];

    Cell* Address => (Cell*)Unsafe.AsPointer(ref cell);

    /// <summary>Suspends the caller and runs this context in its place. It returns when another switches back.</summary>
    /// <exception cref="InvalidOperationException">This context has finished, or is running on another core.</exception>
    public void SwitchTo()
    {
        _ = Current;
        if (!TrySwitchTo())
            throw new InvalidOperationException(IsFinished ? "The context has finished." : "The context is running.");
    }

    /// <summary>
    /// For a handler: suspends the <see cref="Interrupted"/> context and runs this one, once the handler has returned.
    /// If that was within the allocator or a collection, the switch waits for its end, and a later call replaces it.
    /// </summary>
    /// <returns>False if no context was interrupted, or this one has finished or is running on another core.</returns>
    public bool TrySwitchTo() => pencil_switch_context(Address) != 0;

    /// <summary>
    /// Frees a suspended context's stack, and takes it out of its address spaces. No <c>finally</c> runs, and the locks that it
    /// holds stay held.
    /// </summary>
    /// <exception cref="InvalidOperationException">It is running, or was a thread before it became a context.</exception>
    public void Dispose()
    {
        if (!IsFinished && (!hasOwnStack || pencil_abandon_context(Address) == 0))
            throw new InvalidOperationException("Only a suspended context with a stack of its own can be disposed.");
        if (Interlocked.Exchange(ref spaces, null) is { } entered)
            entered.ForEach(space => space.CountDeparture());
    }

    // The runtime passes over successors that have finished. This keeps a chain of them from growing.
    [StackTraceHidden]
    void Run(Action action)
    {
        action();
        while (successor is { IsFinished: true, successor: { } next })
            SetSuccessor(next);
    }

    void SetSuccessor(Context context)
    {
        cell.Successor = context.Address;
        successor = context;
    }

    [DllImport(Native.Library)] static extern void pencil_expect_context(Cell* cell);
    [DllImport(Native.Library)] static extern void pencil_become_context(Cell* cell);
    [DllImport(Native.Library)] static extern nint pencil_running_context();
    [DllImport(Native.Library)] static extern nint pencil_switch_context(Cell* cell);
    [DllImport(Native.Library)] static extern int pencil_abandon_context(Cell* cell);
}
