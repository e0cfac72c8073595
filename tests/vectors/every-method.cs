// Prints a program that calls each method on vectors that pencil compiles to instructions, on many inputs, and prints a
// hash for each. Its argument N keeps one in N of the lane types of each generic method.
using System.Numerics;
using System.Reflection;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

int stride = int.Parse(args[0]);
Type[] lanes =
[
    typeof(sbyte), typeof(float), typeof(ushort), typeof(long), typeof(byte), typeof(double), typeof(int), typeof(ulong),
    typeof(short), typeof(uint), typeof(nint),
];
Type[] sets =
[
    typeof(Sse), typeof(Sse2), typeof(Sse3), typeof(Ssse3), typeof(Sse41), typeof(Sse42), typeof(Avx), typeof(Avx2),
    typeof(Fma), typeof(Bmi1), typeof(Bmi2), typeof(Lzcnt), typeof(Popcnt),
];
Type[] portable = [typeof(Vector128), typeof(Vector256), typeof(Vector), typeof(Vector2), typeof(Vector3), typeof(Vector4)];
Type[] generic = [typeof(Vector128<>), typeof(Vector256<>), typeof(Vector<>)];
// Their results are partly undefined, or the processor's own business, or they are only long sequences of the others.
string[] skipped =
[
    "CreateScalarUnsafe", "Vector128Unsafe", "Vector256Unsafe", "Vector512Unsafe", "Vector3Unsafe", "Vector4Unsafe", "UInt32Native",
    "Int64Native", "Sin", "Cos", "Exp", "Log", "Hypot",
];
Dictionary<string, string> operators = new()
{
    ["op_Addition"] = "+", ["op_Subtraction"] = "-", ["op_Multiply"] = "*", ["op_Division"] = "/",
    ["op_BitwiseAnd"] = "&", ["op_BitwiseOr"] = "|", ["op_ExclusiveOr"] = "^", ["op_Equality"] = "==",
    ["op_Inequality"] = "!=", ["op_LeftShift"] = "<<", ["op_RightShift"] = ">>", ["op_UnsignedRightShift"] = ">>>",
    ["op_OnesComplement"] = "~", ["op_UnaryNegation"] = "-", ["op_UnaryPlus"] = "+",
};
Random random = new(1);
List<string> cases = [];
int turn = 0;

foreach (Type type in sets.SelectMany(set => set.GetNestedTypes().Prepend(set)).Concat(portable))
{
    foreach (MethodInfo method in MethodsOf(type))
    {
        // With constants for arguments, the compiler itself computes many of these.
        if (!portable.Contains(type) && !method.GetParameters().Any(parameter => parameter.ParameterType.IsPointer))
            Add(method, withConstants: true);
        if (!method.IsGenericMethod)
            Add(method);
        else
            foreach (Type lane in SomeLanes())
                Add(method.MakeGenericMethod([.. method.GetGenericArguments().Select((_, i) => i == 0 ? lane : typeof(short))]));
    }
}
foreach (Type type in generic)
{
    for (int i = 0; i < MethodsOf(type).Length; i++)
        foreach (Type lane in SomeLanes())
            Add(MethodsOf(type.MakeGenericType(lane))[i]);
}

Console.WriteLine($$"""
    using System.Numerics;
    using System.Runtime.InteropServices;
    using System.Runtime.Intrinsics;
    using System.Runtime.Intrinsics.X86;

    static unsafe class Program
    {
        const int Size = 256, Rounds = 48;
        static readonly byte* inputs = (byte*)NativeMemory.AlignedAlloc(Size * (Rounds + 1), 32);
        static ulong hash;

        static void Mix(ulong word) => hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15;

        static void See<T>(T value) where T : unmanaged
        {
            for (int i = 0; i < sizeof(T); i++)
                Mix(((byte*)&value)[i]);
        }

        // Which NaN comes out depends on the order of the operands, which any compiler may change.
        static void SeeFloats<T>(T value) where T : unmanaged
        {
            foreach (float lane in new Span<float>(&value, sizeof(T) / 4))
                See(float.IsNaN(lane) ? float.NaN : lane);
        }

        static void SeeDoubles<T>(T value) where T : unmanaged
        {
            foreach (double lane in new Span<double>(&value, sizeof(T) / 8))
                See(double.IsNaN(lane) ? double.NaN : lane);
        }

        static void Run(string name, delegate*<byte*, void> test, bool writes)
        {
            hash = 0;
            byte* copy = inputs + Size * Rounds;
            for (int round = 0; round < Rounds; round++)
            {
                NativeMemory.Copy(inputs + Size * round, copy, Size);
                try { test(copy); }
                catch (Exception error) when (error is ArithmeticException or ArgumentException) { Mix(1); }
                for (int i = 0; writes && i < Size; i += 8)
                    Mix(*(ulong*)(copy + i));
            }
            Console.WriteLine($"{name} {hash:x}");
        }

        static void Main()
        {
            double[] special = [0, -0.0, 1, -1, 0.5, 2.5, -3.5, 1e-40, 2147483648, -3e9, 1e19, 1 / 0.0, -1 / 0.0, double.NaN];
            Random random = new(1);
            for (int at = 0; at < Size * Rounds; at += 8)
            {
                double Pick() => random.Next(2) == 0 ? special[random.Next(special.Length)] : random.NextDouble() * 200 - 100;
                long Small(int width) => Enumerable.Range(0, 64 / width).Sum(i => (long)random.Next(80 / width + 2 + 24 * (8 / width)) << i * width);
                long Edges() => Enumerable.Range(0, 8).Aggregate(0L, (bits, _) => bits << 8 | (byte)(random.Next(4) * 64 + 63 & -random.Next(2) ^ random.Next(2) << 7));
                // Some rounds repeat themselves, so that comparisons find equal lanes.
                *(long*)(inputs + at) = at / Size % 5 == 4 && at % Size >= 32 && random.Next(8) > 0 ? *(long*)(inputs + at - 32) : (at / Size % 8) switch
                {
                    0 => BitConverter.DoubleToInt64Bits(Pick()),
                    1 => (long)BitConverter.SingleToInt32Bits((float)Pick()) << 32 | BitConverter.SingleToUInt32Bits((float)Pick()),
                    2 => Small(8 << at / Size / 8 % 4),
                    3 => Edges(),
                    4 => -random.Next(2),
                    _ => random.NextInt64() << 1 >> random.Next(2) * random.Next(64),
                };
            }
            {{string.Join("\n        ", cases.Select((text, i) => $"Run({text.Split('\n')[0].Replace("#", $"&Case{i}")});"))}}
        }

        {{string.Join("\n    ", cases.Select((text, i) => $"static void Case{i}(byte* p) => {text.Split('\n')[1]};"))}}
    }
    """);

MethodInfo[] MethodsOf(Type type) =>
    [.. type.GetMethods(BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly).OrderBy(method => method.MetadataToken)];

IEnumerable<Type> SomeLanes()
{
    turn++;
    return lanes.Where((_, i) => (i + turn) % stride == 0);
}

void Add(MethodInfo method, bool withConstants = false)
{
    Type result = method.ReturnType;
    string name = method.Name;
    string?[] arguments = [.. method.GetParameters().Select(parameter => (withConstants ? Constant(parameter.ParameterType) : null) ?? Argument(method, parameter))];
    if (skipped.Any(name.Contains) || arguments.Contains(null) || !(result == typeof(void) || IsPlain(result)) ||
        (name.StartsWith("op_") && !operators.ContainsKey(name)))
        return;
    string owner = Name(method.DeclaringType!);
    string types = method.IsGenericMethod ? $"<{string.Join(", ", method.GetGenericArguments().Select(Name))}>" : "";
    string call =
        name.StartsWith("get_") ? $"{owner}.{name[4..]}"
        : !name.StartsWith("op_") ? $"{owner}.{name}{types}({string.Join(", ", arguments)})"
        : arguments.Length == 1 ? $"{operators[name]}({arguments[0]})"
        : $"({arguments[0]}) {operators[name]} ({arguments[1]})";
    string lane = Name(result);
    string see = lane.Contains("Double") ? "SeeDoubles" : lane.Contains("Single") || lane is "Vector2" or "Vector3" or "Vector4" ? "SeeFloats" : "See";
    bool writes = method.GetParameters().Any(parameter => parameter.ParameterType.HasElementType);
    string label = $"{owner}.{name}{types}({string.Join(", ", method.GetParameters().Select(parameter => Name(parameter.ParameterType)))})";
    cases.Add($"\"{label}\", #, {(writes ? "true" : "false")}\n{(result == typeof(void) ? call : $"{see}({call})")}");
}

bool IsPlain(Type type) =>
    type.IsPrimitive || (type.Namespace is "System.Numerics" or "System.Runtime.Intrinsics" && !type.HasElementType && !type.Name.StartsWith("Matrix"));

string? Constant(Type type)
{
    string Word() => $"{random.NextInt64() << 1 >> random.Next(2) * random.Next(64) & (random.Next(3) == 0 ? 0x0107_8f00_0003_ff0e : -1)}L";
    if (!type.IsGenericType)
        return type == typeof(uint) || type == typeof(ulong) ? $"unchecked(({type.Name})({Word()}))" : null;
    string owner = type.Name[..^2];
    var words = Enumerable.Range(0, owner == "Vector128" ? 2 : 4).Select(_ => Word());
    return $"{owner}.Create({string.Join(", ", words)}).As<long, {Name(type.GenericTypeArguments[0])}>()";
}

string? Argument(MethodInfo method, ParameterInfo parameter)
{
    Type type = parameter.ParameterType;
    string name = Name(type);
    int offset = method.GetParameters().Length > 5 ? parameter.Position * 4 : parameter.Position * 32;
    string read = $"*({name}*)(p + {offset})";
    bool isImmediate = parameter.CustomAttributes.Any(attribute => attribute.AttributeType.Name == "ConstantExpectedAttribute");
    if (type.IsPointer)
        return $"({name})(p + 160)";
    if (type.IsByRef)
        return IsPlain(type.GetElementType()!) ? $"{(parameter.IsOut ? "out" : "ref")} *({name})(p + 160)" : null;
    if (parameter.Name == "scale")
        return $"(byte){1 << random.Next(4)}";
    // The JIT folds the modes that are always true or false in all lanes, though a scalar comparison keeps the others.
    if (type == typeof(FloatComparisonMode))
        return $"(FloatComparisonMode){random.GetItems([.. Enumerable.Range(0, 32).Where(mode => mode % 16 is not (11 or 15))], 1)[0]}";
    if (parameter.Name == "elementOffset")
        return "(nuint)(p[0] & 3)";
    if (isImmediate || (type == typeof(int) && parameter.Name is "index" or "shiftCount"))
        return random.Next(isImmediate ? 12 : 3) == 0 ? $"({name})(p[200] >> p[201] % 8)" : $"({name}){random.Next(256) >> random.Next(isImmediate ? 0 : 3, 8)}";
    // Only indexes within range have a meaning there.
    if (type.IsGenericType && ((method.Name.StartsWith("Gather") && parameter.Name == "index") || (method.Name == "ShuffleNative" && parameter.Position == 1)))
        return $"{read} & {type.Name[..^2]}.Create(({Name(type.GenericTypeArguments[0])})({name}.Count - 1))";
    return IsPlain(type) && !(method.Name == "ShuffleNative" && !type.IsGenericType) ? read : null;
}

string Name(Type type) =>
    type.HasElementType ? Name(type.GetElementType()!) + "*"
    : type == typeof(void) ? "void"
    : type.IsNested ? $"{type.DeclaringType!.Name}.{type.Name}"
    : type.IsGenericType ? $"{type.Name[..^2]}<{Name(type.GenericTypeArguments[0])}>"
    : type.Name;
