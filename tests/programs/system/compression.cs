// zlib and Brotli. The compressed bytes are the library's own choice, so only what they expand to is compared.
using System.IO.Compression;
using System.Text;

byte[] text = Encoding.UTF8.GetBytes(string.Concat(Enumerable.Repeat("all work and no play ", 20_000)));
RoundTrip(stream => new GZipStream(stream, CompressionLevel.Fastest), stream => new GZipStream(stream, CompressionMode.Decompress));
RoundTrip(stream => new ZLibStream(stream, CompressionLevel.SmallestSize), stream => new ZLibStream(stream, CompressionMode.Decompress));
RoundTrip(stream => new BrotliStream(stream, CompressionLevel.Fastest), stream => new BrotliStream(stream, CompressionMode.Decompress));

// Two members in a row, as `cat a.gz b.gz` makes.
byte[] member = Convert.FromHexString("1F8B0800000000000003CBC80400AC2A93D802000000");
Console.WriteLine(Encoding.UTF8.GetString(Expand(new GZipStream(new MemoryStream([.. member, .. member]), CompressionMode.Decompress))));
try
{
    Expand(new GZipStream(new MemoryStream(text), CompressionMode.Decompress));
}
catch (InvalidDataException e)
{
    Console.WriteLine(e.Message);
}

void RoundTrip(Func<Stream, Stream> packer, Func<Stream, Stream> unpacker)
{
    var packed = new MemoryStream();
    using (Stream stream = packer(packed))
        stream.Write(text);
    byte[] bytes = packed.ToArray();
    Console.WriteLine($"{bytes.Length < text.Length / 20} {Expand(unpacker(new MemoryStream(bytes))).SequenceEqual(text)}");
}

static byte[] Expand(Stream stream)
{
    using var all = new MemoryStream();
    using (stream)
        stream.CopyTo(all);
    return all.ToArray();
}
