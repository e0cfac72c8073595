using System.Runtime.CompilerServices;

Safe safe = Keys.New(7);
Keys.Code(safe)++;
Keys.Count(null) += 10;
Console.WriteLine($"{Keys.Open(safe, "a")} {Keys.Open(new Vault(), "b")} {Keys.Describe(null)} {Keys.Echo(safe, 2.5)}");
var point = new Point();
Keys.X(ref point) = 4;
Console.WriteLine($"{Keys.Twice(ref point)} {Lists<string>.Items(["x", "y"])[1]} {Keys.Name(Keys.Hidden())}");
foreach (Action wrong in new Action[] { () => Keys.Absent(safe), () => Keys.LongCode(safe), () => Keys.OfCopy(point), () => Keys.Name(safe), () => Keys.Code(null!) })
{
    try
    {
        wrong();
    }
    catch (Exception e)
    {
        Console.WriteLine($"{e.GetType().Name}: {e.Message}");
    }
}

class Safe
{
    static int count = 1;
    readonly int code;
    protected Safe(int code) => this.code = code;
    protected virtual string Open(string hand) => hand + code;
    static string Describe() => "count " + count;
    T Echo<T>(T value) => value;

    sealed class Hidden
    {
        string Name() => "hidden";
    }
}

class Vault() : Safe(0)
{
    protected override string Open(string hand) => "vault " + hand;
}

struct Point
{
    int x;
    int Twice() => 2 * x;
}

static class Lists<T>
{
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_items")] public static extern ref T[] Items(List<T> list);
}

static class Keys
{
    [UnsafeAccessor(UnsafeAccessorKind.Constructor)] public static extern Safe New(int code);
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "code")] public static extern ref int Code(Safe safe);
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "code")] public static extern ref long LongCode(Safe safe);
    [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "count")] public static extern ref int Count(Safe? safe);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] public static extern string Open(Safe safe, string hand);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] public static extern T Echo<T>(Safe safe, T value);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] public static extern void Absent(Safe safe);
    [UnsafeAccessor(UnsafeAccessorKind.StaticMethod)] public static extern string Describe(Safe? safe);
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "x")] public static extern ref int X(ref Point point);
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "x")] public static extern ref int OfCopy(Point point);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] public static extern int Twice(ref Point point);
    [UnsafeAccessor(UnsafeAccessorKind.Constructor)][return: UnsafeAccessorType("Safe+Hidden")] public static extern object Hidden();
    [UnsafeAccessor(UnsafeAccessorKind.Method)] public static extern string Name([UnsafeAccessorType("Safe+Hidden")] object hidden);
}
