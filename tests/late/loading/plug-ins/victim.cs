// What prober.cs damages: a little of each thing that metadata can say.
using System.ComponentModel;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[Flags]
enum Mode : byte { Read = 1, Write = 2 }

interface IShape<out T>
{
    T Area { get; }

    string Name() => "shape";
}

abstract class Shape
{
    public const string Unit = "cm";

    public event Action<Shape>? Changed;

    public virtual Shape Grow(int by = 2)
    {
        Changed?.Invoke(this);
        return this;
    }
}

[Description("four sides"), DebuggerLike(typeof(List<Mode>), Mode.Write, Sizes = [1, 2])]
sealed class Square(double side) : Shape, IShape<double>
{
    double IShape<double>.Area => side * side;

    public override Square Grow(int by = 2) => new(side * by);
}

sealed class DebuggerLikeAttribute(Type type, object mode) : Attribute
{
    public int[]? Sizes { get; set; }

    public override string ToString() => $"{type}{mode}";
}

[StructLayout(LayoutKind.Explicit)]
struct Overlay
{
    [FieldOffset(0)] public int Whole;
    [FieldOffset(0)] public Bytes Parts;

    [InlineArray(4)]
    public struct Bytes { byte first; }
}

struct Pair<T>(T first, Overlay second) where T : IComparable<T>
{
    [ThreadStatic] static T? last;

    public int Compare(T other) => (last = first).CompareTo(other) + second.Parts[1];
}

public static unsafe class Victim
{
    static readonly int[] Primes = [2, 3, 5, 7, 11];

    [DllImport("libc")]
    static extern int strlen(string text);

    // Reflection is the first to need this assembly, in the middle of a signature.
    public static void Signed(int first, Stack<int>.Enumerator second, System.Numerics.Complex third) { }

    static IEnumerable<int> Doubled()
    {
        foreach (int prime in Primes)
            yield return prime * 2;
    }

    static int Guarded(int divisor)
    {
        try { return checked(10 / divisor); }
        catch (DivideByZeroException) when (divisor == 0) { return -1; }
        finally { Primes[0]++; }
    }

    static long Raw(Mode mode, int[,] grid)
    {
        long* cells = stackalloc long[2];
        cells[1] = mode switch { 0 => 1, Mode.Read => 5, Mode.Write => grid[1, 1], _ => 9 };
        return cells[1];
    }

    public static string Run()
    {
        var shape = (IShape<double>)new Square(1.5).Grow();
        var counts = new Dictionary<Mode, int> { [Mode.Write] = Guarded(0) };
        int order = new Pair<long>(3, new Overlay { Whole = 512 }).Compare(4);
        return $"{shape.Name()} {shape.Area} {Doubled().Sum(each => each + counts.Count)} {order} " +
            $"{Raw(Mode.Write, new[,] { { 1, 2 }, { 3, 4 } })} {strlen(Shape.Unit)}";
    }
}
