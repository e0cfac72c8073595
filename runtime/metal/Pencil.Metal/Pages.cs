using System;
using System.Runtime.InteropServices;

namespace Pencil.Metal;

/// <summary>How a mapped page may be used. The values are the bits of a page table's entry.</summary>
[Flags]
public enum PageAccess
{
    /// <summary>A write panics.</summary>
    ReadOnly = 0,

    /// <summary>It can be written.</summary>
    Writable = 1 << 1,

    /// <summary>Each access reaches the device, as its registers need.</summary>
    Uncached = 3 << 3,
}

/// <summary>
/// Physical pages, and the page tables. All memory, and all else in the first 4 GB, starts out mapped at its own
/// address, so a physical address is also a pointer. Only the page at zero is left out.
/// </summary>
public static class Pages
{
    /// <summary>The bytes in a page.</summary>
    public const int Size = 4096;

    /// <summary>The runtime maps nothing from this address up.</summary>
    public const ulong UpperHalf = 0xffff_8000_0000_0000;

    const ulong LowerHalfEnd = 1ul << 47, PhysicalEnd = 1ul << 52, NotMapped = ulong.MaxValue;

    /// <summary>The bytes that neither the heap nor the program has taken.</summary>
    public static ulong FreeBytes => pencil_free_memory();

    /// <summary>Takes consecutive, zeroed pages, as low as there are, and gives the physical address of the first.</summary>
    /// <exception cref="OutOfMemoryException">There is no such row of free pages.</exception>
    public static ulong Allocate(int count = 1)
    {
        ulong start = pencil_take_pages(BytesIn(count));
        return start != 0 ? start : throw new OutOfMemoryException();
    }

    /// <summary>Gives back pages from <see cref="Allocate"/>. They must still be mapped at their own addresses.</summary>
    /// <exception cref="ArgumentException">One of them is free already.</exception>
    public static void Free(ulong physical, int count = 1)
    {
        CheckPhysical(physical);
        if (pencil_give_pages(physical, BytesIn(count)) == 0)
            throw new ArgumentException("A page is free already.", nameof(physical));
    }

    /// <summary>Makes the pages at an address show those at a physical one, in place of what they showed.</summary>
    /// <exception cref="OutOfMemoryException">There is no page for a table.</exception>
    public static void Map(ulong address, ulong physical, int count = 1, PageAccess access = PageAccess.Writable)
    {
        CheckVirtual(address, count);
        CheckPhysical(physical);
        access &= PageAccess.Writable | PageAccess.Uncached;
        if (pencil_map_pages(address, physical, BytesIn(count), (ulong)access) == 0)
            throw new OutOfMemoryException();
    }

    /// <summary>Makes any access to the pages at an address panic.</summary>
    /// <exception cref="OutOfMemoryException">There is no page for a table.</exception>
    public static void Unmap(ulong address, int count = 1)
    {
        CheckVirtual(address, count);
        if (pencil_unmap_pages(address, BytesIn(count)) == 0)
            throw new OutOfMemoryException();
    }

    /// <summary>The physical address behind any address, or null. Objects never move, so it lasts as long as they do.</summary>
    public static ulong? Translate(ulong address)
    {
        ulong physical = address is < LowerHalfEnd or >= UpperHalf ? pencil_translate_address(address) : NotMapped;
        return physical == NotMapped ? null : physical;
    }

    static ulong BytesIn(int count) => count > 0 ? (ulong)count * Size : throw new ArgumentOutOfRangeException(nameof(count));

    static void CheckPhysical(ulong physical)
    {
        if (physical % Size != 0 || physical >= PhysicalEnd)
            throw new ArgumentException("It is not the start of a physical page.", nameof(physical));
    }

    static void CheckVirtual(ulong address, int count)
    {
        ulong last = address + (BytesIn(count) - 1);
        if (address % Size != 0 || last < address || (last >= LowerHalfEnd && address < UpperHalf))
            throw new ArgumentException("It is not the start of so many pages.", nameof(address));
    }

    [DllImport(Native.Library)] static extern ulong pencil_free_memory();
    [DllImport(Native.Library)] static extern ulong pencil_take_pages(ulong size);
    [DllImport(Native.Library)] static extern int pencil_give_pages(ulong start, ulong size);
    [DllImport(Native.Library)] static extern int pencil_map_pages(ulong address, ulong physical, ulong size, ulong flags);
    [DllImport(Native.Library)] static extern int pencil_unmap_pages(ulong address, ulong size);
    [DllImport(Native.Library)] static extern ulong pencil_translate_address(ulong address);
}
