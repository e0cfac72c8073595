// The members of Console for keys, colours and the cursor, in a kernel. Console/Terminal.cs has those of Linux.
using System;

namespace Pencil;

/// <summary>
/// A kernel's console. Colours and the cursor belong to the screen, so the serial port gets plain text.
/// </summary>
[BareMetal, Alias("System.ConsolePal", "System.Console")]
static unsafe class KernelTerminal
{
    public static ConsoleColor ForegroundColor
    {
        [Replace]
        get => (ConsoleColor)(Screen.Get()->Colors & 0x0F);
        [Replace]
        set => Screen.SetColors(value, BackgroundColor);
    }

    public static ConsoleColor BackgroundColor
    {
        [Replace]
        get => (ConsoleColor)(Screen.Get()->Colors >> 4);
        [Replace]
        set => Screen.SetColors(ForegroundColor, value);
    }

    public static int WindowWidth { [Replace] get => Screen.Get()->Columns; }

    public static int WindowHeight { [Replace] get => Screen.Get()->Rows; }

    public static bool CursorVisible { [Replace] set => Screen.ShowCursor(value); }

    public static string Title { [Replace] set { } }

    public static bool KeyAvailable { [Replace] get => Keys.Peek() >= 0; }

    [Replace]
    public static void EnsureConsoleInitialized() { }

    [Replace]
    public static void ResetColor() => Screen.SetColors(ConsoleColor.Gray, ConsoleColor.Black);

    [Replace]
    public static void Clear() => Screen.Clear();

    [Replace]
    public static void Beep() => Console.Write("\a");

    [Replace]
    public static (int, int) GetCursorPosition() => (Screen.Get()->Column, Screen.Get()->Row);

    [Replace]
    public static void SetCursorPosition(int left, int top) => Screen.MoveCursor(left, top);

    [Replace]
    public static ConsoleKeyInfo ReadKey(bool intercept)
    {
        ConsoleKeyInfo key = Keys.Describe(Keys.Take());
        if (!intercept && key.KeyChar != 0)
            Console.Write(key.KeyChar == '\r' ? "\n" : key.KeyChar.ToString());
        return key;
    }
}

static unsafe class Screen
{
    /// <summary>The mirror of Screen in runtime/metal/devices/screen.c.</summary>
    public struct State
    {
        public int Columns, Rows, Column, Row, Colors;
    }

    public static void SetColors(ConsoleColor foreground, ConsoleColor background) =>
        Get()->Colors = (uint)(foreground | background) < 16
            ? (int)background << 4 | (int)foreground
            : throw new ArgumentException(
                "The ConsoleColor enum value was not defined on that enum. Please use a defined color from the enum.");

    [Import("pencil_screen")]
    public static extern State* Get();

    [Import("pencil_clear_screen")]
    public static extern void Clear();

    [Import("pencil_move_cursor")]
    public static extern void MoveCursor(int column, int row);

    [Import("pencil_show_cursor")]
    public static extern void ShowCursor(bool isShown);
}

/// <summary>The keyboard. Each code is a byte of UTF-8, or a special key of runtime/metal/devices/keyboard.h.</summary>
static class Keys
{
    public static ConsoleKeyInfo Describe(int code)
    {
        if (code > byte.MaxValue)
            return new('\0', (ConsoleKey)(byte)code, false, false, false);
        char character = code == '\n' ? '\r' : code < 0xC0 ? (char)code : Decode(code);
        bool isControl = character is >= '\x01' and <= '\x1A' and not ('\b' or '\t' or '\r');
        ConsoleKey key = character switch
        {
            _ when isControl => ConsoleKey.A + character - 1,
            >= 'a' and <= 'z' => ConsoleKey.A + character - 'a',
            (>= 'A' and <= 'Z') or (>= '0' and <= '9') or '\b' or '\t' or '\r' or '\e' or ' ' => (ConsoleKey)character,
            '+' => ConsoleKey.Add,
            '-' => ConsoleKey.Subtract,
            '*' => ConsoleKey.Multiply,
            '/' => ConsoleKey.Divide,
            ',' => ConsoleKey.OemComma,
            '.' => ConsoleKey.OemPeriod,
            _ => ConsoleKey.None,
        };
        return new(character, key, char.IsAsciiLetterUpper(character), false, isControl);
    }

    static char Decode(int first)
    {
        int following = first >= 0xF0 ? 3 : first >= 0xE0 ? 2 : 1;
        int scalar = first & 0x3F >> following;
        for (; following > 0; following--)
            scalar = scalar << 6 | Take() & 0x3F;
        return scalar > char.MaxValue ? '\uFFFD' : (char)scalar;
    }

    [Import("pencil_peek_key")]
    public static extern int Peek();

    [Import("pencil_take_key")]
    public static extern int Take();
}
