// An attribute's value names a type of the framework through the assembly that forwards it.
// flags: --closed --strict
using System.Reflection;

var rule = typeof(Form).GetProperty("Day")!.GetCustomAttribute<RuleAttribute>()!;
Console.WriteLine($"{rule.Kind} {rule.Comparison} {rule.Anything}");

class RuleAttribute(Type kind) : Attribute
{
    public Type Kind => kind;
    public StringComparison Comparison { get; set; }
    public object? Anything { get; set; }
}

class Form
{
    [Rule(typeof(Stack<Uri>), Comparison = StringComparison.Ordinal, Anything = DayOfWeek.Friday)]
    public int Day { get; set; }
}
