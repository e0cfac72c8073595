// Each family of algorithms, with fixed inputs where the output is determined, and else by a round trip.
using System.Security.Cryptography;

byte[] data = "The quick brown fox"u8.ToArray(), key = [.. Enumerable.Range(1, 32).Select(i => (byte)i)], nonce = key[..12];
HashAlgorithmName sha256 = HashAlgorithmName.SHA256;
Show(MD5.HashData(data), SHA1.HashData(data), SHA256.HashData([]), SHA384.HashData(data), SHA3_256.HashData(data), Shake128.HashData(data, 5));
Show(HMACSHA256.HashData(key, data), HMACSHA512.HashData(Array.Empty<byte>(), data), Kmac128.HashData(key, data, 9, nonce));
foreach (IncrementalHash hash in new[] { IncrementalHash.CreateHash(sha256), IncrementalHash.CreateHMAC(sha256, key) })
{
    hash.AppendData(data);
    Show(hash.GetCurrentHash(), hash.Clone().GetHashAndReset(), hash.GetHashAndReset(), hash.GetHashAndReset());
}
Show(Rfc2898DeriveBytes.Pbkdf2("", nonce, 10, sha256, 8), HKDF.DeriveKey(sha256, key, 8, nonce, data), HKDF.Expand(sha256, HKDF.Extract(sha256, key), 8),
    SP800108HmacCounterKdf.DeriveBytes(key, sha256, nonce, data, 8), SP800108HmacCounterKdf.DeriveBytes(Array.Empty<byte>(), sha256, nonce, data, 8));
Console.WriteLine(RandomNumberGenerator.GetBytes(16).SequenceEqual(RandomNumberGenerator.GetBytes(16)));

foreach (SymmetricAlgorithm cipher in new SymmetricAlgorithm[] { Aes.Create(), TripleDES.Create(), RC2.Create() })
{
    (cipher.Key, cipher.IV) = (key[..(cipher is TripleDES ? 24 : 16)], key[..(cipher.BlockSize / 8)]);
    Show(cipher.EncryptEcb(data, PaddingMode.Zeros), cipher.CreateEncryptor().TransformFinalBlock(data, 0, data.Length), cipher.DecryptCbc(cipher.EncryptCbc(data, cipher.IV), cipher.IV));
}
byte[] secret = new byte[data.Length], tag = new byte[16];
new AesCcm(key).Encrypt(nonce, data, secret, tag);
Show(secret, tag);
new ChaCha20Poly1305(key).Encrypt(nonce, data, secret, tag, key);
Show(secret, tag);
using var gcm = new AesGcm(key, 16);
gcm.Encrypt(nonce, data, secret, tag);
Show(secret, tag);
Fails(() => gcm.Decrypt(nonce, data, tag, secret));

using RSA rsa = RSA.Create(1024), rsaCopy = RSA.Create(rsa.ExportParameters(true)), rsaPublic = RSA.Create();
rsaPublic.ImportFromPem(rsa.ExportSubjectPublicKeyInfoPem());
foreach (RSASignaturePadding padding in new[] { RSASignaturePadding.Pkcs1, RSASignaturePadding.Pss })
    Console.WriteLine($"{rsaPublic.VerifyData(data, rsaCopy.SignData(data, sha256, padding), sha256, padding)} {rsaPublic.VerifyData(key, rsa.SignData(data, sha256, padding), sha256, padding)}");
foreach (RSAEncryptionPadding padding in new[] { RSAEncryptionPadding.Pkcs1, RSAEncryptionPadding.OaepSHA256 })
    Show(rsa.Decrypt(rsaPublic.Encrypt(data, padding), padding));
Fails(() => rsa.Decrypt(new byte[128], RSAEncryptionPadding.OaepSHA1));
Fails(() => rsaPublic.ExportPkcs8PrivateKey());
RSAParameters damaged = rsa.ExportParameters(true);
damaged.Modulus![^1] ^= 2;
Fails(() => RSA.Create(damaged));

using ECDsa signer = ECDsa.Create(new ECParameters { Curve = ECCurve.NamedCurves.nistP256, D = key });
ECParameters numbers = signer.ExportExplicitParameters(true);
Show(numbers.Q.X!, numbers.D!, numbers.Curve.Prime!, numbers.Curve.G.Y!, numbers.Curve.Seed!, signer.ExportPkcs8PrivateKey()[^8..]);
Console.WriteLine($"{ECDsa.Create(numbers).VerifyData(data, signer.SignData(data, sha256), sha256)} " +
    $"{signer.VerifyData(data, new byte[64], sha256)} {signer.ExportParameters(false).Curve.Oid.FriendlyName}");
Fails(() => ECDsa.Create(new ECParameters { Curve = ECCurve.NamedCurves.nistP256, Q = new() { X = key, Y = key } }));
using ECDiffieHellman alice = ECDiffieHellman.Create(), bob = ECDiffieHellman.Create();
Console.WriteLine(alice.DeriveKeyMaterial(bob.PublicKey).SequenceEqual(bob.DeriveKeyMaterial(alice.PublicKey)));
using DSA dsa = DSA.Create(1024);
Console.WriteLine($"{DSA.Create(dsa.ExportParameters(false)).VerifyData(data, dsa.SignData(data, sha256), sha256)} {new Oid("1.3.132.0.10").FriendlyName}");

static void Show(params byte[][] values) => Console.WriteLine(string.Join(' ', values.Select(value => Convert.ToHexString(value[^Math.Min(value.Length, 10)..]))));

static void Fails(Action action)
{
    try
    {
        action();
    }
    catch (CryptographicException e)
    {
        Console.WriteLine(e.Message);
    }
}
