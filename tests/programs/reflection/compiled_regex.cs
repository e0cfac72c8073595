// flags: --strict
// A regex that asks to be compiled runs in the library's interpreter, with the same results.
using System.Text.RegularExpressions;

const string log = "2024-03-09 WARN disk 91%\n2024-03-10 info café opened\n2024-13-40 ERROR (a(b)c) twice twice";

foreach (RegexOptions engine in new[] { RegexOptions.Compiled, RegexOptions.NonBacktracking })
{
    var line = new Regex(@"^(?<date>\d{4}-\d\d-\d\d) (?<level>warn|error) (.*)$", engine | RegexOptions.Multiline | RegexOptions.IgnoreCase);
    foreach (Match match in line.Matches(log))
        Console.WriteLine($"{engine}: {match.Groups["level"]} on {match.Groups["date"]} at {match.Index}");
}

Console.WriteLine(Regex.Replace(log, @"\b(\w+) \1\b", "$1", RegexOptions.Compiled));
Console.WriteLine(Regex.Match(log, @"\((?>[^()]+|(?<open>\()|(?<-open>\)))*(?(open)(?!))\)", RegexOptions.Compiled));
Console.WriteLine(Regex.Match(log, @"(?<=info )\p{L}+", RegexOptions.Compiled));
try
{
    _ = new Regex("(unclosed", RegexOptions.Compiled);
}
catch (RegexParseException error)
{
    Console.WriteLine($"{error.Error}: {error.Message}");
}
