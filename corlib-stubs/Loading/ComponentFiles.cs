// AssemblyDependencyResolver, which on .NET asks the host to read a plug-in's .deps.json.
using System;
using System.Collections.Generic;
using System.IO;

namespace Pencil;

/// <summary>The files that belong to a plug-in. Only those in its own folder count.</summary>
sealed class ComponentFiles
{
    static readonly string[] Platforms = ["linux-x64", "linux", "unix-x64", "unix", "any"];

    public readonly Dictionary<string, string> Assemblies = new(StringComparer.OrdinalIgnoreCase);
    public readonly List<string> NativeFolders = [];
    public readonly string Folder;

    public ComponentFiles(string assemblyPath)
    {
        if (!File.Exists(assemblyPath))
            throw new FileNotFoundException("Failed to locate managed application [" + assemblyPath + "]");
        assemblyPath = Path.GetFullPath(assemblyPath);
        Folder = Path.GetDirectoryName(assemblyPath)!;
        string list = Path.ChangeExtension(assemblyPath, ".deps.json");
        if (File.Exists(list))
        {
            AddListed(JsonValue.Parse(File.ReadAllText(list)));
            return;
        }
        foreach (string path in Directory.GetFiles(Folder, "*.dll"))
            Add(path, isNative: false);
        NativeFolders.Add(Folder);
    }

    void AddListed(JsonValue list)
    {
        JsonValue target = list["runtimeTarget"];
        foreach ((_, JsonValue library) in list["targets"][target.Text ?? target["name"].Text ?? ""].Members)
        {
            AddAssets(library, "runtime");
            AddAssets(library, "native");
        }
    }

    // The assets of the first platform that has any replace those that are for all.
    void AddAssets(JsonValue library, string kind)
    {
        foreach (string platform in Platforms)
        {
            bool hasFound = false;
            foreach ((string asset, JsonValue details) in library["runtimeTargets"].Members)
            {
                if (details["rid"].Text != platform || details["assetType"].Text != kind)
                    continue;
                Add(Path.Join(Folder, asset), kind == "native");
                hasFound = true;
            }
            if (hasFound)
                return;
        }
        foreach ((string asset, JsonValue details) in library[kind].Members)
            Add(Path.Join(Folder, details["localPath"].Text ?? Path.GetFileName(asset)), kind == "native");
    }

    void Add(string path, bool isNative)
    {
        if (isNative)
            NativeFolders.Add(Path.GetDirectoryName(path)!);
        else
            Assemblies.TryAdd(Path.GetFileNameWithoutExtension(path), path);
    }
}

[Alias("System.Runtime.Loader.AssemblyDependencyResolver")]
sealed class DependencyResolver
{
    readonly Dictionary<string, string> _assemblyPaths;
    readonly string[] _nativeSearchPaths, _resourceSearchPaths, _assemblyDirectorySearchPaths;

    [Replace]
    DependencyResolver(string componentAssemblyPath)
    {
        const uint InvalidArgument = 0x80008092;
        ArgumentNullException.ThrowIfNull(componentAssemblyPath);
        ComponentFiles files;
        try
        {
            files = new ComponentFiles(componentAssemblyPath);
        }
        catch (Exception fault) when (fault is IOException or FormatException or UnauthorizedAccessException)
        {
            throw new InvalidOperationException(string.Format(
                SR.GetResourceString("AssemblyDependencyResolver_FailedToResolveDependencies"),
                componentAssemblyPath, unchecked((int)InvalidArgument), fault.Message + "\n"));
        }
        _assemblyPaths = files.Assemblies;
        _nativeSearchPaths = [.. files.NativeFolders];
        _resourceSearchPaths = _assemblyDirectorySearchPaths = [files.Folder];
    }
}
