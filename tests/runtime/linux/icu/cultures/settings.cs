// Shows which cultures a program has. An argument makes it turn them off by itself first, or name ICU's file.
using System.Globalization;
using System.Runtime.CompilerServices;

if (args is ["switch"])
    AppContext.SetSwitch("System.Globalization.Invariant", true);
if (args is ["variable"])
    Environment.SetEnvironmentVariable("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
Show();
if (args is ["library"])
    Console.WriteLine(File.ReadLines("/proc/self/maps").First(line => line.Contains("libicuuc")).Split(' ')[^1]);

[MethodImpl(MethodImplOptions.NoInlining)]
static void Show()
{
    CultureInfo culture = CultureInfo.CurrentCulture;
    Console.WriteLine($"[{culture}] {-1.5} {string.Join(' ', new[] { "b", "Z", "ä" }.Order())} {"i".ToUpper()}");
    Console.WriteLine($"[{CultureInfo.CurrentUICulture}] {culture.IsReadOnly} {culture.UseUserOverride}");
    Console.WriteLine($"{ReferenceEquals(culture, CultureInfo.InvariantCulture)} {culture.CompareInfo.Name}");
    Console.WriteLine($"{(DayOfWeek)(-3)} {((Enum)(DayOfWeek)(-3)).ToString()} {new DateTime(2020, 1, 2):D}");
    Console.WriteLine(-7);
    Console.WriteLine(-7.5);
    Console.WriteLine(new ArgumentOutOfRangeException("n", -2.5, "wrong").Message);
    foreach (string name in new[] { "fr-FR", "xx-YY" })
    {
        try
        {
            Console.WriteLine(1234.5.ToString("N", new CultureInfo(name)));
        }
        catch (CultureNotFoundException error)
        {
            Console.WriteLine(error.Message);
        }
    }
}
