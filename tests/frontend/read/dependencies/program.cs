// Each case prints "in" if its method starts, and then how it ends.
using System.Reflection;
using Changed;
using Optional;

static class Program
{
    static readonly HashSet<string> shown = [];
    static bool never;
    static object? sink;

    static void In() => Console.Write("in ");

    static void Try(string name, Action action)
    {
        Console.Write($"{name}: ");
        try
        {
            action();
            Console.WriteLine("done");
        }
        catch (Exception error)
        {
            if (error is TypeInitializationException) error = error.InnerException!;
            string detail = (error as FileNotFoundException)?.FileName ?? (error as TypeLoadException)?.TypeName ?? "";
            string text = $"{error.HResult:x} [{detail}] {error.Message.ReplaceLineEndings("|")}";
            Console.WriteLine($"{error.GetType().Name} {(shown.Add(text) ? text : "as before")}");
        }
    }

    static void Main(string[] args)
    {
        never = args.Length > 0;
        MissingAssembly();
        TypesThatUseIt();
        OtherVersion();
        Attributes();
    }

    static unsafe void MissingAssembly()
    {
        Try("call", () => { In(); Widget.Make(); });
        Try("again", () => { In(); Try("inner", Call); Try("inner", Call); });
        Try("branch not taken", () => { In(); if (never) Widget.Make(); });
        Try("guarded call", () => { In(); if (never) Call(); });
        Try("own handler", () => { try { In(); Widget.Make(); } catch (FileNotFoundException) { } });
        Try("caller's handler", () => { try { In(); Call(); } catch (FileNotFoundException) { } });
        Try("new", () => { In(); sink = new Widget(); });
        Try("nested", () => { In(); sink = new Widget.Part(); });
        Try("field", () => { In(); Widget.Count++; });
        Try("typeof", () => { In(); sink = typeof(Widget); });
        Try("is", () => { In(); sink = sink is IPlugin; });
        Try("array", () => { In(); sink = new Point[1]; });
        Try("box", () => { In(); sink = Colour.Green; });
        Try("delegate", () => { In(); sink = new Handler(In); });
        Try("method group", () => { In(); sink = new Func<int>(Widget.Make); });
        Try("generic type", () => { In(); sink = new Box<int>(); });
        Try("type argument", () => { In(); sink = new List<Widget>(); });
        Try("method argument", () => { In(); Generic<Widget>(); });
        Try("class local", () => { In(); Widget? widget = null; while (never) { sink = widget; sink = widget; } });
        Try("struct local", () => { In(); Point point; while (never) Address(&point); });
        Try("class parameter", () => { In(); Takes(null); });
        Try("class result", () => { In(); sink = Gives(); });
        Try("enum parameter", () => { In(); TakesColour(Colour.Green); });
        Try("enum result", () => { In(); GivesColour(); });
        Try("list parameter", () => { In(); TakesList(null); });
        Try("catch, no throw", () => { try { In(); } catch (Failure) { } });
        Try("catch, throw", () => { try { In(); throw new TimeoutException("late"); } catch (Failure) { } });
        Try("folded away", () => { In(); Folds<int>(); });
        Try("filter", () => { try { In(); } catch (Exception e) when (e is Failure) { } });
        Try("finally", () => { try { In(); } finally { Widget.Make(); } });
        Try("iterator", () => { In(); var items = Items(); In(); items.First(); });
        Try("async", () => { In(); var task = Later(); In(); task.GetAwaiter().GetResult(); });
    }

    static void Call() { In(); Widget.Make(); }
    static void Folds<T>() { In(); if (typeof(T) == typeof(long)) Widget.Make(); }
    static void Generic<T>() => In();
    static unsafe void Address(void* address) { }
    static void Takes(Widget? widget) => In();
    static void TakesColour(Colour colour) => In();
    static void TakesList(List<Widget>? list) => In();
    static Widget? Gives() { In(); return null; }
    static Colour GivesColour() { In(); return Colour.Red; }
    static IEnumerable<int> Items() { yield return Widget.Make(); }
    static async Task Later() { In(); await Task.CompletedTask; Widget.Make(); }

    class Derived : Widget { public static void Static() => In(); }
    class Plugin : IPlugin { public static void Static() => In(); public static int Level; }
    struct ValuePlugin : IPlugin;
    class Typed<T> : Widget;
    class OfWidgets : List<Widget>;
    class HoldsClass { public Widget? Widget; public List<Widget>? Widgets; public Point[]? Points; public int Level; }
    class HoldsStruct { public Point Point; public static void Static() => In(); }
    class HoldsPair { public KeyValuePair<Widget, int> Pair; }
    class HoldsStaticPair { public static KeyValuePair<Widget, int> Pair; public static void Static() => In(); }
    class HoldsConstant { public const Colour Colour = Optional.Colour.Red; public static void Static() => In(); }
    class HoldsEnum { public Colour Colour; }
    class HoldsStaticClass { public static Widget? Widget; public static void Static() => In(); }
    class HoldsStaticStruct { public static Point Point; public static void Static() => In(); }
    class Starts { static Starts() => Widget.Make(); public static void Static() => In(); }
    interface IVisitor { void Visit(Widget widget); void Visit(Point point); int Other(); }
    class Visitor : IVisitor
    {
        public virtual void Visit(Widget widget) { }
        public virtual void Visit(Point point) { }
        public virtual int Other() => 1;
        public virtual int Uses() { In(); return Widget.Make(); }
    }
    class BetterVisitor : Visitor
    {
        public override void Visit(Widget widget) => In();
        public override int Other() { In(); return 2; }
    }

    static void TypesThatUseIt()
    {
        Try("base", () => { In(); sink = new Derived(); });
        Try("base, static", () => { In(); Derived.Static(); });
        Try("base, typeof", () => { In(); sink = typeof(Derived); });
        Try("base, is", () => { In(); sink = sink is Derived; });
        Try("base, argument", () => { In(); sink = new List<Derived>(); });
        Try("base, array", () => { In(); sink = new Derived[1]; });
        Try("generic base", () => { In(); sink = new OfWidgets(); });
        Try("generic, base", () => { In(); sink = new Typed<int>(); });
        Try("generic, base again", () => { In(); sink = new Typed<long>[1]; });
        Try("interface", () => { In(); sink = new Plugin(); });
        Try("interface, static", () => { In(); Plugin.Static(); });
        Try("interface, field", () => { In(); Plugin.Level++; });
        Try("interface, struct", () => { In(); sink = new ValuePlugin(); });
        Try("class field", () => { In(); sink = new HoldsClass { Level = 1 }; });
        Try("class field, read", () => { In(); sink = new HoldsClass().Widget; });
        Try("class field, written", () => { In(); new HoldsClass().Widget = null; });
        Try("struct field", () => { In(); sink = new HoldsStruct(); });
        Try("struct field, static", () => { In(); HoldsStruct.Static(); });
        Try("enum field", () => { In(); sink = new HoldsEnum(); });
        Try("pair field", () => { In(); sink = new HoldsPair(); });
        Try("static pair field", () => { In(); HoldsStaticPair.Static(); });
        Try("constant", () => { In(); HoldsConstant.Static(); });
        Try("static class field", () => { In(); HoldsStaticClass.Static(); });
        Try("static class field, read", () => { In(); sink = HoldsStaticClass.Widget; });
        Try("static struct field", () => { In(); HoldsStaticStruct.Static(); });
        Try("static constructor", () => { In(); Starts.Static(); });
        Try("virtual, other", () => { In(); ((IVisitor)new BetterVisitor()).Other(); });
        Try("virtual, signature", () => { In(); ((IVisitor)new BetterVisitor()).Visit(null!); });
        Try("virtual, body", () => { In(); new BetterVisitor().Uses(); });
    }

    class Grown : IGrows { public int Old() => 1; }
    class KindlyGrown : IGrowsKindly;
    class Implicit : IShrinks { public int Old() => 1; }
    class Explicit : IShrinks { int IShrinks.Old() => 1; }
    class Overrides : Base { public override int Removed() => 2; }
    class Lacking : Demanding;
    class Closed : Open;
    class FromGone : Gone;
    class HoldsGone { public GoneValue Value; }

    static unsafe void OtherVersion()
    {
        Try("stays", () => { In(); Api.Stays(); });
        Try("type", () => { In(); sink = new Gone(); });
        Try("type in a missing type", () => { In(); sink = new Gone.Inner(); });
        Try("nested type", () => { In(); sink = new Api.Nested(); });
        Try("base type", () => { In(); sink = new FromGone(); });
        Try("field's type", () => { In(); sink = new HoldsGone(); });
        Try("method", () => { In(); Api.Run(); });
        Try("nested method", () => { In(); Api.Inner.Run(null!); });
        Try("constructor", () => { In(); sink = new Api(1); });
        Try("numbers", () => { In(); Api.Mix(true, 'a', 1, 1, 1, 1, 1, 1, 1, 1); });
        Try("addresses", () => { In(); double x = 0; Api.Mix(ref x, null, [], new int[1, 1], 0, 0, 0); });
        Try("instances", () => { In(); ((Api)sink!).Table(0, null!); });
        Try("generic", () => { In(); Api<string>.Pick("", new int[1]); });
        Try("method group", () => { In(); sink = new Action(Api.Run); });
        Try("static field", () => { In(); Api.Level++; });
        Try("nested field", () => { In(); Api.Inner.Level++; });
        Try("generic field", () => { In(); Api<int>.Level++; });
        Try("instance field", () => { In(); ((Api)sink!).Width++; });
        Try("field of another type", () => { In(); sink = Api.Name; });
        Try("new interface method", () => { In(); sink = new Grown(); });
        Try("new default method", () => { In(); sink = new KindlyGrown(); });
        Try("new abstract method", () => { In(); sink = new Lacking(); });
        Try("implicit implementation", () => { In(); new Implicit().Old(); });
        Try("explicit implementation", () => { In(); sink = new Explicit(); });
        Try("override", () => { In(); sink = new Overrides(); });
        Try("sealed", () => { In(); sink = new Closed(); });
        Try("class to struct", () => { In(); sink = new List<Shape>(); });
        Try("older version", () => { In(); Newer.Value(); });
    }

    class OwnAttribute(Type? type = null) : Attribute { public Type? Type => type; }
    [Mark, Own] class Marked { [Mark] public static void Method() => In(); }
    [Gone] class MarkedGone;
    [Own(typeof(Widget))] class Names;
    [Own] class Plain;

    static void Attributes()
    {
        Try("attribute, unread", () => { In(); sink = new Marked(); Marked.Method(); });
        Try("attribute, all", () => { In(); sink = typeof(Marked).GetCustomAttributes(false); });
        Try("attribute, other", () => { In(); sink = typeof(Marked).GetCustomAttribute<OwnAttribute>(); });
        Try("attribute, defined", () => { In(); sink = typeof(Marked).IsDefined(typeof(ObsoleteAttribute)); });
        Try("attribute, data", () => { In(); sink = typeof(Marked).GetCustomAttributesData(); });
        Try("attribute, method", () => { In(); typeof(Marked).GetMethod("Method")!.GetCustomAttributes(false); });
        Try("attribute, gone", () => { In(); sink = typeof(MarkedGone).GetCustomAttributes(false); });
        Try("attribute, argument", () => { In(); sink = typeof(Names).GetCustomAttributes(false); });
        Try("attribute, elsewhere", () => { In(); sink = typeof(Plain).GetCustomAttributes(false); });
    }
}
