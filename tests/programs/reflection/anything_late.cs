// flags: --open
// Uses members that no compiled code names: late instances, the framework's private members, arrays and bodies.
using System.Collections;
using System.Linq.Expressions;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;

static void Show(string label, Func<object?> get)
{
    try
    {
        object? value = get();
        Console.WriteLine($"{label}: {(value is IEnumerable many and not string ? string.Join(" | ", many.Cast<object>()) : value)}");
    }
    catch (Exception thrown)
    {
        Console.WriteLine($"{label}: {thrown.GetType().Name} {thrown.InnerException?.GetType().Name}");
    }
}

static Type Named(string name) => Type.GetType(name, throwOnError: true)!;
static MethodInfo Method(Type type, string name, params Type[] parameters) => type.GetMethod(name, Any, parameters)!;
static object? Call(object target, string name, params object?[] arguments) =>
    target.GetType().InvokeMember(name, Any | BindingFlags.InvokeMethod, null, target, arguments);

// Any instance.
Type deep = Named("Pair`2[System.Byte,System.String]");
object? value = Activator.CreateInstance(deep, (byte)1, "one");
for (int depth = 0; depth < 12; depth++)
    value = Activator.CreateInstance(deep = typeof(Pair<,>).MakeGenericType(deep, Named("System.Half")), value, (Half)depth);
GC.Collect();
Show("deep struct", () => value!.ToString()!.Length + " " + value.Equals(RuntimeHelpers.GetObjectValue(value)));
Show("list of it", () =>
{
    var list = (IList)Activator.CreateInstance(typeof(List<>).MakeGenericType(deep))!;
    list.Add(value);
    return (list.IndexOf(value), Call(list, "ToArray")!.GetType().GetElementType() == deep);
});
Show("nullable of it", () => Method(typeof(Nullable<>).MakeGenericType(deep), "GetValueOrDefault").Invoke(value, null)!.Equals(value));
Show("its size", () => typeof(Unsafe).GetMethod("SizeOf")!.MakeGenericMethod(deep).Invoke(null, null) + " " + RuntimeHelpers.SizeOf(deep.TypeHandle));
Type shade = Named("Outer`1+Shade[System.Guid]");
Show("late enum", () => $"{Enum.Parse(shade, "Dark")} {Enum.ToObject(shade, 7)} {string.Join(",", Enum.GetNames(shade))} {Enum.GetValues(shade).GetValue(0)}");
Show("initialised array", () =>
{
    var array = Array.CreateInstance(Named("Starts`1[System.UInt16]"), 2);
    array.Initialize();
    return array;
});
Show("variance", () => Named("System.Collections.Generic.IEnumerable`1[System.Collections.IList]").IsInstanceOfType(Array.CreateInstance(typeof(List<>).MakeGenericType(deep), 1)));
Show("statics of each instance", () => new[] { "System.Int16", "System.Decimal", "System.Int16" }.Select(name => Method(Named($"Outer`1[{name}]"), "Next").Invoke(null, null)));
Show("generic virtual", () => typeof(Animal).GetMethod("Describe")!.MakeGenericMethod(deep.GenericTypeArguments[1]).Invoke(new Cat(), null));
Show("violated constraint", () => typeof(Nullable<>).MakeGenericType(typeof(string)));
Show("violated by a method", () => typeof(Enum).GetMethod("GetNames", 1, [])!.MakeGenericMethod(typeof(int)));
Show("span as an argument", () => typeof(List<>).MakeGenericType(typeof(Span<int>)));
Show("span where it is allowed", () => typeof(Action<>).MakeGenericType(typeof(Span<int>)));
Show("void as an argument", () => typeof(List<>).MakeGenericType(typeof(void)));
Show("pointer as an argument", () => typeof(Unsafe).GetMethod("SizeOf")!.MakeGenericMethod(typeof(int*)));
Show("by name, violated", () => Type.GetType("System.Nullable`1[System.String]", true));
Show("any case", () => Type.GetType("system.collections.generic.LIST`1+enumerator, system.collections", true, true));

// The framework's members, among them those that pencil replaces or expands in place.
Show("private field", () => typeof(List<int>).GetField("_size", Any)!.GetValue(new List<int> { 1, 2 }));
Show("private static", () => typeof(Version).GetMethod("ParseVersion", Any)!.IsPrivate);
Show("intrinsics", () => new[]
{
    Method(typeof(Math), "Sqrt", typeof(double)).Invoke(null, [6.25]),
    Method(typeof(Math), "Sin", typeof(double)).Invoke(null, [0.0]),
    Method(typeof(object), "GetType").Invoke("text", null),
    Method(typeof(string), "get_Length").Invoke("text", null),
    Method(typeof(string), "get_Chars", typeof(int)).Invoke("text", [1]),
    Method(typeof(Enum), "HasFlag", typeof(Enum)).Invoke(Any, [BindingFlags.Public]),
    Method(typeof(Array), "get_Rank").Invoke(new int[1, 1], null),
    Method(typeof(object), "MemberwiseClone").Invoke(new Version(1, 2), null),
    Method(typeof(ValueType), "Equals", typeof(object)).Invoke(new Starts<int>(), [new Starts<int>()]),
    Method(typeof(System.Numerics.BitOperations), "PopCount", typeof(uint)).Invoke(null, [7u]),
    Method(typeof(Type), "get_IsValueType").Invoke(typeof(int), null),
    Method(typeof(Type), "GetTypeFromHandle", typeof(RuntimeTypeHandle)).Invoke(null, [typeof(int).TypeHandle]),
    Method(typeof(Type), "GetType", typeof(string)).Invoke(null, ["System.Int32"]),
    typeof(RuntimeHelpers).GetMethod("IsReferenceOrContainsReferences")!.MakeGenericMethod(deep).Invoke(null, null),
    typeof(Activator).GetMethod("CreateInstance", 1, [])!.MakeGenericMethod(typeof(Cat)).Invoke(null, null),
    typeof(string).GetField("Empty")!.GetValue(null),
    typeof(IntPtr).GetField("Zero")!.GetValue(null),
    typeof(BitConverter).GetField("IsLittleEndian")!.GetValue(null),
    typeof(Vector128Holder).GetProperty("Count")!.GetValue(null),
    Activator.CreateInstance(typeof(string), 'x', 3),
    Activator.CreateInstance(typeof(object))!.GetType(),
});
Show("by reference", () =>
{
    object?[] arguments = [5, 2];
    return (Method(typeof(Interlocked), "Add", typeof(int).MakeByRefType(), typeof(int)).Invoke(null, arguments), arguments[0]);
});
Show("gives a span", () => Method(typeof(MemoryExtensions), "AsSpan", typeof(string)).Invoke(null, ["a"]));
Show("takes a span", () => Method(typeof(string), "Concat", typeof(ReadOnlySpan<char>), typeof(ReadOnlySpan<char>)).Invoke(null, [null, null]));
Show("makes a span", () => Activator.CreateInstance(typeof(Span<int>)));
Show("constructs a span", () => typeof(Span<int>).GetConstructor([typeof(int[])])!.Invoke([new int[1]]));
Show("of an open type", () => Method(typeof(Outer<>), "Next").Invoke(null, null));
Show("static abstract", () => typeof(IMakes).GetMethod("Make")!.Invoke(null, null));
Show("static virtual", () => typeof(IMakes).GetMethod("Usual")!.Invoke(null, null));
Show("abstract class", () => typeof(Animal).GetConstructors(Any)[0].Invoke(null));
Show("null reference", () => Method(typeof(Cat), "Nowhere").Invoke(null, null));
Show("native function", () => Method(typeof(Cat), "abs", typeof(int)).Invoke(null, [-4]));
Show("static constructor", () => typeof(Early).TypeInitializer!.Invoke(null, null) + " " + Early.Runs);
Show("set while it runs", () => Early.Fixed);
Show("set after it", () => { typeof(Early).GetField("Fixed")!.SetValue(null, 3); return null; });
Show("failing constructor", () => { RuntimeHelpers.RunClassConstructor(Named("Fails`1[System.Char]").TypeHandle); return null; });
Show("uninitialised", () => RuntimeHelpers.GetUninitializedObject(Named("Outer`1[System.SByte]")));
Show("thread static", () =>
{
    FieldInfo field = Named("Outer`1[System.UInt64]").GetField("PerThread")!;
    field.SetValue(null, "main");
    object? other = "unset";
    var thread = new Thread(() => other = field.GetValue(null));
    thread.Start();
    thread.Join();
    return (field.GetValue(null), other);
});
Show("order of fields", () => typeof(Outer<int>).GetFields(Any).Select(field => field.Name));
Show("typed reference", () => TypedReference.ToObject(TypedReference.MakeTypedReference(new Cat { Flag = 6 }, [typeof(Cat).GetField("Flag")!])));
Show("equal attributes", () => (new ObsoleteAttribute("a").Equals(new ObsoleteAttribute("a")), new ObsoleteAttribute("a").Equals(new ObsoleteAttribute("b"))));
Show("many threads", () =>
{
    Type[] arguments = [.. typeof(object).Assembly.GetExportedTypes().Where(type => type.IsEnum).Take(20)];
    var found = new object[4][];
    Thread[] threads = [.. found.Select((_, index) => new Thread(() => found[index] = [.. arguments.SelectMany(argument =>
    {
        MethodInfo next = Method(typeof(Outer<>).MakeGenericType(argument), "Next");
        next.Invoke(null, null);
        return new object[] { next.DeclaringType!, next.MethodHandle };
    })]))];
    Array.ForEach(threads, thread => thread.Start());
    Array.ForEach(threads, thread => thread.Join());
    return found.All(list => list.SequenceEqual(found[0]));
});

// Delegates.
Show("method of an interface's delegate", () => Method(typeof(IComparable), "CompareTo", typeof(object)).CreateDelegate<Func<object, int>>(5).Method.DeclaringType);
Show("inherited by a struct", () => new Func<int>(new Starts<int>().GetHashCode).Method.DeclaringType);
MethodInfo twice = Method(typeof(Cat), "Twice", typeof(int));
Show("equal delegates", () => (twice.CreateDelegate<Func<int, int>>() == new Func<int, int>(Cat.Twice), new Func<int, int>(Cat.Twice).Method == twice));
Show("methods of delegates", () => new Delegate[] { new Func<string>(new Cat().Sound), new Func<string?>(5.ToString), new Func<int, int>(Cat.Doubled), new Func<double, double>(Math.Cos), new Func<string>(new Cat().Describe<byte>), new Func<int>(new[] { 1 }.First), Comparer<int>.Default.Compare }.Select(made => $"{made.Method.DeclaringType}.{made.Method}"));
Show("open virtual", () => Method(typeof(Animal), "Sound").CreateDelegate<Func<Animal, string>>()(new Cat()));
Show("open instance", () => Method(typeof(string), "ToUpperInvariant").CreateDelegate<Func<string, string>>() is var made ? (made("a"), made.Target, made.Method.Name) : default);
Show("open instance of null", () => Method(typeof(string), "get_Length").CreateDelegate<Func<string, int>>()(null!));
Show("late delegate type", () => Method(typeof(Half), "Abs", typeof(Half)).CreateDelegate(Named("System.Func`2[System.Half,System.Half]")) is var made ? Delegate.Combine(made, made).DynamicInvoke((Half)(-2)) : null);
Show("delegate by its constructor", () => ((Func<int, int>)Activator.CreateInstance(typeof(Func<int, int>), null, twice.MethodHandle.GetFunctionPointer())!)(4));
Show("handles in late code", () => typeof(Cat).GetMethod("Handles")!.MakeGenericMethod(Named("System.DateOnly")).Invoke(null, null));

// Arrays.
Show("accessors", () =>
{
    Type type = Named("System.DateOnly[,]");
    object grid = Activator.CreateInstance(type, 3, 8)!;
    Call(grid, "Set", 2, 7, new DateOnly(2000, 1, 2));
    return (((DateOnly)Call(grid, "Get", 2, 7)!).Day, ((Array)Activator.CreateInstance(type, 1, 2, 5, 3)!).GetLowerBound(1));
});
Show("jagged", () => ((int[][])Activator.CreateInstance(typeof(int[][]), 2, 3)!)[1].Length);
Show("out of range", () => Call(new string[1], "Get", 1));
Show("array members", () => typeof(int[,]).GetMembers(Any | BindingFlags.DeclaredOnly));

// Metadata.
MethodInfo guarded = typeof(Cat).GetMethod("Guarded")!;
Show("body", () => guarded.GetMethodBody()!.ExceptionHandlingClauses.Select(clause => clause.Flags == 0 ? clause.CatchType : (object)clause.Flags));
Show("pinned", () => guarded.GetMethodBody()!.LocalVariables.Where(local => local.IsPinned).Select(local => local.LocalType));
Show("tokens", () => Method(typeof(Cat), "Sound").GetMethodBody()!.GetILAsByteArray() is { } code ? typeof(Cat).Module.ResolveString(BitConverter.ToInt32(code, Array.IndexOf(code, (byte)0x72) + 1)) : null);
Show("bad token", () => typeof(Cat).Module.ResolveType(0x02fffff0));
FieldInfo pointer = typeof(Cat).GetField("Pointer")!;
Show("function pointer", () => $"{pointer.FieldType} {pointer.FieldType.IsUnmanagedFunctionPointer} {pointer.GetModifiedFieldType().GetFunctionPointerCallingConventions()[0]} {pointer.GetValue(null)}");
Show("modifiers", () => typeof(Cat).GetField("Flag")!.GetRequiredCustomModifiers());
Show("marshalling", () => guarded.GetParameters()[0].GetCustomAttribute<MarshalAsAttribute>() is { } given ? (given.Value, given.MarshalType, given.MarshalCookie) : default);
Show("interface map", () => typeof(Animal).GetInterfaceMap(typeof(IMakes)).TargetMethods.Select(method => $"{method.DeclaringType}.{method.Name}"));
Show("framework attributes", () => typeof(List<>).GetCustomAttributes(false).Select(attribute => attribute.GetType().Name));
Show("made-up GUIDs", () => new[] { typeof(List<int>), typeof(Environment.SpecialFolder), typeof(IComparer), typeof(IMakes), typeof(int[]) }.Select(type => type.GUID));
Show("forwarded", () => Assembly.Load("System.Collections").GetForwardedTypes().Contains(typeof(List<>)));
Show("all types", () => typeof(Stack<>).Assembly.GetTypes().Count(type => type.Name.StartsWith("SortedSet")) > 0);
Show("hidden property", () => typeof(Hides).GetProperties().Select(property => property.DeclaringType));
Show("globals", () => typeof(Cat).Module.GetMethods(Any).Length);
Show("prepared", () => { RuntimeHelpers.PrepareMethod(Method(typeof(Outer<>), "Next").MethodHandle, [deep.TypeHandle]); return "yes"; });
Show("prepared without arguments", () => { RuntimeHelpers.PrepareMethod(Method(typeof(Outer<>), "Next").MethodHandle); return "yes"; });

record struct Pair<A, B>(A First, B Second);

struct Starts<T>
{
    int count;

    public Starts() => count = 3;

    public override string ToString() => typeof(T).Name + count;
}

class Outer<T>
{
    [ThreadStatic]
    public static string? PerThread;

    static int count;

    public enum Shade : byte { Light, Dark }

    public T? Value => default;

    static int Next() => ++count;
}

class Hides : Outer<int>
{
    public new int Value => 0;
}

static class Vector128Holder
{
    public static object? Count =>
        typeof(System.Runtime.Intrinsics.Vector128<>).MakeGenericType(typeof(short)).GetProperty("Count")!.GetValue(null);
}

static class Early
{
    public static readonly int Fixed;
    public static int Runs;

    static Early()
    {
        Runs++;
        typeof(Early).GetField("Fixed")!.SetValue(null, 2);
    }
}

class Fails<T>
{
    static Fails() => throw new FormatException();
}

interface IMakes
{
    static abstract int Make();
    static virtual int Usual() => 9;
    string Sound();
}

abstract class Animal : IMakes
{
    public static int Make() => 1;
    public abstract string Sound();
    public virtual string Describe<T>() => "animal";
}

unsafe class Cat : Animal
{
    public static delegate* unmanaged[Cdecl]<int, string, void> Pointer;
    public volatile int Flag;

    public override string Sound() => "miaow";
    public override string Describe<T>() => "cat of " + typeof(T);
    public static int Twice(int number) => number * 2;
    public static int Doubled(int number) => number * 2;
    static ref int Nowhere() => ref Unsafe.NullRef<int>();

    [DllImport("libc")]
    static extern int abs(int number);

    public static string Handles<T>()
    {
        Expression<Func<Cat, (T, int), object>> uses = (cat, pair) => cat.Describe<T[]>() + pair.Item1;
        var sum = (BinaryExpression)uses.Body;
        return $"{((MethodCallExpression)sum.Left).Method} {((MemberExpression)((UnaryExpression)sum.Right).Operand).Member} {MethodBase.GetCurrentMethod()}";
    }

    public static void Guarded([MarshalAs(UnmanagedType.CustomMarshaler, MarshalType = "Cat", MarshalCookie = "crumb")] byte[] bytes)
    {
        try
        {
            fixed (byte* first = bytes)
                *first = 1;
        }
        catch (FormatException) { }
        catch when (bytes is null) { }
        finally
        {
            Twice(1);
        }
    }
}
