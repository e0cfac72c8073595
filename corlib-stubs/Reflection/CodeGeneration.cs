// No code can be made or loaded at run time. Each way in is cut early, so that it draws one warning.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;

namespace Pencil;

[Alias("System.Reflection.Emit.DynamicMethod")]
sealed class DynamicMethodAlias
{
    [Replace]
    void Init(string name, MethodAttributes attributes, CallingConventions convention, Type result, Type[] parameters,
        Type owner, Module module, bool skipsVisibility, bool isTransparent) =>
        Intrinsics.Unsupported("DynamicMethod, of Reflection.Emit, makes code at run time");

    // As Init always throws, nothing has an object on which to call these.
    [Replace]
    RuntimeMethodHandle GetMethodDescriptor() => throw new PlatformNotSupportedException();

    [Replace]
    ILGenerator GetILGenerator(int size) => throw new PlatformNotSupportedException();

    [Replace]
    DynamicILInfo GetDynamicILInfo() => throw new PlatformNotSupportedException();
}

[Alias("System.Reflection.Emit.RuntimeAssemblyBuilder")]
sealed class RuntimeAssemblyBuilder;

[Alias("System.Reflection.Emit.AssemblyBuilder")]
static class AssemblyBuilderAlias
{
    [Replace]
    static RuntimeAssemblyBuilder? DefineDynamicAssembly(AssemblyName name, AssemblyBuilderAccess access,
        IEnumerable<CustomAttributeBuilder> attributes, Assembly caller)
    {
        Intrinsics.Unsupported("AssemblyBuilder, of Reflection.Emit, makes code at run time");
        return null;
    }
}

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
