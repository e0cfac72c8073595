// Reflection whose targets pencil can work out, so that the program stays closed and draws no warning.
// flags: --closed --strict
using System.ComponentModel;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[assembly: AssemblyVersion("2.5.0.0")]
[assembly: AssemblyInformationalVersion("2.5-beta")]

const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

var order = new Order(7) { Customer = "Ada", Due = DayOfWeek.Friday };
foreach (PropertyInfo property in typeof(Order).GetProperties(All))
    Console.WriteLine($"{property} of {property.DeclaringType} = {property.GetValue(order)} {property.CanWrite}");
typeof(Order).GetProperty("Total")!.SetValue(order, 12.5m);
PropertyInfo due = typeof(Order).GetProperty("Due")!;
due.SetValue(order, Enum.Parse(Nullable.GetUnderlyingType(due.PropertyType)!, "Monday"));
Console.WriteLine($"{order.Total} {order.Due} {Enum.GetValues(due.PropertyType.GenericTypeArguments[0]).Length}");
foreach (FieldInfo field in typeof(Order).GetFields(All))
    Console.WriteLine($"{field.Attributes} {field} = {field.GetValue(order)}");
foreach (Entity entity in new Entity[] { order, new Box<Guid>(), new Box<int[]>() })
    Console.WriteLine(entity.Describe());

MethodInfo scale = typeof(Order).GetMethod("Scale", All)!;
Console.WriteLine(string.Join(", ", scale.GetParameters().Select(each => $"{each} = {each.DefaultValue}")));
Console.WriteLine(scale.Invoke(order, [2, Type.Missing]));
Console.WriteLine(string.Join(" ", typeof(Entity).GetMethods(All).Select(method => method.Name)));
Console.WriteLine(typeof(Math).GetField("PI")!.GetValue(null));
Console.WriteLine(((Order)Activator.CreateInstance(typeof(Order), "a", (short)1, (short)2)!).Customer);
Console.WriteLine(((Order)typeof(Order).GetConstructor([typeof(int)])!.Invoke([9])).Id);
Console.WriteLine(string.Join(" ", typeof(Box<Guid>).GetInterfaces().Select(type => type.ToString())));

Console.WriteLine($"{Label(Colour.Red)} {Label(Colour.Green)} {Label(FileShare.Read)}");
Console.WriteLine(typeof(FileShare).IsDefined(typeof(FlagsAttribute), inherit: false));
IEnumerable<NoteAttribute> notes = typeof(Order).GetCustomAttributes<NoteAttribute>();
Console.WriteLine(string.Join(" ", notes.Select(note => $"{note.Rank}:{((IReadOnlyList<long>)note.Value)[1]}")));
Console.WriteLine(typeof(Order).GetProperty("Kind")!.GetCustomAttribute<DescriptionAttribute>()!.Description);
Console.WriteLine(notes.First().Equals(notes.Last()));
Console.WriteLine(string.Join(" ", typeof(List<int>).GetCustomAttributes(inherit: true).Select(each => each.GetType().Name)));

Assembly own = Assembly.GetExecutingAssembly();
Console.WriteLine($"{own.GetName().Name} {Assembly.GetEntryAssembly()!.GetName().Version} {own == typeof(Order).Assembly}");
Console.WriteLine(own.GetCustomAttribute<AssemblyInformationalVersionAttribute>()!.InformationalVersion);
Console.WriteLine($"{own.GetManifestResourceNames().Length} {own.GetManifestResourceStream("absent") is null}");

Array points = Array.CreateInstance(typeof(Point), 2);
points.SetValue(new Point { X = 3, Flag = true }, 1);
Console.WriteLine($"{((IReadOnlyList<Point>)points)[1].X} {((IList<Point>)Grow(points)).Count}");
Console.WriteLine(((IReadOnlyList<Colour>)Grow(new Colour[1, 1])).Count);
Console.WriteLine(((Point[,])Array.CreateInstance(typeof(Point), 2, 3)).Length);
Console.WriteLine(Enum.ToObject(typeof(Dictionary<TypeCode, Order>).GetGenericArguments()[0], 9));
Console.WriteLine(RuntimeHelpers.GetUninitializedObject(typeof(Never)));
Console.WriteLine(Marshal.SizeOf(typeof(Point)));

static string Label(Enum value) =>
    value.GetType().GetField(value.ToString())!.GetCustomAttribute<DescriptionAttribute>()?.Description ?? $"({value})";

static Array Grow(Array old) => Array.CreateInstance(old.GetType().GetElementType()!, old.Length + 1);

enum Colour
{
    [Description("crimson")] Red,
    Green,
}

struct Point
{
    public int X;
    public bool Flag;
}

[AttributeUsage(AttributeTargets.Class, AllowMultiple = true)]
sealed class NoteAttribute(object value) : Attribute
{
    public object Value => value;
    public int Rank { get; set; }
}

[Note(new long[] { 1, 2 }, Rank = 1)]
abstract class Entity
{
    protected static int count = 3;

    [Description("inherited")]
    public virtual string Kind => "entity";

    public string Describe() => string.Join(", ", GetType().GetProperties().Select(p => $"{p.Name}={p.GetValue(this)}"));
}

[Note(new long[] { 3, 4 }, Rank = 2)]
sealed class Order(int id) : Entity
{
    public const string Table = "orders";

    public Order(string prefix, params short[] parts) : this(0) => Customer = prefix + ((IList<short>)parts)[1];

    public int Id => id;
    public string? Customer { get; init; }
    public decimal Total { get; private set; }
    public DayOfWeek? Due { get; set; }
    public override string Kind => "order";
    static TimeSpan Delay => TimeSpan.FromHours(1);

    decimal Scale(int factor, decimal extra = 0.25m) => Total * factor + extra;
}

sealed class Box<T> : Entity, IComparable<T[]>
{
    public KeyValuePair<T?, int> Content { get; } = new(default, 1);

    public int CompareTo(T[]? other) => 0;
}

sealed class Never
{
    static Never() => Console.WriteLine("initialised");

    public override string ToString() => "never constructed";
}
