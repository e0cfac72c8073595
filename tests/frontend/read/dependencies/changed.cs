// The program is compiled against this with OLD defined, and runs with the other version.
namespace Changed;

#if OLD
public class Gone { public class Inner; }
public struct GoneValue { public int X; }
public class GoneAttribute : Attribute;
public class Open;
public class Shape;
#else
public sealed class Open;
public struct Shape;
#endif

public interface IGrows
{
    int Old();
#if !OLD
    int New();
#endif
}

public interface IGrowsKindly
{
#if !OLD
    int New() => 5;
#endif
}

public interface IShrinks
{
#if OLD
    int Old();
#endif
}

public abstract class Base
{
#if OLD
    public virtual int Removed() => 1;
#endif
}

public abstract class Demanding
{
#if !OLD
    public abstract int New();
#endif
}

public class Api<T>
{
#if OLD
    public static List<T>? Pick<U>(T first, U[] rest) => null;
    public static int Level;
#endif
}

public class Api
{
    public static int Stays() => 1;
#if OLD
    public class Nested;
    public class Inner { public static void Run(Inner other) { } public static int Level; }
    public Api(int size) { }
    public static int Level;
    public int Width;
    public static string Name = "";
    public static void Run() { }
    public static void Mix(bool a, char b, sbyte c, byte d, short e, ushort f, uint g, long h, ulong i, float j) { }
    public static unsafe object? Mix(ref double a, int* b, string[] c, int[,] d, nint e, nuint f, decimal g) => null;
    public Dictionary<string, int?>? Table(DayOfWeek day, Api other) => null;
#else
    public class Inner;
    public static int Name;
#endif
}
