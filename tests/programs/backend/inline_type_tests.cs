// Each inline form of a type test, a cast and an array store, on every kind of object.
using System.Runtime.CompilerServices;

object?[] objects =
[
    null, new object(), new Animal(), new Dog(), new Puppy(), new Cat(), "text", 7, DayOfWeek.Friday, 2.5,
    new int[1], new uint[1], new Dog[1], new Animal[1][], new int[1, 1], new List<Dog>(), new Func<Dog>(() => new Dog()),
    Array.CreateInstance(typeof(Puppy), 1), Array.CreateInstance(typeof(Cat), 1, 1),
];

Row<object>(); Row<Animal>(); Row<Dog>(); Row<Cat>(); Row<string>(); Row<int>(); Row<int?>(); Row<DayOfWeek>();
Row<ValueType>(); Row<Array>(); Row<IPet>(); Row<IComparable>(); Row<int[]>(); Row<Animal[]>(); Row<object[]>();
Row<Animal[,]>(); Row<IEnumerable<Animal>>(); Row<System.Collections.IList>(); Row<Func<Animal>>();

void Row<T>()
{
    Console.WriteLine(typeof(T));
    Console.WriteLine("  is    " + string.Concat(objects.Select(item => Is<T>(item) ? '+' : '.')));
    Console.WriteLine("  cast  " + string.Concat(objects.Select(item => Outcome(() => Cast<T>(item)))));
    if (new T[1] is object?[] array)
        Console.WriteLine("  store " + string.Concat(objects.Select(item => Outcome(() => Store(array, item)))));
}

static char Outcome(Action action)
{
    try { action(); return '+'; }
    catch (Exception error) { return error.GetType().Name[0]; }
}

[MethodImpl(MethodImplOptions.NoInlining)] static bool Is<T>(object? item) => item is T;
[MethodImpl(MethodImplOptions.NoInlining)] static T? Cast<T>(object? item) => (T?)item;
[MethodImpl(MethodImplOptions.NoInlining)] static void Store(object?[] array, object? item) => array[0] = item;

interface IPet;
class Animal;
class Dog : Animal, IPet;
class Puppy : Dog;
sealed class Cat : Animal, IPet;
