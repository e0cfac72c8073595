// Prints every character, and what it reads. An argument adds encodings, before or after its first line.
using System.Text;

if (args is ["early"])
    Encoding.RegisterProvider(CodePagesEncodingProvider.Instance);
Console.WriteLine("é€я😀");
if (args is ["late"])
    Encoding.RegisterProvider(CodePagesEncodingProvider.Instance);
Console.WriteLine(string.Join(' ', Console.ReadLine()!.Select(character => (int)character)));
Console.WriteLine($"{Console.InputEncoding.WebName} {Console.OutputEncoding.WebName} {Console.Out.Encoding.WebName}");
Console.Error.WriteLine("ü");
Console.Out.Write('\ud83d');
Console.Out.Write('\ude00');
foreach (char[] row in Enumerable.Range(0, 0x10000).Select(code => (char)code).Chunk(64))
    Console.WriteLine(row);
