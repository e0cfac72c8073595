// Thread for a program with one thread. Others can be made and described, but not started.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Pencil;

static class Threads
{
    public const int MainId = 1;

    /// <summary>Whether the main thread's next wait is to throw.</summary>
    public static bool IsInterrupted;

    // .NET gives the next numbers to threads of its own.
    static int lastId = 3;

    public static int NewId() => ++lastId;

    /// <summary>Stands in for the start of the main thread, which is already running.</summary>
    public static void DoNothing() { }

    public static void Sleep(int milliseconds)
    {
        ThrowIfInterrupted();
        // A program that sleeps often does so to let the finalizer thread work.
        RunFinalizers();
        while (milliseconds == Timeout.Infinite)
            Pause(int.MaxValue);
        Pause(milliseconds);
    }

    static void ThrowIfInterrupted()
    {
        if (!IsInterrupted)
            return;
        IsInterrupted = false;
        throw new ThreadInterruptedException();
    }

    [Import("pencil_run_finalizers")]
    static extern void RunFinalizers();

    [Import("pencil_sleep")]
    static extern void Pause(int milliseconds);
}

static class Processors
{
    public static readonly int Count = CountAvailable();

    [Import("pencil_processor_count")]
    static extern int CountAvailable();
}

[Alias("System.Threading.Thread")]
sealed class ThreadAlias
{
    static Thread? t_currentThread;

    public StartHelper? _startHelper;
    int _managedThreadId;
    int _priority;

    /// <summary>It holds the ThreadState.</summary>
    nint _DONT_USE_InternalThread;

    public ThreadState ThreadState { [Replace] get => (ThreadState)_DONT_USE_InternalThread; }

    public bool IsBackground
    {
        [Replace]
        get => (ThreadState & ThreadState.Background) != 0;
        [Replace]
        set => _DONT_USE_InternalThread = (nint)(value ? ThreadState | ThreadState.Background : ThreadState & ~ThreadState.Background);
    }

    public ThreadPriority Priority
    {
        [Replace]
        set
        {
            if (value is < ThreadPriority.Lowest or > ThreadPriority.Highest)
                throw new ArgumentOutOfRangeException(null, SR.GetResourceString("Argument_InvalidFlag"));
            _priority = (int)value;
        }
    }

    public static int OptimalMaxSpinWaitsPerSpinIteration { [Replace] get => 8; }

    [Replace]
    public void Initialize()
    {
        _managedThreadId = Threads.NewId();
        _priority = (int)ThreadPriority.Normal;
        _DONT_USE_InternalThread = (nint)ThreadState.Unstarted;
    }

    [Replace]
    public static Thread InitializeCurrentThread()
    {
        var thread = new Thread(Threads.DoNothing);
        var fields = Unsafe.As<ThreadAlias>(thread);
        fields._startHelper = null;
        fields._managedThreadId = Threads.MainId;
        fields._DONT_USE_InternalThread = (nint)ThreadState.Running;
        return t_currentThread = thread;
    }

    [Replace]
    public void StartCore() => Intrinsics.Unsupported("Starting a thread");

    [Replace]
    public static void Sleep(int millisecondsTimeout)
    {
        ArgumentOutOfRangeException.ThrowIfLessThan(millisecondsTimeout, Timeout.Infinite);
        Threads.Sleep(millisecondsTimeout);
    }

    [Replace]
    public bool Join(int millisecondsTimeout)
    {
        if (millisecondsTimeout < Timeout.Infinite)
            throw new ArgumentOutOfRangeException(nameof(millisecondsTimeout), SR.GetResourceString("ArgumentOutOfRange_NeedNonNegOrNegative1"));
        if (_managedThreadId != Threads.MainId)
            throw new ThreadStateException(SR.GetResourceString("ThreadState_NotStarted"));
        Threads.Sleep(millisecondsTimeout);
        return false;
    }

    [Replace]
    public void Interrupt() => Threads.IsInterrupted |= _managedThreadId == Threads.MainId;

    [Replace]
    public void ThreadNameChanged(string? value) { }

    [Replace]
    public static void FastPollGC() { }

    [Replace]
    public static void PollGC() { }

    [Replace, Named("Finalize")]
    public void Finish() { }
}

[Alias("System.Threading.Thread+StartHelper")]
sealed class StartHelper;

[Alias("System.Environment")]
static class ThreadEnvironment
{
    public static int CurrentManagedThreadId { [Replace] get => Threads.MainId; }

    public static int ProcessorCount { [Replace] get => Processors.Count; }

    // It counts the processors, which reads files, and every program sets a field of this class as it starts.
    [Replace, Named(".cctor")]
    public static void Initialize() { }
}
