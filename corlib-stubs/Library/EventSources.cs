// Turns EventSource off, which leaves the class library's tracing code out of the program.
using System;
using System.Diagnostics.Tracing;

namespace Pencil;

/// <summary>Event sources can be made and called, but nothing can listen to them.</summary>
[Alias("System.Diagnostics.Tracing.EventSource")]
sealed unsafe class EventSourceAlias
{
    public static bool IsSupported { [Replace] get => false; }
    public static bool IsMeterSupported { [Replace] get => false; }

    [Replace]
    public bool IsEnabled() => false;

    [Replace]
    public bool IsEnabled(EventLevel level, EventKeywords keywords) => false;

    [Replace]
    public bool IsEnabled(EventLevel level, EventKeywords keywords, EventChannel channel) => false;

    // Every WriteEvent ends in one of these two.
    [Replace]
    public void WriteEventWithRelatedActivityIdCore(int id, Guid* relatedActivity, int count, EventData* data) { }

    [Replace]
    public void WriteEventVarargs(int id, Guid* relatedActivity, object?[] values) { }

    [Replace, Named(".cctor")]
    public static void Initialize() { }

    [Replace, Named("Finalize")]
    public void Finish() { }
}

[Alias("System.Diagnostics.Tracing.EventSource+EventData")]
struct EventData;
