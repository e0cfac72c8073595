using System.Runtime.InteropServices;

namespace Pencil.Metal;

/// <summary>
/// Privileged instructions, which are compiled in place. No access to memory moves across one. Each acts on the core that
/// runs it, but the interrupt flag and <see cref="Cr3"/> go with the thread.
/// </summary>
public static class Cpu
{
    const ulong InterruptFlag = 1 << 9;

    /// <summary>Whether devices can interrupt. They cannot when a kernel starts, until it starts a thread.</summary>
    public static bool InterruptsEnabled => (pencil_read_flags() & InterruptFlag) != 0;

    /// <summary>Control register 0.</summary>
    public static ulong Cr0 { get => pencil_read_cr0(); set => pencil_write_cr0(value); }

    /// <summary>Control register 2: the address of the last page fault.</summary>
    public static ulong Cr2 => pencil_read_cr2();

    /// <summary>Control register 3: the address of the top page table.</summary>
    public static ulong Cr3 { get => pencil_read_cr3(); set => pencil_write_cr3(value); }

    /// <summary>Control register 4.</summary>
    public static ulong Cr4 { get => pencil_read_cr4(); set => pencil_write_cr4(value); }

    /// <summary><c>cli</c></summary>
    public static void DisableInterrupts() => pencil_cli();

    /// <summary><c>sti</c></summary>
    public static void EnableInterrupts() => pencil_sti();

    /// <summary><c>hlt</c>: sleeps until an interrupt, which is for ever if they are disabled.</summary>
    public static void Halt() => pencil_hlt();

    /// <summary><c>sti; hlt</c>: enables interrupts and sleeps until one. None can come between the two.</summary>
    public static void WaitForInterrupt() => pencil_sti_hlt();

    /// <summary><c>pause</c>: a hint for a loop that waits.</summary>
    public static void Pause() => pencil_pause();

    /// <summary><c>cpuid</c></summary>
    public static (uint Eax, uint Ebx, uint Ecx, uint Edx) Id(uint leaf, uint subleaf = 0) => pencil_cpuid(leaf, subleaf);

    /// <summary><c>rdmsr</c>: reads a model-specific register. If the processor has no such register, the kernel panics.</summary>
    public static ulong ReadMsr(uint register) => Join(pencil_rdmsr(register));

    /// <summary><c>wrmsr</c>: writes a model-specific register.</summary>
    public static void WriteMsr(uint register, ulong value) => pencil_wrmsr(register, (uint)value, (uint)(value >> 32));

    /// <summary><c>rdtsc</c>: the count of cycles since the reset.</summary>
    public static ulong ReadTimeStamp() => Join(pencil_rdtsc());

    /// <summary><c>invlpg</c>: forgets the translation of an address. <see cref="Pages"/> does this for its own changes.</summary>
    public static void InvalidatePage(ulong address) => pencil_invlpg(address);

    static ulong Join((uint Low, uint High) halves) => (ulong)halves.High << 32 | halves.Low;

    [DllImport(Native.Library)] static extern ulong pencil_read_flags();
    [DllImport(Native.Library)] static extern ulong pencil_read_cr0();
    [DllImport(Native.Library)] static extern ulong pencil_read_cr2();
    [DllImport(Native.Library)] static extern ulong pencil_read_cr3();
    [DllImport(Native.Library)] static extern ulong pencil_read_cr4();
    [DllImport(Native.Library)] static extern void pencil_write_cr0(ulong value);
    [DllImport(Native.Library)] static extern void pencil_write_cr3(ulong value);
    [DllImport(Native.Library)] static extern void pencil_write_cr4(ulong value);
    [DllImport(Native.Library)] static extern void pencil_cli();
    [DllImport(Native.Library)] static extern void pencil_sti();
    [DllImport(Native.Library)] static extern void pencil_hlt();
    [DllImport(Native.Library)] static extern void pencil_sti_hlt();
    [DllImport(Native.Library)] static extern void pencil_pause();
    [DllImport(Native.Library)] static extern (uint, uint, uint, uint) pencil_cpuid(uint leaf, uint subleaf);
    [DllImport(Native.Library)] static extern (uint, uint) pencil_rdmsr(uint register);
    [DllImport(Native.Library)] static extern void pencil_wrmsr(uint register, uint low, uint high);
    [DllImport(Native.Library)] static extern (uint, uint) pencil_rdtsc();
    [DllImport(Native.Library)] static extern void pencil_invlpg(ulong address);
}
