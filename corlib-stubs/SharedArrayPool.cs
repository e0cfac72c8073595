using System;
using System.Buffers;
using System.Numerics;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>
/// ArrayPool.Shared, which all string building reaches. The real one trims itself, and for that needs weak tables,
/// finalizers and timers. This one keeps a few arrays of each modest size for each thread, and lets the rest go.
/// </summary>
sealed class SharedArrayPool<T> : ArrayPool<T>
{
    struct Slot
    {
        public T[]? Array;
    }

    [ThreadStatic]
    static Slot[]? slots;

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
        return new T[PoolBuckets.LengthToRent(minimumLength)];
    }

    public override void Return(T[] array, bool clearArray = false)
    {
        int bucket = PoolBuckets.ForReturn(array, clearArray);
        if (bucket >= PoolBuckets.Kept)
            return;
        Slot[] mine = slots ??= new Slot[PoolBuckets.Kept * PoolBuckets.Depth];
        int free = bucket * PoolBuckets.Depth;
        while (mine[free].Array is not null && free < (bucket + 1) * PoolBuckets.Depth - 1)
            free++;
        mine[free].Array = array;
    }
}

/// <summary>Bucket N holds arrays of 16 &lt;&lt; N elements.</summary>
static class PoolBuckets
{
    public const int Kept = 17;
    public const int Depth = 4;
    const int Count = 27;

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
