// What only newer versions of OpenSSL have. On an older one, each line names what is missing.
using System.Security.Cryptography;

#pragma warning disable SYSLIB5006 // These are experimental.
const string Sha512 = "2.16.840.1.101.3.4.2.3";
byte[] seed = [.. Enumerable.Range(0, 64).Select(i => (byte)i)], data = [1, 2, 3];
Try(() =>
{
    MLKemAlgorithm kind = MLKemAlgorithm.MLKem768;
    using MLKem key = MLKem.ImportPrivateSeed(kind, seed);
    MLKem.ImportEncapsulationKey(kind, key.ExportEncapsulationKey()).Encapsulate(out byte[] capsule, out byte[] secret);
    byte[] opened = MLKem.ImportDecapsulationKey(kind, key.ExportDecapsulationKey()).Decapsulate(capsule);
    return $"{opened.SequenceEqual(secret)} {Convert.ToHexString(SHA256.HashData(key.ExportPkcs8PrivateKey()))}";
});
Try(() =>
{
    using MLDsa key = MLDsa.ImportMLDsaPrivateSeed(MLDsaAlgorithm.MLDsa65, seed[..32]);
    using MLDsa open = MLDsa.ImportMLDsaPublicKey(key.Algorithm, key.ExportMLDsaPublicKey());
    byte[] signature = key.SignData(data, context: seed);
    return $"{open.VerifyData(data, signature, seed)} {open.VerifyData(data, signature)} "
        + $"{open.VerifyPreHash(seed, key.SignPreHash(seed, Sha512), Sha512)} {open.VerifyMu(seed, key.SignMu(seed))}";
});
Try(() =>
{
    using SlhDsa key = SlhDsa.GenerateKey(SlhDsaAlgorithm.SlhDsaSha2_128f);
    using SlhDsa copy = SlhDsa.ImportSlhDsaPrivateKey(key.Algorithm, key.ExportSlhDsaPrivateKey());
    return $"{key.VerifyData(data, copy.SignData(data))} {key.VerifyData(seed, copy.SignData(data))}";
});
Try(() =>
{
    using var hash = new Shake128();
    return $"{Shake128.HashData(""u8, 9).SequenceEqual([.. hash.Read(4), .. hash.Read(5)])}";
});

static void Try(Func<string> action)
{
    try
    {
        Console.WriteLine(action());
    }
    catch (PlatformNotSupportedException e)
    {
        Console.WriteLine(e.Message);
    }
}
