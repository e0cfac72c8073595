// The pool holds the program's literals from the start.
static string Copy(string text) => new(text.AsSpan());

Console.WriteLine(ReferenceEquals(Copy("pear"), "pear"));
Console.WriteLine(ReferenceEquals(string.Intern(Copy("pear")), "pear"));
Console.WriteLine(ReferenceEquals(string.IsInterned(Copy("plum")), Fruit.Stored));
Console.WriteLine(ReferenceEquals(string.IsInterned(string.Empty), ""));

string made = Copy("pear") + Copy("plum");
Console.WriteLine(string.IsInterned(made) is null);
Console.WriteLine(ReferenceEquals(string.Intern(made), made));
GC.Collect();
Console.WriteLine(ReferenceEquals(string.Intern(Copy(made)), made));

static class Fruit
{
    public static readonly string Stored = "plum";
}
