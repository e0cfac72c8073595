using System;
using System.Runtime.InteropServices;
using System.Threading;

namespace Pencil.Metal;

/// <summary>
/// Page tables with addresses of their own from <see cref="Start"/> to <see cref="End"/>. Everywhere else they share the
/// kernel's, which ring 3 cannot use.
/// </summary>
public sealed unsafe class AddressSpace : IDisposable
{
    /// <summary>The lowest address of its own. Below it, physical memory is mapped.</summary>
    public const ulong Start = 0x1000_0000_0000;

    /// <summary>The end of its own addresses. The heap follows.</summary>
    public const ulong End = 0x7F00_0000_0000;

    const int Disposed = -1;

    readonly ulong root = pencil_new_root() is ulong table and not 0 ? table : throw new OutOfMemoryException();
    int visitorCount;

    /// <summary>What <see cref="Cpu.Cr3"/> holds within it.</summary>
    public ulong Root => visitorCount != Disposed ? root : throw new ObjectDisposedException(nameof(AddressSpace));

    PageTable Table => new(Root);

    /// <summary>As <see cref="Pages.Map"/>. Ring 3 needs <see cref="PageAccess.User"/>.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The pages are not all its own.</exception>
    public void Map(ulong address, ulong physical, int count, PageAccess access) =>
        Table.Map(CheckOwn(address, count), physical, count, access);

    /// <summary>As <see cref="Pages.Unmap"/>.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The pages are not all its own.</exception>
    public void Unmap(ulong address, int count = 1) => Table.Unmap(CheckOwn(address, count), count);

    /// <summary>The physical address behind any address, or null.</summary>
    public ulong? Translate(ulong address) => Table.Translate(address);

    /// <summary>Copies from an address that ring 3 has given. It is false, part way, if ring 3 could not read there.</summary>
    public bool TryRead(ulong address, Span<byte> bytes)
    {
        for (Span<byte> page; !bytes.IsEmpty; address += (ulong)page.Length, bytes = bytes[page.Length..])
        {
            if ((page = UserBytes(address, bytes.Length, PageAccess.User)).IsEmpty)
                return false;
            page.CopyTo(bytes);
        }
        return true;
    }

    /// <summary>Copies to an address that ring 3 has given. It is false, part way, if ring 3 could not write there.</summary>
    public bool TryWrite(ulong address, ReadOnlySpan<byte> bytes)
    {
        for (Span<byte> page; !bytes.IsEmpty; address += (ulong)page.Length, bytes = bytes[page.Length..])
        {
            if ((page = UserBytes(address, bytes.Length, PageAccess.User | PageAccess.Writable)).IsEmpty)
                return false;
            bytes[..page.Length].CopyTo(page);
        }
        return true;
    }

    /// <summary>Puts the calling thread in this space, until the result is disposed.</summary>
    public Visit Enter()
    {
        Context? context = Context.Interrupted;
        context?.Spaces.EnsureCapacity(context.Spaces.Count + 1);
        int count;
        do
            count = Volatile.Read(ref visitorCount) is int seen and not Disposed
                ? seen
                : throw new ObjectDisposedException(nameof(AddressSpace));
        while (Interlocked.CompareExchange(ref visitorCount, count + 1, count) != count);
        context?.Spaces.Add(this);
        var visit = new Visit(this, context, Cpu.Cr3);
        Cpu.Cr3 = root;
        return visit;
    }

    /// <summary>Frees its tables. The pages that it showed are still the program's to free.</summary>
    /// <exception cref="InvalidOperationException">A thread is in it.</exception>
    public void Dispose()
    {
        int count = Interlocked.CompareExchange(ref visitorCount, Disposed, 0);
        if (count > 0)
            throw new InvalidOperationException("A thread is still in the address space.");
        if (count == 0)
            pencil_free_root(root);
    }

    internal void CountDeparture() => Interlocked.Decrement(ref visitorCount);

    Span<byte> UserBytes(ulong address, int most, PageAccess needed)
    {
        PageTable.Mapping mapping = Table.Find(address);
        return (mapping.Flags & (ulong)needed) == (ulong)needed
            ? new((void*)mapping.Physical, (int)Math.Min(mapping.Size, (ulong)most))
            : default;
    }

    static ulong CheckOwn(ulong address, int count) =>
        address >= Start && address <= End - PageTable.BytesIn(count)
            ? address
            : throw new ArgumentOutOfRangeException(nameof(address), "It is not between AddressSpace.Start and End.");

    /// <summary>A thread's stay in an address space.</summary>
    public ref struct Visit
    {
        readonly ulong outerRoot;
        readonly Context? context;
        AddressSpace? space;

        internal Visit(AddressSpace space, Context? context, ulong outerRoot) =>
            (this.space, this.context, this.outerRoot) = (space, context, outerRoot);

        /// <summary>Goes back to the space that the thread was in.</summary>
        public void Dispose()
        {
            if (space is null)
                return;
            Cpu.Cr3 = outerRoot;
            context?.Spaces.Remove(space);
            space.CountDeparture();
            space = null;
        }
    }

    [DllImport(Native.Library)] static extern ulong pencil_new_root();
    [DllImport(Native.Library)] static extern void pencil_free_root(ulong root);
}
