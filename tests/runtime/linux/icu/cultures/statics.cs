// Each of these could be worked out when the program is built, if it did not depend on the culture.
using System.Globalization;

Console.WriteLine($"{Number.Text} {Negative.Text} {Parsed.Value == 1250} {Name.Text} {Member.Text}");
Console.WriteLine($"{string.Join(' ', Sorted.Words)} {Compared.Order} {Found.Index} {Capital.Text} {Folded.AreEqual}");

static class Number { public static readonly string Text = 1.5.ToString(); }
static class Negative { public static readonly string Text = (-1).ToString(); }
static class Parsed { public static readonly decimal Value = decimal.Parse("12,50"); }
static class Name { public static readonly string Text = CultureInfo.CurrentCulture.Name; }
static class Member { public static readonly string Text = ((DayOfWeek)(-1)).ToString(); }
static class Sorted { public static readonly SortedSet<string> Words = ["z", "ä", "B", "a"]; }
static class Compared { public static readonly int Order = StringComparer.InvariantCulture.Compare("a", "B"); }
static class Found { public static readonly int Index = "cafe\u0301".IndexOf("é"); }
static class Capital { public static readonly string Text = "ſ\u0264".ToUpperInvariant(); }
static class Folded { public static readonly bool AreEqual = StringComparer.OrdinalIgnoreCase.Equals("ɤ", "Ɤ"); }
