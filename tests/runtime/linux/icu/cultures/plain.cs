// Under the C locale, none of this needs ICU.
Console.WriteLine("hello");
var sizes = new Dictionary<string, int>(StringComparer.OrdinalIgnoreCase) { ["Two"] = 2 };
Console.WriteLine($"{-1234.5:N2} {decimal.Parse("12.5")} {new DateTime(2020, 1, 2):D} {"title".ToUpper()} " +
    $"{"title".StartsWith("ti")} {sizes["TWO"]} {"Ab".ToUpperInvariant().Normalize() == "AB"}");
