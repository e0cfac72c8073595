// The loading of native libraries, for DllImport and for the class NativeLibrary.
using System;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Pencil;

/// <summary>Finds the user's native libraries and their functions, when they are first called.</summary>
[StackTraceHidden]
static unsafe class NativeLibraries
{
    /// <summary>Set with the first resolver, so that other programs need no assemblies.</summary>
    public static delegate*<string, Type, nint> AskResolver;

    /// <summary>Set once an open program has load contexts. One comes before the usual search, and one after.</summary>
    public static delegate*<Assembly, string, nint> AskContext, AskHandlers;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static nint Find(ref nint known, string library, string symbol, Type owner) =>
        known != 0 ? known : known = Bind(library, symbol, owner);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static nint Bind(string library, string symbol, Type owner)
    {
        nint handle = AskResolver != null ? AskResolver(library, owner) : 0;
        if (Late.IsOpen && handle == 0 && AskContext != null)
            handle = SearchFor(owner.Assembly, library);
        nint address = Symbol(handle != 0 ? handle : Search(library, mustExist: true), symbol);
        return address != 0
            ? address
            : throw new EntryPointNotFoundException(
                "Unable to find an entry point named '" + symbol + "' in shared library '" + library + "'.");
    }

    static nint SearchFor(Assembly assembly, string name)
    {
        nint handle = AskContext(assembly, name);
        if (handle == 0)
            handle = Search(name, mustExist: false);
        if (handle == 0)
            handle = AskHandlers(assembly, name);
        return handle != 0 ? handle : Search(name, mustExist: true);
    }

    /// <summary>Zero if the folder, which ends with a slash, has no spelling of the name.</summary>
    public static nint SearchIn(string folder, string name)
    {
        string errors = "";
        foreach (string spelling in Spellings(name))
        {
            if (TryOpen(folder + spelling, ref errors) is not 0 and nint handle)
                return handle;
        }
        return 0;
    }

    /// <summary>Tries each spelling of the name, beside the program and then where the system looks.</summary>
    public static nint Search(string name, bool mustExist)
    {
        string errors = "";
        foreach (string spelling in Spellings(name))
        {
            nint handle = name.StartsWith('/') ? 0 : TryOpen(AppContext.BaseDirectory + spelling, ref errors);
            if (handle != 0 || (handle = TryOpen(spelling, ref errors)) != 0)
                return handle;
        }
        return mustExist ? throw NotFound(name, errors) : 0;
    }

    static string[] Spellings(string name)
    {
        if (name.StartsWith('/'))
            return [name];
        bool hasSuffix = name.EndsWith(".so", StringComparison.Ordinal) || name.Contains(".so.");
        (string first, string second) = hasSuffix ? (name, name + ".so") : (name + ".so", name);
        return name.Contains('/') ? [first, second] : [first, "lib" + first, second, "lib" + second];
    }

    public static nint TryOpen(string path, ref string errors)
    {
        // The file libc.so is a script for the linker, which cannot be loaded.
        if (path == "libc")
            path = "libc.so.6";
        fixed (byte* text = Encoding.UTF8.GetBytes(path + "\0"))
        {
            nint handle = Open(text);
            if (handle == 0)
                errors += Marshal.PtrToStringUTF8(LastError()) + "\n";
            return handle;
        }
    }

    [DoesNotReturn, MethodImpl(MethodImplOptions.NoInlining)]
    public static void ThrowMissingLibrary(string message) => throw new DllNotFoundException(message);

    [DoesNotReturn, MethodImpl(MethodImplOptions.NoInlining)]
    public static void ThrowMissingFunction(string message) => throw new EntryPointNotFoundException(message);

    public static DllNotFoundException NotFound(string name, string errors) => new(
        "Unable to load shared library '" + name + "' or one of its dependencies. " +
        "In order to help diagnose loading problems, consider using a tool like strace. " +
        "If you're using glibc, consider setting the LD_DEBUG environment variable: \n" + errors);

    public static nint Symbol(nint handle, string name)
    {
        fixed (byte* text = Encoding.UTF8.GetBytes(name + "\0"))
            return Lookup(handle, text);
    }

    // These are P/Invokes, not imports, because a library's constructors may block, or call back.
    [DllImport("pencil", EntryPoint = "SystemNative_LoadLibrary")]
    static extern nint Open(byte* path);

    [DllImport("pencil", EntryPoint = "SystemNative_GetProcAddress")]
    static extern nint Lookup(nint handle, byte* name);

    [DllImport("pencil", EntryPoint = "SystemNative_FreeLibrary")]
    public static extern void Close(nint handle);

    [Import("SystemNative_GetLoadLibraryError")]
    static extern nint LastError();
}

[Alias("System.Runtime.InteropServices.NativeLibrary")]
static unsafe class NativeLibraryAlias
{
    static ConditionalWeakTable<Assembly, DllImportResolver>? s_nativeDllResolveMap;

    static extern nint LoadLibraryCallbackStub(string name, Assembly assembly, bool hasSearchPath, uint searchPath);

    [Replace]
    public static void SetDllImportResolver(Assembly assembly, DllImportResolver resolver)
    {
        ArgumentNullException.ThrowIfNull(assembly);
        ArgumentNullException.ThrowIfNull(resolver);
        System.Threading.Interlocked.CompareExchange(ref s_nativeDllResolveMap, new(), null);
        if (!s_nativeDllResolveMap.TryAdd(assembly, resolver))
            throw new InvalidOperationException(SR.GetResourceString("InvalidOperation_CannotRegisterSecondResolver"));
        NativeLibraries.AskResolver = &Ask;

        static nint Ask(string name, Type owner) => LoadLibraryCallbackStub(name, owner.Assembly, false, 0);
    }

    [Replace]
    public static nint LoadLibraryByName(
        string name, Assembly assembly, DllImportSearchPath? searchPath, bool mustExist) =>
        NativeLibraries.Search(name, mustExist);

    [Replace]
    public static nint LoadFromPath(string path, bool mustExist)
    {
        string errors = "";
        nint handle = NativeLibraries.TryOpen(path, ref errors);
        return handle == 0 && mustExist ? throw NativeLibraries.NotFound(path, errors) : handle;
    }

    [Replace]
    public static void FreeLib(nint handle) => NativeLibraries.Close(handle);

    [Replace]
    public static nint GetSymbol(nint handle, string name, bool mustExist)
    {
        nint address = NativeLibraries.Symbol(handle, name);
        return address == 0 && mustExist
            ? throw new EntryPointNotFoundException(
                "Unable to find an entry point named '" + name + "' in shared library.")
            : address;
    }
}
