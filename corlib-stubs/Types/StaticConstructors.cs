// Static constructors that run when the program does, with the waiting that threads need.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Pencil;

/// <summary>Runs each static constructor once, and remembers if it failed.</summary>
[StackTraceHidden]
static unsafe class StaticConstructors
{
    enum Progress : ulong
    {
        Done,
        NotStarted,
        Running, // With threads, the address of that thread's `awaited` stands for this.
        Failed,
    }

    /// <summary>The mirror of ClassInitializer in abi/type.h.</summary>
    [StructLayout(LayoutKind.Sequential)]
    struct Initializer
    {
        public Progress Progress;
        public delegate*<void> Constructor;
        public TypeDescriptor* Type;
        public nint Failure;
    }

    /// <summary>Its monitor guards each initializer's progress, and what each thread awaits.</summary>
    public static object? Gate;

    [ThreadStatic]
    static nint awaited;

    // In a cycle of constructors, the type is used as far as it has got (ECMA-335 II.10.5.3.3).
    [Export("pencil_run_initializer")]
    static void Run(Initializer* initializer)
    {
        if (Threading.IsUsed ? ClaimOrAwait(initializer) : initializer->Progress == Progress.NotStarted)
        {
            if (!Threading.IsUsed)
                initializer->Progress = Progress.Running;
            Progress outcome = Progress.Failed;
            try
            {
                initializer->Constructor();
                outcome = Progress.Done;
            }
            catch (Exception cause)
            {
                // The cause itself is the failure if there is no memory to wrap it.
                initializer->Failure = Objects.AddressOf(cause);
                if (!Threading.IsUsed)
                    initializer->Progress = Progress.Failed;
                initializer->Failure = Objects.AddressOf(
                    new TypeInitializationException(Failures.DefinitionName(initializer->Type), cause));
            }
            if (Threading.IsUsed)
                Announce(initializer, outcome);
            else
                initializer->Progress = outcome;
        }
        if (initializer->Progress == Progress.Failed)
            throw Unsafe.As<Exception>(Objects.At(initializer->Failure));
    }

    /// <summary>Says whether this thread is to run the constructor.</summary>
    static bool ClaimOrAwait(Initializer* initializer)
    {
        var self = (Progress)(ulong)Unsafe.AsPointer(ref awaited);
        if (initializer->Progress == self)
            return false;
        using var held = new Monitors.Held(Gate!);
        if (initializer->Progress == Progress.NotStarted)
        {
            initializer->Progress = self;
            return true;
        }
        while (initializer->Progress > Progress.Failed && !WouldDeadlock(initializer, self))
        {
            awaited = (nint)initializer;
            Monitors.Wait(Gate!, new Deadline(Timeout.Infinite), isInterruptible: false);
            awaited = 0;
        }
        return false;
    }

    static bool WouldDeadlock(Initializer* initializer, Progress self)
    {
        while (initializer != null && initializer->Progress > Progress.Failed && initializer->Progress != self)
            initializer = *(Initializer**)(ulong)initializer->Progress;
        return initializer != null && initializer->Progress == self;
    }

    static void Announce(Initializer* initializer, Progress outcome)
    {
        using var held = new Monitors.Held(Gate!);
        initializer->Progress = outcome;
        Monitors.Pulse(Gate!, int.MaxValue);
    }
}
