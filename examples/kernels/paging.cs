// Demand paging: a table of a terabyte, which gets a page of memory only where it is touched.
//
// pencil run --target multiboot examples/kernels/paging.cs
using System;
using Pencil.Metal;

var table = new SparseTable(Pages.UpperHalf, length: 1L << 37);
for (long index = 1; index < table.Length; index *= 10)
    table[index] = index;

long sum = 0;
for (long index = 1; index < table.Length; index *= 10)
    sum += table[index] + table[index + 1];
Console.WriteLine($"The sum is {sum}. {table.Length * sizeof(long) >> 30} GB took {table.PageCount} pages.");

sealed unsafe class SparseTable
{
    const ulong WasPresent = 1;

    readonly ulong start;
    volatile int pageCount;

    public SparseTable(ulong start, long length)
    {
        (this.start, Length) = (start, length);
        Faults.SetHandler(Fault.Page, OnFault);
    }

    public long Length { get; }

    public int PageCount => pageCount;

    public ref long this[long index] =>
        ref ((long*)start)[(ulong)index < (ulong)Length ? index : throw new IndexOutOfRangeException()];

    // The access is tried again if this is true. Any other fault stays what it was: an exception for null, or a panic.
    bool OnFault(ref Registers registers)
    {
        ulong offset = registers.FaultAddress - start;
        if (offset >= (ulong)Length * sizeof(long) || (registers.ErrorCode & WasPresent) != 0)
            return false;
        ulong page = registers.FaultAddress / Pages.Size * Pages.Size;
        Pages.Map(page, Pages.Allocate(), access: PageAccess.Writable | PageAccess.NoExecute);
        if (++pageCount <= 3)
            Interrupts.Print($"Page {pageCount} is at {page:x}.\n");
        return true;
    }
}
