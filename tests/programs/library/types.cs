// What a Type can tell without reflection on members, and the objects that the library makes from one.
// flags: --closed
using System.Runtime.CompilerServices;

Type[] types = [typeof(int), typeof(string), typeof(int?), typeof(DayOfWeek), typeof(IDisposable), typeof(Action), typeof(byte*), typeof(string[][,]),
                typeof(List<>), typeof(Outer<int>.Inner<string>)];
foreach (Type type in types)
{
    Console.WriteLine($"{type} | {type.Name} | {type.Namespace} | {type.BaseType} | {type.DeclaringType} | {type.GetElementType()}");
    Console.WriteLine($"  {type.IsValueType} {type.IsClass} {type.IsInterface} {type.IsEnum} {type.IsPrimitive} {type.IsArray} {type.IsSealed} " +
                      $"{type.IsGenericType} {type.ContainsGenericParameters} {Type.GetTypeCode(type)} {string.Join<Type>('+', type.GetGenericArguments())}");
}
Console.WriteLine(typeof(List<int>).FullName);
Console.WriteLine(typeof(List<int>).GetGenericTypeDefinition() == typeof(List<>));
Fails(() => typeof(int).GetGenericTypeDefinition());
Console.WriteLine($"{typeof(IEnumerable<object>).IsAssignableFrom(types[7])} {typeof(int?).IsAssignableFrom(types[0])} {types[3].IsSubclassOf(typeof(ValueType))}");
Console.WriteLine($"{types[0].MakeArrayType() == typeof(int[])} {types[1].IsInstanceOfType("text")}");

Console.WriteLine(Activator.CreateInstance<List<int>>().Count);
Fails(() => Activator.CreateInstance<string>());
Fails(() => Activator.CreateInstance<Stream>());
Fails(() => Activator.CreateInstance<Throws>());
Console.WriteLine(RuntimeHelpers.GetUninitializedObject(typeof(Throws)));

object first = new Pair("a", double.NaN), same = new Pair(new string('a', 1), double.NaN);
Console.WriteLine($"{first.Equals(same)} {first.GetHashCode() == same.GetHashCode()} {first.Equals(new Pair(null, double.NaN))}");
Console.WriteLine($"{EqualityComparer<int?>.Default.Equals(null, 0)} {Comparer<int?>.Default.Compare(null, 0)}");
Fails(() => Comparer<Pair>.Default.Compare(default, default));

string made = new('q', 3);
Console.WriteLine($"{string.IsInterned(made) is null} {(object)string.Intern(made) == (object)string.Intern(new string('q', 3))}");

static void Fails(Action action)
{
    try
    {
        action();
        Console.WriteLine("no exception");
    }
    catch (Exception e)
    {
        Console.WriteLine($"{e.GetType().Name}: {e.Message}");
    }
}

class Outer<T>
{
    public struct Inner<U>;
}

struct Pair(string? name, double value)
{
    public string? Name = name;
    public double Value = value;
}

class Throws
{
    public Throws() => throw new InvalidOperationException("from the constructor");
}
