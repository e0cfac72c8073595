// Compares, searches, cases and normalises seeded random texts. The arguments are a seed, a count and some cultures.
using System.Globalization;
using System.Text;

var random = new Random(int.Parse(args[0]));
int count = int.Parse(args[1]);
string[] pieces =
[
    "a", "A", "b", "c", "h", "ch", "aa", "å", "ä", "a\u0308", "ae", "e", "é", "E\u0301", "\u0301", "i", "I", "ı",
    "İ", "ß", "ss", "ſ", "0", "1", "2", "10", "007", "٣", " ", "-", "_", "$", "+", "\\", "'", "\r", "\n", "\r\n",
    "\0", "\u00ad", "\u200d", "\u200b", "あ", "ア", "ｱ", "が", "ガ", "ｶﾞ", "ゝ", "ー", "ｰ", "ａ",
    "Ａ", "＄", "￥", "¥", "｡", "中", "한", "\u1112\u1161", "\u11ab", "ㄱ", "ﾡ", "क", "\u094d", "ष",
    "\u093e", "\u0600", "ก", "เ", "σ", "ς", "Σ", "я", "ǆ", "ﬁ", "👩", "👩\u200d💻", "🇩", "🇪",
    "𐐀", "𐐨", "\ud800", "\udc00", "\uffff",
];

// Each case draws on a few pieces, so that its texts have much in common.
foreach (string name in args[2..])
{
    CompareInfo order = CultureInfo.GetCultureInfo(name).CompareInfo;
    for (int bits = 0; bits <= 64; bits++)
    {
        var options = bits == 64 ? CompareOptions.StringSort : (CompareOptions)bits;
        for (int i = 0; i < count; i++)
        {
            int first = random.Next(pieces.Length - 4);
            string[] few = [.. pieces[first..(first + 4)], .. random.GetItems(pieces, 2)];
            string text = Draw(few, 6), part = Draw(few, 3);
            Console.WriteLine($"{name} {bits} {Escape(text)} {Escape(part)} {Relate(order, text, part, options)}");
        }
    }
    // The rules for width and kana name these characters one by one.
    string forms = string.Concat(Characters(0x3040, 0x3190).Concat(Characters(0xff00, 0xfff0)));
    for (int bits = 0; bits < 32; bits++)
        Console.WriteLine(Convert.ToHexString(order.GetSortKey(forms, (CompareOptions)bits).KeyData));
}

foreach (string name in new[] { "", "en-US", "tr-TR", "az" })
{
    TextInfo casing = CultureInfo.GetCultureInfo(name).TextInfo;
    foreach (string letter in Characters(0, 0x1f000))
    {
        if (casing.ToUpper(letter) != letter || casing.ToLower(letter) != letter)
            Console.WriteLine($"{name} {letter} {casing.ToUpper(letter)} {casing.ToLower(letter)}");
    }
    for (int i = 0; i < count; i++)
        Console.WriteLine(Escape(casing.ToTitleCase(Draw(pieces, 8))));
}
var byCase = Characters(0, 0x1f000).GroupBy(letter => letter, StringComparer.OrdinalIgnoreCase);
Console.WriteLine(string.Join(' ', byCase.Select(group => string.Concat(group)).Where(same => same.Length > 1)));

string[] labels =
    ["a", "B", ".", ".", "-", "--", "xn--", "xn--bcher-kva", "xn--fa-hia", "ü", "ß", "ς", "_", "。", "א"];
for (int i = 0; i < 40 * count; i++)
{
    string text = Draw(pieces, 5), host = Draw([.. labels, .. random.GetItems(pieces, 2)], 5);
    foreach (NormalizationForm form in Enum.GetValues<NormalizationForm>())
        Console.WriteLine(Try(() => $"{text.IsNormalized(form)} {text.Normalize(form)}"));
    var names = new IdnMapping { AllowUnassigned = i % 2 == 0, UseStd3AsciiRules = i % 3 == 0 };
    Console.WriteLine($"{Escape(host)} {Try(() => names.GetAscii(host))} {Try(() => names.GetUnicode(host))}");
    Console.WriteLine(Try(() => names.GetUnicode(names.GetAscii(host))));
}
Console.WriteLine(new string('\ufdfa', 1000).Normalize(NormalizationForm.FormKD).Length);

string Draw(string[] from, int most) => string.Concat(random.GetItems(from, random.Next(most + 1)));

static IEnumerable<string> Characters(int first, int end) =>
    Enumerable.Range(first, end - first).Where(Rune.IsValid).Select(char.ConvertFromUtf32);

static string Escape(string text) => string.Concat(text.Select(c => c is > ' ' and <= '~' ? $"{c}" : $"<{+c:x}>"));

static string Try(Func<string> get)
{
    try
    {
        return Escape(get());
    }
    catch (ArgumentException error)
    {
        return error.Message;
    }
}

static string Relate(CompareInfo order, string text, string part, CompareOptions options)
{
    string key = Convert.ToHexString(order.GetSortKey(text, options).KeyData);
    bool hashAlike = order.GetHashCode(text, options) == order.GetHashCode(part, options);
    string result = $"{order.Compare(text, part, options)} {key} {hashAlike}";
    // No search takes these.
    if ((options & (CompareOptions.NumericOrdering | CompareOptions.StringSort)) != 0)
        return result;
    return $"{result} {order.IndexOf(text, part, options, out int length)}+{length}" +
        $" {order.LastIndexOf(text, part, options, out length)}+{length} {order.LastIndexOf(text, part, options)}" +
        $" {order.IsPrefix(text, part, options, out length)}+{length} {order.IsPrefix(text, part, options)}" +
        $" {order.IsSuffix(text, part, options, out length)}+{length}";
}
