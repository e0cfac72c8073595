// Random operations on a few names. Their results and exceptions must be those that .NET gives on Linux.
// It prints a digest after each hundred, or with an argument each result.
using System.Text;

Environment.CurrentDirectory = Directory.CreateTempSubdirectory().FullName;
string root = Environment.CurrentDirectory;
var random = new Random(17);
var streams = new FileStream?[3];
int stepCount = args.Length > 0 ? int.Parse(args[0]) : 1500;
uint digest = 0;
for (int step = 1; step <= stepCount; step++)
{
    string from = AnyPath(), to = AnyPath(), result;
    int kind = random.Next(24);
    try
    {
        result = Apply(kind, from, to, ref streams[random.Next(streams.Length)])?.ToString() ?? "";
    }
    catch (Exception e)
    {
        result = $"{e.GetType().Name} {e.HResult:x} {e.Message}";
    }
    string line = $"{kind} {from} {to}: {result.Replace(root, "")}";
    foreach (char character in line)
        digest = digest * 31 + character;
    if (args.Length > 0 || step % 100 == 0)
        Console.WriteLine(args.Length > 0 ? line : $"{step} {digest:x8}");
}
Array.ForEach(streams, stream => stream?.Dispose());
Directory.Delete(root, recursive: true);

string AnyPath()
{
    string[] names = ["a", "b", "é", ".d"];
    string path = names[random.Next(4)];
    while (random.Next(3) == 0)
        path += "/" + names[random.Next(4)];
    return random.Next(12) == 0 ? path + "/" : path;
}

byte[] AnyBytes()
{
    var bytes = new byte[random.Next(8) == 0 ? random.Next(70_000) : random.Next(20)];
    bytes.AsSpan().Fill((byte)random.Next(1, 256));
    return bytes;
}

static string Sum(byte[] bytes)
{
    long sum = 0;
    for (int i = 0; i < bytes.Length; i += 1 + i / 500)
        sum = sum * 3 + bytes[i];
    return $"{bytes.Length} {sum}";
}

static object? Done(Action action)
{
    action();
    return "done";
}

object? Apply(int kind, string from, string to, ref FileStream? slot)
{
    bool flag = random.Next(2) == 0;
    FileStream? stream = slot;
    switch (kind)
    {
    case 0: return Done(() => File.WriteAllBytes(from, AnyBytes()));
    case 1: return Done(() => File.AppendAllText(from, to, Encoding.UTF8));
    case 2: return Sum(File.ReadAllBytes(from));
    case 3: return Done(() => File.Delete(from));
    case 4 or 5: return Directory.CreateDirectory(from).FullName;
    case 6: return Done(() => Directory.Delete(from, flag));
    case 7: return Done(() => File.Move(from, to, flag));
    case 8: return Done(() => Directory.Move(from, to));
    case 9: return Done(() => File.Copy(from, to, flag));
    case 10: return Done(() => File.Replace(from, to, flag ? null : AnyPath()));
    case 11: return File.CreateSymbolicLink(from, flag ? to : Path.Join(root, to)).LinkTarget;
    case 12: return File.ResolveLinkTarget(from, flag)?.FullName;
    case 13: return $"{File.Exists(from)} {Directory.Exists(from)} {Path.Exists(from)} {File.GetAttributes(from)}";
    case 14: return string.Join(' ', Directory.GetFileSystemEntries(flag ? from : ".").Order(StringComparer.Ordinal));
    case 15:
        File.SetLastWriteTimeUtc(from, new DateTime(1990 + random.Next(9), 1, 2, 3, 4, 5, 6, DateTimeKind.Utc));
        return $"{File.GetLastWriteTimeUtc(from):O} {File.GetCreationTimeUtc(from):O}";
    case 16:
        File.SetUnixFileMode(from, (UnixFileMode)(0b111_000_000 | random.Next(64)));
        return File.GetUnixFileMode(from);
    case 17 or 18:
        stream?.Dispose();
        slot = null;
        var (mode, access) = ((FileMode)random.Next(1, 7), (FileAccess)random.Next(1, 4));
        var options = random.Next(6) == 0 ? FileOptions.DeleteOnClose : FileOptions.None;
        return (slot = new FileStream(from, mode, access, (FileShare)random.Next(4), 0, options)).Length;
    case 19: return stream?.Seek(random.Next(-9, flag ? 9 : 140_000), (SeekOrigin)random.Next(3));
    case 20: return Done(() => stream?.Write(AnyBytes()));
    case 21: return Done(() => stream?.SetLength(random.Next(flag ? 30 : 140_000)));
    case 22:
        byte[] bytes = AnyBytes();
        return stream is null ? null : Sum(bytes[..RandomAccess.Read(stream.SafeFileHandle, bytes, random.Next(9))]);
    default:
        stream?.Dispose();
        return slot = null;
    }
}
