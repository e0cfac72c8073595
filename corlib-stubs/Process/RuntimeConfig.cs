// The settings of runtimeconfig.json, which the host would give to AppContext before Main.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Pencil;

static class Switches
{
    /// <summary>This and SourcePaths give names and values in turn, each followed by a NUL.</summary>
    static extern string Settings();

    static extern string SourcePaths();

    /// <summary>For a literal name, the compiler folds this and IsOn to constants.</summary>
    public static extern bool Has(string name);

    public static extern bool IsOn(string name);

    public static string? Find(string name) => Find(Settings(), name);

    public static string? FindSourcePath(string name) => Find(SourcePaths(), name);

    static string? Find(string all, string name)
    {
        for (int start = 0; start < all.Length;)
        {
            int middle = End(all, start), end = End(all, middle + 1);
            if (all.AsSpan(start, middle - start).SequenceEqual(name))
                return all[(middle + 1)..end];
            start = end + 1;
        }
        return null;
    }

    static int End(string text, int index)
    {
        while (text[index] != '\0')
            index++;
        return index;
    }
}

/// <summary>
/// The program's own calls of AppContext.GetData run this, which adds some properties that .NET's host sets.
/// </summary>
static class HostData
{
    public static object? Get(string name) => AppContext.GetData(name) ?? name switch
    {
        "APP_CONTEXT_BASE_DIRECTORY" => AppContext.BaseDirectory,
        "RUNTIME_IDENTIFIER" => RuntimeInformation.RuntimeIdentifier,
        _ => Switches.FindSourcePath(name),
    };
}

[Alias("System.AppContext")]
static class ContextData
{
    static Dictionary<string, object?>? s_dataStore;

    [Replace]
    public static object? GetData(string name)
    {
        ArgumentNullException.ThrowIfNull(name);
        if (s_dataStore != null)
        {
            lock (s_dataStore)
            {
                if (s_dataStore.TryGetValue(name, out object? data))
                    return data;
            }
        }
        return Switches.Find(name);
    }
}
