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
/// finalizers and timers. This one keeps a few arrays of each modest size for each thread. Larger ones it keeps
/// only until a collection finds them idle.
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
        int length = PoolBuckets.LengthToRent(minimumLength);
        Array? large = bucket < PoolBuckets.Kept ? null : LargeArrays.Take(typeof(T[]), length);
        return Unsafe.As<T[]?>(large) ?? new T[length];
    }

    public override void Return(T[] array, bool clearArray = false)
    {
        int bucket = PoolBuckets.ForReturn(array, clearArray);
        if (bucket >= PoolBuckets.Kept)
        {
            LargeArrays.Offer(array);
            return;
        }
        Slot[] mine = slots ??= new Slot[PoolBuckets.Kept * PoolBuckets.Depth];
        int free = bucket * PoolBuckets.Depth;
        while (mine[free].Array is not null && free < (bucket + 1) * PoolBuckets.Depth - 1)
            free++;
        mine[free].Array = array;
    }
}

/// <summary>Weak handles to the large arrays that have been returned, of all types and by all threads.</summary>
static class LargeArrays
{
    sealed class Slot
    {
        readonly nint handle = Handles.New(GCHandleType.Weak, null, null);
        public Slot? Next;

        public ref object? Array => ref Handles.Target(handle);
    }

    static Slot? first;

    public static Array? Take(Type type, int length)
    {
        for (Slot? slot = first; slot is not null; slot = slot.Next)
        {
            var array = Unsafe.As<Array?>(Volatile.Read(ref slot.Array));
            if (array?.Length == length && (object)array.GetType() == type &&
                Interlocked.CompareExchange(ref slot.Array, null, array) == array)
                return array;
        }
        return null;
    }

    public static void Offer(Array array)
    {
        for (ref Slot? link = ref first; array.Length != 0; link = ref link.Next)
        {
            if (link is null)
                Interlocked.CompareExchange(ref link, new Slot(), null);
            if (Interlocked.CompareExchange(ref link.Array, array, null) is null)
                return;
        }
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
