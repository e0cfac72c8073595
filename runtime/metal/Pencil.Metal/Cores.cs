using System;
using System.Runtime.InteropServices;
using System.Threading;

namespace Pencil.Metal;

/// <summary>
/// The machine's cores, from zero. The others start with the first thread, or once UEFI's boot services have ended too.
/// <c>Main</c> stays on the first. Any other thread may move at any time, unless it was started here.
/// </summary>
public static class Cores
{
    /// <summary>How many ACPI lists, as <see cref="Environment.ProcessorCount"/> says too.</summary>
    public static int Count => Environment.ProcessorCount;

    /// <summary>The one that runs the caller.</summary>
    public static int Current => SystemNative_SchedGetCpu();

    /// <summary>Starts a thread that runs on one core only.</summary>
    /// <exception cref="ArgumentOutOfRangeException">That core is not running.</exception>
    public static Thread Start(int core, Action action)
    {
        ArgumentNullException.ThrowIfNull(action);
        pencil_start_cores();
        ApicIdOf(core);
        var thread = new Thread(() =>
        {
            pencil_bind_to_core(core);
            action();
        });
        thread.Start();
        return thread;
    }

    /// <summary>Makes a core run the handler of a free vector. A handler may call this.</summary>
    /// <exception cref="ArgumentOutOfRangeException">There is no such free vector or running core.</exception>
    public static void Interrupt(int core, byte vector)
    {
        Uefi.RequireOwnMachine();
        pencil_interrupt_core(ApicIdOf(core), (byte)Interrupts.CheckFree(vector));
    }

    internal static uint ApicIdOf(int core) => pencil_apic_id(core) is long id and >= 0
        ? (uint)id
        : throw new ArgumentOutOfRangeException(
            nameof(core), "That core is not running. The others start with the first thread, after UEFI's boot services.");

    [DllImport(Native.Library)] static extern int SystemNative_SchedGetCpu();
    [DllImport(Native.Library)] static extern void pencil_start_cores();
    [DllImport(Native.Library)] static extern void pencil_bind_to_core(int core);
    [DllImport(Native.Library)] static extern long pencil_apic_id(int core);
    [DllImport(Native.Library)] static extern void pencil_interrupt_core(uint apicId, byte vector);
}
