// There is no EventPipe, so no tool outside the process hears an event source. These cut the library off from it.
using System;
using System.Diagnostics.Tracing;

namespace Pencil;

[Alias("System.Diagnostics.Tracing.EventProviderType")]
enum EventProviderType;

[Alias("System.Diagnostics.Tracing.EventProviderImpl")]
sealed class EventProviderImpl;

[Alias("System.Diagnostics.Tracing.EventDescriptor")]
struct EventDescriptor;

[Alias("System.Diagnostics.Tracing.TraceLoggingEventTypes")]
sealed class TraceLoggingEventTypes;

[Alias("System.Diagnostics.Tracing.EventProvider")]
sealed class EventProvider
{
    readonly EventProviderImpl _eventProvider;

    // The library's base class writes to nothing, and is never enabled.
    [Replace]
    EventProvider(EventProviderType type) => _eventProvider = new EventProviderImpl();

    [Replace, Named("Finalize")]
    void Finish() { }
}

[Alias("System.Diagnostics.Tracing.NameInfo")]
sealed class NameInfo
{
    [Replace]
    nint GetOrCreateEventHandle(EventProvider provider, TraceLoggingEventHandleTable table, EventDescriptor descriptor,
        TraceLoggingEventTypes types) => 0;
}

[Alias("System.Diagnostics.Tracing.EventPipeEventDispatcher")]
sealed class EventPipeEventDispatcher
{
    [Replace]
    EventPipeEventDispatcher() { }

    [Replace]
    void SendCommand(EventListener listener, EventCommand command, bool enable, EventLevel level, EventKeywords any) { }
}

[Alias("System.Diagnostics.Tracing.EventPipeInternal")]
static class EventPipeInternal
{
    [Replace]
    static int EventActivityIdControl(uint control, ref Guid id) => ThreadActivity.Control(control, ref id);
}

/// <summary>The id of the activity that each thread is in.</summary>
static class ThreadActivity
{
    // As for Windows' EventActivityIdControl. The library uses no others.
    const uint Get = 1, Set = 2, GetAndSet = 4;

    [ThreadStatic]
    static Guid current;

    public static int Control(uint control, ref Guid id)
    {
        (id, current) = (control is Get or GetAndSet ? current : id, control is Set or GetAndSet ? id : current);
        return 0;
    }
}
