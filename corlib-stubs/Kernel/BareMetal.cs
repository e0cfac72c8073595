// The class library in a kernel, where it differs from Linux by more than the runtime's functions.
using System;
using System.Reflection;

namespace Pencil;

/// <summary>On an alias: its replacements apply to kernels alone, and there they win over any other.</summary>
[AttributeUsage(AttributeTargets.Class)]
sealed class BareMetalAttribute : Attribute;

[BareMetal, Alias("System.Environment")]
static class KernelEnvironment
{
    public static string? ProcessPath { [Replace] get => null; }
}

[BareMetal, Alias("System.TimeZoneInfo")]
static class KernelTimeZone
{
    [Replace]
    public static TimeZoneInfo GetLocalTimeZoneCore() => TimeZoneInfo.Utc;
}

// There is no folder to find translations in.
[BareMetal, Alias("System.Runtime.Loader.AssemblyLoadContext")]
sealed class KernelLoadContext
{
    [Replace]
    RuntimeAssembly? ResolveSatelliteAssembly(AssemblyName name) => null;
}

// Only Guid.NewGuid and temporary names use these bytes, and they should work on a processor without RDRAND too.
[BareMetal, Alias("Interop")]
static unsafe class KernelRandomness
{
    [Replace]
    public static void GetCryptographicallySecureRandomBytes(byte* buffer, int length) =>
        GetRandomBytes(buffer, length);

    static extern void GetRandomBytes(byte* buffer, int length);
}
