// AssemblyLoadContext. In a closed program, every context has just the assemblies that were compiled in.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Pencil;

[Alias("System.Runtime.Loader.AssemblyLoadContext")]
sealed unsafe class ManagedContext
{
    /// <summary>What LoadContext.At takes.</summary>
    public nint _nativeAssemblyLoadContext;

    public extern RuntimeAssembly? ResolveUsingLoad(AssemblyName name);
    public extern RuntimeAssembly? ResolveUsingEvent(AssemblyName name);
    public extern RuntimeAssembly? ResolveSatelliteAssembly(AssemblyName name);
    public extern nint GetResolvedUnmanagedDll(Assembly assembly, string name);
    public static extern nint ResolveUnmanagedDll(string name, nint handle);
    public static extern RuntimeAssembly? OnAssemblyResolve(RuntimeAssembly? requester, string fullName);
    public static extern void add_AssemblyResolve(ResolveEventHandler? handler);
    public static extern void OnAssemblyLoad(RuntimeAssembly assembly);
    public static extern RuntimeAssembly? GetRuntimeAssembly(Assembly? assembly);

    // A program that scans its assemblies should not meet the translations that nothing has loaded.
    [Replace]
    static Assembly[] GetLoadedAssemblies() => Late.IsOpen
        ? LoadContext.LoadedAssemblies()
        : Array.ConvertAll(
            Array.FindAll(LoadedModule.All, module => module.WasAskedFor || module.Culture == ""),
            module => Unsafe.As<Assembly>(module.Assembly));

    [Replace]
    static nint InitializeAssemblyLoadContext(nint handle, bool isDefault, bool isCollectible)
    {
        if (!Late.IsOpen)
            return 0;
        Binding.Wake();
        return isDefault ? 0 : LoadContext.Create(handle, isCollectible);
    }

    [Replace]
    static void PrepareForAssemblyLoadContextRelease(nint binder, nint keeper)
    {
        if (Late.IsOpen)
            LoadContext.At(binder).Release(GCHandle.FromIntPtr(keeper));
    }

    [Replace]
    static nint GetLoadContextForAssembly(QCallAssembly assembly) =>
        Late.IsOpen && LoadedModule.At(assembly._assembly).Context is { Owner: not null } context ? context.Handle : 0;

    [Replace]
    RuntimeAssembly InternalLoadFromPath(string? path, string nativeImage)
    {
        Intrinsics.NeedsLateCompiler("loading an assembly from a file");
        return LoadContext.At(_nativeAssemblyLoadContext).LoadFile(path ?? nativeImage).Assembly;
    }

    [Replace]
    Assembly InternalLoad(ReadOnlySpan<byte> image, ReadOnlySpan<byte> symbols)
    {
        Intrinsics.NeedsLateCompiler("loading an assembly from bytes");
        return Unsafe.As<Assembly>(LoadContext.At(_nativeAssemblyLoadContext).Load(image, null).Assembly);
    }

    [Replace]
    static bool IsTracingEnabled() => false;

    [Replace]
    static void InternalSetProfileRoot(string folder) { }

    [Replace]
    static void InternalStartProfile(string profile, nint binder) { }
}

[Alias("System.AppDomain")]
sealed class ResolvingDomain
{
    [Replace]
    public void add_AssemblyResolve(ResolveEventHandler? handler)
    {
        if (Late.IsOpen)
            Binding.Wake();
        ManagedContext.add_AssemblyResolve(handler);
    }
}
