// Finds an assembly or a native library by its name, asking contexts and events in .NET's order.
using System;
using System.Diagnostics;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Text;

namespace Pencil;

[StackTraceHidden]
static unsafe class Binding
{
    // Null until the program has a context or a handler. Without those, it needs none of the code that asks them.
    static delegate*<AssemblyName, LoadContext, LoadedModule?, bool, LoadedModule?> search;

    public static void Wake()
    {
        search = &Search;
        if (!HasNativeLibraries)
            return;
        NativeLibraries.AskContext = &FindLibraryOf;
        NativeLibraries.AskHandlers = &AskForLibrary;
    }

    /// <summary>A constant: whether the target can load any. A kernel cannot.</summary>
    static extern bool HasNativeLibraries { get; }

    /// <summary>late/loading/references.c calls this for what it cannot settle. Null if there is none.</summary>
    static LateModule* ResolveReference(LateModule* referrer, byte* fullName)
    {
        LoadedModule requester = LoadedModule.Of(referrer);
        var name = new AssemblyName(TypeNames.Decode(fullName));
        return Bind(name, LoadContext.Of(requester), requester, mustExist: false) is { } home ? home.Native : null;
    }

    public static LoadedModule? Bind(AssemblyName name, LoadContext context, LoadedModule? requester, bool mustExist)
    {
        if (string.IsNullOrEmpty(name.Name))
            throw new ArgumentException(SR.GetResourceString("Format_StringZeroLength"));
        if (FindIn(context, name) is { } known)
            return known;
        name = Completed(name);
        LoadedModule? found = search == null ? null : search(name, context, requester, mustExist);
        if (found is not null || !mustExist)
            return found;
        fixed (byte* simple = Encoding.UTF8.GetBytes(name.Name + "\0"))
            throw NotFound(name.FullName, TypeNames.Decode(CarryAdvice(simple)));
    }

    public static FileNotFoundException NotFound(string name, string advice) =>
        new($"Could not load file or assembly '{name}'. The system cannot find the file specified.\n{advice}", name);

    public static FileLoadException CannotLoad(string name, string reason, int result, Exception? cause = null) =>
        new("Could not load file or assembly '" + name + "'. " + reason, name, cause) { HResult = result };

    /// <summary>Zero if neither the assembly's context nor its folder has the library.</summary>
    static nint FindLibraryOf(Assembly assembly, string name)
    {
        LoadedModule module = ModuleOf(assembly);
        LoadContext context = LoadContext.Of(module);
        nint handle = context.Handle != 0 && context.Owner is not null
            ? ManagedContext.ResolveUnmanagedDll(name, context.Handle)
            : 0;
        return handle != 0 || module.Path is null
            ? handle
            : NativeLibraries.SearchIn(Path.GetDirectoryName(module.Path) + "/", name);
    }

    /// <summary>The last resort. Zero if no handler has the library.</summary>
    static nint AskForLibrary(Assembly assembly, string name) =>
        LoadContext.Of(ModuleOf(assembly)).Owner is { } owner
            ? Unsafe.As<ManagedContext>(owner).GetResolvedUnmanagedDll(assembly, name)
            : 0;

    static LoadedModule ModuleOf(Assembly assembly) => ManagedContext.GetRuntimeAssembly(assembly)!.Loaded;

    static LoadedModule? FindIn(LoadContext context, AssemblyName name) =>
        context.Find(name.Name!, name.CultureName ?? "") is { } found &&
            (name.Version is null || Assemblies.VersionOf(found) >= name.Version)
            ? found
            : null;

    // As handlers and messages have it.
    static AssemblyName Completed(AssemblyName name)
    {
        var complete = new AssemblyName { Name = name.Name, Version = name.Version };
        complete.CultureName = name.CultureName ?? "";
        complete.SetPublicKeyToken(name.GetPublicKeyToken() ?? []);
        return complete;
    }

    static LoadedModule? Search(AssemblyName name, LoadContext context, LoadedModule? requester, bool mustExist)
    {
        string fullName = name.FullName;
        try
        {
            LoadedModule? found = context.Recall(fullName) ?? AskContext(name, context) ??
                ManagedContext.OnAssemblyResolve(requester?.Assembly, fullName)?.Loaded;
            return found is null ? null : context.Remember(fullName, found);
        }
        catch (FileNotFoundException) when (!mustExist)
        {
            return null;
        }
        catch (Exception fault)
            when (fault is not (FileNotFoundException or FileLoadException or BadImageFormatException))
        {
            throw CannotLoad(fullName, $"{fault.Message} (0x{fault.HResult:X8})", fault.HResult, fault);
        }
    }

    static LoadedModule? AskContext(AssemblyName name, LoadContext context)
    {
        var owner = Unsafe.As<ManagedContext?>(context.Owner);
        bool isSatellite = name.CultureName != "";
        if (context != LoadContext.Default)
        {
            LoadedModule? found = owner?.ResolveUsingLoad(name)?.Loaded;
            if (found is null && !isSatellite)
                found = FindIn(LoadContext.Default, name) ?? AskContext(name, LoadContext.Default);
            if (found is not null)
                return found;
        }
        return ((isSatellite ? owner?.ResolveSatelliteAssembly(name) : null) ?? owner?.ResolveUsingEvent(name))?.Loaded;
    }

    [Import("pencil_late_carry_advice")]
    static extern byte* CarryAdvice(byte* name);
}
