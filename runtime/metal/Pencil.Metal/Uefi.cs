using System;
using System.Runtime.InteropServices;

namespace Pencil.Metal;

/// <summary>EFI_SYSTEM_TABLE. See the UEFI Specification, 4.3.</summary>
public unsafe struct UefiSystemTable
{
    /// <summary>The table's header starts with "IBI SYST".</summary>
    public ulong Signature;

    /// <summary>The rest of the header. The revision of the specification has its major number in the upper half.</summary>
    public uint Revision, HeaderSize, Checksum, Reserved;

    /// <summary>It ends with a NUL.</summary>
    public char* FirmwareVendor;

    /// <summary>The vendor's own number.</summary>
    public uint FirmwareRevision;

    /// <summary>A handle, and then its protocol: a row of words, most of them functions for <see cref="Uefi.Call"/>.</summary>
    public nint* ConsoleInHandle, ConsoleIn, ConsoleOutHandle, ConsoleOut, StandardErrorHandle, StandardError;

    /// <summary>Three words of header, and then functions for <see cref="Uefi.Call"/>.</summary>
    public nint* RuntimeServices, BootServices;

    /// <summary>The length of <see cref="ConfigurationTables"/>.</summary>
    public nint ConfigurationTableCount;

    /// <summary>Where ACPI's and other tables are.</summary>
    public UefiConfigurationTable* ConfigurationTables;
}

/// <summary>EFI_CONFIGURATION_TABLE.</summary>
/// <param name="Kind">Which table it is.</param>
/// <param name="Address">Where it is.</param>
public readonly record struct UefiConfigurationTable(Guid Kind, nint Address);

/// <summary>The firmware of a kernel that was built with <c>--target uefi</c>.</summary>
public static unsafe class Uefi
{
    const int MostArguments = 10;

    /// <summary>Null in a Multiboot kernel.</summary>
    public static UefiSystemTable* SystemTable => pencil_uefi_system_table();

    /// <summary>The kernel's own handle. Zero in a Multiboot kernel.</summary>
    public static nint ImageHandle => pencil_uefi_image_handle();

    /// <summary>Whether UEFI started the kernel.</summary>
    public static bool IsPresent => pencil_is_uefi() != 0;

    /// <summary>Whether the firmware still has the devices and a share of the memory.</summary>
    public static bool HasBootServices => pencil_has_boot_services() != 0;

    /// <summary>
    /// Takes the devices, the other cores and the rest of the memory. It does nothing if there are no boot services.
    /// </summary>
    /// <exception cref="InvalidOperationException">The firmware refused.</exception>
    public static void ExitBootServices()
    {
        if (pencil_exit_boot_services() != 0)
            throw new InvalidOperationException("The firmware refused to end its boot services.");
    }

    /// <summary>
    /// Calls a function of the firmware, in its own calling convention and with its own interrupts, and gives the
    /// EFI_STATUS: zero for success. An argument may point into the stack or at an object. A pointer that the
    /// firmware finds elsewhere, and hands to a device, must be to the stack or to a <see cref="DmaBuffer"/>.
    /// </summary>
    /// <exception cref="ArgumentException">There are more than ten arguments.</exception>
    /// <exception cref="PlatformNotSupportedException">This is a Multiboot kernel.</exception>
    public static ulong Call(nint function, params ReadOnlySpan<nint> arguments)
    {
        if (!IsPresent)
            throw new PlatformNotSupportedException("UEFI did not start this kernel.");
        ArgumentNullException.ThrowIfNull((void*)function, nameof(function));
        nint* words = stackalloc nint[MostArguments];
        arguments.CopyTo(new Span<nint>(words, MostArguments));
        return pencil_call_uefi(function, words);
    }

    internal static void RequireOwnMachine()
    {
        if (HasBootServices)
            throw new InvalidOperationException("The firmware still has the devices. Call Uefi.ExitBootServices first.");
    }

    [DllImport(Native.Library)] static extern UefiSystemTable* pencil_uefi_system_table();
    [DllImport(Native.Library)] static extern nint pencil_uefi_image_handle();
    [DllImport(Native.Library)] static extern int pencil_is_uefi();
    [DllImport(Native.Library)] static extern int pencil_has_boot_services();
    [DllImport(Native.Library)] static extern ulong pencil_exit_boot_services();
    [DllImport(Native.Library)] static extern ulong pencil_call_uefi(nint function, nint* arguments);
}
