// `readonly` binds only the C# compiler. What a static constructor made at build time can still be written, and every
// later read sees that, in whichever order pencil comes to the reads and the writes.
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

const BindingFlags Hidden = BindingFlags.NonPublic | BindingFlags.Instance;

Console.WriteLine(Settings.Describe());
typeof(Settings).GetField("<Port>k__BackingField", Hidden)!.SetValue(Settings.Current, 8080);
typeof(Settings).GetProperty("Host")!.SetValue(Settings.Current, new string('h', 3));
Writes.Retries(Settings.Current) = 5;
Unsafe.AsRef(in Settings.Current.Size).Width = 7;
GC.Collect();
Console.WriteLine(Settings.Describe());
Console.WriteLine(ReadsLater.Port);

Console.WriteLine(Statics.Describe());
Writes.Deep(3);
GC.Collect();
_ = Enumerable.Range(0, 10000).Select(n => new string('x', n % 8)).ToList();
Console.WriteLine(Statics.Describe());
Console.WriteLine(ReadsStaticLater.Twice);

Console.WriteLine(Objects.Describe());
Writes.IntoObjects();
Console.WriteLine(Objects.Describe());

record struct Size(int Width, int Height);

class Settings
{
    public static readonly Settings Current = new();
    public int Port { get; } = 80;
    public string Host { get; init; } = "localhost";
    public readonly int Retries = 1;
    public readonly Size Size = new(1, 2);

    public static string Describe() => $"{Current.Port} {Current.Host} {Current.Retries} {Current.Size.Width}";
}

static class ReadsLater
{
    public static readonly int Port;
    static ReadsLater() => Port = Settings.Current.Port;
}

static unsafe class Statics
{
    public static readonly int Direct = 1, Helped = 2, Accessed = 3, Pinned = 4, Atomic = 5, Parsed = 6, Spanned = 7;
    public static readonly int Returned = 8, Pointed = 9, Untouched = 10, Zero;
    public static readonly string Text = "old";
    public static readonly Size Size = new(1, 2);
    public static readonly Version Version = new(1, 0);
    public static int* Pointer = (int*)Unsafe.AsPointer(in Pointed);

    public static ref readonly int ReturnedByReference => ref Returned;

    public static string Describe() =>
        $"{Direct} {Helped} {Accessed} {Pinned} {Atomic} {Parsed} {Spanned} {Returned} {Pointed} " +
        $"{Untouched.ToString()} {Zero} {Text} {Size.Height} {Version.Major}";
}

static class ReadsStaticLater
{
    public static readonly int Twice;
    static ReadsStaticLater() => Twice = Statics.Direct * 2;
}

static class Objects
{
    public static readonly int[] Numbers = [1, 2];
    public static readonly int[,] Grid = { { 1, 2 } };
    public static readonly object Box = 1;
    public static readonly string Buffer = new('-', 3);

    public static string Describe() => $"{Numbers[1]} {Grid[0, 1]} {(int)Box} {Buffer[1]} {Buffer}";
}

static unsafe class Writes
{
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "Retries")]
    public static extern ref int Retries(Settings settings);

    [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "Accessed")]
    static extern ref int Accessed([UnsafeAccessorType("Statics")] object? owner);

    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_Major")]
    static extern ref int Major(Version version);

    static void Set<T>(in T field, T value) => Unsafe.AsRef(in field) = value;

    public static void Deep(int depth)
    {
        if (depth > 0)
            Deep(depth - 1);
        else
            IntoStatics();
    }

    static void IntoStatics()
    {
        Unsafe.AsRef(in Statics.Direct) = 11;
        Set(in Statics.Helped, 12);
        Accessed(null) = 13;
        fixed (int* pinned = &Statics.Pinned)
            *pinned = 14;
        Interlocked.Add(ref Unsafe.AsRef(in Statics.Atomic), 10);
        int.TryParse("16", out Unsafe.AsRef(in Statics.Parsed));
        MemoryMarshal.GetReference(new ReadOnlySpan<int>(in Statics.Spanned)) = 17;
        Unsafe.AsRef(in Statics.ReturnedByReference) = 18;
        *Statics.Pointer = 19;
        Set(in Statics.Zero, 20);
        Set(in Statics.Text, new string('n', 3));
        Unsafe.AsRef(in Statics.Size).Height = 21;
        Major(Statics.Version) = 22;
    }

    public static void IntoObjects()
    {
        Objects.Numbers[1] = 3;
        Objects.Grid[0, 1] = 4;
        Unsafe.Unbox<int>(Objects.Box) = 5;
        fixed (char* text = Objects.Buffer)
            text[1] = '+';
    }
}
