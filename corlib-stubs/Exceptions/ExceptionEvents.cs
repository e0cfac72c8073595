// AppDomain.FirstChanceException and AppDomain.UnhandledException.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

namespace Pencil;

/// <summary>
/// Adding a handler sets one of these pointers, so a program that adds none carries no code to raise the events.
/// </summary>
[StackTraceHidden]
static unsafe class ExceptionEvents
{
    /// <summary>Its second argument is the runtime's Frame of the throw, or null for a rethrow.</summary>
    public static delegate*<Exception, void*, void> OnThrow;
    public static delegate*<object, void> OnUnhandled;

    public static void RaiseFirstChance(Exception exception, void* frame)
    {
        var state = Unsafe.As<ExceptionAlias>(exception);
        object? before = state._stackTrace;
        // The handlers should see the method that throws, but the search for a catch has not recorded it yet.
        nint thrower = FirstManagedAddress(frame);
        if (thrower != 0)
            state._stackTrace = StackTraces.Append(StackTraces.Copy(Unsafe.As<nint[]?>(before)), &thrower, 1);
        ProcessContext.FirstChanceException?.Invoke(null, new FirstChanceExceptionEventArgs(exception));
        state._stackTrace = before;
    }

    [Import("pencil_first_managed_address")]
    static extern nint FirstManagedAddress(void* frame);
}

[Alias("System.AppDomain")]
sealed unsafe class ListenedDomain
{
    [Replace]
    public void add_FirstChanceException(EventHandler<FirstChanceExceptionEventArgs>? handler)
    {
        ExceptionEvents.OnThrow = &ExceptionEvents.RaiseFirstChance;
        ProcessContext.add_FirstChanceException(handler);
    }

    [Replace]
    public void add_UnhandledException(UnhandledExceptionEventHandler? handler)
    {
        ExceptionEvents.OnUnhandled = &ProcessContext.OnUnhandledException;
        ProcessContext.add_UnhandledException(handler);
    }
}

[Alias("System.AppContext")]
static class ProcessContext
{
    public static EventHandler<FirstChanceExceptionEventArgs>? FirstChanceException;

    public static extern void OnUnhandledException(object exception);

    public static extern void add_UnhandledException(UnhandledExceptionEventHandler? handler);

    public static extern void add_FirstChanceException(EventHandler<FirstChanceExceptionEventArgs>? handler);
}
