// What each side of a TLS connection agrees to unless it is told otherwise. tests/runtime/linux/openssl/security-test.py runs this program
// under other settings of the system.
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Authentication;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using Client = System.Net.Security.SslClientAuthenticationOptions;
using Server = System.Net.Security.SslServerAuthenticationOptions;

#pragma warning disable SYSLIB0039, SYSLIB0040 // Old protocols and no encryption are what is tested.
DateTimeOffset now = DateTimeOffset.UtcNow;
X509Certificate2 rsa = SelfSigned(new("CN=rsa", RSA.Create(2048), HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1));
X509Certificate2 elliptic = Named("CN=elliptic");

foreach (string name in new[]
{
    "ECDHE_RSA_WITH_AES_128_GCM_SHA256", "ECDHE_ECDSA_WITH_AES_256_CBC_SHA384", "ECDHE_RSA_WITH_AES_128_CBC_SHA",
    "ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256", "RSA_WITH_AES_128_GCM_SHA256", "RSA_WITH_AES_128_CBC_SHA",
    "ECDHE_RSA_WITH_NULL_SHA",
})
{
    var only = new CipherSuitesPolicy([Enum.Parse<TlsCipherSuite>("TLS_" + name)]);
    Server NewServer(CipherSuitesPolicy? suites) => new()
    {
        ServerCertificate = name.Contains("ECDSA") ? elliptic : rsa, EnabledSslProtocols = SslProtocols.Tls12,
        CipherSuitesPolicy = suites,
    };
    string ofClient = await Shake(NewServer(only), new());
    string ofServer = await Shake(NewServer(null), new() { CipherSuitesPolicy = only });
    Console.WriteLine($"{name}: client {ofClient}, server {ofServer}");
}
if (args.Length > 0)
    return;

foreach (SslProtocols version in new[] { SslProtocols.Tls, SslProtocols.Tls11, SslProtocols.Tls12, SslProtocols.Tls13 })
{
    Server server = new() { ServerCertificate = rsa };
    Console.WriteLine($"{version}: {await Shake(server, new() { EnabledSslProtocols = version }, Suite)}");
}
Console.WriteLine("no encryption: " + await Shake(
    new() { ServerCertificate = rsa, EncryptionPolicy = EncryptionPolicy.NoEncryption },
    new() { EncryptionPolicy = EncryptionPolicy.AllowNoEncryption }, Suite));

// A resumed session still knows the client, and is not offered to a client with another certificate or none.
foreach (SslProtocols version in new[] { SslProtocols.Tls12, SslProtocols.Tls13 })
{
    var context = SslStreamCertificateContext.Create(elliptic, null);
    foreach (X509Certificate2? mine in new[] { rsa, rsa, elliptic, null })
    {
        Server server = new() { ServerCertificateContext = context, ClientCertificateRequired = true };
        Client client = new()
        {
            TargetHost = "again", EnabledSslProtocols = version,
            ClientCertificateContext = mine is null ? null : SslStreamCertificateContext.Create(mine, null),
        };
        Console.WriteLine($"{version} as {mine?.Subject}: {await Shake(server, client, Peer)}");
    }
    foreach (bool allows in new[] { true, false })
    {
        Client client = new() { EnabledSslProtocols = version, ClientCertificates = [rsa] };
        client.AllowRenegotiation = allows;
        string outcome = await Shake(new() { ServerCertificate = elliptic }, client, async server =>
        {
            await server.NegotiateClientCertificateAsync();
            return await Peer(server);
        });
        Console.WriteLine($"{version} asks later, allowed {allows}: {outcome}");
    }
}

foreach ((X509Certificate2 certificate, string hosts) in new[]
{
    (Named("CN=common.test", "*.any.test", "a*.part.test", "*.test", "Exact.test", "127.0.0.2"),
        "a.any.test A.ANY.test. any.test a.b.any.test ab.part.test one.test exact.test common.test "
        + "127.0.0.2 127.0.0.3 ::ffff:127.0.0.2"),
    (Named("CN=common.test"), "common.test other.test"),
    (Named("CN=127.0.0.4", "exact.test"), "127.0.0.4 127.0.0.5"),
})
{
    var matched = new List<string>();
    foreach (string host in hosts.Split(' '))
    {
        RemoteCertificateValidationCallback judge =
            (_, _, _, errors) => !errors.HasFlag(SslPolicyErrors.RemoteCertificateNameMismatch);
        Client client = new() { TargetHost = host, RemoteCertificateValidationCallback = judge };
        if (await Shake(new() { ServerCertificate = certificate }, client) == "agrees")
            matched.Add(host);
    }
    Console.WriteLine($"{certificate.Subject} is {string.Join(' ', matched)}");
}

X509Certificate2 SelfSigned(CertificateRequest request) => request.CreateSelfSigned(now.AddDays(-1), now.AddDays(1));

X509Certificate2 Named(string subject, params string[] hosts)
{
    var request = new CertificateRequest(subject, ECDsa.Create(ECCurve.NamedCurves.nistP256), HashAlgorithmName.SHA256);
    var names = new SubjectAlternativeNameBuilder();
    foreach (string host in hosts)
    {
        if (IPAddress.TryParse(host, out IPAddress? address))
            names.AddIpAddress(address);
        else
            names.AddDnsName(host);
    }
    if (hosts.Length > 0)
        request.CertificateExtensions.Add(names.Build());
    return SelfSigned(request);
}

static Task<string> Suite(SslStream server) => Task.FromResult($"{server.NegotiatedCipherSuite}");

static Task<string> Peer(SslStream server) => Task.FromResult($"'{server.RemoteCertificate?.Subject}'");

// Gives what the server tells the client once they have agreed.
static async Task<string> Shake(Server ofServer, Client ofClient, Func<SslStream, Task<string>>? describe = null)
{
    ofServer.RemoteCertificateValidationCallback = (_, _, _, _) => true;
    ofClient.RemoteCertificateValidationCallback ??= (_, _, _, _) => true;
    using var listener = new TcpListener(IPAddress.Loopback, 0);
    listener.Start();
    Task serving = Task.Run(async () =>
    {
        using TcpClient accepted = await listener.AcceptTcpClientAsync();
        using var server = new SslStream(accepted.GetStream());
        await server.AuthenticateAsServerAsync(ofServer);
        await server.WriteAsync(Encoding.UTF8.GetBytes(describe is null ? "agrees" : await describe(server)));
    });
    string told = "";
    try
    {
        using var socket = new TcpClient();
        await socket.ConnectAsync((IPEndPoint)listener.LocalEndpoint);
        using var client = new SslStream(socket.GetStream());
        await client.AuthenticateAsClientAsync(ofClient);
        told = await new StreamReader(client).ReadToEndAsync();
    }
    catch (Exception e) when (e is AuthenticationException or IOException) { }
    await serving.ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
    return told == "" ? "refuses" : told;
}
