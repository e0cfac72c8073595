// Which keys are taken and which refused, with .NET's reasons, and keys that come from OpenSSL's engines and providers.
using System.Numerics;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

HashAlgorithmName sha256 = HashAlgorithmName.SHA256;
RSASignaturePadding pkcs1 = RSASignaturePadding.Pkcs1;
byte[] data = [1, 2, 3];

// Two Mersenne primes, and a number of the same size that is no prime.
BigInteger large = BigInteger.Pow(2, 521) - 1, larger = BigInteger.Pow(2, 607) - 1, composite = larger - 4;
Try("sound", () => Import(Numbers(larger, large)));
Try("a factor that is no prime", () => Import(Numbers(composite, large)));
Try("exponent 3", () => Import(new() { Modulus = Bytes(large * larger), Exponent = [3] }));
Try("exponent 1", () => Import(new() { Modulus = Bytes(large * larger), Exponent = [1] }));
Try("even exponent", () => Import(new() { Modulus = Bytes(large * larger), Exponent = [1, 0, 0] }));
Try("even modulus", () => Import(new() { Modulus = Bytes(large * 2), Exponent = [1, 0, 1] }));
Try("prime modulus", () => Import(new() { Modulus = Bytes(larger), Exponent = [1, 0, 1] }));
Try("zero modulus", () => Import(new() { Modulus = new byte[64], Exponent = [1, 0, 1] }));
Try("huge modulus", () => Import(new() { Modulus = Bytes(BigInteger.Pow(2, 16384) + 1), Exponent = [1, 0, 1] }));
Try("equal factors", () => Import(Numbers(large, large)));
Try("another d", () => Import(Numbers(larger, large, (larger - 1) * (large - 1) / 2)));
Try("d above n", () => Import(Numbers(larger, large, (larger - 1) * (large - 1))));

// No single bit of any number may change.
var random = new Random(1);
foreach (string name in new[] { "Modulus", "Exponent", "D", "P", "Q", "DP", "DQ", "InverseQ" })
{
    var reasons = new SortedSet<string>();
    for (int i = 0; i < 20; i++)
    {
        RSAParameters key = Numbers(larger, large);
        byte[] number = name switch
        {
            "Modulus" => key.Modulus, "Exponent" => key.Exponent, "D" => key.D, "P" => key.P, "Q" => key.Q,
            "DP" => key.DP, "DQ" => key.DQ, _ => key.InverseQ,
        };
        number[^random.Next(1, Math.Min(number.Length, 60))] ^= (byte)(2 << random.Next(7));
        reasons.Add(Outcome(() => Import(key)));
    }
    Console.WriteLine($"{name}: {string.Join("; ", reasons)}");
}

using RSA rsa = RSA.Create(Numbers(larger, large)), onlyPublic = RSA.Create(rsa.ExportParameters(false));
Try("public key signs", () => onlyPublic.SignData(data, sha256, pkcs1));
Try("public key decrypts", () => onlyPublic.Decrypt(new byte[141], RSAEncryptionPadding.OaepSHA1));
Try("bad padding", () => rsa.Decrypt([0, .. Enumerable.Repeat((byte)7, 140)], RSAEncryptionPadding.Pkcs1));
Try("too much to encrypt", () => rsa.Encrypt(new byte[140], RSAEncryptionPadding.Pkcs1));
Try("short signature", () => rsa.VerifyData(data, data, sha256, pkcs1));
Try("short hash", () => rsa.SignHash(data, sha256, pkcs1));

foreach (string name in new[] { "nistP256", "secp256k1", "brainpoolP256r1", "sect163k1", "1.2.3.4" })
{
    Try(name, () =>
    {
        ECCurve named = char.IsDigit(name[0]) ? ECCurve.CreateFromValue(name) : ECCurve.CreateFromFriendlyName(name);
        ECParameters numbers = ECDsa.Create(named).ExportExplicitParameters(true);
        ECCurve again = ECDsa.Create(numbers).ExportExplicitParameters(false).Curve;
        return $"{numbers.Curve.CurveType} {again.CurveType} {numbers.Curve.Seed?.Length}";
    });
}
using ECDsa elliptic = ECDsa.Create(ECCurve.NamedCurves.nistP256);
Try("Edwards", () => Curve((ref key) => key.Curve.CurveType = ECCurve.ECCurveType.PrimeTwistedEdwards));
Try("base off the curve", () => Curve((ref key) => key.Curve.G.X[5] ^= 1));
Try("wrong order", () => Curve((ref key) => key.Curve.Order[5] ^= 1));
Try("another's secret", () => Curve((ref key) => key.D[5] ^= 1));
Try("secret of zero", () => Curve((ref key) => (key.Q, key.D) = (default, new byte[32])));
Try("public curve key signs", () => ECDsa.Create(elliptic.ExportParameters(false)).SignData(data, sha256));
Try("public DSA key signs", () => DSA.Create(DSA.Create(1024).ExportParameters(false)).SignData(data, sha256));
rsa.VerifyData(data, new byte[141], sha256, pkcs1);
Try("an older error is not reported", () => Curve((ref key) => key.Curve.CurveType = (ECCurve.ECCurveType)2));

// OpenSSL's own provider reads keys from files. tests/runtime/linux/openssl/security-test.py has an engine.
File.WriteAllText("rsa.pem", rsa.ExportPkcs8PrivateKeyPem());
File.WriteAllText("public.pem", rsa.ExportSubjectPublicKeyInfoPem());
File.WriteAllText("curve.pem", elliptic.ExportSubjectPublicKeyInfoPem() + "\n" + elliptic.ExportPkcs8PrivateKeyPem());
File.WriteAllText("empty.pem", "");
Try("provider", () => Signs(SafeEvpPKeyHandle.OpenKeyFromProvider("default", "rsa.pem")));
Try("provider, public", () => Signs(SafeEvpPKeyHandle.OpenKeyFromProvider("default", "public.pem")));
Try("provider, curve", () =>
{
    using var key = new ECDsaOpenSsl(SafeEvpPKeyHandle.OpenKeyFromProvider("default", "curve.pem"));
    return $"{elliptic.VerifyData(data, key.SignData(data, sha256), sha256)} {key.ExportParameters(true).D.Length}";
});
Try("provider, no key", () => SafeEvpPKeyHandle.OpenKeyFromProvider("default", "empty.pem"));
Try("no such provider", () => SafeEvpPKeyHandle.OpenKeyFromProvider("absent", "rsa.pem"));
Try("no such engine", () => SafeEvpPKeyHandle.OpenPublicKeyFromEngine("absent", "rsa.pem"));

using X509Certificate2 certificate = new CertificateRequest("CN=Zoë Ω, E=a@b.test", elliptic, sha256)
    .CreateSelfSigned(DateTimeOffset.UnixEpoch, DateTimeOffset.UnixEpoch.AddDays(1));
foreach (X509NameType kind in Enum.GetValues<X509NameType>())
    Try(kind.ToString(), () => Uri.EscapeDataString(certificate.GetNameInfo(kind, false)));

static byte[] Bytes(BigInteger number, int size = 0)
{
    byte[] bytes = number.ToByteArray(isUnsigned: true, isBigEndian: true);
    return [.. new byte[Math.Max(size - bytes.Length, 0)], .. bytes];
}

// Zero if there is none.
static BigInteger Inverse(BigInteger number, BigInteger modulus)
{
    (BigInteger rest, BigInteger next, BigInteger factor, BigInteger nextFactor) = (modulus, number, 0, 1);
    while (!next.IsZero)
        (rest, next, factor, nextFactor) = (next, rest % next, nextFactor, factor - rest / next * nextFactor);
    return rest.IsOne ? (factor + modulus) % modulus : 0;
}

static RSAParameters Numbers(BigInteger p, BigInteger q, BigInteger addedToD = default)
{
    BigInteger d = Inverse(65537, (p - 1) * (q - 1) / 2) + addedToD;
    return new()
    {
        Modulus = Bytes(p * q), Exponent = [1, 0, 1], D = Bytes(d), P = Bytes(p), Q = Bytes(q),
        DP = Bytes(d % (p - 1)), DQ = Bytes(d % (q - 1)), InverseQ = Bytes(Inverse(q, p)),
    };
}

static object Import(RSAParameters numbers) => RSA.Create(numbers).KeySize;

object Signs(SafeEvpPKeyHandle handle)
{
    using var key = new RSAOpenSsl(handle);
    handle.Dispose();
    return rsa.VerifyData(data, key.SignData(data, sha256, pkcs1), sha256, pkcs1);
}

object Curve(Change change)
{
    ECParameters numbers = elliptic.ExportExplicitParameters(true);
    change(ref numbers);
    return ECDsa.Create(numbers).KeySize;
}

static string Outcome(Func<object> action)
{
    try
    {
        return $"{action()}";
    }
    catch (Exception e)
    {
        return e.Message;
    }
}

static void Try(string name, Func<object> action) => Console.WriteLine($"{name}: {Outcome(action)}");

delegate void Change(ref ECParameters numbers);
