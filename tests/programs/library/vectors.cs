// Vectors as values: in calls, fields, boxes and statics, and across allocations and throws. Then the library's own
// vector paths, at each length around their steps.
using System.Buffers;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using System.Text;

static class Program
{
    static readonly Vector256<short> Steps = Vector256<short>.Indices * 3 + Vector256.Create((short)-7);
    static readonly int Found = new string('a', 70).Insert(41, "b").IndexOf('b');
    static readonly SearchValues<char> Vowels = SearchValues.Create("aeiouAEIOU");

    record struct Tagged(byte Tag, Vector128<int> Narrow, Vector256<long> Wide);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static (Vector256<int>, Vector128<int>, float) Many(
        Vector256<int> a, float b, Vector128<int> c, Vector256<int> d, Vector256<int> e, double f, Vector256<int> g,
        Vector256<int> h, Vector128<int> i, float j, Vector256<int> k, int depth) =>
        depth == 0 ? (a - d * e + g * h - k, c - i, b - j + (float)f) : Many(d, j, i, e, a, f, h, k, c, b, g, depth - 1);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Vector256<int> Survive(Vector256<int> a, Vector256<int> b, int[] divisors)
    {
        object[] kept = new object[16];
        for (int i = 0; i < 200_000; i++)
        {
            kept[i % 16] = new int[i % 5];
            (a, b) = (b, a + b);
        }
        foreach (int divisor in divisors)
        {
            try { a += b / divisor; }
            catch (DivideByZeroException) { b = ~b; }
        }
        return a ^ b;
    }

    static void Values()
    {
        Vector256<int> n = Vector256<int>.Indices;
        Console.WriteLine(Many(n, 1, n.GetUpper(), n * 2, n * 3, 0.5, n * 5, -n, n.GetLower(), 4, n << 9, 4));
        Console.WriteLine(Survive(n, n * n, [3, 0, -7]));
        Tagged[] items = [new(1, Vector128.Create(1, 2, 3, 4), Vector256.Create(5L)), default];
        items[1] = items[0] with { Narrow = items[0].Narrow.WithElement(items.Length, 9) };
        object box = items[1].Wide;
        Console.WriteLine($"{items[1]} {Unsafe.SizeOf<Tagged>()} {box.Equals(items[0].Wide)} {Steps} {Found}");
        Console.WriteLine(Unsafe.SizeOf<Vector<int>>() == Vector<byte>.Count);
        Console.WriteLine(Vector512.Sum(Vector512<long>.Indices * 3) + Vector64.Sum(n.GetUpper().GetUpper()));
        try { Console.WriteLine(Vector128<char>.Zero); }
        catch (NotSupportedException error) { Console.WriteLine(error.Message); }
        Vector3 normal = Vector3.Cross(new(1, 2, 3), new(-4, 0.5f, 2));
        Matrix4x4.Invert(Matrix4x4.CreateScale(2, 4, 8) * Matrix4x4.CreateTranslation(normal), out Matrix4x4 inverse);
        Console.WriteLine($"{normal} {Vector3.Dot(normal, normal)} {Vector4.Transform(new Vector4(normal, 2), inverse)}");
    }

    static void Library()
    {
        long hash = 0;
        void See(long value) => hash = hash * 31 + value;
        for (int length = 0; length < 140; length++)
        {
            string text = new string('x', length) + (length % 3 == 0 ? "é€," : "E,") + new string('Y', length / 2);
            byte[] bytes = Encoding.UTF8.GetBytes(text);
            int[] numbers = [.. bytes];
            See(Encoding.UTF8.GetString(bytes) == text ? bytes.Length : -1);
            See(text.IndexOf(',') + 3 * text.LastIndexOf('x') + 5 * text.AsSpan().IndexOfAny(Vowels));
            See(text.IndexOf(",Y", StringComparison.Ordinal) + text.IndexOf(",y", StringComparison.OrdinalIgnoreCase));
            See(text.Split(',', 'E').Length + text.Replace('x', ',').AsSpan().Count(',') + text.ToUpperInvariant()[0]);
            See(Math.Sign(string.CompareOrdinal(text, text.Replace(',', '-'))) + bytes.AsSpan().IndexOfAnyExcept((byte)'x'));
            See(bytes.AsSpan().CommonPrefixLength(Encoding.ASCII.GetBytes(text)));
            See(Convert.FromBase64String(Convert.ToBase64String(bytes)).AsSpan().SequenceEqual(bytes) ? 1 : 0);
            See(Convert.FromHexString(Convert.ToHexString(bytes))[length]);
            Array.Reverse(numbers);
            See(numbers.Sum() + numbers.Max() + Array.IndexOf(numbers, ','));
        }
        Console.WriteLine(hash);
    }

    static void Main()
    {
        Values();
        Library();
    }
}
