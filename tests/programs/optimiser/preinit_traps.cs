// Static constructors that must run at run time, when .NET would run them.
using System.Runtime.CompilerServices;

class Cell { public int Value; }
static class Shared
{
    public static int Level = 1;
    public static readonly int[] Numbers = [1];
    public static readonly Cell Cell = new() { Value = 1 };
    public static readonly List<int> List = [1];
    public static readonly object Box = 1;
    static Shared() { }
}

class Prints { public static readonly int Value; static Prints() { Console.Write("[printed] "); Value = 3; } }
class ReadsStatic { public static readonly int Value; static ReadsStatic() => Value = Shared.Level; }
class ReadsElement { public static readonly int Value; static ReadsElement() => Value = Shared.Numbers[0]; }
class ReadsField { public static readonly int Value; static ReadsField() => Value = Shared.Cell.Value; }
class ReadsBox { public static readonly int Value; static ReadsBox() => Value = (int)Shared.Box; }
class Copies { public static readonly int[] Value; static Copies() => Value = Shared.List.ToArray(); }
class Writes { public static readonly int Value; static Writes() { Shared.Cell.Value += 10; Value = 1; } }
class NeedsPrints { public static readonly int Value; static NeedsPrints() => Value = AlsoPrints.Zero() + 4; }
class AlsoPrints { static AlsoPrints() => Console.Write("[also printed] "); public static int Zero() => 0; }
class Forces { public static readonly int Value; static Forces() { RuntimeHelpers.RunClassConstructor(typeof(Forced).TypeHandle); Value = 5; } }
class Forced { static Forced() => Console.Write("[forced] "); }

class Hen { public static readonly int Value; static Hen() => Value = Egg.Value + 1; }
class Egg { public static readonly int Value; static Egg() => Value = Hen.Value + 10; }

class Hashes
{
    public static readonly object Key = new();
    public static readonly int Hash = Key.GetHashCode();
    public static readonly Dictionary<object, int> Table = new() { [Key] = 6, [typeof(int)] = 7 };
    public static readonly int TextHash = "text".GetHashCode();
    static Hashes() { }
}

unsafe class Addresses
{
    public static readonly int[] Pinned = GC.AllocateArray<int>(2, pinned: true);
    public static readonly long Address;
    static Addresses() { fixed (int* first = Pinned) Address = (long)first; }
}

class Throws { public static readonly int Value; static Throws() { int zero = 0; Value = 1 / zero; } }
class Catches { public static readonly int Value; static Catches() { try { throw new FormatException(); } catch (FormatException) { Value = 8; } } }
class Slow { public static readonly uint Value; static Slow() { for (uint i = 0; i < 5_000_000; i++) Value = Value * 31 + i; } }
class Deep { public static readonly int Value = Count(1000); static int Count(int n) => n == 0 ? 0 : Count(n - 1) + 1; static Deep() { } }
class Large { public static readonly long[] Value = new long[4_000_000]; static Large() => Value[^1] = 9; }
class Endless { public static readonly int Value; static Endless() { while (true) { } } }
class Growing<T> { public static int Depth(int n) => n == 0 ? 0 : Growing<List<T>>.Flat + 1; public static readonly int Flat = 2; }
class PerThread { [ThreadStatic] public static int Value; static PerThread() => Value = 11; }

class Finalized
{
    public static Finalized? Only = new();
    static Finalized() { }
    ~Finalized() => Console.WriteLine("finalized");
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Show(string label, Func<object> value)
    {
        Console.Write(label + ": ");
        try { Console.WriteLine(value()); }
        catch (TypeInitializationException failure) { Console.WriteLine(failure.InnerException!.GetType().Name); }
    }

    static unsafe void Main(string[] args)
    {
        Show("prints", () => Prints.Value);
        Show("needs one that prints", () => NeedsPrints.Value);
        Show("forces one that prints", () => Forces.Value);
        Shared.Level = Shared.Numbers[0] = Shared.Cell.Value = Shared.List[0] = Unsafe.Unbox<int>(Shared.Box) = 2;
        Show("reads", () => $"{ReadsStatic.Value} {ReadsElement.Value} {ReadsField.Value} {ReadsBox.Value} {Copies.Value[0]}");
        Show("writes", () => $"{Shared.Cell.Value} {Writes.Value} {Shared.Cell.Value}");
        Show("cycle", () => args.Length > 0 ? $"{Hen.Value}" : $"{Egg.Value} {Hen.Value}");
        Show("hashes", () => $"{Hashes.Hash == Hashes.Key.GetHashCode()} {Hashes.Table[Hashes.Key]} {Hashes.Table[typeof(int)]} {Hashes.TextHash == "text".GetHashCode()}");
        Show("address", () => { fixed (int* first = Addresses.Pinned) return (long)first == Addresses.Address; });
        Show("throws", () => Throws.Value);
        Show("catches", () => Catches.Value);
        Show("limits", () => $"{Slow.Value} {Deep.Value} {Large.Value[^1]} {(args.Length > 0 ? Endless.Value : 0)} {Growing<int>.Depth(1)}");
        Show("thread static", () => PerThread.Value);
        Show("finalizer", () => { Finalized.Only = null; return "dropped"; });
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }
}
