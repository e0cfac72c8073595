// The binder of `dynamic` runs in the interpreter of expression trees.
using System.Dynamic;

dynamic bag = new ExpandoObject();
bag.Name = "tea";
bag.Count = 3;
bag.Double = (Func<int, int>)(n => n * 2);
Console.WriteLine($"{bag.Name.Length + bag.Count * 1.5} {bag.Double(4)} {bag.Name.ToUpper()}");
foreach (dynamic shape in new object[] { new Square(2), new Circle(1), 7 })
    Console.WriteLine(Shapes.Describe(shape));
dynamic list = new List<int> { 1, 2 };
list.Add(3);
list[0] += 10;
int first = list[0];
Console.WriteLine($"{first} {list.Count}");
try
{
    ((dynamic)new Square(1)).Roll();
}
catch (Microsoft.CSharp.RuntimeBinder.RuntimeBinderException error)
{
    Console.WriteLine(error.Message);
}

record Square(int Side);
record Circle(double Radius);

static class Shapes
{
    public static string Describe(Square square) => "square " + square.Side;
    public static string Describe(Circle circle) => "circle " + circle.Radius;
    public static string Describe<T>(T other) => "other " + typeof(T);
}
