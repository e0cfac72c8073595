// A small encoder and decoder of UTF-8.
namespace Pencil;

/// <summary>
/// Converts the texts of the command line and the environment, which end with a NUL and may hold any bytes.
/// Encoding.UTF8 is faster, but would add 30 kB to every program.
/// </summary>
static unsafe class Utf8Text
{
    /// <summary>Half of a surrogate pair becomes U+FFFD. There may be more than one NUL at the end.</summary>
    public static byte[] Encode(string text)
    {
        var bytes = new byte[3 * text.Length + 1];
        for (int read = 0, written = 0; read < text.Length; read++)
        {
            int scalar = text[read];
            if (char.IsHighSurrogate(text[read]) && read + 1 < text.Length && char.IsLowSurrogate(text[read + 1]))
                scalar = (scalar - 0xD7C0) << 10 | text[++read] & 0x3FF;
            else if (char.IsSurrogate(text[read]))
                scalar = 0xFFFD;
            int following = scalar < 0x80 ? 0 : scalar < 0x800 ? 1 : scalar < 0x10000 ? 2 : 3;
            bytes[written++] = (byte)(following == 0 ? scalar : 0xFF80 >> following | scalar >> 6 * following);
            while (following-- > 0)
                bytes[written++] = (byte)(0x80 | scalar >> 6 * following & 0x3F);
        }
        return bytes;
    }

    /// <summary>Each broken sequence becomes U+FFFD.</summary>
    public static string Decode(byte* text)
    {
        string result = Intrinsics.NewString(Decode(text, null));
        fixed (char* characters = result)
            Decode(text, characters);
        return result;
    }

    /// <summary>Gives the length. It only measures if <paramref name="output"/> is null.</summary>
    static int Decode(byte* text, char* output)
    {
        int length = 0;
        while (*text != 0)
        {
            int scalar = NextScalar(ref text);
            if (output != null && scalar > char.MaxValue)
            {
                output[length] = (char)(0xD7C0 + (scalar >> 10));
                output[length + 1] = (char)(0xDC00 + (scalar & 0x3FF));
            }
            else if (output != null)
                output[length] = (char)scalar;
            length += scalar > char.MaxValue ? 2 : 1;
        }
        return length;
    }

    // The Unicode Standard, table 3-7.
    static int NextScalar(ref byte* text)
    {
        int first = *text++;
        if (first < 0x80)
            return first;
        if (first is < 0xC2 or > 0xF4)
            return 0xFFFD;
        int following = first >= 0xF0 ? 3 : first >= 0xE0 ? 2 : 1;
        int least = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
        int most = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
        int scalar = first & 0x3F >> following;
        for (; following > 0; following--, least = 0x80, most = 0xBF)
        {
            if (*text < least || *text > most)
                return 0xFFFD;
            scalar = scalar << 6 | *text++ & 0x3F;
        }
        return scalar;
    }
}
