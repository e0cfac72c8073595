using System;
using System.Runtime.InteropServices;

namespace Pencil.Metal;

/// <summary>A top page table, by its physical address. It checks what is asked of it. A handler may use it.</summary>
readonly unsafe struct PageTable(ulong root)
{
    /// <summary>The mirror of Mapping in runtime/metal/memory/paging.h. The size is zero if nothing is mapped.</summary>
    public readonly record struct Mapping(ulong Physical, ulong Size, ulong Flags);

    const ulong LowerHalfEnd = 1ul << 47, PhysicalEnd = 1ul << 52;

    // The low twelve bits of an entry, but for the one whose meaning depends on the size of the page.
    const int EntryBits = 0xF7F;

    public static PageTable Current => new(Cpu.Cr3 & (PhysicalEnd - Pages.Size));

    public void Map(ulong address, ulong physical, int count, PageAccess access)
    {
        CheckVirtual(address, count);
        CheckPhysical(physical, count);
        if (((int)(access & ~PageAccess.NoExecute) & ~EntryBits) != 0)
            throw new ArgumentException("It has a bit that a page table's entry cannot take.", nameof(access));
        ulong flags = (ulong)((int)access & EntryBits);
        if ((access & PageAccess.NoExecute) != 0)
        {
            flags |= pencil_no_execute_bit() is ulong bit and not 0
                ? bit
                : throw new PlatformNotSupportedException("This processor has no no-execute bit.");
        }
        if (pencil_map_pages(root, address, physical, BytesIn(count), flags) == 0)
            throw new OutOfMemoryException();
    }

    public void Unmap(ulong address, int count)
    {
        CheckVirtual(address, count);
        if (pencil_unmap_pages(root, address, BytesIn(count)) == 0)
            throw new OutOfMemoryException();
    }

    public Mapping Find(ulong address)
    {
        Mapping mapping = default;
        if (address is < LowerHalfEnd or >= Pages.UpperHalf)
            pencil_find_mapping(root, address, &mapping);
        return mapping;
    }

    public ulong? Translate(ulong address) => Find(address) is { Size: not 0 } mapping ? mapping.Physical : null;

    public static ulong BytesIn(int count) =>
        count > 0 ? (ulong)count * Pages.Size : throw new ArgumentOutOfRangeException(nameof(count));

    public static void CheckPhysical(ulong physical, int count)
    {
        if (physical % Pages.Size != 0 || physical > PhysicalEnd - BytesIn(count))
            throw new ArgumentException("It is not the start of a physical page.", nameof(physical));
    }

    static void CheckVirtual(ulong address, int count)
    {
        ulong last = address + (BytesIn(count) - 1);
        if (address % Pages.Size != 0 || last < address || (last >= LowerHalfEnd && address < Pages.UpperHalf))
            throw new ArgumentException("It is not the start of so many pages.", nameof(address));
    }

    [DllImport(Native.Library)] static extern ulong pencil_no_execute_bit();
    [DllImport(Native.Library)] static extern void pencil_find_mapping(ulong root, ulong address, Mapping* mapping);
    [DllImport(Native.Library)] static extern int pencil_unmap_pages(ulong root, ulong address, ulong size);

    [DllImport(Native.Library)]
    static extern int pencil_map_pages(ulong root, ulong address, ulong physical, ulong size, ulong flags);
}
