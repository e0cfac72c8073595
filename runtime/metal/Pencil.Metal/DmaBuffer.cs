using System;
using System.Buffers;
using System.Threading;

namespace Pencil.Metal;

/// <summary>
/// Memory that a device can read and write: zeroed, consecutive pages below 4 GB. The collector never frees it, since
/// the device may still be using it.
/// </summary>
public sealed unsafe class DmaBuffer : IDisposable
{
    const ulong Limit = 4ul << 30;

    ulong start;
    Manager? manager;

    /// <summary>Takes the pages for so many bytes.</summary>
    /// <exception cref="OutOfMemoryException">There is no such row of free pages.</exception>
    public DmaBuffer(int size)
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(size);
        Size = size;
        start = Pages.AllocateBelow(Limit, PageCount);
    }

    /// <summary>In bytes.</summary>
    public int Size { get; }

    /// <summary>What to tell the device. It starts a page, and is also a pointer.</summary>
    public ulong PhysicalAddress => start != 0 ? start : throw new ObjectDisposedException(nameof(DmaBuffer));

    /// <summary>Its bytes.</summary>
    public Span<byte> Span => new((void*)PhysicalAddress, Size);

    /// <summary>Its bytes, for <c>async</c> code.</summary>
    public Memory<byte> Memory => (manager ??= new Manager(this)).Memory;

    int PageCount => (Size - 1) / Pages.Size + 1;

    /// <summary>The value at an offset in bytes. Use <see cref="Volatile"/> for one that the device shares.</summary>
    /// <exception cref="ArgumentOutOfRangeException">It is not all within the buffer.</exception>
    public ref T At<T>(int offset) where T : unmanaged =>
        ref *(T*)(offset >= 0 && offset <= Size - sizeof(T)
            ? PhysicalAddress + (ulong)offset
            : throw new ArgumentOutOfRangeException(nameof(offset)));

    /// <summary>Gives the pages back. The device must have finished with them.</summary>
    public void Dispose()
    {
        if (Interlocked.Exchange(ref start, 0) is ulong taken and not 0)
            Pages.Free(taken, PageCount);
    }

    sealed class Manager(DmaBuffer buffer) : MemoryManager<byte>
    {
        public override Span<byte> GetSpan() => buffer.Span;

        public override MemoryHandle Pin(int elementIndex = 0) => new((byte*)buffer.PhysicalAddress + elementIndex);

        public override void Unpin() { }

        protected override void Dispose(bool disposing) { }
    }
}
