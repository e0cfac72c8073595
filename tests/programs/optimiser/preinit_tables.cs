// What static constructors make at build time behaves as if it had been made at run time, under the collector too.
using System.Runtime.CompilerServices;

static class Crc
{
    public static readonly uint[] Table = Make();

    static uint[] Make()
    {
        var table = new uint[256];
        for (uint n = 0; n < 256; n++)
        {
            uint c = n;
            for (int k = 0; k < 8; k++)
                c = (c & 1) != 0 ? 0xEDB88320 ^ (c >> 1) : c >> 1;
            table[n] = c;
        }
        return table;
    }
}

enum Colour { Red, Green }
record struct Entry(string Name, long Weight, byte Rank);
interface ICounter { int Next(); }
struct Counter : ICounter { int count; public int Next() => ++count; }
class Node { public readonly int Id; public Node? Next; public object? Payload; public Node(int id) => Id = id; }
abstract class Shape { public abstract string Name { get; } }
class Square : Shape { public override string Name => "square"; }
class OnlyByType;

static class Values
{
    public static readonly int[,] Grid = { { 1, 2, 3 }, { 4, 5, 6 } };
    public static readonly int[][] Jagged = [[1], [], [2, 3]];
    public static readonly Entry[] Entries = [new("one", 1L << 40, 1), new("two", -2, 255)];
    public static readonly Entry Single = Entries[1] with { Name = "single" };
    public static readonly string Joined = string.Concat("ab", new string('c', 3));
    public static readonly string Literal = "abccc";
    public static readonly decimal Price = 12.50m * 3;
    public static readonly TimeSpan Wait = TimeSpan.FromMinutes(90);
    public static readonly double Root = Math.Sqrt(2), NegativeZero = -0.0 * Root;
    public static readonly (int, string)? Pair = (7, "seven");
    public static readonly Colour Colour = Colour.Green;
    public static readonly object BoxedColour = Colour.Green;
    public static readonly Shape Shape = new Square();
    public static readonly Type Type = typeof(OnlyByType);
    public static readonly int[] Copy = (int[])Jagged[2].Clone();
}

static class Collections
{
    public static readonly List<int> Primes = [2, 3, 5, 7, 11];
    public static readonly Dictionary<string, int> Ages = new() { ["ann"] = 31, ["bob"] = 45, ["cy"] = 7, ["di"] = 9 };
    public static readonly HashSet<char> Vowels = ['a', 'e', 'i', 'o', 'u'];
    public static readonly Dictionary<Colour, Func<int, int>> Actions = new() { [Colour.Red] = x => x + 1, [Colour.Green] = Twice };
    public static readonly Func<int, int> Doubler = Twice;
    public static readonly Func<string> Bound = Values.Shape.ToString!;
    public static Action? Chain = (Action)(() => Console.Write("first ")) + (() => Console.WriteLine("second"));

    public static int Twice(int x) => 2 * x;
}

static class Mutable
{
    public static readonly Node Ring = new(1) { Next = new(2) };
    public static readonly object?[] Slots = new object?[4];
    public static readonly ICounter Counter = new Counter();
    public static readonly object Gate = new(), Number = 5;
    public static string Text = "initial";
    public static Entry Entry = new("entry", 1, 2);

    static Mutable() => Ring.Next!.Next = Ring;
}

static class PerType<T>
{
    public static readonly List<T> Items = [];
    public static readonly int Size = Unsafe.SizeOf<T>();
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void StoreYoungObjects()
    {
        Mutable.Ring.Next!.Payload = new string('p', 3);
        Mutable.Slots[2] = new List<int> { 4, 2 };
        Mutable.Text = new string('t', 4);
        Mutable.Entry.Name = new string('e', 2);
        for (int i = 0; i < 50; i++)
            Collections.Ages["key" + i] = i;
    }

    static void Main()
    {
        uint crc = ~0u;
        foreach (byte b in "123456789"u8)
            crc = Crc.Table[(crc ^ b) & 255] ^ (crc >> 8);
        Console.WriteLine($"{~crc:x} {Crc.Table.Length}");

        Console.WriteLine($"{Values.Grid[1, 2]} {Values.Grid.GetLength(1)} {Values.Jagged[1].Length} {Values.Entries[0]} {Values.Single}");
        Console.WriteLine($"{Values.Joined == Values.Literal} {ReferenceEquals(Values.Joined, Values.Literal)} {ReferenceEquals(Values.Literal, "abccc")}");
        Console.WriteLine($"{Values.Price} {Values.Wait} {Values.Root} {Values.NegativeZero} {Values.Pair} {Values.Colour} {Values.BoxedColour}");
        Values.Copy[0] = 9;
        Console.WriteLine($"{Values.Shape.Name} {Values.Type.Name} {Values.Copy[0]} {Values.Jagged[2][0]}");

        Collections.Primes.Add(13);
        Console.WriteLine($"{string.Join(",", Collections.Primes)} {Collections.Ages["b" + "ob".ToString()]} {Collections.Vowels.Contains('e')}");
        Console.WriteLine($"{Collections.Actions[Colour.Red](4)} {Collections.Doubler == Collections.Twice} {Collections.Bound()}");
        Collections.Chain += () => Console.WriteLine("third");
        Collections.Chain();

        var weak = new WeakReference(Mutable.Gate);
        var attached = new ConditionalWeakTable<object, string> { { Mutable.Gate, new string('w', 2) } };
        int hash = Mutable.Gate.GetHashCode();
        StoreYoungObjects();
        for (int round = 0; round < 3; round++)
        {
            GC.Collect(round % 2 * 2);
            for (int i = 0; i < 50_000; i++)
                Mutable.Slots[0] = new string('x', i % 6);
        }
        Console.WriteLine($"{Mutable.Ring.Next!.Payload} {((List<int>)Mutable.Slots[2]!)[1]} {Mutable.Text} {Mutable.Entry} {Collections.Ages["key49"]}");
        Console.WriteLine($"{weak.IsAlive} {attached.TryGetValue(Mutable.Gate, out string? value)} {value} {hash == Mutable.Gate.GetHashCode()}");
        lock (Mutable.Gate)
            Console.WriteLine($"{Monitor.IsEntered(Mutable.Gate)} {Mutable.Ring.Next.Next!.Id}");
        Unsafe.Unbox<int>(Mutable.Number)++;
        Console.WriteLine($"{Mutable.Counter.Next()} {Mutable.Counter.Next()} {Mutable.Number}");

        PerType<string>.Items.Add("a");
        Console.WriteLine($"{PerType<string>.Items.Count} {PerType<object>.Items.Count} {PerType<short>.Size}");
    }
}
