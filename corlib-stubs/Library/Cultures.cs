// The class library's cultures are real, over runtime/linux/icu. The replacements here leave them out of a program that
// is built without them, put off loading ICU until it is needed, and keep a program that only formats numbers small.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Pencil;

static unsafe class Cultures
{
    /// <summary>A constant: whether the program is built for invariant globalization.</summary>
    public static extern bool AreLeftOut { get; }

    /// <summary>
    /// A constant: whether cultures are left out by --invariant or for a kernel. No environment variable overrules
    /// those.
    /// </summary>
    public static extern bool AreUnwanted { get; }

    /// <summary>A constant for GetFormat alone: whether the program can have typeof(DateTimeFormatInfo).</summary>
    public static extern bool MayAskForDateFormats { get; }

    /// <summary>The one setting that is still read at run time when cultures are left out.</summary>
    public static class WhenLeftOut
    {
        public static readonly bool PredefinedOnly = ConfigHelper.GetBooleanConfig(
            "System.Globalization.PredefinedCulturesOnly",
            "DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY", otherwise: true);
    }

    /// <summary>Ends the program if a variable asks for cultures. On .NET that overrules the settings.</summary>
    [Import("pencil_refuse_cultures")]
    public static extern void RefuseIfAskedFor();

    /// <summary>Whether the user has a locale other than C. A static file that has no ICU can ask this too.</summary>
    [Import("pencil_has_locale")]
    public static extern bool HasLocale();

    [Import("pencil_new_sort_handle")]
    public static extern IcuResult NewSortHandle(byte* culture, nint* handle);

    [DllImport("pencil", EntryPoint = "GlobalizationNative_GetSortHandle")]
    public static extern IcuResult OpenSortHandle(byte* culture, nint* handle);

    [Import("pencil_choose_icu")]
    public static extern void ChooseIcu(char* setting);

    [DllImport("pencil", EntryPoint = "pencil_list_calendar_texts")]
    public static extern int ListCalendarTexts(
        char* culture, CalendarId calendar, CalendarFact fact, char* list, int capacity);

    /// <summary>Whether the text is this word of small ASCII letters, in any case.</summary>
    public static bool Spells(ReadOnlySpan<char> text, string word)
    {
        bool isSame = text.Length == word.Length;
        for (int i = 0; isSame && i < word.Length; i++)
            isSame = (text[i] | 0x20) == word[i];
        return isSame;
    }

    /// <summary>Takes the text before the next end mark off the front of the list.</summary>
    public static string TakeText(ref char* list, char end)
    {
        char* start = list;
        while (*list++ != end) { }
        return new string(new ReadOnlySpan<char>(start, (int)(list - start) - 1));
    }
}

[Alias("System.AppContextConfigHelper")]
static class ConfigHelper
{
    public static extern bool GetBooleanConfig(string switchName, string variable, bool otherwise);
}

[Alias("System.Globalization.GlobalizationMode")]
static unsafe class GlobalizationMode
{
    public static bool Invariant { [Replace] get => Cultures.AreLeftOut || GlobalizationSettings.Invariant; }

    public static bool InvariantNoLoad { [Replace] get => Invariant; }

    public static bool PredefinedCulturesOnly
    {
        [Replace]
        get => Cultures.AreLeftOut ? Cultures.WhenLeftOut.PredefinedOnly : GlobalizationSettings.PredefinedCulturesOnly;
    }

    // The runtime loads ICU at its first call.
    [Replace]
    static int LoadICU() => 1;

    [Replace]
    static void LoadAppLocalIcu(string setting)
    {
        fixed (char* characters = setting)
            Cultures.ChooseIcu(characters);
    }
}

[Alias("System.Globalization.GlobalizationMode+Settings")]
static class GlobalizationSettings
{
    public static extern bool Invariant { get; }
    public static extern bool PredefinedCulturesOnly { get; }
}

[Alias("System.Globalization.CultureInfo")]
sealed class CultureInfoAlias
{
    string _name = null!;
    CompareInfo? _compareInfo;

    extern CultureInfoAlias(CultureData data, bool isReadOnly);

    // A culture that takes the user's settings shares the CompareInfo of the cached culture of its name. When cultures
    // are left out it makes its own, or the cache would be compiled for this alone.
    CompareInfo CompareInfo
    {
        [Replace]
        get => _compareInfo ??= !Cultures.AreLeftOut && Unsafe.As<CultureInfo>(this).UseUserOverride
            ? CultureInfo.GetCultureInfo(_name).CompareInfo
            : Unsafe.As<CompareInfo>(new CompareInfoAlias(Unsafe.As<CultureInfo>(this)));
    }

    // Whatever formats a number calls this, and should not get the calendars with it.
    [Replace]
    object? GetFormat(Type? type)
    {
        var culture = Unsafe.As<CultureInfo>(this);
        if (type == typeof(NumberFormatInfo))
            return culture.NumberFormat;
        return Cultures.MayAskForDateFormats && type == typeof(DateTimeFormatInfo) ? culture.DateTimeFormat : null;
    }

    // The real one goes through the cache of cultures and catches an exception, which bring in all of formatting.
    [Replace]
    static CultureInfo GetUserDefaultCulture()
    {
        string name = "";
        if (GlobalizationMode.Invariant || Cultures.HasLocale() && !CultureData.GetDefaultLocaleName(out name))
            return CultureInfo.InvariantCulture;
        if (name is "" or "und")
            return Unsafe.As<CultureInfo>(new CultureInfoAlias(CultureData.Invariant, isReadOnly: true));
        bool isAllowed = !GlobalizationMode.PredefinedCulturesOnly || CultureData.IcuIsEnsurePredefinedLocaleName(name);
        return isAllowed && CultureData.CreateCultureData(name, usesOverrides: true) is { } data
            ? Unsafe.As<CultureInfo>(new CultureInfoAlias(data, isReadOnly: true))
            : CultureInfo.InvariantCulture;
    }
}

[Alias("Interop+Globalization")]
static unsafe class IcuCalls
{
    [Replace]
    static IcuResult GetSortHandle(string culture, out nint handle)
    {
        // The name of a culture is ASCII.
        var name = new byte[culture.Length + 1];
        for (int i = 0; i < culture.Length; i++)
            name[i] = (byte)culture[i];
        fixed (byte* text = name)
        fixed (nint* result = &handle)
            return culture.Length == 0 ? Cultures.NewSortHandle(text, result) : Cultures.OpenSortHandle(text, result);
    }
}

[Alias("Interop+Globalization+ResultCode")]
enum IcuResult;

[Alias("System.Globalization.CompareInfo")]
sealed class CompareInfoAlias
{
    public extern CompareInfoAlias(CultureInfo culture);
}

// Boolean settings are parsed with these, and the real ones bring in every way to compare strings.
[Alias("System.Boolean")]
struct BooleanAlias
{
    [Replace]
    static bool IsTrueStringIgnoreCase(ReadOnlySpan<char> text) => Cultures.Spells(text, "true");

    [Replace]
    static bool IsFalseStringIgnoreCase(ReadOnlySpan<char> text) => Cultures.Spells(text, "false");
}

[Alias("System.Globalization.CultureData")]
sealed unsafe class CultureData
{
    [Named("<Invariant>k__BackingField")]
    static CultureData? invariant;

    // Every use of a culture starts here.
    public static CultureData Invariant
    {
        [Replace]
        get
        {
            if (invariant is null && Cultures.AreLeftOut && !Cultures.AreUnwanted)
                Cultures.RefuseIfAskedFor();
            return invariant ??= CreateCultureWithInvariantData();
        }
    }

    public static extern bool GetDefaultLocaleName(out string name);

    public static extern bool IcuIsEnsurePredefinedLocaleName(string name);

    public static extern CultureData? CreateCultureData(string name, bool usesOverrides);

    static extern CultureData CreateCultureWithInvariantData();

    extern string GetLocaleInfoCoreUserOverride(LocaleText fact);

    // The real one calls a StartsWith that can collate. The runtime gives ten digits, each followed by U+FFFF, or none.
    [Replace]
    string[] GetNativeDigits()
    {
        string list = GetLocaleInfoCoreUserOverride(LocaleText.Digits);
        if (list.Length == 0)
            return NumberFormatAlias.s_asciiDigits;
        var digits = new string[10];
        fixed (char* first = list)
        {
            char* rest = first;
            for (int i = 0; i < digits.Length; i++)
                digits[i] = Cultures.TakeText(ref rest, '\uFFFF');
        }
        return digits;
    }
}

[Alias("System.Globalization.CultureData+LocaleStringData")]
enum LocaleText : uint
{
    Digits = 0x13,
}

[Alias("System.Globalization.NumberFormatInfo")]
static class NumberFormatAlias
{
    public static string[] s_asciiDigits = null!;
}

[Alias("System.Globalization.TextInfo")]
sealed class TextInfoAlias
{
    string _textInfoName = null!;
    Tristate _isAsciiCasingSameAsInvariant;

    // The real one asks ICU even about the invariant culture, which is the current one under LANG=C.
    [Replace]
    void PopulateIsAsciiCasingSameAsInvariant()
    {
        const string Small = "abcdefghijklmnopqrstuvwxyz", Capital = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
        bool isSame = _textInfoName.Length == 0 ||
            CultureInfo.GetCultureInfo(_textInfoName).CompareInfo
                .Compare(Small, Capital, CompareOptions.IgnoreCase) == 0;
        _isAsciiCasingSameAsInvariant = isSame ? Tristate.True : Tristate.False;
    }
}

[Alias("System.Globalization.TextInfo+Tristate")]
enum Tristate : byte
{
    False = 1,
    True = 2,
}

#pragma warning disable CS8500 // The class library passes a pointer to a struct on its stack, which holds a reference.

[Alias("System.Globalization.CalendarData")]
static unsafe class CalendarData
{
    // The real one has native code call back, which would make every program one with threads.
    [Replace]
    static bool EnumCalendarInfo(string culture, CalendarId calendar, CalendarFact fact, CalendarTexts* texts)
    {
        for (var list = new char[256]; ;)
        {
            fixed (char* name = culture, first = list)
            {
                int length = Cultures.ListCalendarTexts(name, calendar, fact, first, list.Length);
                if (length > list.Length)
                {
                    list = new char[length];
                    continue;
                }
                for (char* rest = first; rest < first + length;)
                {
                    string text = Cultures.TakeText(ref rest, '\0');
                    if (!texts->DisallowDuplicates || !texts->Results.Contains(text))
                        texts->Results.Add(text);
                }
                return length >= 0;
            }
        }
    }
}

[Alias("System.Globalization.CalendarData+IcuEnumCalendarsData")]
struct CalendarTexts
{
    public List<string> Results;
    public bool DisallowDuplicates;
}

[Alias("System.Globalization.CalendarId")]
enum CalendarId : ushort;

[Alias("System.Globalization.CalendarDataType")]
enum CalendarFact;
