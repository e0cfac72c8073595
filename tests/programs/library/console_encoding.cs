// Setting an encoding affects what is printed next, unless the program has replaced the writer.
using System.Text;

Console.WriteLine("caf\u00e9");
Console.OutputEncoding = Encoding.ASCII;
Console.WriteLine($"caf\u00e9 {Console.Out.Encoding.WebName} {Console.Error.Encoding.WebName}");
Console.OutputEncoding = Encoding.UTF8;
Console.WriteLine("caf\u00e9, with no byte order mark");
Console.SetOut(Console.Out);
Console.OutputEncoding = Encoding.ASCII;
Console.WriteLine("caf\u00e9");
