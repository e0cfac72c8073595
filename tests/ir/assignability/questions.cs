// Asks in each way that a program can whether one type is assignable to another. assignability-test.py adds the types and the
// class Generated. A line of output has the way, the source's number, and then 1, 0 or - (not asked) for each target.
// With REFLECTION the program has metadata, and the stubs answer from that for types that are made at run time.
using System.Runtime.CompilerServices;

// What only a program that names the type can do.
abstract class Named
{
    public abstract Type Type { get; }
    public abstract bool Is(object value);
    public abstract void Cast(object value);
}

sealed class Named<T> : Named
{
    public static T[] Sink = new T[1];
    public override Type Type => typeof(T);
    public override bool Is(object value) => value is T;
    public override void Cast(object value) => Sink[0] = (T)value;
}

// `Named` is null for a type that is made at run time or cannot be a type argument.
// `Value` is an object of exactly the type, or null.
sealed record Subject(Type Type, object? Value, Named? Named);

static class Program
{
    public static readonly List<Subject> Subjects = [];

    public static void Name<T>(object? value) => Subjects.Add(new(typeof(T), value, new Named<T>()));

    public static void Mention(Type type, object? value) => Subjects.Add(new(type, value, null));

    // Rank 0 stands for T[], and rank 1 for T[*].
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void MakeArray(int element, int rank)
    {
        Type type = Subjects[element].Type;
        Array array = rank == 0 ? Array.CreateInstance(type, 0) : Array.CreateInstance(type, new int[rank], Ones(rank));
        Subjects.Add(new(array.GetType(), array, null));
    }

#if REFLECTION
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void MakeInstance(int sibling, params int[] arguments)
    {
        Type definition = Subjects[sibling].Type.GetGenericTypeDefinition();
        Subjects.Add(new(definition.MakeGenericType(Array.ConvertAll(arguments, i => Subjects[i].Type)), null, null));
    }
#endif

    static int[] Ones(int count) => Array.ConvertAll(new int[count], _ => 1);

    public static void Folded(string way, int from, int to, bool answer) =>
        Console.WriteLine($"{way} {from} {new string('-', to)}{(answer ? 1 : 0)}");

    static bool Succeeds<TFailure>(Action action) where TFailure : Exception
    {
        try
        {
            action();
            return true;
        }
        catch (TFailure)
        {
            return false;
        }
    }

    static void Ask(string way, Func<Subject, Subject, bool?> question, bool throws = false)
    {
        for (int from = 0; from < Subjects.Count; from++)
        {
            var answers = new char[Subjects.Count];
            for (int to = 0; to < answers.Length; to++)
            {
                // Exceptions are slow on .NET, so a question that throws is asked of neighbours, which are alike.
                bool? answer = throws && Math.Abs(from - to) > 8 ? null : question(Subjects[from], Subjects[to]);
                answers[to] = answer is null ? '-' : answer.Value ? '1' : '0';
            }
            Console.WriteLine($"{way} {from} {new string(answers)}");
        }
    }

    static bool? Store(Subject from, Subject to)
    {
        if (from.Value is null || to.Type.IsValueType || to.Named is null && !(to.Value is Array))
            return null;
        var array = (object[])Array.CreateInstance(to.Type, 1);
        return Succeeds<ArrayTypeMismatchException>(() => array[0] = from.Value);
    }

    static bool? Cast(Subject from, Subject to) =>
        from.Value is null || to.Named is null ? null : Succeeds<InvalidCastException>(() => to.Named.Cast(from.Value));

    static bool? Copy(Subject from, Subject to) =>
        from.Value is Array { Rank: 1 } source && to.Value is Array { Rank: 1 } target
            ? Succeeds<ArrayTypeMismatchException>(() => Array.Copy(source, target, 0))
            : null;

    static void Main()
    {
        Generated.AddSubjects();
        Generated.AskFolded();
        Ask("IsAssignableFrom", (from, to) => to.Type.IsAssignableFrom(from.Type));
        Ask("IsInstanceOfType", (from, to) => from.Value is null ? null : to.Type.IsInstanceOfType(from.Value));
        Ask("is", (from, to) => from.Value is null ? null : to.Named?.Is(from.Value));
        Ask("store", Store, throws: true);
        Ask("cast", Cast, throws: true);
        Ask("copy", Copy, throws: true);
    }
}
