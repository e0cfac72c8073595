// Early and late code see one program: the same types, statics, literals and method addresses.
// flags: --compile-late half
using System.Runtime.CompilerServices;

// Only the running program knows this type, so all that is made from it is late.
Type secret = Type.GetType(string.Concat("Sec", args.Length == 0 ? "ret" : ""))!;
var probe = (Probe)Activator.CreateInstance(typeof(Probe<>).MakeGenericType(secret))!;
Shared.Counter = 40;
Shared.PerThread = 7;
probe.Statics();
Console.WriteLine($"{Shared.Counter} {Shared.PerThread} {Prebuilt.Table[1]} {Logged.Value}");

Console.WriteLine($"literal: {ReferenceEquals(probe.Literal(), "one literal")}");
string made = new(['n', 'e', 'w', '!']);
Console.WriteLine($"interned: {string.IsInterned(made) is null} {ReferenceEquals(string.Intern(made), made)}");
Console.WriteLine($"interned before it was compiled: {ReferenceEquals(probe.LaterLiteral(), made)}");
Console.WriteLine($"delegates: {probe.Static().Equals((Func<int>)Shared.Answer)} " +
                  $"{probe.Virtual().Equals((Func<int>)probe.Hot)}");
Console.WriteLine($"types: {probe.EarlyType() == typeof(List<int>)} {probe.Unmade().Describe()}");

// Ahead of time no class has both interfaces, so their methods can share a slot.
ILeft[] lefts = [new OnlyLeft(), new AlsoLeft(), (ILeft)probe];
IRight[] rights = [new OnlyRight(), new AlsoRight(), (IRight)probe];
for (int round = 0; round < 2; round++)
    Console.WriteLine(string.Join(" ", lefts.Select(each => each.Left()).Concat(rights.Select(each => each.Right()))));

foreach (object value in probe.Objects())
{
    Console.WriteLine($"{value.GetType().Name}: {value is Probe} {value is ILeft} {value is IEnumerable<object>} " +
                      $"{value is ValueType} {value is Func<object>} {value is object[]} {probe.Tests(value)}");
}

try
{
    probe.Throw();
}
catch (InvalidOperationException thrown)
{
    Console.WriteLine($"caught early: {thrown.GetType().Name} from {thrown.TargetSite!.Name}");
}

// Enough calls for quick code to be replaced while other threads run it, on stacks too small for a compiler.
long total = 0;
var threads = Enumerable.Range(0, 4)
    .Select(_ => new Thread(() => Interlocked.Add(ref total, probe.Work()), 256 << 10)).ToList();
threads.ForEach(thread => thread.Start());
for (int i = 0; i < 20; i++)
    GC.Collect();
threads.ForEach(thread => thread.Join());
Console.WriteLine($"total: {total}");

probe.Drop();
GC.Collect();
GC.WaitForPendingFinalizers();
Console.WriteLine($"finalized: {Shared.Finalized > 0}, kept: {probe.Kept()}");
Console.WriteLine($"recursion: {Deep.Count<int>(40)}");

record struct Secret(long A, string? B);
struct Box<T>;
interface ILeft { string Left(); }
interface IRight { string Right(); }
class OnlyLeft : ILeft { public string Left() => "left"; }
class AlsoLeft : ILeft { public string Left() => "also"; }
class OnlyRight : IRight { public string Right() => "right"; }
class AlsoRight : IRight { public string Right() => "too"; }

// Early code names this class, and makes none.
class Unmade
{
    public readonly string Name = "unmade";
    public virtual string Describe() => Name;
}

static class Shared
{
    public static int Counter, Finalized;
    [ThreadStatic] public static int PerThread;
    public static int Answer() => 42;
}

static class Prebuilt { public static readonly int[] Table = [1, 2, 3]; }

static class Logged
{
    public static readonly int Value;

    static Logged()
    {
        Console.WriteLine("constructed once");
        Value = 5;
    }
}

static class Deep
{
    public static int Count<T>(int depth) => depth == 0 ? 0 : 1 + Count<Box<T>>(depth - 1);
}

abstract class Probe
{
    public abstract void Statics();
    public abstract string Literal();
    public abstract string LaterLiteral();
    public abstract Func<int> Static();
    public abstract Func<int> Virtual();
    public abstract int Hot();
    public abstract Type EarlyType();
    public abstract Unmade Unmade();
    public abstract object[] Objects();
    public abstract string Tests(object value);
    public abstract void Throw();
    public abstract long Work();
    public abstract void Drop();
    public abstract string Kept();
}

class Probe<T> : Probe, ILeft, IRight where T : struct
{
    class Failure : InvalidOperationException;
    class Other : InvalidOperationException;
    class Mortal { ~Mortal() => Interlocked.Increment(ref Shared.Finalized); }

    static List<T>? kept;
    [ThreadStatic] static List<int>? perThread;

    public string Left() => "late left";
    public string Right() => "late right";
    public override string Literal() => "one literal";
    [MethodImpl(MethodImplOptions.NoInlining)] public override string LaterLiteral() => "new!";
    public override Func<int> Static() => Shared.Answer;
    public override Func<int> Virtual() => Hot;
    public override int Hot() => (perThread ??= [3])[0];
    public override Type EarlyType() => new List<int>().GetType();
    public override Unmade Unmade() => new();
    public override object[] Objects() =>
        [this, default(T), new T[1], new List<List<T>>(), (Func<Probe<T>>)(() => this), new List<T>[1]];
    public override string Kept() => $"{kept!.Count} {perThread![0]}";

    public override void Statics()
    {
        Shared.Counter += Prebuilt.Table[1]++;
        Shared.PerThread += Logged.Value;
        kept = [default, default];
        Hot();
    }

    public override string Tests(object value) =>
        $"{value is Probe<T>} {value is T} {value is IReadOnlyList<T>} {value is IEnumerable<IEnumerable<T>>}";

    public override void Throw()
    {
        try
        {
            try { throw new Failure(); }
            catch (Other) { Console.WriteLine("wrong handler"); }
        }
        catch (Failure) when (Shared.Counter > 0)
        {
            Console.WriteLine("caught late");
            throw;
        }
    }

    public override long Work()
    {
        long sum = 0;
        for (int i = 0; i < 5000; i++)
            sum += Hot() + Mix(i, 0.5, new Dictionary<T, int> { [default] = i }, 1, 2, 3, 4, 5);
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Mix(int i, double half, Dictionary<T, int> map, int a, int b, int c, int d, int e) =>
        (long)(i * half) + map[default] + a + b + c + d + e;

    public override void Drop()
    {
        for (int i = 0; i < 100; i++)
            _ = new Mortal();
    }
}
