// An aligned struct of two, four or eight bytes is copied in one access (ECMA-335 I.12.6.6), so no thread sees parts of
// two values.
using System.Runtime.CompilerServices;

Race(new Point(1, 1), new Point(-2, -2));
Race(new Floats(1.5f, 1.5f), new Floats(-2, -2));
Race(new Shorts(1, 1), new Shorts(-2, -2));
Race(new TwoBytes(1, 1), new TwoBytes(-2, 254));
Race(new Padded(1, 1), new Padded(-2, -2));
Race(new SixParts(1, 1, 1, 1, 1, 1), new SixParts(-2, 254, 254, 254, -2, 65534));
Race(new Nested(new(1, 1), new(1, 1)), new Nested(new(-2, -2), new(-2, -2)));
Race<int?>(7, null);

static void Race<T>(T first, T second)
{
    var shared = new Shared<T>(first);
    var writer = new Thread(() =>
    {
        while (!Shared<T>.Stop)
        {
            shared.Set(second);
            shared.Set(first);
        }
    });
    writer.Start();
    int torn = 0;
    for (int i = 0; i < 500_000; i++)
    {
        T value = shared.Get(i % 4);
        if (!EqualityComparer<T>.Default.Equals(value, first) && !EqualityComparer<T>.Default.Equals(value, second))
            torn++;
    }
    Shared<T>.Stop = true;
    writer.Join();
    shared.Set(second);
    Console.WriteLine($"{torn} torn; {shared.Get(0)} {shared.Get(3)}");
}

record struct Point(int X, int Y);
record struct Floats(float X, float Y);
record struct Shorts(short X, short Y);
record struct TwoBytes(sbyte X, byte Y);
record struct Padded(sbyte X, int Y);
record struct SixParts(sbyte A, byte B, byte C, byte D, short E, ushort F);
record struct Nested(Shorts From, Shorts To);

class Shared<T>
{
    static T common = default!;
    readonly T[] array = new T[1];
    readonly List<T> list = [default!];
    T field = default!; // Only references come before it, so it is aligned.
    public static volatile bool Stop;

    public Shared(T value) => Set(value);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public void Set(T value) => common = field = array[0] = list[0] = value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public T Get(int place) => place switch { 0 => common, 1 => field, 2 => array[0], _ => list[0] };
}
