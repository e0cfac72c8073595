// Starts an assembly that is made at run time.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Pencil;

/// <summary>The mirror of Manifest in late/emit/assemblies.c.</summary>
[StructLayout(LayoutKind.Sequential)]
unsafe struct BuiltManifest
{
    public byte* Name, Culture, Key;
    public int KeySize, HashAlgorithm, Flags;
    public ushort Major, Minor, Build, Revision;
    public Guid Id;

    [Import("pencil_late_define_assembly")]
    public static extern LateModule* Define(BuiltManifest* manifest);
}

[Alias("System.Reflection.Emit.RuntimeAssemblyBuilder")]
sealed unsafe class RuntimeAssemblyBuilder
{
    [Replace]
    static RuntimeAssembly CreateDynamicAssembly(
        AssemblyLoadContext context, AssemblyName name, AssemblyBuilderAccess access)
    {
        const int Sha1 = 0x8004;
        Intrinsics.NeedsLateCompiler("AssemblyBuilder");
        if (string.IsNullOrEmpty(name.Name))
            throw new ArgumentException(SR.GetResourceString("ArgumentNull_AssemblyNameName"));
        byte[] key = name.GetPublicKey() ?? [];
        Version version = name.Version ?? new Version();
#pragma warning disable SYSLIB0037 // The manifest has a place for it all the same.
        int hashAlgorithm = (int)name.HashAlgorithm;
#pragma warning restore SYSLIB0037
        fixed (byte* text = BuiltModule.Utf8(name.Name), culture = BuiltModule.Utf8(name.CultureName), keyBytes = key)
        {
            var manifest = new BuiltManifest
            {
                Name = text,
                Culture = culture,
                Key = keyBytes,
                KeySize = key.Length,
                HashAlgorithm = hashAlgorithm == 0 ? Sha1 : hashAlgorithm,
                Flags = (int)(key.Length == 0 ? name.Flags : name.Flags | AssemblyNameFlags.PublicKey),
                Major = (ushort)version.Major,
                Minor = (ushort)version.Minor,
                Build = (ushort)Math.Max(version.Build, 0),
                Revision = (ushort)Math.Max(version.Revision, 0),
                Id = Guid.NewGuid(),
            };
            LoadedModule module = LoadedModule.Of(BuiltManifest.Define(&manifest));
            module.IsDynamic = true;
            module.IsCollectible = access == AssemblyBuilderAccess.RunAndCollect || context.IsCollectible;
            LoadContext.Of(context).Add(module);
            return module.Assembly;
        }
    }
}
