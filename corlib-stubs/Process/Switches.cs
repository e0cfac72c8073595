// Features that are fixed when the program is compiled. The importer folds each getter, and never reads what it guards.
using System;
using System.IO;

namespace Pencil;

[Alias("System.Runtime.CompilerServices.RuntimeFeature")]
static class RuntimeFeatureAlias
{
    const string Switch = "System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported";

    public static bool IsDynamicCodeSupported
    {
        [Replace]
        get => Late.IsOpen && (!Switches.Has(Switch) || Switches.IsOn(Switch));
    }
}

[Alias("System.StartupHookProvider")]
static class StartupHookProvider
{
    public static bool IsSupported { [Replace] get => false; }
}

[Alias("System.Reflection.Metadata.MetadataUpdater")]
static class MetadataUpdaterAlias
{
    public static bool IsSupported { [Replace] get => false; }
}

[Alias("System.Linq.Enumerable", "System.Linq")]
static class EnumerableAlias
{
    public static bool IsSizeOptimized { [Replace] get => Switches.IsOn("System.Linq.Enumerable.IsSizeOptimized"); }
}

[Alias("System.Diagnostics.Debugger")]
static class DebuggerAlias
{
    public static bool IsSupported { [Replace] get => false; }
    public static bool IsAttached { [Replace] get => false; }

    [Replace]
    public static void Break() { }

    [Replace]
    public static bool Launch() => false;

    [Replace]
    public static bool IsLogging() => false;

    [Replace]
    public static void Log(int level, string? category, string? message) { }
}

[Alias("System.Runtime.InteropServices.RuntimeInformation")]
static class RuntimeInformationAlias
{
    public static string RuntimeIdentifier { [Replace] get => "linux-x64"; }
}

// There is no JIT. What the late compiler does is not counted here.
[Alias("System.Runtime.JitInfo")]
static class JitInfoAlias
{
    [Replace]
    public static long GetCompiledILBytes(bool ofThisThread) => 0;

    [Replace]
    public static long GetCompiledMethodCount(bool ofThisThread) => 0;

    [Replace]
    public static long GetCompilationTimeInTicks(bool ofThisThread) => 0;
}

[Alias("System.AppContext")]
static class AppContextAlias
{
    [Replace]
    public static string GetBaseDirectoryCore()
    {
        string folder = Path.GetDirectoryName(Environment.ProcessPath) ?? "";
        return folder.Length == 0 || Path.EndsInDirectorySeparator(folder) ? folder : folder + "/";
    }
}
