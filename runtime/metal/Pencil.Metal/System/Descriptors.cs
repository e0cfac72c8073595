// The numbers by which the class library knows its open files, listings and sockets.
using System;
using System.Collections.Generic;

namespace Pencil.Metal;

/// <summary>Interop.Sys.IOVector: one of the buffers of a read or a write.</summary>
readonly unsafe struct ByteRange(byte* start, nint size)
{
    readonly byte* start = start;
    readonly nint size = size;

    public Span<byte> Span => new(start, (int)size);
}

abstract class Descriptor
{
    /// <summary>Its number is free already.</summary>
    public abstract void Close();
}

static class Descriptors
{
    // Those below stand for the console on Linux.
    const int First = 3;

    static readonly List<Descriptor?> table = [];

    public static int Add(Descriptor descriptor)
    {
        lock (table)
        {
            int index = 0;
            while (index < table.Count && table[index] is not null)
                index++;
            if (index == table.Count)
                table.Add(null);
            table[index] = descriptor;
            return First + index;
        }
    }

    public static Descriptor? Find(nint number)
    {
        lock (table)
            return (nuint)(number - First) < (nuint)table.Count ? table[(int)number - First] : null;
    }

    public static Errno Close(nint number)
    {
        Descriptor? descriptor;
        lock (table)
        {
            descriptor = Find(number);
            if (descriptor is null)
                return Errno.EBADF;
            table[(int)number - First] = null;
        }
        descriptor.Close();
        return Errno.None;
    }
}

static partial class SystemNative
{
    static int Close(nint number) => Errors.Result(Descriptors.Close(number));
}
