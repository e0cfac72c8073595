// What an open program knows of each AssemblyLoadContext, and how assemblies come into one.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text;

namespace Pencil;

/// <summary>It stands for the virtual machine's binder. It is never freed, but its owner may be.</summary>
sealed unsafe class LoadContext
{
    public static readonly LoadContext Default = new();

    // Those that are not carried, in the order of their loading. It is also the lock for all contexts, and none of the
    // program's code runs under it.
    static readonly List<LoadedModule> everything = [];

    readonly Dictionary<string, LoadedModule> own = []; // By KeyOf.
    readonly Dictionary<string, LoadedModule> answers = []; // What handlers have given, by the full name asked for.
    GCHandle shortHandle; // It is cleared before the owner's finalizer runs.

    /// <summary>The library's GCHandle of the owner: weak if that is collectible, and zero for the default.</summary>
    public nint Handle;
    public bool IsCollectible;

    /// <summary>Null once it has been unloaded and collected.</summary>
    public AssemblyLoadContext? Owner =>
        Handle == 0 ? AssemblyLoadContext.Default : (AssemblyLoadContext?)GCHandle.FromIntPtr(Handle).Target;

    public static nint Create(nint handle, bool isCollectible)
    {
        var context = new LoadContext { Handle = handle, IsCollectible = isCollectible };
        context.shortHandle = GCHandle.Alloc(context.Owner, GCHandleType.Weak);
        return GCHandle.ToIntPtr(GCHandle.Alloc(context));
    }

    public static LoadContext At(nint binder) =>
        binder == 0 ? Default : (LoadContext)GCHandle.FromIntPtr(binder).Target!;

    public static LoadContext Of(AssemblyLoadContext owner) =>
        At(Unsafe.As<ManagedContext>(owner)._nativeAssemblyLoadContext);

    public static LoadContext Of(LoadedModule module) => module.Context ?? Default;

    /// <summary>
    /// Lets the owner go if the program has called Unload. One that it has only dropped is kept, since its assemblies
    /// may still be in use.
    /// </summary>
    public void Release(GCHandle keeper)
    {
        if (shortHandle.Target is not null)
            keeper.Free();
    }

    public static Assembly[] LoadedAssemblies()
    {
        var all = new List<Assembly>();
        for (LateModule* next = null; (next = NextInUse(next)) != null;)
            all.Add(Unsafe.As<Assembly>(LoadedModule.Of(next).Assembly));
        lock (everything)
        {
            foreach (LoadedModule module in everything)
            {
                if (module.Context!.Owner is not null)
                    all.Add(Unsafe.As<Assembly>(module.Assembly));
            }
        }
        return all.ToArray();
    }

    /// <summary>One that it has loaded or, for the default context, that is carried. Null if there is none.</summary>
    public LoadedModule? Find(string name, string culture)
    {
        if (this == Default && FindCarried(name, culture) is { } carried)
            return carried;
        lock (everything)
            return own.GetValueOrDefault(KeyOf(name, culture));
    }

    public LoadedModule? Recall(string fullName)
    {
        lock (everything)
            return answers.GetValueOrDefault(fullName);
    }

    /// <summary>Gives the answer that holds from now on, which may be another thread's.</summary>
    public LoadedModule Remember(string fullName, LoadedModule answer)
    {
        lock (everything)
            return answers.TryAdd(fullName, answer) ? answer : answers[fullName];
    }

    public LoadedModule LoadFile(string path)
    {
        byte[] image;
        try
        {
            image = File.ReadAllBytes(path);
        }
        catch (Exception fault) when (fault is FileNotFoundException or DirectoryNotFoundException)
        {
            throw Binding.NotFound(path, "");
        }
        catch (Exception fault) when (fault is IOException or UnauthorizedAccessException)
        {
            throw Binding.CannotLoad(path, fault is IOException ? fault.Message : "Access is denied.\n", fault.HResult);
        }
        return Load(image, Path.GetFullPath(path));
    }

    /// <summary>The path is null for bytes that come from no file.</summary>
    public LoadedModule Load(ReadOnlySpan<byte> image, string? path)
    {
        const int SameName = unchecked((int)0x80131621);
        LoadedModule module = Open(image, path);
        (module.Context, module.Path, module.IsCollectible) = (this, path, IsCollectible);
        LoadedModule? rival = this == Default ? FindCarried(module.Name, module.Culture) : null;
        if (rival is not null && Assemblies.VersionOf(rival) >= Assemblies.VersionOf(module))
            return rival;
        string key = KeyOf(module.Name, module.Culture);
        lock (everything)
        {
            if (rival is null && !own.TryAdd(key, module))
                rival = own[key];
        }
        if (rival is null)
        {
            Add(module);
            return module;
        }
        return Unsafe.As<Module>(rival.Module).ModuleVersionId == Unsafe.As<Module>(module.Module).ModuleVersionId
            ? rival
            : throw Binding.CannotLoad(module.FullName, "Assembly with same name is already loaded", SameName);
    }

    /// <summary>Lists an assembly as loaded, and tells the program. This alone does not let its name find it.</summary>
    public void Add(LoadedModule module)
    {
        module.Context = this;
        lock (everything)
            everything.Add(module);
        ManagedContext.OnAssemblyLoad(module.Assembly);
    }

    static LoadedModule Open(ReadOnlySpan<byte> image, string? path)
    {
        try
        {
            fixed (byte* bytes = image, name = Encoding.UTF8.GetBytes((path ?? "the image") + "\0"))
                return LoadedModule.Of(OpenImage(name, bytes, image.Length));
        }
        catch (BadImageFormatException)
        {
            string detail = path is null ? "" : " The format of the file '" + path + "' is invalid.";
            throw new BadImageFormatException("Bad IL format." + detail);
        }
    }

    static LoadedModule? FindCarried(string name, string culture)
    {
        bool wasInUse;
        fixed (byte* texts = Encoding.UTF8.GetBytes(name + "\0"), cultureText = Encoding.UTF8.GetBytes(culture + "\0"))
        {
            LateModule* found = OpenCarried(texts, cultureText, &wasInUse);
            if (found == null)
                return null;
            LoadedModule module = LoadedModule.Of(found);
            if (!wasInUse)
                ManagedContext.OnAssemblyLoad(module.Assembly);
            return module;
        }
    }

    static string KeyOf(string name, string culture) => (culture + "/" + name).ToUpperInvariant();

    [Import("pencil_late_open_carried")]
    static extern LateModule* OpenCarried(byte* name, byte* culture, bool* wasInUse);

    [Import("pencil_late_open_image")]
    static extern LateModule* OpenImage(byte* path, byte* bytes, nint size);

    [Import("pencil_late_next_in_use")]
    static extern LateModule* NextInUse(LateModule* previous);
}
