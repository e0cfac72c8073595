// Both sides of each package, in one process. The first argument names the packages.
using System.Buffers;
using System.Net;
using System.Net.Security;

try
{
    using var client = new NegotiateAuthentication(new NegotiateAuthenticationClientOptions { Package = "Kerberos" });
    client.GetOutgoingBlob([], out NegotiateAuthenticationStatusCode status);
    Console.WriteLine($"first step: {status}");
    using var server = new NegotiateAuthentication(new NegotiateAuthenticationServerOptions());
    server.GetOutgoingBlob([0x60, 0], out status);
    Console.WriteLine($"a broken token: {status}");
    foreach (string package in args[0].Split(','))
    {
        Exchange(package, "secret");
        Exchange(package, "wrong");
    }
}
catch (Exception e)
{
    Console.WriteLine(e.GetType().Name);
}

static void Exchange(string package, string password)
{
    using var server = new NegotiateAuthentication(new NegotiateAuthenticationServerOptions { Package = package });
    using var client = new NegotiateAuthentication(new NegotiateAuthenticationClientOptions
    {
        Package = package, Credential = new NetworkCredential("ada", password, "EXAMPLE.TEST"),
        TargetName = "HTTP/localhost", RequiredProtectionLevel = ProtectionLevel.EncryptAndSign,
    });
    byte[]? token = null;
    for (var side = client; !client.IsAuthenticated || !server.IsAuthenticated;
        side = side == client ? server : client)
    {
        token = side.GetOutgoingBlob(token, out NegotiateAuthenticationStatusCode status);
        if (status > NegotiateAuthenticationStatusCode.ContinueNeeded)
        {
            Console.WriteLine($"{package}, {password}: {status}");
            return;
        }
    }
    Console.WriteLine($"{package}, {password}: {client.Package} {server.Package} {server.RemoteIdentity.Name} "
        + $"{server.ImpersonationLevel} {server.ProtectionLevel}");

    ArrayBufferWriter<byte> wrapped = new(), unwrapped = new(), signature = new();
    client.Wrap("hello"u8, wrapped, requestEncryption: true, out bool isEncrypted);
    server.Unwrap(wrapped.WrittenSpan, unwrapped, out bool wasEncrypted);
    server.ComputeIntegrityCheck("hello"u8, signature);
    Console.WriteLine($"{isEncrypted} {wasEncrypted} {unwrapped.WrittenSpan.SequenceEqual("hello"u8)} "
        + $"{client.VerifyIntegrityCheck("hello"u8, signature.WrittenSpan)} "
        + $"{client.VerifyIntegrityCheck("other"u8, signature.WrittenSpan)}");
}
