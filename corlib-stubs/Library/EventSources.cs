// EventSource is off in a closed program, which leaves the class library's tracing code out. In an open one it is the
// library's own, for listeners in the process. frontend/intrinsics/event-sources.c says what opens a program.
using System;
using System.Collections.Generic;
using System.Diagnostics.Tracing;
using System.IO;
using System.Threading;

namespace Pencil;

/// <summary>
/// Setting a source up takes reflection, and the class library makes sources in nearly every program. So they sleep
/// until something asks for the list of them, as the first listener does.
/// </summary>
static class EventSources
{
    // Sleepers cannot be collected, so a program that makes source after source wakes them.
    const int MostSleepers = 256;

    static readonly object sleepersLock = new();
    static List<EventSourceAlias>? sleepers = [];
    static volatile bool isAwake;

    public static void Add(EventSourceAlias source)
    {
        lock (sleepersLock)
        {
            if (sleepers is { Count: < MostSleepers })
            {
                sleepers.Add(source);
                return;
            }
        }
        EnsureAwake();
        SetUp(source);
    }

    public static void EnsureAwake()
    {
        if (!isAwake)
            Wake();
    }

    static void Wake()
    {
        // Static constructors make these, and another thread may be in one of them, so no lock is held yet.
        GC.KeepAlive(NativeRuntimeEventSource.Log);
        GC.KeepAlive(RuntimeEventSource.Log);
        Interlocked.CompareExchange(ref EventListenerAlias.s_EventSources, [], null);
        // Any thread that finds them awake takes this lock next, and so waits until they all are.
        lock (EventListenerAlias.s_EventSources)
        {
            isAwake = true;
            List<EventSourceAlias>? taken;
            lock (sleepersLock)
                (taken, sleepers) = (sleepers, null);
            taken?.ForEach(SetUp);
        }
    }

    static void SetUp(EventSourceAlias source)
    {
        source.m_eventHandleTable = new TraceLoggingEventHandleTable();
        source.Initialize(source.Guid, source.Name, source.m_traits);
    }
}

[Alias("System.Diagnostics.Tracing.EventSource")]
sealed class EventSourceAlias
{
    const string SupportSetting = "System.Diagnostics.Tracing.EventSource.IsSupported";

    public static bool AllowDuplicateSourceNames;

    public TraceLoggingEventHandleTable? m_eventHandleTable;
    public string[]? m_traits;
    public int m_id;
    string? m_name;
    Guid m_guid;
    EventSourceSettings m_config;
    Exception? m_constructionException;

    public static bool IsSupported
    {
        [Replace]
        get => Late.IsOpen && (!Switches.Has(SupportSetting) || Switches.IsOn(SupportSetting));
    }

    [Replace, Named(".cctor")]
    static void ReadSettings()
    {
        if (Switches.IsOn("System.Diagnostics.Tracing.EventSource.AllowDuplicateSourceNames"))
            AllowDuplicateSourceNames = true;
    }

    [Replace]
    EventSourceAlias(EventSourceSettings settings, string[]? traits)
    {
        if (!IsSupported)
            return;
        (m_config, m_traits) = (ValidateSettings(settings), traits);
        EventSources.Add(this);
    }

    [Replace]
    EventSourceAlias(Guid guid, string name, EventSourceSettings settings, string[]? traits)
    {
        if (!IsSupported)
            return;
        (m_guid, m_name, m_config, m_traits) = (guid, name, ValidateSettings(settings), traits);
        EventSources.Add(this);
    }

    public string? Name
    {
        [Replace]
        get
        {
            if (IsSupported && Volatile.Read(ref m_name) is null)
            {
                m_guid = EventSource.GetGuid(GetType());
                Volatile.Write(ref m_name, EventSource.GetName(GetType()));
            }
            return m_name;
        }
    }

    public Guid Guid { [Replace] get => Name is null ? default : m_guid; }

    public Exception? ConstructionException
    {
        [Replace]
        get
        {
            if (!IsSupported)
                return null;
            lock (EventListenerAlias.EventListenersLock)
                return m_constructionException;
        }
    }

    [Replace]
    void DefineEventPipeEvents() { }

    // It has nothing to release, and a finalizer would cost the program a thread.
    [Replace, Named("Finalize")]
    void Finish() { }

    public extern void Initialize(Guid guid, string? name, string[]? traits);
    static extern EventSourceSettings ValidateSettings(EventSourceSettings settings);
}

[Alias("System.Diagnostics.Tracing.EventListener")]
sealed class EventListenerAlias
{
    public static List<WeakReference<EventSource>>? s_EventSources;

    public static object EventListenersLock
    {
        [Replace]
        get
        {
            if (!EventSourceAlias.IsSupported)
                return LazyInitializer.EnsureInitialized(ref s_EventSources, () => []);
            EventSources.EnsureAwake();
            return s_EventSources!;
        }
    }

    // Counters are grouped by this number, which a sleeper does not have yet.
    [Replace]
    static int EventSourceIndex(EventSourceAlias source)
    {
        if (!EventSourceAlias.IsSupported)
            return 0;
        lock (EventListenersLock)
            return source.m_id;
    }
}

[Alias("System.Diagnostics.Tracing.CounterGroup")]
sealed class CounterGroup
{
    readonly EventSource _eventSource = null!;

    // Without this, a closed program would have the thread that polls counters, and all that it reports.
    [Replace]
    void RegisterCommandCallback()
    {
        if (EventSourceAlias.IsSupported)
            _eventSource.EventCommandExecuted += OnEventSourceCommand;
    }

    extern void OnEventSourceCommand(object? sender, EventCommandEventArgs command);
}

[Alias("System.Diagnostics.Tracing.EventSourceInitHelper")]
static class EventSourceInitHelper
{
    [Replace]
    static void EnsurePreregisteredEventSourcesExist()
    {
        const string MeterSetting = "System.Diagnostics.Metrics.Meter.IsSupported";
        if (!EventSourceAlias.IsSupported || Switches.Has(MeterSetting) && !Switches.IsOn(MeterSetting))
            return;
        try
        {
            GetMetricsEventSource();
        }
        catch (FileNotFoundException)
        {
            // A program that does not carry its assembly has no meters for it to report.
        }
    }

    static extern EventSource GetMetricsEventSource();
}

[Alias("System.Diagnostics.Tracing.NativeRuntimeEventSource")]
sealed class NativeRuntimeEventSource
{
    public static NativeRuntimeEventSource Log = null!;
}

[Alias("System.Diagnostics.Tracing.RuntimeEventSource")]
sealed class RuntimeEventSource
{
    public static extern RuntimeEventSource Log { get; }
}

[Alias("System.Diagnostics.Tracing.TraceLoggingEventHandleTable")]
sealed class TraceLoggingEventHandleTable;
