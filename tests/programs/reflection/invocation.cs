// Calls, fields, objects and delegates through reflection, with the errors that each can give.
using System.Collections;
using System.Reflection;
using System.Runtime.CompilerServices;

const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;
static void Try(Func<object?> action)
{
    try { Console.WriteLine(action() ?? "null"); }
    catch (Exception e) { Console.WriteLine($"{e.GetType().Name}: {e.Message} {e.InnerException?.Message}"); }
}
static MethodInfo Method<T>(string name) => typeof(T).GetMethod(name, Any)!;
static FieldInfo Field<T>(string name) => typeof(T).GetField(name, Any)!;

var shop = new Shop();
object?[] arguments = [3, null, new Big(1, 2, 3, 4, "five")];
Try(() => Method<Shop>("Swap").Invoke(shop, arguments) + " " + string.Join(' ', arguments));
Try(() => Method<Shop>("Widen").Invoke(null, [(byte)1, 2, 3f, 'a', 1]));
Try(() => Method<Shop>("Widen").Invoke(null, [null, null, null, null, null]));
Try(() => Method<Shop>("Widen").Invoke(null, [1L, 2, 3f, 'a', 1]));
Try(() => Method<Shop>("Widen").Invoke(null, []));
Try(() => Method<Shop>("Maybe").Invoke(shop, [null]));
Try(() => Method<Shop>("Maybe").Invoke(shop, [41]));
Try(() => Method<Shop>("Maybe").Invoke(shop, [Type.Missing]));
Try(() => Method<Shop>("Maybe").Invoke("no shop", [1]));
Try(() => Method<Shop>("Maybe").Invoke(null, [1]));
Try(() => Method<Shop>("Fail").Invoke(shop, null));
Try(() => Method<Shop>("Fail").Invoke(shop, BindingFlags.DoNotWrapExceptions, null, null, null));
Try(() => Method<Shop>("Stock").Invoke(shop, null));
Try(() => Method<Shop>("Letters").Invoke(shop, null));
Try(() => Method<Shop>("Greet").Invoke(new Stall(), null));
Try(() => Method<IGreeter>("Greet").Invoke(new Counter(), null));
Try(() => Method<object>("ToString").Invoke(DayOfWeek.Monday, null));
Try(() => Method<Shop>("Pair").MakeGenericMethod(typeof(int), typeof(Shop)).Invoke(new Stall(), [1, shop]));
Try(() => Method<Shop>("Pair").Invoke(shop, [1, 2]));
Try(() => typeof(Shop).InvokeMember("Sum", BindingFlags.InvokeMethod | Any, null, shop, [1, 2, 3]));
Try(() => typeof(Math).GetMethod("Max", [typeof(double), typeof(double)])!.Invoke(null, [1, 2.5]));
Try(() => MethodInvoker.Create(Method<Shop>("Maybe")).Invoke(shop, 1));

object counter = new Counter();
Method<Counter>("Step").Invoke(counter, null);
Field<Counter>("Count").SetValue(counter, (int)Field<Counter>("Count").GetValue(counter)! + 10);
Try(() => ((Counter)counter).Count);
var direct = new Counter();
Field<Counter>("Count").SetValueDirect(__makeref(direct), 7);
Try(() => direct.Count);
foreach ((string name, object? value) in new (string, object?)[]
{
    ("stock", (short)9), ("stock", null), ("stock", "x"), ("Sign", "new"), ("Day", 3), ("Extra", 1.5), ("Extra", null),
    ("Large", new Big(5, 4, 3, 2, "one")), ("Opened", 2), ("Limit", 1), ("PerThread", 4),
})
    Try(() => { Field<Shop>(name).SetValue(shop, value); GC.Collect(); return Field<Shop>(name).GetValue(shop); });
Try(() => $"{shop.Sign} {Shop.Opened} {Field<Shop>("Limit").GetValue(null)} {Field<int>("MaxValue").GetValue(null)} {Field<Guid>("Empty").GetValue(null)}");
Try(() => Field<Lazy>("Value").GetValue(null));
Try(() => Field<Broken>("Value").GetValue(null));

Try(() => Activator.CreateInstance(typeof(Big), 1, 2, 3, 4, "e"));
Try(() => Activator.CreateInstance(typeof(Counter)));
Try(() => Activator.CreateInstance(typeof(Lazy)));
Try(() => Activator.CreateInstance(typeof(Lazy), nonPublic: true));
Try(() => Activator.CreateInstance(typeof(IGreeter)));
Try(() => Activator.CreateInstance(typeof(Shop), "too", "many"));
Try(() => Activator.CreateInstance(typeof(string), 'x', 3));
Try(() => Activator.CreateInstance(typeof(int?)));
Try(() => Activator.CreateInstance(typeof(List<>)));
Try(() => ((Big[])Activator.CreateInstance(typeof(Big[]), 2)!).Length + " " + ((Array)typeof(int[,]).GetConstructor([typeof(int), typeof(int)])!.Invoke([2, 3])).Length);
Try(() => ((Shop)RuntimeHelpers.GetUninitializedObject(typeof(Stall))).Sign);
foreach (object value in new object[] { 1, "two", new Counter(), shop })
{
    var list = (IList)Activator.CreateInstance(typeof(List<>).MakeGenericType(value.GetType()))!;
    list.Add(value);
    Try(() => list + " " + Array.CreateInstance(value.GetType(), 1));
}

Try(() => Method<Shop>("Greet").CreateDelegate<Func<string>>(new Stall())());
Try(() => Method<Shop>("Greet").CreateDelegate<Func<Shop, object>>()(new Stall()));
Try(() => Method<IGreeter>("Greet").CreateDelegate<Func<IGreeter, string>>()(new Counter()));
Try(() => Method<Shop>("Shout").CreateDelegate<Func<string, string>>()("open"));
Try(() => Method<Shop>("Shout").CreateDelegate<Func<string>>("closed")());
Try(() => Method<Shop>("Shout").CreateDelegate<Action>());
Try(() => ((Func<string>)Delegate.CreateDelegate(typeof(Func<string>), counter, "Greet"))());
Try(() => { Method<Counter>("Step").CreateDelegate<Stepper>()(ref direct); return direct.Count; });
Func<int?, int?> maybe = shop.Maybe;
Try(() => $"{maybe.Method} {maybe.Target} {maybe.DynamicInvoke(1)} {new Func<string>(new Stall().Greet).Method.DeclaringType}");
Try(() => maybe.Equals(Method<Shop>("Maybe").CreateDelegate<Func<int?, int?>>(shop)));
Try(() => Method<Shop>("Shout").CreateDelegate<Func<string, string>>().Equals(Method<Shop>("Shout").CreateDelegate<Func<string, string>>()));
Try(() => ((Delegate)((int a, Big b) => a + b.E)).Method.GetParameters()[1]);
typeof(Shop).GetEvent("Sold")!.AddEventHandler(shop, (Action<int>)Console.WriteLine);
shop.Sell();

delegate void Stepper(ref Counter counter);
interface IGreeter { string Greet(); }
record struct Big(long A, long B, long C, long D, string E);

struct Counter() : IGreeter
{
    public int Count = 1;
    public void Step() => Count++;
    public string Greet() => "count " + Count;
}

class Shop
{
    public static int Opened;
    public static readonly int Limit = 12;
    [ThreadStatic] static int PerThread;
    int stock = 5;
    public readonly string Sign = "old";
    public DayOfWeek Day;
    public double? Extra;
    public Big Large;
    public event Action<int>? Sold;

    public void Sell() => Sold?.Invoke(stock);
    public Big Swap(ref int number, out string text, ref Big big) { (text, number) = (number.ToString(), 4); return (big = big with { E = "six" }) with { A = 0 }; }
    static string Widen(int a, long b, double c, int d, DayOfWeek e) => $"{a} {b} {c} {d} {e}";
    public int? Maybe(int? value = 6) => value + 1;
    void Fail() => throw new InvalidOperationException("shut");
    ref int Stock() => ref stock;
    ReadOnlySpan<char> Letters() => Sign;
    public virtual string Greet() => "shop";
    public virtual string Pair<TLeft, TRight>(TLeft left, TRight right) => "base";
    public static string Shout(string text) => text + "!";
    int Sum(params int[] values) => values.Sum();
}

class Stall : Shop
{
    public override string Greet() => "stall";
    public override string Pair<TLeft, TRight>(TLeft left, TRight right) => $"{left} and {right}";
}

class Lazy
{
    static int Value;
    static Lazy() { Console.WriteLine("now"); Value = 8; }
    Lazy() { }
}

class Broken
{
    static int Value;
    static Broken() => throw new FormatException("never");
}
