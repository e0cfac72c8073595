using System;
using Microsoft.Win32.SafeHandles;

namespace Pencil;

/// <summary>
/// Colours, clearing, placing the cursor and the window's size are the real code, which reads terminfo.
/// The terminal's mode is never changed, so its own line editing applies and single keys cannot be read.
/// </summary>
[Alias("System.ConsolePal", "System.Console")]
static class Terminal
{
    static SafeFileHandle? s_terminalHandle;
    public static int s_windowWidth;
    public static int s_cursorLeft;

    [Replace]
    public static void EnsureConsoleInitialized()
    {
        if (s_terminalHandle is null && !(Console.IsOutputRedirected && Console.IsInputRedirected))
            s_terminalHandle = new SafeFileHandle((nint)(Console.IsOutputRedirected ? StandardFile.Input : StandardFile.Output), ownsHandle: false);
    }

    // No signal tells of a change to the window, so nothing that was remembered about it can be trusted.
    [Replace]
    public static void CheckTerminalSettingsInvalidated()
    {
        EnsureConsoleInitialized();
        s_windowWidth = s_cursorLeft = -1;
    }

    [Replace]
    public static void Write(SafeFileHandle file, ReadOnlySpan<byte> bytes, bool mayChangeCursorPosition) =>
        StandardFiles.Write((StandardFile)file.DangerousGetHandle(), bytes);

    public static bool KeyAvailable
    {
        [Replace]
        get
        {
            Intrinsics.Unsupported("Console.KeyAvailable on a terminal");
            return false;
        }
    }

    [Replace]
    public static ConsoleKeyInfo ReadKey(bool intercept)
    {
        if (Console.IsInputRedirected)
            throw new InvalidOperationException(ConsoleMessages.InvalidOperation_ConsoleReadKeyOnFile);
        Intrinsics.Unsupported("Console.ReadKey on a terminal");
        return default;
    }

    [Replace]
    public static bool TryGetCursorPosition(out int left, out int top, bool reinitializeForRead)
    {
        left = top = 0;
        Intrinsics.Unsupported("Reading the position of a terminal's cursor");
        return false;
    }
}

[Alias("System.SR", "System.Console")]
static class ConsoleMessages
{
    public static extern string InvalidOperation_ConsoleReadKeyOnFile { get; }
}
