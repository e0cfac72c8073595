// Which responses over OCSP count, which are kept for later, and when a staple spares the revocation list.
using System.Formats.Asn1;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;

Environment.SetEnvironmentVariable("HOME", Environment.CurrentDirectory); // Lists and responses are kept there.
Environment.SetEnvironmentVariable("no_proxy", "localhost,127.0.0.1");
DateTimeOffset now = DateTimeOffset.UtcNow;
byte lastSerial = 0;
X509Extension authority = new X509BasicConstraintsExtension(true, false, 0, true);
X509Extension signsOcsp = new X509EnhancedKeyUsageExtension([new Oid("1.3.6.1.5.5.7.3.9")], false);
X509Certificate2 root = Issue(null, authority), issuer = Issue(root, authority), stranger = Issue(null, authority);

byte[] served = [];
var listener = new TcpListener(IPAddress.Loopback, 0);
listener.Start();
new Thread(Serve) { IsBackground = true }.Start();
string address = $"http://{listener.LocalEndpoint}/";

Ask("good", leaf => Response(leaf));
Ask("revoked", leaf => Response(leaf, Status.Revoked));
Ask("unknown", leaf => Response(leaf, Status.Unknown));
Ask("with a nonce that was not sent", leaf => Response(leaf, hasNonce: true));
Ask("good but expired", leaf => Response(leaf, from: -3, until: -1));
Ask("revoked and expired", leaf => Response(leaf, Status.Revoked, from: -3, until: -1));
Ask("five days old", leaf => Response(leaf, from: -5));
Ask("without an end", leaf => Response(leaf, until: null));
Ask("about another", _ => Response(Issue(issuer)));
Ask("by a stranger", leaf => Response(leaf, signer: stranger));
Ask("by the root", leaf => Response(leaf, signer: root));
Ask("by the subject", leaf => Response(leaf, signer: leaf));
Ask("by a responder", leaf => Response(leaf, signer: Issue(issuer, signsOcsp)));
Ask("by an expired responder", leaf => Response(leaf, signer: Issue(issuer, signsOcsp, until: -1)));
Ask("by a sibling", leaf => Response(leaf, signer: Issue(issuer)));
Ask("by a stranger's responder", leaf => Response(leaf, signer: Issue(stranger, signsOcsp)));
Ask("try later", _ => Der(0x30, Der(0x0A, [3])));
Ask("noise", _ => [1, 2, 3]);

X509Certificate2 kept = Ask("good again", leaf => Response(leaf));
string[] files = Directory.GetFiles(".dotnet", "*.ocsp", SearchOption.AllDirectories);
Console.WriteLine(string.Join(' ', files.Select(Path.GetFileName).Order()));
foreach (string file in files)
    File.WriteAllBytes(file, Response(kept, signer: stranger));
Console.WriteLine($"forged on disk: {Judge(kept, X509RevocationMode.Offline)}, {files.Count(File.Exists)} left");

Staple("good", leaf => Response(leaf));
Staple("good, with the server's nonce", leaf => Response(leaf, hasNonce: true));
Staple("revoked", leaf => Response(leaf, Status.Revoked));
Staple("unknown", leaf => Response(leaf, Status.Unknown));
Staple("expired", leaf => Response(leaf, from: -3, until: -1));
Staple("by a stranger", leaf => Response(leaf, signer: stranger));
Staple("about another", _ => Response(Issue(issuer)));
Staple("try later", _ => Der(0x30, Der(0x0A, [3])));
Staple("noise", _ => [1, 2, 3]);

X509Certificate2 Issue(X509Certificate2? parent, X509Extension? extension = null, int until = 9)
{
    var key = ECDsa.Create(ECCurve.NamedCurves.nistP256);
    var request = new CertificateRequest($"CN=Number {++lastSerial}", key, HashAlgorithmName.SHA256);
    if (extension is not null)
        request.CertificateExtensions.Add(extension);
    return parent is null
        ? request.CreateSelfSigned(now.AddDays(-9), now.AddDays(until))
        : request.Create(parent, now.AddDays(-9), now.AddDays(until), [lastSerial]).CopyWithPrivateKey(key);
}

X509ChainPolicy Policy(X509RevocationMode mode) => new()
{
    TrustMode = X509ChainTrustMode.CustomRootTrust, CustomTrustStore = { root }, ExtraStore = { issuer },
    RevocationMode = mode, RevocationFlag = X509RevocationFlag.EndCertificateOnly,
};

static string Faults(X509Chain chain) => $"[{string.Join(' ', chain.ChainStatus.Select(each => each.Status))}]";

string Judge(X509Certificate2 leaf, X509RevocationMode mode)
{
    using var chain = new X509Chain { ChainPolicy = Policy(mode) };
    chain.Build(leaf);
    return Faults(chain).Replace("RevocationStatusUnknown OfflineRevocation", "no verdict");
}

X509Certificate2 Ask(string name, Func<X509Certificate2, byte[]> respond)
{
    X509Certificate2 leaf = Issue(issuer, new X509AuthorityInformationAccessExtension([address], null));
    served = respond(leaf);
    string online = Judge(leaf, X509RevocationMode.Online);
    Console.WriteLine($"{name}: {online}, then offline {Judge(leaf, X509RevocationMode.Offline)}");
    return leaf;
}

// The list revokes the certificate, so only a staple can make it good.
void Staple(string name, Func<X509Certificate2, byte[]> respond)
{
    X509Certificate2 leaf =
        Issue(issuer, CertificateRevocationListBuilder.BuildCrlDistributionPointExtension([address + lastSerial]));
    var list = new CertificateRevocationListBuilder();
    list.AddEntry(leaf);
    served = list.Build(issuer, 1, now.AddDays(1), HashAlgorithmName.SHA256, null, now.AddDays(-1));
    byte[] staple = respond(leaf);

    using var door = new TcpListener(IPAddress.Loopback, 0);
    door.Start();
    using var socket = new TcpClient();
    socket.Connect((IPEndPoint)door.LocalEndpoint);
    using Socket accepted = door.AcceptSocket();
    var server = new Thread(() => Stapler.Serve(accepted, leaf, staple));
    server.Start();
    using var client = new SslStream(socket.GetStream(), false, (_, _, chain, _) =>
    {
        Console.WriteLine($"stapled {name}: {Faults(chain!)}");
        return true;
    });
    client.AuthenticateAsClient(
        new SslClientAuthenticationOptions { CertificateChainPolicy = Policy(X509RevocationMode.Online) });
    server.Join();
}

void Serve()
{
    while (true)
    {
        using TcpClient asker = listener.AcceptTcpClient();
        using var reader = new StreamReader(asker.GetStream());
        while (reader.ReadLine() is { Length: > 0 }) { }
        string head = $"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {served.Length}\r\n\r\n";
        asker.GetStream().Write([.. Encoding.ASCII.GetBytes(head), .. served]);
    }
}

// By RFC 6960. Times are in days from now.
byte[] Response(X509Certificate2 leaf, Status status = Status.Good, X509Certificate2? signer = null, int from = -1,
    int? until = 1, bool hasNonce = false)
{
    signer ??= issuer;
    byte[] id = Der(0x30, Der(0x30, Name("2B0E03021A"), Der(5)), Der(4, SHA1.HashData(issuer.SubjectName.RawData)),
        Der(4, SHA1.HashData(issuer.GetPublicKey())), Der(2, leaf.SerialNumberBytes.ToArray()));
    byte[] verdict = Der(0x30, id, status == Status.Revoked ? Der(0xA1, Time(-8)) : Der((byte)status), Time(from),
        until is null ? [] : Der(0xA0, Time(until.Value)));
    byte[] nonce = Der(0xA1, Der(0x30, Der(0x30, Name("2B0601050507300102"), Der(4, Der(4, new byte[8])))));
    byte[] signed =
        Der(0x30, Der(0xA1, signer.SubjectName.RawData), Time(0), Der(0x30, verdict), hasNonce ? nonce : []);
    byte[] signature =
        signer.GetECDsaPrivateKey()!.SignData(signed, HashAlgorithmName.SHA256, DSASignatureFormat.Rfc3279DerSequence);
    byte[] basic = Der(0x30, signed, Der(0x30, Name("2A8648CE3D040302")), Der(3, [0], signature),
        signer == issuer || signer == root ? [] : Der(0xA0, Der(0x30, signer.RawData)));
    return Der(0x30, Der(0x0A, [0]), Der(0xA0, Der(0x30, Name("2B0601050507300101"), Der(4, basic))));
}

byte[] Time(int days) => Der(0x18, Encoding.ASCII.GetBytes(now.AddDays(days).ToString("yyyyMMddHHmmss'Z'")));

static byte[] Name(string hex) => Der(6, Convert.FromHexString(hex));

static byte[] Der(byte tag, params byte[][] parts)
{
    var writer = new AsnWriter(AsnEncodingRules.DER);
    writer.WriteOctetString([.. parts.SelectMany(part => part)]);
    return [tag, .. writer.Encode()[1..]];
}

enum Status { Good = 0x80, Revoked, Unknown }

// The server is libssl itself, since SslStream staples only responses that it has verified.
static unsafe class Stapler
{
    const string Ssl = "libssl.so.3";
    const int SetStatusCallback = 63, SetStatusResponse = 71, EllipticKey = 408;

    public static void Serve(Socket socket, X509Certificate2 certificate, byte[] staple)
    {
        byte[] key = certificate.GetECDsaPrivateKey()!.ExportECPrivateKey();
        nint context = SSL_CTX_new(TLS_server_method());
        SSL_CTX_use_certificate_ASN1(context, certificate.RawData.Length, certificate.RawData);
        SSL_CTX_use_PrivateKey_ASN1(EllipticKey, context, key, key.Length);
        SSL_CTX_callback_ctrl(context, SetStatusCallback, &Agree);
        nint connection = SSL_new(context), copy = Marshal.AllocHGlobal(staple.Length);
        Marshal.Copy(staple, 0, copy, staple.Length);
        SSL_ctrl(connection, SetStatusResponse, staple.Length, copy);
        SSL_set_fd(connection, (int)socket.Handle);
        SSL_accept(connection);
    }

    [UnmanagedCallersOnly]
    static int Agree() => 0;

    [DllImport(Ssl)] static extern nint TLS_server_method();
    [DllImport(Ssl)] static extern nint SSL_CTX_new(nint method);
    [DllImport(Ssl)] static extern int SSL_CTX_use_certificate_ASN1(nint context, int size, byte[] bytes);
    [DllImport(Ssl)] static extern int SSL_CTX_use_PrivateKey_ASN1(int kind, nint context, byte[] bytes, long size);
    [DllImport(Ssl)] static extern long SSL_CTX_callback_ctrl(nint context, int command, delegate* unmanaged<int> call);
    [DllImport(Ssl)] static extern nint SSL_new(nint context);
    [DllImport(Ssl)] static extern int SSL_set_fd(nint connection, int file);
    [DllImport(Ssl)] static extern int SSL_accept(nint connection);
    [DllImport(Ssl)] static extern long SSL_ctrl(nint connection, int command, long number, nint pointer);
}
