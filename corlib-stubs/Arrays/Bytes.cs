// The runtime's functions for blocks of memory, for the opcodes and the members of the class library that need them.
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>Moves, fills and compares blocks of memory.</summary>
static class Bytes
{
    /// <summary>cpblk</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Copy(ref byte to, ref byte from, nuint size)
    {
        if (size == 0)
            return;
        CheckNotNull(ref to);
        CheckNotNull(ref from);
        CopyPlain(ref to, ref from, size);
    }

    /// <summary>initblk</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Fill(ref byte to, int value, nuint size)
    {
        if (size == 0)
            return;
        CheckNotNull(ref to);
        FillPlain(ref to, value, size);
    }

    /// <summary>Copies values of a type, or elements of an array type. The blocks may overlap.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static unsafe void CopyValues(ref byte to, ref byte from, nuint count, TypeDescriptor* type)
    {
        nuint size = count * type->ElementSize;
        if (type->Has(TypeFlags.HasReferences))
            CopyReferences(ref to, ref from, size);
        else
            CopyPlain(ref to, ref from, size);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool AreEqual(ref byte a, ref byte b, nuint size) =>
        MemorySpanHelpers.SequenceEqual(ref a, ref b, size);

    [Import("pencil_copy_bytes")]
    public static extern void CopyPlain(ref byte to, ref byte from, nuint size);

    [Import("pencil_copy_references")]
    public static extern void CopyReferences(ref byte to, ref byte from, nuint size);

    [Import("pencil_clear_bytes")]
    public static extern void Clear(ref byte to, nuint size);

    [Import("pencil_fill_bytes")]
    public static extern void FillPlain(ref byte to, int value, nuint size);

    // Null is tested for here, because a fault inside the C library could not become an exception.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void CheckNotNull(ref byte address)
    {
        if (Unsafe.IsNullRef(ref address))
            ThrowNullReference();
    }

    [Import("pencil_throw_null_reference")]
    static extern void ThrowNullReference();
}

[Alias("System.SpanHelpers")]
static class MemorySpanHelpers
{
    public static extern bool SequenceEqual(ref byte a, ref byte b, nuint size);

    [Replace, Import("pencil_copy_bytes")]
    public static extern void Memmove(ref byte to, ref byte from, nuint size);

    [Replace, Import("pencil_clear_bytes")]
    public static extern void ClearWithoutReferences(ref byte to, nuint size);

    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void ClearWithReferences(ref nint to, nuint count) =>
        Bytes.Clear(ref Unsafe.As<nint, byte>(ref to), count * (nuint)nint.Size);

    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Fill(ref byte to, byte value, nuint size) => Bytes.FillPlain(ref to, value, size);
}

[Alias("System.Buffer")]
static class BufferAlias
{
    [Replace, Import("pencil_copy_references")]
    public static extern void BulkMoveWithWriteBarrier(ref byte to, ref byte from, nuint size);

    [Replace, Import("pencil_copy_bytes")]
    public static extern void MemmoveInternal(ref byte to, ref byte from, nuint size);

    [Replace, Import("pencil_clear_bytes")]
    public static extern void ZeroMemoryInternal(ref byte to, nuint size);
}
