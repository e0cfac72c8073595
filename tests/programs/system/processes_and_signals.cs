// Child processes, signals, pipes, mapped files and watching a folder.
using System.ComponentModel;
using System.Diagnostics;
using System.IO.MemoryMappedFiles;
using System.IO.Pipes;
using System.Runtime.InteropServices;

Directory.CreateDirectory("inner");
var start = new ProcessStartInfo("/bin/sh", ["-c", "read line; echo \"$line $GREETING ${PWD##*/}\"; echo oops >&2; exit 7"])
{
    RedirectStandardInput = true,
    RedirectStandardOutput = true,
    RedirectStandardError = true,
    WorkingDirectory = "inner",
    Environment = { ["GREETING"] = "héllo" },
};
using (Process child = Process.Start(start)!)
{
    child.StandardInput.WriteLine("said");
    Console.Write(child.StandardOutput.ReadToEnd() + child.StandardError.ReadToEnd());
    child.WaitForExit();
    Console.WriteLine(child.ExitCode);
}
using (Process sleeper = Process.Start("/bin/sleep", "100"))
{
    Console.WriteLine($"{sleeper.WaitForExit(1)} {sleeper.ProcessName} {sleeper.PriorityClass} {(DateTime.Now - sleeper.StartTime).Duration().TotalMinutes < 1}");
    sleeper.Kill();
    sleeper.WaitForExit();
    Console.WriteLine(sleeper.ExitCode);
}
try
{
    Process.Start(new ProcessStartInfo("/no/such/program") { WorkingDirectory = "/" });
}
catch (Win32Exception e)
{
    Console.WriteLine($"{e.NativeErrorCode} {e.Message}");
}

using var handled = new SemaphoreSlim(0);
Console.CancelKeyPress += (_, e) =>
{
    Console.WriteLine(e.SpecialKey);
    e.Cancel = true;
    handled.Release();
};
using (PosixSignalRegistration.Create(PosixSignal.SIGTERM, context =>
{
    Console.WriteLine(context.Signal);
    context.Cancel = true;
    handled.Release();
}))
{
    foreach (string name in new[] { "INT", "TERM" })
    {
        Process.Start("/bin/sh", ["-c", $"kill -{name} {Environment.ProcessId}"]).WaitForExit();
        handled.Wait();
    }
}

using (var writer = new AnonymousPipeServerStream(PipeDirection.Out))
using (var reader = new AnonymousPipeClientStream(PipeDirection.In, writer.ClientSafePipeHandle))
{
    writer.Write("piped"u8);
    Console.WriteLine((char)reader.ReadByte());
}

File.WriteAllBytes("mapped", new byte[8]);
using (var file = MemoryMappedFile.CreateFromFile("mapped"))
using (MemoryMappedViewAccessor view = file.CreateViewAccessor())
    view.Write(2, 0x01020304);
using (var memory = MemoryMappedFile.CreateNew(null, 4096))
using (MemoryMappedViewStream view = memory.CreateViewStream())
    Console.WriteLine($"{Convert.ToHexString(File.ReadAllBytes("mapped"))} {view.Length} {view.ReadByte()}");

using var watcher = new FileSystemWatcher("inner") { EnableRaisingEvents = true };
watcher.Created += (_, e) =>
{
    Console.WriteLine($"{e.ChangeType} {e.Name}");
    handled.Release();
};
File.WriteAllText("inner/new.txt", "");
handled.Wait();
var drive = new DriveInfo("/proc");
Console.WriteLine($"{drive.DriveFormat} {drive.TotalSize}");
