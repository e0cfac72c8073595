using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

enum Color : sbyte { None = -1, Red, Green }

record struct Point(double X, double Y);

unsafe struct Shape
{
    public Color Color;
    public Point Point;
    public fixed short Sides[3];
    public Shape* Next;
    public Pair<byte, float> Extra;
    public Row Row;
}

struct Pair<A, B> { public A First; public B Second; }

[InlineArray(3)]
struct Row { int cells; }

[StructLayout(LayoutKind.Explicit)]
struct Bits
{
    [FieldOffset(4)] public int High;
    [FieldOffset(0)] public double Whole;
    [FieldOffset(12)] public float Late;
}

[StructLayout(LayoutKind.Sequential, Pack = 1)]
struct Packed { public byte Tag; public long @long; }

static unsafe class Exports
{
    static int started;
    [ThreadStatic] static List<string>? kept;

    [ModuleInitializer]
    internal static void Start() => started = Environment.GetCommandLineArgs().Length > 0 ? 1 : -1;

    [UnmanagedCallersOnly(EntryPoint = "add")]
    static int Add(int a, int b) => (a + b) * started;

    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)], EntryPoint = "greet")]
    static byte* Greet(byte* name) => (byte*)Marshal.StringToCoTaskMemUTF8($"Hello, {Marshal.PtrToStringUTF8((nint)name)}!");

    [UnmanagedCallersOnly(EntryPoint = "scale")]
    static Point Scale(Point Point, float @double) => new(Point.X * @double, Point.Y * @double);

    [UnmanagedCallersOnly(EntryPoint = "weigh")]
    static double Weigh(Shape shape) =>
        (int)shape.Color + shape.Point.Y + shape.Sides[2] + shape.Next->Sides[0] + shape.Extra.Second + shape.Row[2];

    [UnmanagedCallersOnly(EntryPoint = "unpack")]
    static double Unpack(Bits bits, Packed packed) => bits.High + (double)bits.Late + packed.@long;

    [UnmanagedCallersOnly(EntryPoint = "fold")]
    static long Fold(int count, delegate* unmanaged<long, int, long> step)
    {
        long total = 0;
        foreach (int i in Enumerable.Range(1, count).ToList())
            total = step(total, i);
        return total;
    }

    [UnmanagedCallersOnly(EntryPoint = "length_of_null")]
    static int LengthOfNull()
    {
        try { return *(int*)(nint)(started - 1); }
        catch (NullReferenceException) { return -1; }
    }

    // Gives the sum of the numbers below `count`, by way of much garbage and of what only this thread keeps.
    [UnmanagedCallersOnly(EntryPoint = "churn")]
    static long Churn(int count)
    {
        kept = [];
        for (int i = 0; i < count; i++)
        {
            kept.Add(i.ToString().PadLeft(40));
            if (i % 4000 == 0)
                GC.Collect();
        }
        return kept.Sum(long.Parse);
    }

    [UnmanagedCallersOnly(EntryPoint = "in_pool")]
    static int InPool(int number) => Task.Run(() => number + 1).Result;

    [UnmanagedCallersOnly(EntryPoint = "fail")]
    static void Fail() => throw new InvalidOperationException("no way");

    [UnmanagedCallersOnly]
    static void Unnamed() { }
}
