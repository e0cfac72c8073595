// A struct that lives in memory is copied when CIL says so, however late the importer makes the copy.
using System.Runtime.CompilerServices;

var big = new Big(1);
Console.WriteLine(Sum(big, Change(ref big)));
Console.WriteLine(Sum(big, big = new Big(100)));
Big other = new(7), third;
third = other = args.Length == 0 ? big : other;
Spoil(other);
Console.WriteLine($"{big.A} {other.A} {third.F}");
(big, other) = (new Big(2), big);
Console.WriteLine($"{big.A} {other.A}");
big = Reversed(in big);
Console.WriteLine($"{big.A} {big.F}");
try { big = Fails(); } catch (InvalidOperationException) when (big.A == 7) { Console.WriteLine($"kept {big.A} {big.F}"); }
Func<Big, long> both = Spoil;
both += Spoil;
Console.WriteLine(both(big));
object boxed = big;
big.A = -1;
Console.WriteLine(((Big)boxed).A);
var array = new[] { big, other };
Console.WriteLine(Sum(array[0], array[0] = array[1]));
Console.WriteLine(Sum(Holder.Value, Late.Value));

static long Sum(Big a, Big b) => a.A * 1000 + b.A;
static Big Change(ref Big value) { value.A += 10; return value; }
[MethodImpl(MethodImplOptions.NoInlining)] static long Spoil(Big value) => ++value.A;
static Big Reversed(in Big value) { Big result = default; result.A = value.F; result.F = value.A; return result; }
static Big Fails() { var result = new Big(50); throw new InvalidOperationException(result.ToString()); }

struct Big(long first)
{
    public long A = first, B = first + 1, C = first + 2, D = first + 3, E = first + 4, F = first + 5;
    public Filler Rest;
}
[InlineArray(20)] struct Filler { string first; }
static class Holder { public static Big Value = new(3); }
static class Late { public static Big Value; static Late() { Holder.Value.A = 9; Value = new(4); } }
