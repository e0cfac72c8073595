// Which method a virtual call runs, where generics, hiding, variance and default methods meet.
Pair<int> pair = new IntPair();
Console.WriteLine(Use(pair, 1));
Console.WriteLine(((INamed)new Reimplements()).Name() + ((INamed)new Inherits()).Name() + ((INamed)new Hides()).Name());
Console.WriteLine(((INamed)new FromBase()).Name() + ((INamed)new FromBaseOverridden()).Name());
Console.WriteLine(((ISource<object>)new Two()).Get() + " " + ((ISource<object>)new TwoDerived()).Get());
Console.WriteLine(((ISink<string>)new AnySink()).Put("x"));
Console.WriteLine(((IGreeter)new Plain()).Greet() + ((IGreeter)new Loud()).Greet() + Constrained(new LoudValue()));
Animal animal = new Puppy();
Console.WriteLine(animal.Mate().GetType().Name + ((Dog)animal).Mate().GetType().Name);
Console.WriteLine(Zero<Number>() + Zero<Defaulted>() + Zero<DerivedNumber>());
Func<string> bound = new Counter { Count = 4 }.Next;
Console.WriteLine(bound() + bound());
Func<int, string> generic = ((IMapper)new Mapper()).Map;
Console.WriteLine(generic(3) + ((IMapper)new Mapper()).Map("s"));
Console.WriteLine(((IList<uint>)(object)new[] { -1 })[0] + " " + ((IEnumerable<IComparable>)new[] { "a" }).First());
Func<string> extension = "abc".Twice;
Console.WriteLine(extension() + extension.Target);

static string Use<T>(Pair<T> pair, T value) => pair.Take(value) + pair.Take(0);
static string Constrained<T>(T value) where T : IGreeter => value.Greet();
static string Zero<T>() where T : IZero => T.Zero;

static class Extensions { public static string Twice(this string text) => text + text; }
class Pair<T> { public virtual string Take(T value) => "T"; public virtual string Take(int value) => "int"; }
class Middle<T> : Pair<T> { public override string Take(T value) => "middle T "; }
class IntPair : Middle<int>;
interface INamed { string Name(); }
class Named : INamed { public string Name() => "named "; }
class Reimplements : Named, INamed { public new string Name() => "again "; }
class Inherits : Named, INamed;
class Hides : Named { public new string Name() => "hidden "; }
class Unrelated { public virtual string Name() => "unrelated "; }
class FromBase : Unrelated, INamed;
class FromBaseOverridden : FromBase { public override string Name() => "overridden "; }
interface ISource<out T> { T Get(); }
class Two : ISource<string>, ISource<Version> { string ISource<string>.Get() => "text"; Version ISource<Version>.Get() => new(1, 2); }
class TwoDerived : Two, ISource<int[]> { int[] ISource<int[]>.Get() => []; }
interface ISink<in T> { string Put(T value); }
class AnySink : ISink<object> { public string Put(object value) => "any " + value; }
interface IGreeter { string Greet() => "hi "; }
interface ILoud : IGreeter { string IGreeter.Greet() => "HI "; }
class Plain : IGreeter;
class Loud : Plain, ILoud;
struct LoudValue : ILoud;
class Animal { public virtual Animal Mate() => new(); }
class Dog : Animal { public override Dog Mate() => new(); }
class Puppy : Dog { public override Puppy Mate() => new(); }
interface IZero { static virtual string Zero => "default "; }
class Number : IZero { public static string Zero => "number "; }
class DerivedNumber : Number;
struct Defaulted : IZero;
struct Counter { public int Count; public string Next() => $"{Count++} "; }
interface IMapper { string Map<T>(T value); }
struct Mapper : IMapper { public string Map<T>(T value) => $"{typeof(T).Name} {value} "; }
