// One object under two types is one piece of memory. .NET shows that wherever it does not optimise.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

var buffer = new WaveBuffer { Bytes = new byte[256] };
Console.WriteLine(Views.Overwrite(buffer.Bytes, buffer.Floats));
Console.WriteLine(Views.Smear(buffer.Bytes, buffer.Floats));

var longs = new long[4];
Console.WriteLine(Views.Overwrite(longs, Unsafe.As<short[]>(longs)));

Console.WriteLine(Views.Overwrite(longs, Unsafe.As<long[], Triple[]>(ref longs)));

var shapes = new Shapes { Point = new Point() };
Console.WriteLine(Views.Overwrite(shapes.Point, shapes.Size));

List<int> list = [1, 2, 3];
Console.WriteLine(Views.Shorten(list, Unsafe.As<ListView<int>>(list)));

var pairs = new KeyValuePair<string, string>[2];
Console.WriteLine(Views.Overwrite(pairs, Unsafe.As<string[]>(pairs)));

Console.WriteLine(Views.Overwrite(longs, Unsafe.As<ArrayView>(longs)));

record struct Triple(int A, int B, int C);

class Point { public int X, Y; }
class Extent { public int Width, Height; }
class Size : Extent;
class ListView<T> { public T[] Items = []; public int Count; }
class ArrayView { public long Length, First; }

[StructLayout(LayoutKind.Explicit)]
class WaveBuffer
{
    [FieldOffset(0)] public byte[] Bytes = null!;
    [FieldOffset(0)] public float[] Floats = null!;
}

[StructLayout(LayoutKind.Explicit)]
struct Shapes
{
    [FieldOffset(0)] public Point Point;
    [FieldOffset(0)] public Size Size;
}

static class Views
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Overwrite(byte[] bytes, float[] floats)
    {
        bytes[3] = 1;
        floats[0] = 1f;
        return bytes[3];
    }

    // Each round reads what the one before wrote.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static float Smear(byte[] bytes, float[] floats)
    {
        for (int i = 1; i < 60; i++)
            floats[i] = bytes[4 * i - 1] + i;
        return floats[59];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Overwrite(long[] longs, short[] shorts)
    {
        longs[0] = 1;
        shorts[1] = 1;
        return longs[0];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Overwrite(long[] longs, Triple[] triples)
    {
        longs[1] = 1;
        triples[0].C = 5;
        return longs[1];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Overwrite(Point point, Size size)
    {
        point.Y = 1;
        size.Height = 2;
        return point.Y;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Shorten(List<int> list, ListView<int> view)
    {
        int before = list.Count;
        view.Count = 1;
        return before * 10 + list.Count;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Overwrite(KeyValuePair<string, string>[] pairs, string[] strings)
    {
        string before = strings[1];
        pairs[0] = new("key", "value");
        return before + strings[1];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Overwrite(long[] longs, ArrayView view)
    {
        longs[0] = 1;
        view.First = 7;
        return longs[0];
    }
}
