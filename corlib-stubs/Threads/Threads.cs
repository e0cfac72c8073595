// The class Thread: starting, joining, sleeping and interrupting. A program that never starts a thread gets the simple
// branch of each test of Threading.IsUsed.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;
using ThreadState = System.Threading.ThreadState;

namespace Pencil;

[StackTraceHidden]
static unsafe class Threads
{
    public const int MainId = 1;

    /// <summary>In a program with one thread: whether its next wait is to throw.</summary>
    public static bool IsInterrupted;

    /// <summary>Zero until it is asked for, and for ever in a program with one thread.</summary>
    [ThreadStatic]
    public static int AssignedId;

    static int madeCount;

    /// <summary>Its monitor guards the starts and ends of threads, and whether they are in the background.</summary>
    static object? roster;
    static int foregroundCount;

    /// <summary>Those who join a thread wait on the monitor that its number picks, so an end wakes few others.</summary>
    static object?[]? endings;

    // This reads a thread static even with one thread, so that a static constructor which asks is not run at build
    // time.
    public static int CurrentId
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => !Threading.IsUsed ? AssignedId + MainId
            : AssignedId != 0 ? AssignedId
            : Thread.CurrentThread.ManagedThreadId;
    }

    /// <summary>
    /// For code whose outcome is the same whichever thread runs it, and which may therefore run at build time.
    /// </summary>
    public static int IdAtAnyTime() => Threading.IsUsed ? CurrentId : MainId;

    // .NET gives the numbers up to 3 to threads of its own.
    public static int NewId() => 3 + Interlocked.Increment(ref madeCount);

    public static void Initialize()
    {
        AssignedId = MainId;
        roster = new object();
        endings = new object?[256];
        StaticConstructors.Gate = new object();
        Monitors.Initialize();
        Enable();
    }

    /// <summary>Stands in for the start of a thread that is already running.</summary>
    public static void DoNothing() { }

    public static void Start(Thread thread, int stackSize)
    {
        Threading.Use();
        ref int state = ref ThreadWords.Of(thread).State;
        using var held = new Monitors.Held(roster!);
        if ((state & (int)ThreadState.Unstarted) == 0)
            throw new ThreadStateException("Thread is running or terminated; it cannot restart.");
        Interlocked.And(ref state, ~(int)ThreadState.Unstarted);
        if (StartSystemThread(&Run, thread, stackSize) != 0)
        {
            Interlocked.Or(ref state, (int)ThreadState.Unstarted);
            throw new OutOfMemoryException();
        }
        foregroundCount += IsForeground(thread) ? 1 : 0;
    }

    static void Run(ThreadAlias thread)
    {
        ThreadAlias.t_currentThread = Unsafe.As<Thread>(thread);
        AssignedId = thread._managedThreadId;
        if (thread._name is { } name)
            NameSystemThread(name);
        thread.StartCallback();
        Waitables.AbandonMutexes();
        using var held = new Monitors.Held(roster!);
        thread._isDead = true;
        MarkStopped(Unsafe.As<Thread>(thread));
    }

    static void MarkStopped(Thread thread)
    {
        foregroundCount -= IsForeground(thread) ? 1 : 0;
        Volatile.Write(ref ThreadWords.Of(thread).State, (int)ThreadState.Stopped);
        if (foregroundCount == 0)
            Monitors.Pulse(roster!, int.MaxValue);
        if (EndingOf(thread) is not { } ending)
            return;
        using var held = new Monitors.Held(ending);
        Monitors.Pulse(ending, int.MaxValue);
    }

    /// <summary>The caller holds the roster's monitor.</summary>
    static ref object? EndingOf(Thread thread) => ref endings![thread.ManagedThreadId % endings.Length];

    /// <summary>Whether it keeps the program from ending once Main has returned.</summary>
    static bool IsForeground(Thread thread) =>
        (thread.ThreadState & (ThreadState.Background | ThreadState.Unstarted | ThreadState.Stopped)) == 0 &&
            thread.ManagedThreadId != MainId;

    public static void AwaitForegroundThreads()
    {
        using var held = new Monitors.Held(roster!);
        MarkStopped(Thread.CurrentThread);
        while (foregroundCount > 0)
            Monitors.Wait(roster!, new Deadline(Timeout.Infinite), isInterruptible: false);
    }

    public static void SetBackground(Thread thread, bool isBackground)
    {
        ref int state = ref ThreadWords.Of(thread).State;
        if (!Threading.IsUsed)
        {
            state = isBackground ? state | (int)ThreadState.Background : state & ~(int)ThreadState.Background;
            return;
        }
        using var held = new Monitors.Held(roster!);
        foregroundCount -= IsForeground(thread) ? 1 : 0;
        if (isBackground)
            Interlocked.Or(ref state, (int)ThreadState.Background);
        else
            Interlocked.And(ref state, ~(int)ThreadState.Background);
        foregroundCount += IsForeground(thread) ? 1 : 0;
        Monitors.Pulse(roster!, int.MaxValue);
    }

    public static bool Join(Thread thread, int milliseconds)
    {
        if (!Threading.IsUsed)
        {
            Sleep(milliseconds);
            return false;
        }
        if (thread.IsAlive)
            ThrowIfInterrupted();
        var deadline = new Deadline(milliseconds);
        object ending;
        using (new Monitors.Held(roster!))
            ending = EndingOf(thread) ??= new object();
        using var held = new Monitors.Held(ending);
        while (thread.IsAlive && deadline.MillisecondsLeft != 0)
            Monitors.Wait(ending, deadline, isInterruptible: true);
        return !thread.IsAlive;
    }

    public static void Sleep(int milliseconds)
    {
        ThrowIfInterrupted();
        if (!Threading.IsUsed)
        {
            // A program often sleeps to let finalizers run, and this kernel has no thread for them. They do not run
            // while a lock is held, because a real finalizer thread might have had to wait for it.
            if (Threading.FinalizesInPlace && HeldMonitors.IsEmpty)
                Collector.RunFinalizers();
            while (milliseconds == Timeout.Infinite)
                Pause(int.MaxValue);
            Pause(milliseconds);
        }
        else if (milliseconds == 0)
            Thread.Yield();
        else
        {
            Parking.Await(new Waiter(), new Deadline(milliseconds), isInterruptible: true);
            ThrowIfInterrupted();
        }
    }

    public static void ThrowIfInterrupted()
    {
        if (Threading.IsUsed ? !Parking.TakeInterrupt() : !IsInterrupted)
            return;
        IsInterrupted = false;
        throw new ThreadInterruptedException("Thread was interrupted from a waiting state.");
    }

    public static void NameSystemThread(string name)
    {
        const int Longest = 15;
        byte* ascii = stackalloc byte[Longest + 1];
        for (int i = 0; i <= Longest; i++)
            ascii[i] = (byte)(i >= name.Length || i == Longest ? '\0' : char.IsAscii(name[i]) ? name[i] : '?');
        SetSystemName(ascii);
    }

    [Import("pencil_enable_threads")]
    static extern void Enable();

    [Import("pencil_start_thread")]
    static extern int StartSystemThread(delegate*<ThreadAlias, void> function, Thread argument, int stackSize);

    [Import("pencil_name_thread")]
    static extern void SetSystemName(byte* name);

    [Import("pencil_fence_all_threads")]
    public static extern void FenceAll();

    [Import("pencil_sleep")]
    static extern void Pause(int milliseconds);
}

/// <summary>What a Thread holds in place of its pointer to the virtual machine's thread.</summary>
struct ThreadWords
{
    public int State;

    /// <summary>See <see cref="Parking"/>.</summary>
    public int Signals;

    public static ref ThreadWords Of(Thread thread) =>
        ref Unsafe.As<nint, ThreadWords>(ref Unsafe.As<ThreadAlias>(thread)._DONT_USE_InternalThread);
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
    public static Thread? t_currentThread;

    public StartHelper? _startHelper;
    public string? _name;
    public int _managedThreadId;
    public nint _DONT_USE_InternalThread;
    public bool _isDead;
    bool _mayNeedResetForThreadPool;
    int _priority;

    public ThreadState ThreadState
    {
        [Replace]
        get => (ThreadState)Volatile.Read(ref ThreadWords.Of(Unsafe.As<Thread>(this)).State);
    }

    public bool IsBackground
    {
        [Replace]
        get => _isDead
            ? throw new ThreadStateException(SR.GetResourceString("ThreadState_Dead_State"))
            : (ThreadState & ThreadState.Background) != 0;
        [Replace]
        set
        {
            if (IsBackground == value)
                return;
            Threads.SetBackground(Unsafe.As<Thread>(this), value);
            _mayNeedResetForThreadPool |= !value;
        }
    }

    // Linux gives all ordinary threads one priority.
    public ThreadPriority Priority
    {
        [Replace]
        set
        {
            if (value is < ThreadPriority.Lowest or > ThreadPriority.Highest)
                throw new ArgumentOutOfRangeException(null, SR.GetResourceString("Argument_InvalidFlag"));
            if (_isDead)
                throw new ThreadStateException(SR.GetResourceString("ThreadState_Dead_Priority"));
            _priority = (int)value;
            _mayNeedResetForThreadPool = true;
        }
    }

    public static int OptimalMaxSpinWaitsPerSpinIteration { [Replace] get => 8; }

    public extern void StartCallback();

    [Replace]
    public void Initialize()
    {
        _managedThreadId = Threads.NewId();
        _priority = (int)ThreadPriority.Normal;
        ThreadWords.Of(Unsafe.As<Thread>(this)).State = (int)ThreadState.Unstarted;
    }

    // For the main thread, the finalizers' thread, and those that native code started.
    [Replace]
    public static Thread InitializeCurrentThread()
    {
        var thread = new Thread(Threads.DoNothing);
        var fields = Unsafe.As<ThreadAlias>(thread);
        bool isMain = !Threading.IsUsed || Threads.AssignedId == Threads.MainId;
        fields._startHelper = null;
        if (isMain)
            fields._managedThreadId = Threads.MainId;
        else
            Threads.AssignedId = fields._managedThreadId;
        ThreadWords.Of(thread).State = (int)(isMain ? ThreadState.Running : ThreadState.Background);
        return t_currentThread = thread;
    }

    [Replace]
    public void StartCore() => Threads.Start(
        Unsafe.As<Thread>(this), _startHelper?._maxStackSize is int size and not 0 ? size : DefaultStackSize.Find());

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
            throw new ArgumentOutOfRangeException(
                nameof(millisecondsTimeout), SR.GetResourceString("ArgumentOutOfRange_NeedNonNegOrNegative1"));
        if ((ThreadState & ThreadState.Unstarted) != 0)
            throw new ThreadStateException(SR.GetResourceString("ThreadState_NotStarted"));
        return Threads.Join(Unsafe.As<Thread>(this), millisecondsTimeout);
    }

    [Replace]
    public void Interrupt()
    {
        if (Threading.IsUsed)
            Parking.Interrupt(Unsafe.As<Thread>(this));
        else
            Threads.IsInterrupted |= _managedThreadId == Threads.MainId;
    }

    // The main thread's name is also the process's.
    [Replace]
    public void ThreadNameChanged(string? value)
    {
        if (Threading.IsUsed && value is not null && _managedThreadId == Threads.AssignedId &&
            _managedThreadId != Threads.MainId)
            Threads.NameSystemThread(value);
    }

    [Replace]
    public static void FastPollGC() { }

    [Replace]
    public static void PollGC() { }

    [Replace, Named("Finalize")]
    public void Finish() { }
}

[Alias("System.Threading.Thread+StartHelper")]
sealed class StartHelper
{
    public int _maxStackSize;
}

[Alias("System.Threading.Interlocked")]
static class InterlockedAlias
{
    [Replace]
    public static void MemoryBarrierProcessWide()
    {
        if (Threading.IsUsed)
            Threads.FenceAll();
    }
}

[Alias("System.Environment")]
static class ThreadEnvironment
{
    public static int CurrentManagedThreadId { [Replace] get => Threads.CurrentId; }

    public static int ProcessorCount { [Replace] get => Processors.Count; }

    // The real static constructor counts the processors, which reads files. Every program would run it, because each
    // sets a field of this class as it starts.
    [Replace, Named(".cctor")]
    public static void Initialize() { }
}
