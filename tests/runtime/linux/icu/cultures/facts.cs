// Prints all that .NET knows of every Nth culture and time zone, and of some odd names. N is the argument.
using System.Globalization;
using System.Reflection;

int stride = int.Parse(args[0]);
var known = CultureInfo.GetCultures(CultureTypes.AllCultures).Select(culture => culture.Name).ToArray();
Console.WriteLine(string.Join(' ', known));
string[] chosen = ["", "ja-JP", "th-TH", "ar-SA", "he-IL", "fa-IR", "ko-KR", "zh-TW", "ccp-BD", "hi-IN", "de-CH", "nl"];
string[] odd =
[
    "de-DE_phoneb", "zh-CHS", "zh_CN", "xx-YY", "EN-us", "en-US-u-co-search", "es-ES_tradnl", "qps-ploc", "c",
    "de-x-mine", "und", "und-US", "iw", "no-NO-NY", "en-US-POSIX", "a/b", "é", "abcdefghijklm", "th-u-nu-thai",
    "en--US", "en-u-ca-hebrew", new('a', 90),
];
foreach (string name in known.Where((_, index) => index % stride == 0).Concat(chosen).Concat(odd))
{
    Console.WriteLine($"== {name} {Try(() => CultureInfo.GetCultureInfo(name, predefinedOnly: true))}");
    if (Try(() => new CultureInfo(name)) is not CultureInfo culture)
        continue;
    Dump(culture);
    Dump(culture.NumberFormat);
    Dump(culture.TextInfo);
    Console.WriteLine($"{culture.CompareInfo.Name} {culture.CompareInfo.Version.SortId}");
    if (Try(() => new RegionInfo(name)) is RegionInfo region)
        Dump(region);
    foreach (string format in new[] { "N", "C", "P", "E2", "G" })
    {
        string text = (-1234567.891m).ToString(format, culture);
        Console.WriteLine($"{text} {Try(() => decimal.Parse(text, NumberStyles.Any, culture))}");
    }
    foreach (Calendar calendar in culture.OptionalCalendars)
    {
        DateTimeFormatInfo dates = new CultureInfo(name).DateTimeFormat;
        dates.Calendar = calendar;
        Dump(dates);
        Console.WriteLine(Text(dates.GetAllDateTimePatterns()));
        foreach (int era in calendar.Eras)
            Console.WriteLine($"{Try(() => dates.GetEraName(era))} {Try(() => dates.GetAbbreviatedEraName(era))}");
        foreach (string format in new[] { "F", "g", "M", "Y" })
        {
            string text = new DateTime(2019, 5, 1, 15, 4, 5).ToString(format, dates);
            Console.WriteLine($"{text} {Try(() => DateTime.Parse(text, dates).ToString("MM-dd HH:mm"))}");
        }
    }
}

var japanese = new JapaneseCalendar();
foreach (int era in japanese.Eras)
{
    DateTime newYear = japanese.ToDateTime(2, 1, 1, 0, 0, 0, 0, era).AddYears(-1);
    var days = Enumerable.Range(0, 366).Select(day => newYear.AddDays(day));
    Console.WriteLine($"era {era} from {days.First(day => era.Equals(Try(() => japanese.GetEra(day)))):O}");
}

var zones = TimeZoneInfo.GetSystemTimeZones(skipSorting: true).Select(zone => zone.Id).Order(StringComparer.Ordinal);
string[] more = ["America/Phoenix", "Africa/Abidjan", "UTC", "Etc/GMT+5", "W. Europe Standard Time", "Nowhere"];
foreach (string id in zones.Where((_, index) => index % stride == 0).Concat(more))
{
    if (TimeZoneInfo.TryFindSystemTimeZoneById(id, out TimeZoneInfo? zone))
        Console.WriteLine($"{zone.Id}|{zone.DisplayName}|{zone.StandardName}|{zone.DaylightName}|{zone.HasIanaId}");
    TimeZoneInfo.TryConvertIanaIdToWindowsId(id, out string? windows);
    TimeZoneInfo.TryConvertWindowsIdToIanaId(windows ?? id, out string? usual);
    TimeZoneInfo.TryConvertWindowsIdToIanaId(windows ?? id, "ch", out string? swiss);
    Console.WriteLine($"{id}|{windows}|{usual}|{swiss}");
}

static object? Try(Func<object?> get)
{
    try
    {
        return get();
    }
    catch (Exception error)
    {
        return (error as TargetInvocationException)?.InnerException?.Message ?? error.Message;
    }
}

static string Text(object? value) =>
    value is Array items ? string.Join('|', items.Cast<object>()) : value?.ToString() ?? "null";

static void Dump<T>(T value)
{
    var properties = typeof(T).GetProperties(BindingFlags.Public | BindingFlags.Instance);
    foreach (PropertyInfo property in properties.OrderBy(property => property.Name, StringComparer.Ordinal))
        Console.WriteLine($"{property.Name}: {Text(Try(() => property.GetValue(value)))}");
}
