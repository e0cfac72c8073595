Exercises.All();
Console.WriteLine(Container.Both(args[0]));
Console.WriteLine(Container.Demand(args.Length - 2));
Console.WriteLine(Type.GetType(args[1])!.GetMethod("Run")!.Invoke(null, null));
var sum = typeof(Container).GetMethod(string.Concat("S", args[1][^2..]))!;
Console.WriteLine($"{sum.Invoke(null, [100_000])} {sum.Invoke(null, [10])}");

public static class Addendum
{
    public static string Run() => "found by name";
}
