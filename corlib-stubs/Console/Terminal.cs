// The console as a terminal on Linux: keys, colours and the cursor. Kernel/KernelTerminal.cs has a kernel's.
using System;
using System.IO;
using System.Text;
using Microsoft.Win32.SafeHandles;

namespace Pencil;

/// <summary>
/// Colours, clearing, placing the cursor and the window's size are the real code, which reads terminfo.
/// The terminal's own line editing applies until the program reads a key or the cursor's position, and .NET's after
/// that.
/// </summary>
[Alias("System.ConsolePal", "System.Console")]
static unsafe class Terminal
{
    static SafeFileHandle? s_terminalHandle;
    static SyncTextReader? s_stdInReader;
    static byte s_veraseCharacter, s_veofCharacter, s_veolCharacter, s_veol2Character;
    public static int s_windowWidth;
    public static int s_cursorLeft;

    [Replace]
    public static void EnsureConsoleInitialized()
    {
        if (s_terminalHandle is null && !(Console.IsOutputRedirected && Console.IsInputRedirected))
            s_terminalHandle = new SafeFileHandle(
                (nint)(Console.IsOutputRedirected ? StandardFile.Input : StandardFile.Output), ownsHandle: false);
    }

    // No handler is installed for the signal that the window has changed, so its size and the cursor are never
    // remembered.
    [Replace]
    public static void CheckTerminalSettingsInvalidated()
    {
        EnsureConsoleInitialized();
        s_windowWidth = s_cursorLeft = -1;
    }

    [Replace]
    public static void Write(SafeFileHandle file, ReadOnlySpan<byte> bytes, bool mayChangeCursorPosition) =>
        StandardFiles.Write((StandardFile)file.DangerousGetHandle(), bytes);

    public static SyncTextReader StdInReader
    {
        [Replace]
        get
        {
            if (s_stdInReader is { } reader)
                return reader;
            EnsureConsoleInitialized();
            s_veraseCharacter = Keyboard.Character(Keyboard.Erase);
            s_veofCharacter = Keyboard.Character(Keyboard.EndOfFile);
            s_veolCharacter = Keyboard.Character(Keyboard.EndOfLine);
            s_veol2Character = Keyboard.Character(Keyboard.OtherEndOfLine);
            reader = ConsoleState.Publish(
                ref s_stdInReader, SyncTextReader.GetSynchronizedTextReader(new KeyReader(Console.InputEncoding)));
            if (!Console.IsInputRedirected)
                StandardFiles.ReadEditedLine = &Keyboard.ReadEditedLine;
            return reader;
        }
    }
}

static class Keyboard
{
    /// <summary>Indexes of termios's c_cc.</summary>
    public const int Erase = 2, EndOfFile = 4, EndOfLine = 11, OtherEndOfLine = 16;

    [Import("pencil_control_character")]
    public static extern byte Character(int index);

    public static int ReadEditedLine(Span<byte> bytes) => Terminal.StdInReader.ReadLine(bytes);
}

[Alias("System.IO.StdInReader", "System.Console")]
sealed class KeyReader : TextReader
{
    public extern KeyReader(Encoding encoding);
}
