// Ordinary uses of the class library. In a kernel they must draw no warning, and print what they print on .NET.
using System.Diagnostics;
using System.Globalization;
using System.Net;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.RegularExpressions;
using System.Xml;
using System.Xml.Linq;

static void Show(params object?[] values) => Console.WriteLine(string.Join(" | ", values));

Show(new Regex("a+", RegexOptions.IgnoreCase).IsMatch("A"), Regex.Replace("Été 12", @"(?i)é|\d", "_"));
Show(IPAddress.Parse("10.0.2.15"), IPAddress.Parse("fe80::1%nowhere"), IPNetwork.Parse("10.0.0.0/8"));
Show(IPEndPoint.Parse("[::1]:80").Serialize(), new IPEndPoint(0, 0).Create(IPEndPoint.Parse("1.2.3.4:5").Serialize()));
Show(new Uri(new Uri("http://bücher.example/a/b?q=1"), "../c d").AbsoluteUri, new Uri("http://bücher.example").IdnHost);
Show(WebUtility.HtmlEncode("<é>"), Uri.EscapeDataString("a b"), new Cookie("a", "b"));
Show(JsonNode.Parse("""{"a": [1, 2.5, "é"]}""")!.ToJsonString(), JsonDocument.Parse("[7]").RootElement[0].GetInt32());
Show(XDocument.Parse("<a b='1'><c>d</c></a>").Root!.Element("c"), XmlConvert.ToString(TimeSpan.FromHours(1.5)));
var document = new XmlDocument();
document.LoadXml("<a><b>1</b><b>2</b></a>");
Show(document.SelectSingleNode("/a/b[2]")!.OuterXml);
Show(Environment.ProcessId > 0, Environment.MachineName != "", Environment.UserName != "", Environment.SystemPageSize);
Show(Environment.OSVersion.Platform, RuntimeInformation.OSDescription != "", Environment.WorkingSet >= 0);
Show(Path.IsPathRooted(Environment.CurrentDirectory), Path.GetFullPath("/a/../b"), Path.GetRandomFileName().Length);
Show(Environment.GetFolderPath(Environment.SpecialFolder.UserProfile) != "", Environment.GetEnvironmentVariable("NO"));
Show(Environment.GetCommandLineArgs().Length, Environment.GetLogicalDrives().Contains("/"));
Show(Environment.CpuUsage.TotalTime >= TimeSpan.Zero);
Show(TimeZoneInfo.FindSystemTimeZoneById("UTC").BaseUtcOffset, TimeZoneInfo.TryFindSystemTimeZoneById("No/No", out _));
Show(DateTimeOffset.Parse("2020-02-29T12:00:00+01:00").UtcDateTime.ToString("R"), DateTime.Now.Year > 2000);
Show(Encoding.Latin1.GetString([0xe9]), Encoding.GetEncoding("utf-16").GetByteCount("ab"), "e\u0301".IsNormalized());
Show("İi".ToUpper(), string.Compare("a", "B", true), CultureInfo.CurrentCulture.TextInfo.ToTitleCase("one two"));
Show(new StringInfo("e\u0301a").LengthInTextElements, new IdnMapping().GetAscii("é.example"), 1234.5m.ToString("N2"));
Show(BigInteger.Pow(7, 40), Complex.Sqrt(-4), Guid.NewGuid().Version, Guid.CreateVersion7().Version);
Show(HashCode.Combine(1, "a") == HashCode.Combine(1, "a"), new Random(1).Next(100));
Show(new System.ComponentModel.Win32Exception(2).Message, Marshal.GetPInvokeErrorMessage(13));
Trace.WriteLine("to nowhere");
Trace.Assert(args.Length == 0);
Trace.Listeners.Add(new ConsoleTraceListener());
Trace.WriteLine("to the console");
using (var activity = new Activity("work").Start())
    Show(activity.OperationName, activity.Id!.Length);
