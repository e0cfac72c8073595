// The setting System.Threading.DefaultStackSize.
using System;

namespace Pencil;

/// <summary>The size of the stack of a thread that asks for none.</summary>
static class DefaultStackSize
{
    const string Setting = "System.Threading.DefaultStackSize";

    /// <summary>As on .NET, the environment wins over runtimeconfig.json. Zero leaves it to the system.</summary>
    public static int Find()
    {
        int size = FromEnvironment();
        if (size != 0 || !Switches.Has(Setting))
            return size;
        string text = Switches.Find(Setting)!;
        return Convert.ToInt32(text, text.StartsWith("0x", StringComparison.OrdinalIgnoreCase) ? 16 : 10);
    }

    [Import("pencil_default_stack_size")]
    static extern int FromEnvironment();
}
