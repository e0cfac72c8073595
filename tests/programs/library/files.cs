// Synchronous files and folders, and the exceptions that their errors become.
string root = Directory.CreateTempSubdirectory().FullName;
Environment.CurrentDirectory = root;
Console.WriteLine(Path.GetFileName(Environment.CurrentDirectory) == Path.GetFileName(root));
root = Environment.CurrentDirectory;

Directory.CreateDirectory("a/b");
File.WriteAllText("a/\u00e9.txt", "one\n");
File.AppendAllLines("a/\u00e9.txt", ["two"]);
File.SetLastWriteTimeUtc("a/\u00e9.txt", new DateTime(2001, 2, 3, 4, 5, 6, 7, DateTimeKind.Utc));
File.SetUnixFileMode("a/\u00e9.txt", UnixFileMode.UserRead | UnixFileMode.UserWrite | UnixFileMode.GroupExecute);
File.Copy("a/\u00e9.txt", "copy");
File.Move("copy", "a/b/.moved");
File.CreateSymbolicLink("link", "a/b/.moved");
var moved = new FileInfo("a/b/.moved");
Console.WriteLine($"{moved.Length} {moved.LastWriteTimeUtc:O} {moved.UnixFileMode} {moved.Attributes}");
Console.WriteLine($"{new FileInfo("link").LinkTarget} {string.Join('+', File.ReadAllLines("link"))}");
var entries = Directory.GetFileSystemEntries(".", "*", SearchOption.AllDirectories);
Array.Sort(entries, StringComparer.Ordinal);
Console.WriteLine(string.Join(' ', entries));

using (var stream = new FileStream("data", FileMode.CreateNew, FileAccess.ReadWrite, FileShare.None))
{
    stream.Write("abcdef"u8);
    stream.Seek(-4, SeekOrigin.End);
    Console.WriteLine((char)stream.ReadByte());
    stream.SetLength(4);
    stream.Lock(0, 2);
    stream.Unlock(0, 2);
    stream.Flush(flushToDisk: true);
    Fails(() => File.OpenRead("data"));
}
using (var handle = File.OpenHandle("data", FileMode.Open, FileAccess.ReadWrite))
{
    RandomAccess.Write(handle, ["12"u8.ToArray(), "345"u8.ToArray()], 3);
    byte[] first = new byte[2], second = new byte[9];
    Console.WriteLine($"{RandomAccess.Read(handle, [first, second], 1)} {(char)first[0]} {(char)second[0]}");
}
Console.WriteLine(File.ReadAllText("data"));

string temporary = Path.GetTempFileName();
Console.WriteLine(new FileInfo(temporary).Length);
File.Delete(temporary);
Console.WriteLine(File.Exists(temporary));

Fails(() => File.ReadAllText("missing"));
Fails(() => File.ReadAllText("missing/file"));
Fails(() => File.ReadAllText("a"));
Fails(() => File.Open("data", FileMode.CreateNew));
Fails(() => File.Copy("data", "link"));
Fails(() => Directory.Delete("a"));
Fails(() => Directory.CreateDirectory("data"));
Fails(() => Directory.GetFiles("missing"));
Fails(() => File.Create(new string('x', 300)));

Environment.CurrentDirectory = "/";
Directory.Delete(root, recursive: true);
Console.WriteLine(Directory.Exists(root));

void Fails(Action action)
{
    try
    {
        action();
        Console.WriteLine("no exception");
    }
    catch (Exception e)
    {
        Console.WriteLine($"{e.GetType().Name} {e.HResult:x}: {e.Message.Replace(root, "ROOT")}");
    }
}
