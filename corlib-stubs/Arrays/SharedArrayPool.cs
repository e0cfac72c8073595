// A smaller ArrayPool.Shared.
using System;
using System.Buffers;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Pencil;

/// <summary>
/// ArrayPool.Shared, which all string building reaches. The real one trims itself, and for that needs weak tables,
/// finalizers and timers. This one keeps a few arrays of each modest size for each thread. Any others are shared,
/// and kept only until a collection finds them idle.
/// </summary>
sealed class SharedArrayPool<T> : ArrayPool<T>
{
    struct Slot
    {
        public T[]? Array;
    }

    [ThreadStatic]
    static Slot[]? slots;

    SharedArrays shared;

    public override T[] Rent(int minimumLength)
    {
        if (minimumLength == 0)
            return [];
        int bucket = PoolBuckets.For(minimumLength);
        if (bucket < PoolBuckets.Kept && slots is { } mine)
        {
            for (int i = (bucket + 1) * PoolBuckets.Depth - 1; i >= bucket * PoolBuckets.Depth; i--)
            {
                if (mine[i].Array is { } array)
                {
                    mine[i].Array = null;
                    return array;
                }
            }
        }
        int length = PoolBuckets.LengthToRent(minimumLength);
        return Unsafe.As<T[]?>(shared.Take(bucket)) ?? new T[length];
    }

    public override void Return(T[] array, bool clearArray = false)
    {
        int bucket = PoolBuckets.ForReturn(array, clearArray);
        if (bucket < PoolBuckets.Kept)
        {
            Slot[] mine = slots ??= new Slot[PoolBuckets.Kept * PoolBuckets.Depth];
            for (int i = bucket * PoolBuckets.Depth; i < (bucket + 1) * PoolBuckets.Depth; i++)
            {
                if (mine[i].Array is null)
                {
                    mine[i].Array = array;
                    return;
                }
            }
        }
        shared.Offer(bucket, array);
    }
}

/// <summary>Weak handles to the arrays of one type that any thread may rent. Each bucket has a list of them.</summary>
struct SharedArrays
{
    const int MostInBucket = 256;

    sealed class Slot
    {
        readonly nint handle = Handles.New(GCHandleType.Weak, null, null);
        public Link Next;

        public ref object? Array => ref Handles.Target(handle);
    }

    struct Link
    {
        public Slot? Slot;
    }

    Link[]? buckets;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public readonly object? Take(int bucket)
    {
        if (buckets is null || bucket >= PoolBuckets.Count)
            return null;
        for (Slot? slot = buckets[bucket].Slot; slot is not null; slot = slot.Next.Slot)
        {
            if (Volatile.Read(ref slot.Array) is not null && Interlocked.Exchange(ref slot.Array, null) is { } array)
                return array;
        }
        return null;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public void Offer(int bucket, object array)
    {
        if (bucket >= PoolBuckets.Count)
            return;
        ref Link link = ref (buckets ??= new Link[PoolBuckets.Count])[bucket];
        for (int i = 0; i < MostInBucket; i++, link = ref link.Slot!.Next)
        {
            if (link.Slot is null)
                Interlocked.CompareExchange(ref link.Slot, new Slot(), null);
            if (link.Slot.Array is null && Interlocked.CompareExchange(ref link.Slot.Array, array, null) is null)
                return;
        }
    }
}

/// <summary>Bucket N holds arrays of 16 &lt;&lt; N elements.</summary>
static class PoolBuckets
{
    public const int Kept = 17;
    public const int Depth = 4;
    public const int Count = 27;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int For(int length) => BitOperations.Log2((uint)length - 1 | 15) - 3;

    public static int LengthToRent(int minimumLength)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(minimumLength);
        int bucket = For(minimumLength);
        return bucket < Count ? 16 << bucket : minimumLength;
    }

    public static int ForReturn(Array array, bool clears)
    {
        ArgumentNullException.ThrowIfNull(array);
        int bucket = For(array.Length);
        if (bucket >= Count)
            return bucket;
        if (clears)
            Array.Clear(array);
        if (array.Length != 16 << bucket)
            throw new ArgumentException(SR.GetResourceString("ArgumentException_BufferNotFromPool"), nameof(array));
        return bucket;
    }
}

[Alias("System.Buffers.ArrayPool`1")]
static class ArrayPoolAlias<T>
{
    public static ArrayPool<T> Shared
    {
        [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => Singleton<SharedArrayPool<T>>.Instance;
    }
}
