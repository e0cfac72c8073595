using System;
using System.Runtime.InteropServices;

namespace Pencil.Metal;

/// <summary>
/// How a mapped page may be used. The values are the bits of a page table's entry, and any other of its low twelve may
/// be given too, but for bit 7.
/// </summary>
[Flags]
public enum PageAccess
{
    /// <summary>A write is a fault.</summary>
    ReadOnly = 0,

    /// <summary>It can be written.</summary>
    Writable = 1 << 1,

    /// <summary>Code in ring 3 may use it.</summary>
    User = 1 << 2,

    /// <summary>Each access reaches the device, as its registers need.</summary>
    Uncached = 3 << 3,

    /// <summary>To run code from it is a fault. This top bit stands for the entry's.</summary>
    NoExecute = 1 << 31,
}

/// <summary>
/// Physical pages, and the page tables that <see cref="Cpu.Cr3"/> names. All memory, and all else in the first 4 GB,
/// starts out mapped at its own address, so a physical address is also a pointer. Only the page at zero and the guards
/// of stacks are left out. Any core, and any handler but that of an NMI, may call these.
/// </summary>
public static class Pages
{
    /// <summary>The bytes in a page.</summary>
    public const int Size = 4096;

    /// <summary>The runtime maps nothing from this address up, but for an open kernel's late code at the very top.</summary>
    public const ulong UpperHalf = 0xffff_8000_0000_0000;

    /// <summary>The bytes that neither the heap nor the program has taken.</summary>
    public static ulong FreeBytes => pencil_free_memory();

    /// <summary>Takes consecutive, zeroed pages, as low as there are, and gives the physical address of the first.</summary>
    /// <exception cref="OutOfMemoryException">There is no such row of free pages.</exception>
    public static ulong Allocate(int count = 1) => AllocateBelow(ulong.MaxValue, count);

    /// <summary>Gives back pages from <see cref="Allocate"/>. They must still be mapped at their own addresses.</summary>
    /// <exception cref="ArgumentException">One of them is free already.</exception>
    public static void Free(ulong physical, int count = 1)
    {
        PageTable.CheckPhysical(physical, count);
        if (pencil_give_pages(physical, PageTable.BytesIn(count)) == 0)
            throw new ArgumentException("A page is free already.", nameof(physical));
    }

    /// <summary>
    /// Makes the pages at an address show those at a physical one. It returns once no core can see what they showed.
    /// </summary>
    /// <exception cref="ArgumentException">The access has a bit that an entry cannot take.</exception>
    /// <exception cref="OutOfMemoryException">There is no page for a table.</exception>
    public static void Map(ulong address, ulong physical, int count = 1, PageAccess access = PageAccess.Writable) =>
        PageTable.Current.Map(address, physical, count, access);

    /// <summary>Makes any access to the pages at an address a fault, on every core.</summary>
    /// <exception cref="OutOfMemoryException">There is no page for a table.</exception>
    public static void Unmap(ulong address, int count = 1) => PageTable.Current.Unmap(address, count);

    /// <summary>The physical address behind any address, or null. Objects never move, so it lasts as long as they do.</summary>
    public static ulong? Translate(ulong address) => PageTable.Current.Translate(address);

    internal static ulong AllocateBelow(ulong limit, int count)
    {
        ulong start = pencil_take_pages(PageTable.BytesIn(count), limit);
        return start != 0 ? start : throw new OutOfMemoryException();
    }

    [DllImport(Native.Library)] static extern ulong pencil_free_memory();
    [DllImport(Native.Library)] static extern ulong pencil_take_pages(ulong size, ulong limit);
    [DllImport(Native.Library)] static extern int pencil_give_pages(ulong start, ulong size);
}
