// A package's code, with more instances than an open program compiles one by one.
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;

public sealed class Node<T>(T value)
{
    public T Value = value;
    public Node<T>? Next;
    public override string ToString() => $"Node of {typeof(T).Name}";
}

public class Chain<T> where T : class
{
    static int made;
    readonly T?[] slots;
    Node<T> head;
    (Node<T> Node, int Count) last;

    public Chain(T value, T?[] slots)
    {
        head = new(value) { Next = new(value) };
        last = (head, ++made);
        this.slots = slots;
    }

    // The type argument does not matter to these.
    public Node<T> Head => head;
    public (Node<T> Node, int Count) Last => last;
    public T Second => Head.Next!.Value;
    public void Put(T value) => slots[0] = value;
    public string DescribeHead() => Inspect.Describe(head) + Inspect.Describe(last.Node) + Inspect.Describe(slots);
    public T Apply(Func<T, T> change) => change(head.Value);

    // It matters to these, if only out of sight.
    public int Made => made;
    public bool HoldsText => typeof(T) == typeof(string);
    public bool HeadHoldsText => (object)head is Node<string>;
    public string HeadType => head.GetType().GenericTypeArguments[0].Name;
    public string HeadText => head.ToString();
    public ref T? First => ref slots[0];
    public object Boxed => last;
}

public class Announced<T>
{
    static Announced() => Console.Write($"[{typeof(T).Name}]");
    public static T Same(T value) => value;
}

public static class Inspect
{
    public static string Describe(object? thing) => thing is Node<string> ? "s" : thing is string[] ? "a" : "o";
}

public class Wrap<T>;

public static class Exercises
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Try<T>(T value, T?[] slots) where T : class
    {
        var chain = new Chain<T>(value, slots);
        Console.Write($"{Announced<T>.Same(chain.Second) == value} {chain.Head} {chain.Last.Node} {chain.Last.Count} ");
        Console.Write($"{chain.DescribeHead()} {chain.Head is Node<string>} {chain.Apply(same => same) is string} ");
        Console.Write($"{chain.Made} {chain.HoldsText} {chain.HeadHoldsText} {chain.HeadType} {chain.HeadText} ");
        Console.Write($"{chain.Boxed is ValueTuple<Node<T>, int>} ");
        Console.WriteLine($"{Fails(() => chain.Put(value))} {Fails(() => chain.First = null)}");
    }

    static bool Fails(Action action)
    {
        try { action(); }
        catch (ArrayTypeMismatchException) { return true; }
        return false;
    }

    static void Two<T>()
    {
        Try(new Wrap<T>(), new Wrap<T>[1]);
        Try(new List<T>(), new List<T>[1]);
    }

    static void Four<T>()
    {
        Two<T>();
        Two<Wrap<T>>();
    }

    static void Last()
    {
        Try("text", new string[1]);
        Try(new object(), new string[1]);
    }

    static void Later()
    {
        Four<long>();
        Four<Uri>();
    }

    public static void All()
    {
        Four<int>();
        Four<string>();
        Later();
        Action last = Last;
        Defer(last);
    }

    static void Defer(Action action) => action();
}

public interface IService
{
    string Serve();
}

public interface ILog<T>
{
    string Name { get; }
}

public class Log<T> : ILog<T>
{
    public string Name => typeof(T).Name;
}

public class Registered(ILog<Registered> log) : IService
{
    public string Serve() => log.Name;
}

public class Unregistered : IService
{
    public string Serve() => "unregistered";
}

public static class Container
{
    const DynamicallyAccessedMemberTypes Constructors = DynamicallyAccessedMemberTypes.PublicConstructors;

    static string Make([DynamicallyAccessedMembers(Constructors)] Type type, [DynamicallyAccessedMembers(Constructors)] Type open)
    {
        var constructor = type.GetConstructors()[0];
        var closed = constructor.GetParameters().Select(given => open.MakeGenericType(given.ParameterType.GenericTypeArguments));
        return ((IService)constructor.Invoke([.. closed.Select(Activator.CreateInstance)])).Serve();
    }

    public static string Both(string name) =>
        $"{Make(typeof(Registered), typeof(Log<>))} {Make(Type.GetType(name)!, typeof(Log<>))}";

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Complaint(int count) => $"{count} is too few";

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Apology(Exception exception) => exception.Message;

    public static string Demand(int count)
    {
        try
        {
            return count > 0 ? "enough" : throw new InvalidOperationException(Complaint(count));
        }
        catch (InvalidOperationException exception)
        {
            return Apology(exception);
        }
    }

    static int Step(int i) => i % 3;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Sum(int count)
    {
        int sum = 0;
        for (int i = 0; i < count; i++)
            sum += Step(i);
        return sum;
    }
}
