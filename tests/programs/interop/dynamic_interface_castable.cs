// An IDynamicInterfaceCastable is asked about each interface that its class lacks, in each cast as on .NET.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

object hidden = Hide(new Proxy());
Show("is", () => hidden is IGreeter);
Show("is not", () => hidden is IDisposable);
Show("its own", () => ((IOwn)hidden).Name);
Show("a class", () => hidden is string);
Show("others", () => $"{Hide(1) is IGreeter} {Hide(null) is IGreeter} {((IGreeter)Hide(new Plain())).Greet("a")}");
Show("cast", () => ((IGreeter)hidden).Greet("b"));
Show("known object", () => ((IGreeter)new Proxy()).Greet("c"));
Show("refused cast", () => (IDisposable)hidden);
Show("generic cast", () => Cast<IGreeter>(hidden).Greet("d"));
var greeter = (IGreeter)hidden;
Show("default method", () => greeter.Twice());
Show("base interface", () => greeter.Count);
Show("generic method", () => greeter.Pair(1.5m));
Show("generic interface", () => ((IHolder<int>)hidden).Held);
Show("library", () => string.Format("{0:x}", hidden));
Show("delegate", () => new Func<string, string>(greeter.Greet)("e"));
Show("another class", () => ((IGreeter)new Proxy<ILoudGreeter>()).Greet("f"));
Show("store", () => { object[] array = new IGreeter[1]; array[0] = hidden; return array[0] == hidden; });
Show("refused store", () => { object[] array = new IDisposable[1]; return array[0] = hidden; });
Show("list", () => new List<IGreeter> { greeter }[0].Greet("g"));
Show("SetValue", () => { Array array = new IGreeter[1]; array.SetValue(hidden, 0); return array.Length; });
Show("Copy", () => { var array = new IGreeter[1]; Array.Copy(new[] { hidden }, array, 1); return array.Length; });
Show("IsInstanceOfType", () => ((Type)Hide(typeof(IGreeter))).IsInstanceOfType(hidden));
Show("IsAssignableFrom", () => typeof(IGreeter).IsAssignableFrom(hidden.GetType()));
Show("from a static", () => Early.Answer);
object[] wrong =
    [new Silent(), new Proxy<Plain>(), new Proxy<IUnmarked>(), new Proxy<IHolding<int>>(), new Proxy<IEmpty>()];
foreach (IGreeter each in wrong)
{
    Show("call", () => each.Greet("h"));
    Show("delegate", () => new Func<string, string>(each.Greet));
}

[MethodImpl(MethodImplOptions.NoInlining)]
static object Hide(object? value) => value!;

static T Cast<T>(object value) => (T)value;

static void Show(string label, Func<object?> body)
{
    Console.Write($"{label}:");
    try { Console.WriteLine($" = {body()}"); }
    catch (Exception thrown) { Console.WriteLine($" {thrown.GetType().Name}"); }
}

interface IOwn { string Name { get; } }
interface ICounter { int Count { get; } }
interface IHolder<T> { T? Held { get; } }

interface IGreeter : ICounter
{
    string Greet(string name);
    (T, T, T) Pair<T>(T value);
    string Twice() => Greet("1") + Greet("2");
}

[DynamicInterfaceCastableImplementation]
interface IQuietGreeter : IGreeter, IFormattable
{
    int ICounter.Count => ((Proxy)this).Number;
    string IGreeter.Greet(string name) => "hello " + name;
    (T, T, T) IGreeter.Pair<T>(T value) => (value, value, value);
    string IFormattable.ToString(string? format, IFormatProvider? provider) => "as " + format;
}

[DynamicInterfaceCastableImplementation]
interface ILoudGreeter : IQuietGreeter { string IGreeter.Greet(string name) => "HELLO " + name; }

[DynamicInterfaceCastableImplementation]
interface IHolding<T> : IHolder<T> { T? IHolder<T>.Held => default; }

[DynamicInterfaceCastableImplementation]
interface IEmpty : IGreeter;

interface IUnmarked : IQuietGreeter;

class Plain : IQuietGreeter { string IGreeter.Greet(string name) => "plain " + name; }

class Silent : IDynamicInterfaceCastable
{
    public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool throws) => true;
    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type) => default;
}

static class Early { public static readonly bool Answer = new Silent() is IOwn; }

class Proxy : IDynamicInterfaceCastable, IOwn
{
    protected virtual Type Greeting => typeof(IQuietGreeter);
    public int Number = 42;
    public string Name => "own";

    public bool IsInterfaceImplemented(RuntimeTypeHandle handle, bool throws)
    {
        Type type = Type.GetTypeFromHandle(handle)!;
        Console.Write($" {type.Name}{(throws ? "!" : "?")}");
        return type.IsAssignableFrom(typeof(IQuietGreeter)) || type == typeof(IHolder<int>);
    }

    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle handle)
    {
        Type type = Type.GetTypeFromHandle(handle)!;
        return (type == typeof(IHolder<int>) ? typeof(IHolding<int>) : Greeting).TypeHandle;
    }
}

// .NET remembers the implementation for each class, so each needs a class of its own.
class Proxy<T> : Proxy { protected override Type Greeting => typeof(T); }
