// SynchronizationContext.SetWaitNotificationRequired, and the waits that honour it.
using System;
using System.Threading;

namespace Pencil;

/// <summary>
/// A SynchronizationContext may ask to do its thread's waiting itself. It is given handles, so a wait for a monitor
/// becomes one for an event. Only a program that has such a context reaches that.
/// </summary>
[System.Diagnostics.StackTraceHidden]
static unsafe class WaitNotifications
{
    static delegate*<Waiter, Deadline, bool> tryThroughContext;

    public static void Enable()
    {
        Threading.Use();
        tryThroughContext = &TryThroughContext;
    }

    /// <summary>As <see cref="Parking.Await"/>, but it throws what the context throws.</summary>
    public static void Await(Waiter waiter, Deadline deadline, bool isInterruptible)
    {
        if (!isInterruptible || tryThroughContext == null || !tryThroughContext(waiter, deadline))
            Parking.Await(waiter, deadline, isInterruptible);
    }

    static bool TryThroughContext(Waiter waiter, Deadline deadline)
    {
        if (SynchronizationContext.Current?.IsWaitNotificationRequired() != true)
            return false;
        var wakening = new AutoResetEvent(false);
        // The exchange is a fence: either the waker sees the action, or this thread sees that it has been woken.
        Interlocked.Exchange(ref waiter.OnWake, () => wakening.Set());
        while (!waiter.IsWoken && (wakening.WaitOne(deadline.MillisecondsLeft) || deadline.MillisecondsLeft != 0)) { }
        return true;
    }
}

[Alias("System.Threading.SynchronizationContext")]
sealed class NotifiedContext
{
    public bool _requireWaitNotification;

    [Replace]
    public void SetWaitNotificationRequired()
    {
        WaitNotifications.Enable();
        _requireWaitNotification = true;
    }
}
