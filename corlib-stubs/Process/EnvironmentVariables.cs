// Reads and sets environment variables.
using System;
using System.Collections;
using System.Runtime.InteropServices;
using System.Threading;

namespace Pencil;

/// <summary>
/// As in .NET, a program's changes are its own: the C library keeps the environment that the process began with.
/// </summary>
static unsafe class EnvironmentVariables
{
    sealed class Change(string name, Change? next)
    {
        public readonly string Name = name;
        public readonly Change? Next = next;
        public string? Value;
    }

    static Change? changes;

    public static string? Get(string name)
    {
        name = BeforeNul(name);
        if (FindChange(name) is { } change)
            return change.Value;
        if (Find(name, '=') < name.Length)
            return null;
        fixed (byte* text = Utf8Text.Encode(name))
            return (byte*)Inherited(text) is var value && value != null ? Utf8Text.Decode(value) : null;
    }

    public static void Set(string name, string? value)
    {
        name = BeforeNul(name);
        Change? change;
        for (Change? first = changes; (change = FindChange(name)) is null; first = changes)
            Interlocked.CompareExchange(ref changes, new Change(name, first) { Value = Get(name) }, first);
        change.Value = value is null ? null : BeforeNul(value);
    }

    public static Hashtable GetAll()
    {
        var all = new Hashtable();
        for (int i = 0; Marshal.PtrToStringUTF8(InheritedEntry(i)) is { } entry; i++)
        {
            int equals = entry.IndexOf('=');
            if (equals > 0)
                all[entry[..equals]] ??= entry[(equals + 1)..];
        }
        for (Change? change = changes; change is not null; change = change.Next)
        {
            if (change.Value is null)
                all.Remove(change.Name);
            else
                all[change.Name] = change.Value;
        }
        return all;
    }

    static Change? FindChange(string name)
    {
        Change? change = changes;
        while (change is not null && change.Name != name)
            change = change.Next;
        return change;
    }

    static string BeforeNul(string text) => text[..Find(text, '\0')];

    // Nearly every program reads a variable for its culture, and IndexOf would bring in its vector loops.
    static int Find(string text, char wanted)
    {
        int index = 0;
        while (index < text.Length && text[index] != wanted)
            index++;
        return index;
    }

    [Import("pencil_environment_variable")]
    static extern nint Inherited(byte* name);

    [Import("pencil_environment_entry")]
    static extern nint InheritedEntry(int index);
}

[Alias("System.Environment")]
static class EnvironmentVariablesAlias
{
    [Replace]
    public static string? GetEnvironmentVariableCore(string name) => EnvironmentVariables.Get(name);

    [Replace]
    public static string? GetEnvironmentVariableCore_NoArrayPool(string name) => EnvironmentVariables.Get(name);

    [Replace]
    public static void SetEnvironmentVariableCore(string name, string? value) => EnvironmentVariables.Set(name, value);

    [Replace]
    public static IDictionary GetEnvironmentVariables() => EnvironmentVariables.GetAll();
}
