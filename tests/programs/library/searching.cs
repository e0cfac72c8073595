// Searches and comparisons agree with plain loops, at every length around the sizes of words and blocks.
var random = new Random(1);
int found = 0, missed = 0, wrong = 0;
for (int length = 0; length < 140; length++)
{
    for (int round = 0; round < 40; round++)
    {
        // The letters differ in either byte, and what lies around the span would match too.
        char[] around = Letters(length + 2, round % 5 + 1);
        ReadOnlySpan<char> text = around.AsSpan(1, length);
        char[] part = Letters(random.Next(6), round % 6 + 1);
        Compare(text.IndexOf(part), Find<char>(text, part));
        if (part.Length == 0)
            continue;
        Compare(text.IndexOf(part[0]), Find(text, [part[0]]));
        Compare(text.Contains(part[0]) ? 0 : -1, Math.Min(0, Find(text, [part[0]])));
        CompareSplit(new string(text), part);
        byte[] bytes = Array.ConvertAll(text.ToArray(), letter => (byte)letter);
        Compare(bytes.AsSpan().IndexOf((byte)part[0]), Find<byte>(bytes, [(byte)part[0]]));
        long[] longs = Array.ConvertAll(text.ToArray(), letter => (long)letter << 32);
        Compare(longs.AsSpan().IndexOf((long)part[0] << 32), Find(text, [part[0]]));
    }

    byte[] first = new byte[length], second = new byte[length];
    Compare(first.AsSpan().SequenceEqual(second) ? 0 : -1, 0);
    for (int i = 0; i < length; i++)
    {
        second[i] = 1;
        Compare(first.AsSpan().SequenceEqual(second) ? 0 : -1, -1);
        second[i] = 0;
    }
}
Console.WriteLine($"{found} found, {missed} missed, {wrong} wrong");
Console.WriteLine(string.Join('|', "split at\twhite\u2003 space".Split()));

char[] Letters(int count, int kinds)
{
    char[] letters = new char[count];
    for (int i = 0; i < count; i++)
        letters[i] = "a\u0161b\uff61\0\u6100"[random.Next(kinds)];
    return letters;
}

void CompareSplit(string text, char[] separators)
{
    string[] pieces = text.Split(separators);
    int piece = 0, start = 0;
    for (int at = 0; at <= text.Length; at++)
    {
        if (at < text.Length && Find<char>(separators, [text[at]]) < 0)
            continue;
        Compare(pieces[piece++].Length, at - start);
        start = at + 1;
    }
    Compare(pieces.Length, piece);
}

void Compare(int actual, int expected)
{
    if (actual != expected)
        wrong++;
    else if (actual < 0)
        missed++;
    else
        found++;
}

static int Find<T>(ReadOnlySpan<T> items, ReadOnlySpan<T> part) where T : IEquatable<T>
{
    for (int at = 0; at + part.Length <= items.Length; at++)
    {
        int same = 0;
        while (same < part.Length && items[at + same].Equals(part[same]))
            same++;
        if (same == part.Length)
            return at;
    }
    return -1;
}
