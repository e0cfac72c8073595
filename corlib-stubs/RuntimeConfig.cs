// The settings of runtimeconfig.json, which the host would give to AppContext before Main.
using System;
using System.Collections.Generic;

namespace Pencil;

static class Switches
{
    /// <summary>Names and values in turn, each followed by a NUL.</summary>
    static extern string All();

    public static string? Find(string name)
    {
        string all = All();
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
