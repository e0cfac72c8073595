// Only facts that every release of ICU agrees on. tests/runtime/linux/icu/cultures-test.py compares the rest with .NET.
// locale: de_DE.UTF-8
using System.Globalization;
using System.Text;

Console.WriteLine($"{CultureInfo.CurrentCulture} {decimal.Parse("12,50") * 100:F0} {1234.5:N2}");
Console.WriteLine($"{DateTime.Parse("03.04.2020"):yyyy-MM-dd} {new DateTime(2020, 4, 3):D}");
Console.WriteLine(string.Join(' ', new[] { "zebra", "Banana", "apple", "Äpfel" }.Order()));
var byNumber = StringComparer.Create(CultureInfo.CurrentCulture, CompareOptions.NumericOrdering);
Console.WriteLine(string.Join(' ', new[] { "a10", "a9", "a100" }.Order(byNumber)));
Console.WriteLine($"{"title".ToUpper()} {"title".ToUpper(new CultureInfo("tr-TR"))}");
Console.WriteLine($"{"e\u0301".Normalize().Length} {"é".Normalize(NormalizationForm.FormD).Length}");
Console.WriteLine(new IdnMapping().GetAscii("BÜCHER.example"));
Console.WriteLine(TimeZoneInfo.TryConvertIanaIdToWindowsId("Europe/Berlin", out string? id) ? id : "none");

// A call with a constant comparison is compiled apart from one with a variable, and must agree with it.
string text = "Cafe\u0301 caf\u00e9\r\n";
foreach (StringComparison comparison in Enum.GetValues<StringComparison>())
    Console.WriteLine($"{comparison} {text.IndexOf("café", comparison)} {text.LastIndexOf("CAF", comparison)}");
Console.Write($"{text.IndexOf("café", StringComparison.Ordinal)} ");
Console.WriteLine(text.LastIndexOf("CAF", StringComparison.Ordinal));
Console.WriteLine(text.AsSpan().LastIndexOf("CAF", StringComparison.OrdinalIgnoreCase));
try
{
    text.StartsWith(null!, StringComparison.Ordinal);
}
catch (ArgumentNullException error)
{
    Console.WriteLine(error.ParamName);
}
