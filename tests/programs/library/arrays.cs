// The members of Array that see the element type only at run time.
int[] numbers = [1, 2, 3, 4];
Array.Copy(numbers, 0, numbers, 1, 3);
Show(numbers);
Show(Copied(numbers, new double[4]));
Show(Copied(numbers, new object[4]));
Show(Copied(numbers, new uint[4]));
Show(Copied(numbers, new DayOfWeek[4]));
Show(Copied(new object?[] { 5, null }, new int?[2]));
Show(Copied(new object[] { "a", "b" }, new string[2]));
Fails(() => Copied(numbers, new short[4]));
Fails(() => Copied(numbers, new string[4]));
Fails(() => Copied(numbers, new int[2, 2]));
Fails(() => Copied(numbers, new int[3]));
Fails(() => Copied(new object[] { "a", 1 }, new string[2]));
Fails(() => Copied(new object[] { 1L }, new int[1]));
Fails(() => Array.Copy(numbers, -1, numbers, 0, 1));
Fails(() => Array.Copy(numbers, 3, numbers, 0, 2));
Fails(() => Array.Copy(null!, numbers, 1));
Fails(() => Array.ConstrainedCopy(numbers, 0, new long[4], 0, 4));
Array.Clear(numbers, 1, 2);
Show(numbers);
Fails(() => Array.Clear(numbers, 3, 2));

Array grid = Array.CreateInstance(typeof(long), [2, 3], [-1, 5]);
grid.SetValue(7, 0, 6);
Console.WriteLine($"{grid.GetType()} {grid.Rank} {grid.GetLength(1)} {grid.GetLowerBound(0)} {grid.GetUpperBound(1)}");
Show((Array)grid.Clone());
Fails(() => grid.GetValue(1, 5));
Fails(() => grid.GetValue(0));
Fails(() => grid.SetValue(1.5, 0, 5));
Fails(() => grid.SetValue("text", 0, 5));
Console.WriteLine(Array.CreateInstance(typeof(string), [1], [1]).GetType());
Fails(() => Array.CreateInstance(typeof(void), 1));
Fails(() => Array.CreateInstance(typeof(int), -1));

object[] covariant = new string[] { "x", "y", "z" };
Console.WriteLine(covariant[1..].GetType());
byte[] bytes = new byte[6];
Buffer.BlockCopy(new short[] { 0x0102, 0x0304 }, 1, bytes, 2, 3);
Show(bytes);
Console.WriteLine(Buffer.ByteLength(new double[2, 3]));
Fails(() => Buffer.ByteLength(covariant));

static Array Copied(Array from, Array to)
{
    Array.Copy(from, to, from.Length);
    return to;
}

static void Show(Array array)
{
    foreach (object? element in array)
        Console.Write($"{element ?? "null"} ");
    Console.WriteLine(array.GetType().Name);
}

static void Fails(Action action)
{
    try
    {
        action();
        Console.WriteLine("no exception");
    }
    catch (Exception e)
    {
        Console.WriteLine($"{e.GetType().Name}: {e.Message}");
    }
}
