// locale: de_DE.UTF-8
// Uses each part of the system that differed in 2018: libpthread, libdl, librt, stat, OpenSSL and ICU.
using System.Globalization;
using System.IO.MemoryMappedFiles;
using System.IO.Pipes;
using System.Linq.Expressions;
using System.Net.Security;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

File.WriteAllText("note", "seven 7");
Console.WriteLine($"{new FileInfo("note").Length} {await Task.Run(() => Math.Pow(2, args.Length + 0.5)):F3}");
using (var mutex = new Mutex(true, $"older-{Environment.ProcessId}"))
{
    var other = new Thread(() => Console.WriteLine(mutex.WaitOne(20)));
    other.Start();
    other.Join();
    mutex.ReleaseMutex();
}
using (var shared = MemoryMappedFile.CreateNew(null, 4096))
    Console.WriteLine(shared.CreateViewAccessor().Capacity);
Console.WriteLine(Expression.Lambda<Func<int>>(Expression.Constant(42)).Compile()());
Console.WriteLine(in_pool(1));

CompareInfo order = CultureInfo.CurrentCulture.CompareInfo;
Console.WriteLine($"{order.IndexOf("Bär\r\n", "a\u0308")} {order.IndexOf("Bär\r\n", "\n")} {order.IndexOf("👩\u200d💻", "💻")}");

using RSA key = RSA.Create(2048);
byte[] sealedText = key.Encrypt("x"u8, RSAEncryptionPadding.OaepSHA256);
Console.WriteLine(Convert.ToHexString(SHA256.HashData(key.Decrypt(sealedText, RSAEncryptionPadding.OaepSHA256)), 0, 4));
Console.WriteLine($"{ECDsa.Create(ECCurve.NamedCurves.nistP256).ExportParameters(false).Curve.Oid.Value} {Kmac128.IsSupported}");
var request = new CertificateRequest("CN=localhost", key, HashAlgorithmName.SHA256, RSASignaturePadding.Pss);
using X509Certificate2 certificate = request.CreateSelfSigned(DateTime.Now.AddDays(-1), DateTime.Now.AddDays(1));
using var near = new NamedPipeServerStream(Path.GetFullPath("pipe"), PipeDirection.InOut);
using var far = new NamedPipeClientStream(Path.GetFullPath("pipe"));
await Task.WhenAll(near.WaitForConnectionAsync(), far.ConnectAsync());
SslStream server = new(near), client = new(far, false, (_, _, chain, _) => chain!.ChainElements.Count == 1);
await Task.WhenAll(server.AuthenticateAsServerAsync(certificate), client.AuthenticateAsClientAsync("localhost"));
Console.WriteLine($"{client.SslProtocol} {client.RemoteCertificate!.Subject}");

[DllImport("./shapes.so")]
static extern int in_pool(int number);
