// One static file with several jobs, so that it is built once. The first argument chooses one.
using System.Diagnostics;
using System.Globalization;
using System.IO.Compression;
using System.Linq.Expressions;
using System.Net;

switch (args[0])
{
    case "threads":
        Threads();
        break;
    case "system":
        await UseSystem();
        break;
    case "echo":
        Console.Write(args[1]);
        break;
    case "cultures":
        var german = new CultureInfo("de-DE");
        Console.WriteLine($"{1234.5.ToString("N2", german)} {string.Compare("ä", "b", german, CompareOptions.None)}");
        break;
    case "sqlite":
        Sqlite.Run();
        break;
    case "serve":
        await Web.Serve();
        break;
    case "fetch":
        await Web.Fetch(args[1]);
        break;
}

// Each thread needs far more stack than musl gives by itself, and moves references while others collect.
static void Threads()
{
    long total = 0;
    var threads = Enumerable.Range(0, 4).Select(_ => new Thread(() =>
    {
        var texts = new List<string>();
        for (int i = 0; i < 3000; i++)
            texts.Insert(0, new string('x', i % 100));
        GC.Collect();
        Interlocked.Add(ref total, Descend(2000) + texts.Sum(text => text.Length));
    })).ToList();
    threads.ForEach(thread => thread.Start());
    threads.ForEach(thread => thread.Join());
    Console.WriteLine($"{total} {Descend(2000)}");

    static int Descend(int depth)
    {
        System.Runtime.CompilerServices.RuntimeHelpers.EnsureSufficientExecutionStack();
        Span<byte> room = stackalloc byte[1024];
        room.Fill(1);
        return depth == 0 ? 0 : Descend(depth - 1) + room[depth % 1024];
    }
}

static async Task UseSystem()
{
    var start = new ProcessStartInfo("/alone", ["echo", "child"]) { RedirectStandardOutput = true };
    using var child = Process.Start(start)!;
    Console.WriteLine(await child.StandardOutput.ReadToEndAsync());
    await child.WaitForExitAsync();

    Directory.CreateDirectory("/etc");
    File.WriteAllText("/etc/hosts", "127.0.0.7 near.test\n");
    Console.WriteLine((await Dns.GetHostAddressesAsync("near.test"))[0]);
    Console.WriteLine(new System.ComponentModel.Win32Exception(98).Message);

    var packed = new MemoryStream();
    var packer = new GZipStream(new BrotliStream(packed, CompressionLevel.Fastest), CompressionLevel.Optimal);
    using (var writer = new StreamWriter(packer))
        writer.Write("packed twice");
    var halfway = new BrotliStream(new MemoryStream(packed.ToArray()), CompressionMode.Decompress);
    Console.WriteLine(new StreamReader(new GZipStream(halfway, CompressionMode.Decompress)).ReadToEnd());

    var number = Expression.Parameter(typeof(int));
    Console.WriteLine(Expression.Lambda<Func<int, int>>(Expression.Multiply(number, number), number).Compile()(12));
}
