// HttpClient against servers in this program: one plain, and one with TLS whose certificates are made here.
using System.Formats.Asn1;
using System.Net;
using System.Net.Http;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Authentication;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;

Environment.SetEnvironmentVariable("HOME", Environment.CurrentDirectory); // Revocation lists are cached there.
Environment.SetEnvironmentVariable("no_proxy", "localhost,127.0.0.1");
HashAlgorithmName sha256 = HashAlgorithmName.SHA256;
DateTimeOffset now = DateTimeOffset.UtcNow;
using ECDsa rootKey = ECDsa.Create(ECCurve.NamedCurves.nistP256), key = ECDsa.Create(ECCurve.NamedCurves.nistP256);
var request = new CertificateRequest("CN=Test root, O=Tests", rootKey, sha256) { CertificateExtensions = { new X509BasicConstraintsExtension(true, false, 0, true) } };
using X509Certificate2 root = request.CreateSelfSigned(now.AddDays(-9), now.AddDays(9));
var revoked = new CertificateRevocationListBuilder();
revoked.AddEntry([3]);
byte[] answer = [];
string plain = "http://127.0.0.1:" + Serve(null);

using var client = new HttpClient();
Console.WriteLine(await client.GetStringAsync(plain + "/moved"));
using (HttpResponseMessage denied = await client.PostAsync(plain + "/private", null))
    Console.WriteLine($"{denied.StatusCode} {denied.Headers.WwwAuthenticate}");

X509Certificate2 good = X509CertificateLoader.LoadPkcs12(Issue(1).Export(X509ContentType.Pkcs12, "word"), "word");
Console.WriteLine($"{good.Subject}; {good.GetNameInfo(X509NameType.SimpleName, true)}; " +
    $"{good.GetNameInfo(X509NameType.DnsName, false)}; " +
    $"{good.SerialNumber} {good.HasPrivateKey} {good.Extensions[0].Format(false)}");
int port = Serve(good);
await Fetch("127.0.0.1", port, new());
await Fetch("127.0.0.1", port, new() { CertificateChainPolicy = Trust() });
await Fetch("localhost", port, new() { CertificateChainPolicy = Trust(), EnabledSslProtocols = SslProtocols.Tls12, ClientCertificates = [good], AllowRsaPkcs1Padding = false });
await Fetch("127.0.0.1", Serve(Issue(2, hasNames: false)), new() { CertificateChainPolicy = Trust() });

X509Extension list = CertificateRevocationListBuilder.BuildCrlDistributionPointExtension([plain + "/list"]);
X509Extension responder = new X509AuthorityInformationAccessExtension([plain + "/status"], null);
byte[] forged = [.. good.RawData];
forged[^1] ^= 1;
Judge("expired", Issue(2, days: -1), X509RevocationMode.NoCheck);
Judge("forged", X509CertificateLoader.LoadCertificate(forged), X509RevocationMode.NoCheck);
Judge("not listed", Issue(2, list));
Judge("listed", Issue(3, list));
foreach ((string name, bool isRevoked, ECDsa signer) in new[] { ("vouched for", false, rootKey), ("withdrawn", true, rootKey), ("vouched for by a stranger", false, key) })
{
    byte serial = (byte)name.Length;
    answer = Status(serial, isRevoked, signer);
    Directory.Delete(".dotnet", recursive: true);
    Judge(name, Issue(serial, responder));
}

X509Certificate2 Issue(byte serial, X509Extension? extension = null, int days = 1, bool hasNames = true)
{
    var names = new SubjectAlternativeNameBuilder();
    names.AddDnsName(hasNames ? "localhost" : "other.test");
    names.AddIpAddress(hasNames ? IPAddress.Loopback : IPAddress.IPv6Loopback);
    var request = new CertificateRequest("CN=Server", key, sha256) { CertificateExtensions = { extension ?? names.Build() } };
    return request.Create(root, now.AddDays(-2), now.AddDays(days), [serial]).CopyWithPrivateKey(key);
}

X509ChainPolicy Trust(X509RevocationMode mode = X509RevocationMode.NoCheck) =>
    new() { TrustMode = X509ChainTrustMode.CustomRootTrust, CustomTrustStore = { root }, RevocationMode = mode };

void Judge(string name, X509Certificate2 certificate, X509RevocationMode mode = X509RevocationMode.Online)
{
    using var chain = new X509Chain { ChainPolicy = Trust(mode) };
    Console.WriteLine($"{name}: {chain.Build(certificate)} {chain.ChainElements.Count} {string.Join(',', chain.ChainStatus.Select(each => each.Status))}");
}

static async Task Fetch(string host, int port, SslClientAuthenticationOptions options)
{
    using var client = new HttpClient(new SocketsHttpHandler { SslOptions = options });
    try
    {
        for (int i = 0; i < 2; i++)
            Console.WriteLine(await client.GetStringAsync($"https://{host}:{port}/"));
    }
    catch (HttpRequestException e)
    {
        Console.WriteLine(e.InnerException!.Message);
    }
}

int Serve(X509Certificate2? certificate)
{
    var listener = new TcpListener(IPAddress.Loopback, 0);
    listener.Start();
    Task.Run(async () =>
    {
        while (true)
            _ = Reply((await listener.AcceptTcpClientAsync()).GetStream(), certificate);
    });
    return ((IPEndPoint)listener.LocalEndpoint).Port;
}

async Task Reply(Stream stream, X509Certificate2? certificate)
{
    string greeting = "plain";
    if (certificate is not null)
    {
        var secure = new SslStream(stream, false, (_, _, _, _) => true);
        await secure.AuthenticateAsServerAsync(certificate, clientCertificateRequired: true, checkCertificateRevocation: false);
        (stream, greeting) = (secure, $"{secure.SslProtocol} {secure.NegotiatedCipherSuite} '{secure.TargetHostName}' '{secure.RemoteCertificate?.Subject}'");
    }
    using var reader = new StreamReader(stream);
    string path = (await reader.ReadLineAsync())!.Split(' ', '/')[2];
    while (await reader.ReadLineAsync() is { Length: > 0 }) { }
    string status = path switch { "moved" => "302 Found\r\nLocation: /", "private" => "401 No\r\nWWW-Authenticate: Negotiate", _ => "200 OK" };
    byte[] body = path switch { "list" => revoked.Build(root, 1, now.AddDays(1), sha256, null, now.AddDays(-1)), "status" => answer, _ => Encoding.UTF8.GetBytes(greeting) };
    await stream.WriteAsync((byte[])[.. Encoding.UTF8.GetBytes($"HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {body.Length}\r\n\r\n"), .. body]);
}

// An OCSP response, by RFC 6960.
byte[] Status(byte serial, bool isRevoked, ECDsa signer)
{
    static byte[] Der(byte tag, params byte[][] parts)
    {
        var writer = new AsnWriter(AsnEncodingRules.DER);
        writer.WriteOctetString([.. parts.SelectMany(part => part)]);
        return [tag, .. writer.Encode()[1..]];
    }
    static byte[] Name(string hex) => Der(6, Convert.FromHexString(hex));
    byte[] Time(int days) => Der(0x18, Encoding.ASCII.GetBytes(now.AddDays(days).ToString("yyyyMMddHHmmss'Z'")));

    byte[] id = Der(0x30, Der(0x30, Name("2B0E03021A"), Der(5)), Der(4, SHA1.HashData(root.SubjectName.RawData)), Der(4, SHA1.HashData(root.GetPublicKey())), Der(2, [serial]));
    byte[] signed = Der(0x30, Der(0xA1, root.SubjectName.RawData), Time(0), Der(0x30, Der(0x30, id, isRevoked ? Der(0xA1, Time(-1)) : Der(0x80), Time(-1), Der(0xA0, Time(1)))));
    byte[] basic = Der(0x30, signed, Der(0x30, Name("2A8648CE3D040302")), Der(3, [0], signer.SignData(signed, sha256, DSASignatureFormat.Rfc3279DerSequence)));
    return Der(0x30, Der(0x0A, [0]), Der(0xA0, Der(0x30, Name("2B0601050507300101"), Der(4, basic))));
}
