// Damages an assembly at random, and has each copy loaded, reflected on and compiled. It runs none, since CIL that is
// well formed but not type-safe may crash, as on .NET. The arguments are the assembly, the first seed and a count.
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

const BindingFlags Declared =
    BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static |
    BindingFlags.DeclaredOnly;
byte[] original = File.ReadAllBytes(args[0]);
var faults = new SortedSet<string>(StringComparer.Ordinal);
int compiled = 0;
for (int seed = int.Parse(args[1]), end = seed + int.Parse(args[2]); seed < end; seed++)
{
    Console.Error.WriteLine(seed);
    Try(() => Probe(Load(Damage(new Random(seed)))));
}
Console.WriteLine(string.Join(" ", faults));
Console.WriteLine($"compiled {compiled}");

// The compiler must still be sound.
faults.Clear();
Assembly whole = Load(original);
Probe(whole);
Console.WriteLine($"{faults.Count} {whole.GetType("Victim")?.GetMethod("Run")!.Invoke(null, null)}");

static Assembly Load(byte[] image) => new AssemblyLoadContext(null).LoadFromStream(new MemoryStream(image));

// Most of a file is padding and names, so the tables and the code get more than their share.
byte[] Damage(Random random)
{
    byte[] image = [.. original];
    int root = image.AsSpan().IndexOf("BSJB"u8), names = image.AsSpan().IndexOf("<Module>"u8);
    for (int count = random.Next(1, 6); count > 0; count--)
    {
        int place = random.Next(4) switch
        {
            0 => random.Next(image.Length),
            1 => random.Next(0x200, root),
            2 => random.Next(root, names),
            _ => random.Next(names, image.Length),
        };
        image[place] = (byte)(random.Next(3) switch
        {
            0 => random.Next(256),
            1 => image[place] ^ 1 << random.Next(8),
            _ => image[place] + random.Next(-4, 5),
        });
    }
    return random.Next(50) == 0 ? image[..random.Next(1, image.Length)] : image;
}

void Probe(Assembly assembly)
{
    Try(() => assembly.GetName().ToString());
    Try(() => assembly.GetReferencedAssemblies());
    Try(() => assembly.GetCustomAttributesData().Select(each => each.ToString()).ToList());
    Try(() => assembly.GetManifestResourceNames().Select(assembly.GetManifestResourceStream).ToList());
    Type?[] types;
    try { types = assembly.GetTypes(); }
    catch (ReflectionTypeLoadException partial) { types = partial.Types; }
    foreach (Type type in types.OfType<Type>())
    {
        Try(() => ProbeType(type));
        if (type.IsGenericTypeDefinition)
            Try(() => ProbeType(type.MakeGenericType([.. type.GetGenericArguments().Select(_ => typeof(long))])));
    }
}

void ProbeType(Type type)
{
    _ = $"{type.AssemblyQualifiedName} {type.BaseType} {type.DeclaringType} {type.MakeArrayType()} {type.IsVisible}";
    foreach (Type contract in type.GetInterfaces().Where(_ => !type.IsInterface))
        Try(() => type.GetInterfaceMap(contract));
    foreach (MemberInfo member in type.GetMembers(Declared).Append(type))
    {
        Try(() => member.ToString());
        Try(() => member.GetCustomAttributesData().Select(each => each.ToString()).ToList());
        if (member is FieldInfo { IsLiteral: true } constant)
            Try(() => constant.GetRawConstantValue());
        if (member is MethodBase method)
            Try(() => ProbeMethod(method));
    }
}

void ProbeMethod(MethodBase method)
{
    _ = method.GetParameters().Select(each => $"{each} {each.RawDefaultValue}").ToList();
    if (method.GetMethodBody() is not { } body || method.ContainsGenericParameters)
        return;
    _ = body.LocalVariables.Select(each => each.ToString()).ToList();
    RuntimeHelpers.PrepareMethod(
        method.MethodHandle, [.. method.DeclaringType!.GenericTypeArguments.Select(each => each.TypeHandle)]);
    compiled++;
}

void Try(Action probe)
{
    try { probe(); }
    catch (Exception fault)
    {
        faults.Add(fault.GetType().Name);
        if (fault is NullReferenceException or IndexOutOfRangeException)
            Console.Error.WriteLine(fault);
    }
}
