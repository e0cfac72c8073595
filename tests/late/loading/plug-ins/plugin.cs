// It uses parts of the framework that the host does not, and the helper in a base, a field and a body.
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

public class Plain : Counter, IPlugIn
{
    static int count;

    [ModuleInitializer]
    internal static void Start() => count = 100;

    public override int Next() => ++count + 1000 * ++Shared;

    public string Run(int number) => BigInteger.Pow(number, 30) + " " + new SortedSet<int>([3, 1, 2]).Min;
}

public class Helped : Greeter, IPlugIn
{
    readonly List<Money> wallet = [new(5, "EUR")];

    public string Run(int number) => $"{Greet()} {wallet[0] with { Cents = number }}";
}

public class Curious : IPlugIn
{
    public string Run(int number) => AssemblyLoadContext.GetLoadContext(Assembly.Load("helper"))!.Name + " " +
        (Type.GetType("Greeter, helper") == typeof(Greeter)) + " " + (Type.GetType("Plain") == typeof(Plain));
}

public class Native : IPlugIn
{
    [DllImport("numbers")]
    static extern int abs(int number);

    public string Run(int number) => abs(-number).ToString();
}
