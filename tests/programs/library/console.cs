// The standard streams: text in every form, surrogates, and redirection.
using System.Text;

Console.WriteLine("plain");
Console.Write("no end, ");
Console.Write((string?)null);
Console.WriteLine((string?)null);
Console.WriteLine();
Console.WriteLine("\u007f \u0080 \u07ff \u0800 \uffff \U00010000 \U0010ffff");
Console.WriteLine("lone \ud83d high, lone \ude00 low, two \ud83d\ud83d\ude00 high, last \ud83d");
Console.Write("split \ud83d");
Console.Write('\ude00');
Console.Write('\ud83d');
Console.Out.Flush();
Console.WriteLine('\ude00');
Console.WriteLine(new string('a', 4090) + "\u20ac\U0001f600\u20ac\U0001f600");

Console.WriteLine(true);
Console.WriteLine(-12);
Console.WriteLine(long.MinValue);
Console.WriteLine(2.5);
Console.WriteLine(2.50m);
Console.WriteLine((object?)null);
Console.WriteLine(['a', 'b', 'c'], 1, 2);
Console.WriteLine("span".AsSpan(1));
Console.WriteLine("{0,4}|{1:x}", 7, 255);
Console.Out.WriteLine(new StringBuilder("built"));
Fails(() => Console.Write(['a'], 1, 1));
Fails(() => Console.Write(['a'], -1, 1));
Fails(() => Console.Write((char[])null!, 0, 0));

Console.Out.NewLine = "<end>\n";
Console.WriteLine("own line end");
Console.WriteLine();
Console.Out.NewLine = null;

TextWriter original = Console.Out;
var captured = new StringWriter();
Console.SetOut(captured);
Console.WriteLine("captured");
Console.SetOut(original);
Console.Write(captured.ToString().ToUpperInvariant());
Console.WriteLine(Console.Out == original);
original.Dispose();
Console.WriteLine("still open");

Console.WriteLine($"{Console.IsInputRedirected} {Console.IsOutputRedirected}");
Console.WriteLine($"{Console.InputEncoding.WebName} {Console.Out.Encoding.WebName} {Console.OutputEncoding.Preamble.Length}");

Console.WriteLine((char)Console.Read());
Console.WriteLine((char)Console.In.Peek());
Console.WriteLine(Console.ReadLine());
Console.WriteLine(Console.ReadLine());
Console.WriteLine(Console.In.ReadToEnd());
Console.WriteLine(Console.ReadLine() is null);
Console.SetIn(new StringReader("replaced\n"));
Console.WriteLine(Console.ReadLine());

Stream output = Console.OpenStandardOutput();
output.Write("bytes"u8);
output.WriteByte((byte)'\n');
Console.WriteLine($"{output.CanRead} {output.CanWrite} {output.CanSeek}");
Fails(() => output.Seek(0, SeekOrigin.Begin));
Fails(() => _ = output.Read(new byte[1], 0, 1));
Fails(() => Console.OpenStandardInput().Write([1], 0, 1));
Fails(() => Console.OpenStandardInput().WriteByte(1));
output.Dispose();
Fails(output.Flush);
Fails(() => output.Write([1], 0, 1));
Fails(() => output.WriteByte(1));

Fails(() => Console.OutputEncoding = null!);

static void Fails(Action action)
{
    try
    {
        action();
        Console.WriteLine("no exception");
    }
    catch (Exception e)
    {
        Console.WriteLine($"{e.GetType().Name}: {e.Message}");
    }
}
