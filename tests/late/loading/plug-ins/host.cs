// Loads plug-ins in each way that .NET offers. Its argument is the folder that has them.
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

string root = args[0];
string plugIn = root + "/new/plugin.dll";
AppDomain.CurrentDomain.AssemblyLoad += (_, e) =>
{
    if (e.LoadedAssembly.GetName().Name is "plugin" or "helper" or "extra")
        Console.WriteLine("  loaded " + e.LoadedAssembly.FullName);
};

var first = new Folder("first", root + "/new");
var second = new Folder("second", root + "/old");
Assembly one = first.LoadFromAssemblyPath(plugIn), two = second.LoadFromAssemblyPath(plugIn);
Try("own statics", () => $"{Next(one)} {Next(one)} {Next(two)} {Counter.Shared}");
Try("own types", () => $"{one == two} {one.GetType("Plain")!.IsInstanceOfType(Make(two, "Plain"))}");
Try("framework", () => Run(one, "Plain"));
Try("own helpers", () => Run(one, "Helped") + " " + Run(two, "Helped"));
Try("by name", () => Run(two, "Curious"));
Try("native", () => Run(one, "Native"));
Try("listed", () => string.Join(" ", first.Assemblies.Select(each => each.GetName().Name)));
Try("location", () => $"{one.Location} {one.ManifestModule.Name} {one.IsCollectible} {one.GetName().CodeBase}");
Try("again", () => first.LoadFromAssemblyPath(plugIn) == one);
Try("again from bytes", () => first.LoadFromStream(File.OpenRead(plugIn)) == one);
Try("another of the name", () => first.LoadFromAssemblyPath(root + "/old/helper.dll"));
Try("too old", () => first.LoadFromAssemblyName(new("contract, Version=9.0.0.0")));
Try("not in the default context", () => Assembly.Load("helper, Version=1.2.3.4"));
Try("contextual", () =>
{
    using (second.EnterContextualReflection())
        return Type.GetType("Plain, plugin")!.Assembly == two;
});
Try("satellite", () => one.GetSatelliteAssembly(new("it")).Location);
Try("no file", () => first.LoadFromAssemblyPath(root + "/none.dll"));
Try("a folder", () => first.LoadFromAssemblyPath(root));
Try("no assembly", () => first.LoadFromAssemblyPath(root + "/new/plugin.deps.json"));
Try("bad bytes", () => Assembly.Load(new byte[100]));
Try("name of a file", () => AssemblyName.GetAssemblyName(root + "/old/helper.dll"));
Try("load that throws", () => new Faulty().LoadFromAssemblyName(new("throws")));
Try("load that lies", () => new Faulty().LoadFromAssemblyName(new("lies")));

var bare = new AssemblyLoadContext("bare");
Assembly alone = bare.LoadFromAssemblyPath(plugIn);
Try("without its helper", () => Run(alone, "Plain") + Run(alone, "Helped"));
Try("its types", () =>
{
    try { return alone.GetTypes(); }
    catch (ReflectionTypeLoadException e) { return e.Types.Count(each => each is null) + " are missing"; }
});
bare.Resolving += (context, name) => context.LoadFromAssemblyPath($"{root}/new/{name.Name}.dll");
bare.ResolvingUnmanagedDll += (_, name) => NativeLibrary.Load("libc.so.6");
Try("with an event", () => Run(alone, "Helped") + " " + Run(alone, "Native"));

Try("file", () =>
    $"{Assembly.LoadFile(plugIn) == Assembly.LoadFile(plugIn)} {Run(Assembly.LoadFile(plugIn), "Plain")}");
Try("bytes", () => $"[{Assembly.Load(File.ReadAllBytes(plugIn)).Location}]");
Try("from", () => Run(Assembly.LoadFrom(plugIn), "Helped") + " " + (Assembly.Load("plugin").Location == plugIn));
Try("from, but shipped", () => Assembly.LoadFrom(root + "/new/contract.dll") == typeof(IPlugIn).Assembly);
Try("all loaded", () => AppDomain.CurrentDomain.GetAssemblies().Count(each => each.GetName().Name == "plugin"));

Try("missing", UseExtra);
AppDomain.CurrentDomain.AssemblyResolve += (_, e) =>
    e.Name.StartsWith("extra") ? Assembly.Load(File.ReadAllBytes(root + "/extra.dll")) : null;
Try("supplied", UseExtraAgain);
AppDomain.CurrentDomain.TypeResolve += (_, e) => e.Name == "Plain" ? two : null;
Try("type event", () => Type.GetType("Plain")!.Assembly == two);

var resolver = new AssemblyDependencyResolver(plugIn);
foreach (string name in "plugin;HELPER;contract;portable;System.Linq;plugin.resources, Culture=it".Split(';'))
    Try("resolves " + name, () => resolver.ResolveAssemblyToPath(new(name)));
Try("resolves native", () => resolver.ResolveUnmanagedDllToPath("numbers"));
Try("resolves without a list", () =>
    new AssemblyDependencyResolver(root + "/old/helper.dll").ResolveAssemblyToPath(new("helper")));
Try("resolves nothing", () => Fault(() => new AssemblyDependencyResolver(root + "/none.dll")));

WeakReference gone = UseAndUnload(plugIn);
for (int i = 0; gone.IsAlive && i < 10; i++)
{
    GC.Collect();
    GC.WaitForPendingFinalizers();
}
Try("unloaded", () => $"{gone.IsAlive} {AppDomain.CurrentDomain.GetAssemblies().Count(each => each.IsCollectible)}");
Try("at once", () =>
{
    Assembly shared = new Folder(null, root + "/new").LoadFromAssemblyPath(plugIn);
    var runs = Enumerable.Range(0, 4).Select(_ => Task.Run(() => Run(shared, "Helped")));
    return Task.WhenAll(runs).Result.Distinct().Single();
});

void Try(string label, Func<object?> body)
{
    string text;
    try { text = body()?.ToString() ?? "null"; }
    catch (Exception e) { text = $"{e.GetType()} {e.HResult:x} {e.InnerException?.GetType().Name ?? e.Message}"; }
    Console.WriteLine($"{label}: {text.Replace(root, "ROOT")}");
}

static string Fault(Action body)
{
    try { body(); return "none"; }
    catch (Exception e) { return e.GetType().Name; }
}

static object Make(Assembly assembly, string name) => Activator.CreateInstance(assembly.GetType(name, true)!)!;
static string Run(Assembly assembly, string name) => ((IPlugIn)Make(assembly, name)).Run(7);
static int Next(Assembly assembly) => ((Counter)Make(assembly, "Plain")).Next();
static string UseExtra() => Extra.Name();
static string UseExtraAgain() => Extra.Name() + "!";

[MethodImpl(MethodImplOptions.NoInlining)]
WeakReference UseAndUnload(string path)
{
    var context = new AssemblyLoadContext("passing", isCollectible: true);
    context.Unloading += each => Console.WriteLine("  unloading " + each.Name);
    Assembly assembly = context.LoadFromAssemblyPath(path);
    Try("collectible", () =>
        $"{assembly.IsCollectible} {assembly.GetType("Plain")!.IsCollectible} {Run(assembly, "Plain")}");
    context.Unload();
    Try("after unloading", () => context.LoadFromAssemblyPath(path));
    return new WeakReference(context, trackResurrection: true);
}

class Folder(string? name, string folder) : AssemblyLoadContext(name)
{
    protected override Assembly? Load(AssemblyName wanted)
    {
        if (wanted.Name != "helper")
            return null;
        if (Name is not null)
            Console.WriteLine($"  {Name} is asked for {wanted}");
        return LoadFromAssemblyPath(folder + "/helper.dll");
    }

    protected override nint LoadUnmanagedDll(string wanted) =>
        wanted == "numbers" ? NativeLibrary.Load("libc.so.6") : 0;
}

class Faulty : AssemblyLoadContext
{
    protected override Assembly Load(AssemblyName wanted) =>
        wanted.Name == "throws" ? throw new TimeoutException("late") : typeof(Faulty).Assembly;
}
