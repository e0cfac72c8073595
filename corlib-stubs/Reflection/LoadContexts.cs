// Assemblies that are loaded at run time.
using System;
using System.Reflection;

namespace Pencil;

[Alias("System.Runtime.Loader.AssemblyLoadContext")]
static class AssemblyLoading
{
    [Replace]
    static void PrepareForAssemblyLoadContextRelease(nint binder, nint context) { }

    [Replace]
    static void InternalSetProfileRoot(string folder) { }

    [Replace]
    static void InternalStartProfile(string profile, nint binder) { }
}

[Alias("System.Runtime.Loader.AssemblyLoadContext")]
sealed class AssemblyLoader
{
    [Replace]
    RuntimeAssembly? InternalLoadFromPath(string path, string nativeImage)
    {
        Intrinsics.Unsupported("an assembly cannot be loaded from a file at run time");
        return null;
    }

    [Replace]
    Assembly? InternalLoad(ReadOnlySpan<byte> image, ReadOnlySpan<byte> symbols)
    {
        Intrinsics.Unsupported("an assembly cannot be loaded from bytes at run time");
        return null;
    }
}
