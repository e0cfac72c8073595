// File systems of a kernel's own, tar modules, and files from several threads. It prints what is wrong.
// Its modules are archives: sound ones, and damaged ones whose names say what the exception must say.
using System.Net.Sockets;
using Pencil.Metal;

foreach (BootModule module in Boot.Modules)
{
    var folder = new MemoryFolder();
    if (!module.Name.EndsWith(".tar"))
    {
        Fails<InvalidDataException>(module.Name, () => folder.AddTar(module.Open()));
        Expect(!folder.List().Any());
        continue;
    }
    folder.AddTar(module.Open());
    string top = "/mnt/" + module.Name, deep = Path.Join(top, new string('d', 90), new string('é', 40));
    FileSystems.Mount(top, folder);
    Expect(File.ReadAllText(deep) == new string('x', 70_000) && File.ReadAllText(top + "/soft") == "short");
    Expect(File.GetUnixFileMode(top + "/hard") == (UnixFileMode)0b111_100_001);
    Expect(File.GetLastWriteTimeUtc(Path.GetDirectoryName(deep)!) == DateTime.UnixEpoch.AddSeconds(1e9));
    File.AppendAllText(top + "/hard", "er");
    Expect(File.ReadAllText(top + "/short") == "shorter");
}
Console.WriteLine(string.Join('|', Directory.GetDirectories("/mnt").Select(Path.GetFileName).Order()));
Console.WriteLine($"{Environment.ProcessorCount} cores");

FileSystems.Mount("/squares", new Squares());
Expect(Directory.GetFiles("/squares").Length == 3 && await File.ReadAllTextAsync("/squares/12") == "144");
Expect(Directory.GetDirectories("/").Order().SequenceEqual(["/home", "/mnt", "/squares", "/tmp"]));
Fails<IOException>("Read-only file system", () => File.WriteAllText("/squares/2", ""));
Fails<IOException>("Read-only file system", () => File.Move("/squares/2", "/squares/two"));
Fails<IOException>("Invalid cross-device link", () => Directory.Move("/tmp", "/squares/tmp"));
Fails<IOException>("Device or resource busy", () => Directory.Move("/mnt", "/other"));
Fails<FileNotFoundException>("'/squares/x'", () => File.ReadAllText("/squares/x"));
Fails<OverflowException>("overflow", () => File.ReadAllText("/squares/100000"));
using (File.Open("/squares/3", FileMode.Open, FileAccess.Read, FileShare.None))
    Fails<IOException>("being used by another process", () => File.OpenRead("/squares/3"));
File.Copy("/squares/3", "nine");
FileSystems.Unmount("/squares");
Expect(!Directory.Exists("/squares") && File.ReadAllText("/home/nine") == "9");
Fails<IOException>("Nothing is mounted", () => FileSystems.Unmount("/squares"));
Fails<IOException>("Not a directory", () => FileSystems.Mount("nine", new Squares()));

Parallel.For(0, 4, worker =>
{
    for (int round = 0; round < 30; round++)
    {
        string path = Path.GetTempFileName();
        File.WriteAllText(path, $"{worker} {round}");
        File.Move(path, $"/tmp/{worker}", overwrite: true);
        Fails<FileNotFoundException>(path, () => File.OpenRead(path));
        Expect(File.ReadAllText($"/tmp/{worker}") == $"{worker} {round}");
    }
});
Expect(Directory.GetFiles("/tmp").Length == 4);

Fails<SocketException>("has not set Pencil.Metal.Transport.Current", () => new UdpClient(7));

if (Uefi.IsPresent)
{
    FileSystems.Mount("/boot", UefiPartition.Open());
    Expect(File.ReadAllBytes("/boot/efi/boot/modules/" + Boot.Modules[0].Name).SequenceEqual(Boot.Modules[0].Bytes));
    Directory.CreateDirectory("/boot/new/Deep é");
    using (FileStream stream = File.Create("/boot/new/first"))
    {
        stream.Write("abc"u8);
        stream.Position = 5000;
        File.Move("/boot/new/first", "/boot/new/Deep é/second");
        stream.Write("def"u8);
    }
    File.Copy("nine", "/boot/new/third");
    Expect(File.ReadAllText("/boot/NEW/third") == "9");
    File.Move("/boot/new/deep é/second", "/boot/new/third", overwrite: true);
    Expect(File.ReadAllText("/boot/new/third") == "abc" + new string('\0', 4997) + "def");
    File.WriteAllText("/boot/new/third", "cut");
    File.SetLastWriteTimeUtc("/boot/new/third", new DateTime(2001, 2, 3, 4, 5, 6));
    Expect(new FileInfo("/boot/new/third") is { Length: 3, LastWriteTimeUtc: { Year: 2001, Second: 6 } });
    Expect(Directory.GetFileSystemEntries("/boot/new").Order().SequenceEqual(["/boot/new/Deep é", "/boot/new/third"]));
    Fails<IOException>("can have the name", () => File.Create("/boot/a?b"));
    Directory.Delete("/boot/new", recursive: true);
    Expect(!Directory.Exists("/boot/new"));
    Uefi.ExitBootServices();
    Fails<IOException>("after Uefi.ExitBootServices", () => Directory.GetFiles("/boot"));
}
Console.WriteLine(string.Join('|', args));

static void Expect(bool holds, [System.Runtime.CompilerServices.CallerLineNumber] int line = 0)
{
    if (!holds)
        Console.WriteLine($"wrong at line {line}");
}

static void Fails<T>(string phrase, Action action) where T : Exception
{
    try
    {
        action();
        Console.WriteLine($"no exception with '{phrase}'");
    }
    catch (T e) when (e.Message.Contains(phrase))
    {
    }
}

// Any number is the name of a file that holds its square. Each look makes a new node.
sealed class Squares : FolderNode
{
    public override FileSystemNode? Find(string name) =>
        int.TryParse(name, out int number) ? new Text($"{checked(number * number)}") : null;

    public override IEnumerable<string> List() => ["1", "2", "3"];
}

sealed class Text(string text) : FileNode
{
    public override long Length => text.Length;

    public override void Read(long offset, Span<byte> bytes) =>
        System.Text.Encoding.ASCII.GetBytes(text.AsSpan((int)offset, bytes.Length), bytes);
}
