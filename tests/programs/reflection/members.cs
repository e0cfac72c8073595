// Lists members of every kind, with their flags, signatures, defaults and attributes.
using System.ComponentModel;
using System.Reflection;
using System.Runtime.InteropServices;

const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;
static string Join<T>(IEnumerable<T> items) => string.Join(", ", items);
static void Try(Func<object?> action)
{
    try { Console.WriteLine(action() ?? "null"); }
    catch (Exception e) { Console.WriteLine($"{e.GetType().Name}: {e.Message} {e.InnerException?.Message}"); }
}

foreach (Type type in Assembly.GetExecutingAssembly().GetTypes().Where(t => t.Namespace == "Zoo" && !t.Name.Contains('<')))
{
    Console.WriteLine($"{type.FullName} : {type.BaseType} [{Join(type.GetInterfaces().AsEnumerable())}] {type.Attributes} {Join(type.CustomAttributes)}");
    foreach (Type parameter in type.GetGenericArguments())
        Console.WriteLine($"  <{parameter} {parameter.GenericParameterAttributes} {Join(parameter.GetGenericParameterConstraints().AsEnumerable())}> {parameter.BaseType}");
    foreach (MemberInfo member in type.GetMembers(All))
    {
        string details = member switch
        {
            FieldInfo f => $"{f.Attributes} {(f.IsLiteral ? f.GetRawConstantValue() : "")} {Join(f.GetRequiredCustomModifiers().AsEnumerable())}",
            PropertyInfo p => $"{p.GetMethod?.Name} {p.SetMethod?.Name} {new NullabilityInfoContext().Create(p).ReadState} {p.SetMethod?.ReturnParameter.GetRequiredCustomModifiers().Length}",
            EventInfo e => $"{e.EventHandlerType} {e.AddMethod}",
            MethodBase m => $"{m.Attributes} {(m as MethodInfo)?.GetBaseDefinition().DeclaringType} " +
                            Join(m.GetParameters().Select(p => $"{p.Name}/{p.Attributes}/{p.HasDefaultValue}/{p.DefaultValue}/{Join(p.CustomAttributes)}")),
            _ => "",
        };
        Console.WriteLine($"  {member.MemberType} {member} {details} {Join(member.CustomAttributes)}");
    }
}

Console.WriteLine(Join(typeof(Zoo.Dog).GetMethods().Select(m => $"{m.DeclaringType!.Name}.{m.Name}")));
Console.WriteLine(Join(typeof(Zoo.Dog).GetProperties().Select(p => $"{p.DeclaringType!.Name}.{p.Name}/{p.ReflectedType!.Name}")));
InterfaceMapping map = typeof(Zoo.Dog).GetInterfaceMap(typeof(Zoo.INoisy));
Console.WriteLine(Join(map.InterfaceMethods.Zip(map.TargetMethods, (from, to) => $"{from.Name} -> {to.DeclaringType!.Name}.{to.Name}")));
foreach (var tag in typeof(Zoo.Dog).GetCustomAttributes<Zoo.TagAttribute>(inherit: true))
    Console.WriteLine($"{tag.Name} {Join(tag.Values.Select(v => $"{v}:{v?.GetType().Name}"))} {tag.Kind} {tag.Days} {Join(tag.Numbers ?? [])}");
Console.WriteLine(typeof(Zoo.Size).GetField("Large")!.GetCustomAttribute<DescriptionAttribute>()!.Description);
Console.WriteLine($"{typeof(Zoo.Size).IsDefined(typeof(FlagsAttribute))} {typeof(Zoo.Overlay).StructLayoutAttribute!.Value} {typeof(Zoo.Size).GetField("Large")!.GetValue(null)}");

foreach (string name in new[] { "Zoo.Dog", "Zoo.Animal+Tail", "zoo.dog", "Zoo.Cage`1[[Zoo.Dog]]", "Zoo.Dog[,][]", "System.Int32&", "System.Uri, System.Private.Uri", "Zoo.Cat", "Zoo.Dog, Elsewhere" })
    Try(() => Type.GetType(name));
Try(() => Type.GetType("zoo.DOG", throwOnError: true, ignoreCase: true));
Try(() => Type.GetType("Zoo.Cat", throwOnError: true));
Try(() => Type.GetType(typeof(Dictionary<string, Zoo.Dog[]>).AssemblyQualifiedName!));
Try(() => typeof(Zoo.Dog).GetMethod("Feed"));
Try(() => typeof(Zoo.Dog).GetMethod("Feed", [typeof(short)]));
Try(() => typeof(Zoo.Cage<>).MakeGenericType(typeof(int)));
Try(() => typeof(Zoo.Cage<Zoo.Dog>).GetMethod("Convert")!.MakeGenericMethod(typeof(long)));
Try(() => typeof(Zoo.Cage<Zoo.Dog>).GetField("Inside")!.FieldType);
Try(() => typeof(IEnumerable<>).IsAssignableFrom(typeof(Zoo.Cage<>)));
Try(() => typeof(Zoo.Dog).Assembly.GetName());
Try(() => typeof(Zoo.Dog).Module.Name + " " + Assembly.GetEntryAssembly()!.EntryPoint);
Try(() => Zoo.Dog.WhoAmI());
Try(() => typeof(string).GetProperty("Length")!.GetValue("four"));

namespace Zoo
{
    [AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
    class TagAttribute(string name, params object?[] values) : Attribute
    {
        public string Name => name;
        public object?[] Values => values;
        public Type? Kind { get; set; }
        public DayOfWeek Days;
        public long[]? Numbers { get; set; }
    }

    [Flags]
    enum Size : byte { Small = 1, [Description("rather big")] Large = 2 }

    interface INoisy
    {
        string Noise();
        void Hush();
        int Volume => 3;
    }

    [Tag("base", 1, 2.5, 'c', null, Size.Large, typeof(int[]))]
    abstract class Animal : INoisy
    {
        public const decimal Price = 1.5m;
        protected const string Kingdom = "animals";
        internal volatile int age;
        public static readonly List<Animal> Everyone = [];
        public event EventHandler<int>? Aged;
        public virtual string? Name { get; protected set; }
        public int this[int row, string column] => row;
        public abstract string Noise();
        void INoisy.Hush() => Aged?.Invoke(this, age);
        public class Tail;
    }

    [Tag("derived", Kind = typeof(Cage<>), Days = DayOfWeek.Friday, Numbers = [1, 2])]
    sealed class Dog : Animal
    {
        public override string? Name => "Rex";
        public required string Owner { get; init; }
        public override string Noise() => "woof";
        public void Feed(int grams = 100, string? brand = null, Size size = Size.Large, decimal cost = 2.5m) { }
        public void Feed(long grams) { }
        public static unsafe ref int Tricks(ref int a, out double b, in Guid c, int* d, [Tag("p")] params int[] rest) { b = 0; return ref a; }
        public static MethodBase? WhoAmI() => MethodBase.GetCurrentMethod();
    }

    class Cage<T> : List<T> where T : Animal, INoisy
    {
        public Dictionary<string, T[]>? Inside;
        public TOut Convert<TOut>(Func<T, TOut> how) where TOut : struct => how(this[0]);
    }

    [StructLayout(LayoutKind.Explicit, Size = 16)]
    struct Overlay
    {
        [FieldOffset(0)] public long Whole;
        [FieldOffset(4)] public int High;
    }

    delegate void Keeper<in T>(T animal, ref int food);
}
