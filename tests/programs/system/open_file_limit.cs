// The soft limit on open files is raised to the hard one at the start, and children inherit that.
using System.Diagnostics;

if (args.Length == 0)
{
    string host = Environment.ProcessPath!, script = "ulimit -Sn 200 && ulimit -Hn 700 && exec \"$@\" again";
    string[] self = Path.GetFileName(host) == "dotnet" ? [host, Environment.GetCommandLineArgs()[0]] : [host];
    Process.Start("/bin/sh", ["-c", script, "sh", .. self]).WaitForExit();
    return;
}
Process.Start("/bin/sh", ["-c", "ulimit -Sn"]).WaitForExit();
List<FileStream> files = [.. Enumerable.Range(0, 500).Select(_ => File.OpenRead("/dev/null"))];
Console.WriteLine(files.Count(file => file.CanRead));
