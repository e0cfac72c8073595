// Calls the service, and prints the answers without what differs from run to run.
using System.IO.Compression;
using System.Net;
using System.Net.WebSockets;
using System.Runtime.InteropServices;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using System.Text.RegularExpressions;

class Client(X509Certificate2 certificate, string plain, string secure)
{
    const int SigTerm = 15;
    const string EndOfRecord = "\x1e";

    readonly HttpClient http = new(new SocketsHttpHandler
    {
        UseProxy = false,
        AllowAutoRedirect = false,
        SslOptions = { RemoteCertificateValidationCallback = (_, shown, _, _) => certificate.Equals(shown) },
    }) { DefaultRequestVersion = HttpVersion.Version20 };

    [DllImport("libc")]
    static extern int kill(int process, int signal);

    public async Task Run()
    {
        await Show(http.GetAsync(plain + "/desk"));
        foreach (string path in "/desk /sums/1?more=2&more=3&day=Friday /sums/1?more=x /count /fail".Split())
            await Get(path);
        await Post("/double", JsonContent.Create(new Ticket(4, "é")));
        await Post("/upload", new MultipartFormDataContent
        {
            { new ByteArrayContent(new byte[100_000]), "file", "zeros" },
            { new StringContent("3"), "copies" },
        });

        await Post("/tickets", JsonContent.Create(new Ticket(1, "Door sticks")));
        await Post("/tickets", JsonContent.Create(new Ticket(2, "The printer jams")));
        string token = Regex.Match(await Get("/report"), "value=\"(Cf.*?)\"").Groups[1].Value;
        foreach (var (title, proof) in new[] { ("Forged", "x"), ("", token), ("<Lamp>", token) })
            await Post("/report", new FormUrlEncodedContent(
                [new("Ticket.Title", title), new("__RequestVerificationToken", proof)]));
        foreach (string path in "/report /tickets/2 /tickets/3 /tickets /badge".Split()) await Get(path);
        foreach (string path in "/secret /enter/Al/guest /secret /enter/Bo/staff /secret".Split()) await Get(path);

        await GetFiles();
        await Echo(plain, HttpVersion.Version11);
        await Echo(secure, HttpVersion.Version20);
        await Chat();

        using var last = await http.GetAsync(secure + "/last", HttpCompletionOption.ResponseHeadersRead);
        Console.WriteLine(kill(Environment.ProcessId, SigTerm));
        Console.WriteLine(await last.Content.ReadAsStringAsync());
        http.Dispose();
    }

    Task<string> Get(string path) => Show(http.GetAsync(secure + path));

    Task<string> Post(string path, HttpContent content) => Show(http.PostAsync(secure + path, content));

    async Task<string> Show(Task<HttpResponseMessage> call)
    {
        using var answer = await call;
        string text = await answer.Content.ReadAsStringAsync();
        string line = $"{answer.RequestMessage?.RequestUri} {(int)answer.StatusCode} {answer.Headers.Location} {text}";
        Console.WriteLine(Regex.Replace(line.Replace(plain, "").Replace(secure, ""), @"CfDJ[\w-]+", "TOKEN").Trim());
        return text;
    }

    async Task GetFiles()
    {
        await Get("/files/robots.txt");
        var request = new HttpRequestMessage(HttpMethod.Get, plain + "/css/site.css");
        request.Headers.Add("Accept-Encoding", "gzip");
        using var answer = await http.SendAsync(request);
        var unpacked = new GZipStream(await answer.Content.ReadAsStreamAsync(), CompressionMode.Decompress);
        Console.WriteLine($"{answer.Content.Headers.ContentType} {new StreamReader(unpacked).ReadLine()}");
        await Show(http.SendAsync(new(HttpMethod.Get, plain + "/css/site.css") { Headers = { Range = new(5, 9) } }));
    }

    async Task<ClientWebSocket> Connect(string url, Version version)
    {
        var socket = new ClientWebSocket { Options = { HttpVersion = version } };
        await socket.ConnectAsync(new Uri(url.Replace("http", "ws")), http, default);
        return socket;
    }

    async Task Echo(string root, Version version)
    {
        using var socket = await Connect(root + "/echo", version);
        await Send(socket, "hello");
        Console.WriteLine(await Receive(socket));
        await socket.CloseAsync(WebSocketCloseStatus.NormalClosure, null, default);
        Console.WriteLine(socket.CloseStatusDescription);
    }

    // SignalR's own client is a package, so this speaks its protocol.
    async Task Chat()
    {
        using var socket = await Connect(secure + "/chat", HttpVersion.Version11);
        foreach (var (message, last) in new[]
        {
            ("""{"protocol":"json","version":1}""", "{}"),
            ("""{"type":1,"invocationId":"a","target":"Say","arguments":[{"id":7,"title":"Hi"}]}""", "\"type\":3"),
            ("""{"type":4,"invocationId":"b","target":"Count","arguments":[2]}""", "\"type\":3"),
        })
        {
            await Send(socket, message + EndOfRecord);
            string heard = "";
            while (!heard.Contains(last)) heard += await Receive(socket);
            Console.WriteLine(heard.Replace(EndOfRecord, "").Replace("""{"type":6}""", "")); // Without pings.
        }
        await socket.CloseAsync(WebSocketCloseStatus.NormalClosure, null, default);
    }

    public static Task Send(WebSocket socket, string text) =>
        socket.SendAsync(Encoding.UTF8.GetBytes(text), WebSocketMessageType.Text, true, CancellationToken.None);

    public static async Task<string> Receive(WebSocket socket)
    {
        var bytes = new byte[4096];
        return Encoding.UTF8.GetString(bytes, 0, (await socket.ReceiveAsync(bytes, CancellationToken.None)).Count);
    }
}
