using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Pencil.Metal;

/// <summary>What the firmware says that a range of physical addresses is for.</summary>
public enum MemoryKind
{
    /// <summary>Memory for the kernel. Take it through <see cref="Pages"/>, since the heap lives there too.</summary>
    Usable = 1,

    /// <summary>It belongs to the firmware or a device.</summary>
    Reserved,

    /// <summary>ACPI's tables.</summary>
    AcpiTables,

    /// <summary>ACPI's storage, which must be kept.</summary>
    AcpiStorage,

    /// <summary>Faulty memory.</summary>
    Bad,
}

/// <summary>A range of physical addresses.</summary>
/// <param name="Start">Its first address.</param>
/// <param name="Size">In bytes.</param>
/// <param name="Kind">What it is for.</param>
public readonly record struct MemoryRegion(ulong Start, ulong Size, MemoryKind Kind);

/// <summary>What the boot loader or the firmware has told the kernel.</summary>
public static unsafe class Boot
{
    static BootModule[]? modules;

    /// <summary>The command line without the kernel's own name. <c>Main</c> gets it split into words.</summary>
    public static string CommandLine => Marshal.PtrToStringUTF8(pencil_command_line())!;

    /// <summary>The firmware's map of physical memory, as it was at the start.</summary>
    public static ReadOnlySpan<MemoryRegion> MemoryMap
    {
        get
        {
            int count;
            MemoryRegion* regions = pencil_memory_map(&count);
            return new(regions, count);
        }
    }

    /// <summary>
    /// The files that were loaded with the kernel. Under Multiboot they are in the loader's order. Under UEFI they are
    /// those of the folder <c>modules</c> beside the kernel, in order of name.
    /// </summary>
    public static IReadOnlyList<BootModule> Modules => modules ??= BootModule.ListAll();

    /// <summary>The physical address of ACPI's root pointer, the RSDP. Zero if the machine has none.</summary>
    public static ulong AcpiRoot => pencil_acpi_root();

    [DllImport(Native.Library)] static extern ulong pencil_acpi_root();
    [DllImport(Native.Library)] static extern nint pencil_command_line();
    [DllImport(Native.Library)] static extern MemoryRegion* pencil_memory_map(int* count);
}
