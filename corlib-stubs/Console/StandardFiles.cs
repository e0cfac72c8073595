// The lowest layer of the console: the runtime's calls for the three standard files, and their errors.
using System;
using System.IO;
using System.Runtime.InteropServices;

namespace Pencil;

enum StandardFile
{
    Input,
    Output,
    Error,

    /// <summary>The last words of a program: standard error, or a kernel's panic.</summary>
    Report,
}

/// <summary>Standard input, output and error, with no buffer.</summary>
[PartOf("System.Console")]
static unsafe class StandardFiles
{
    const int NotPermitted = 1;
    const int BadDescriptor = 9;
    const int AccessDenied = 13;

    /// <summary>Set once the program has taken over the terminal's line editing.</summary>
    public static delegate*<Span<byte>, int> ReadEditedLine;

    public static bool IsTerminal(StandardFile file) => IsATty((nint)file) != 0;

    /// <summary>Writes both texts at once, in the locale's charset.</summary>
    public static void Print(StandardFile file, ReadOnlySpan<char> text, ReadOnlySpan<char> end) =>
        Check(Print(
            file, ref MemoryMarshal.GetReference(text), text.Length, ref MemoryMarshal.GetReference(end), end.Length));

    /// <summary>Ends the text so far, which matters only if it stopped in the middle of a surrogate pair.</summary>
    public static void FlushText(StandardFile file) => Check(Flush(file));

    public static void Write(StandardFile file, ReadOnlySpan<byte> bytes) =>
        Check(Write(file, ref MemoryMarshal.GetReference(bytes), bytes.Length));

    public static int Read(StandardFile file, Span<byte> bytes)
    {
        if (ReadEditedLine != null && file == StandardFile.Input)
            return ReadEditedLine(bytes);
        int count = Read(file, ref MemoryMarshal.GetReference(bytes), bytes.Length);
        return count >= 0 ? count : throw Failure(-count);
    }

    static void Check(int error)
    {
        if (error != 0)
            throw Failure(error);
    }

    // The class library's own translation knows about paths, and would bring the UTF-8 decoder into every program.
    static Exception Failure(int error)
    {
        const int Capacity = 128;
        byte* buffer = stackalloc byte[Capacity];
        byte* ascii = Describe(error, buffer, Capacity);
        int length = 0;
        while (ascii[length] != 0)
            length++;
        string message = Intrinsics.NewString(length);
        fixed (char* characters = message)
        {
            for (int i = 0; i < length; i++)
                characters[i] = (char)ascii[i];
        }
        var failure = new IOException(message, error);
        return error is NotPermitted or BadDescriptor or AccessDenied
            ? new UnauthorizedAccessException(SR.GetResourceString("UnauthorizedAccess_IODenied_NoPathName"), failure)
            : failure;
    }

    [Import("pencil_console_print")]
    static extern int Print(StandardFile file, ref char text, int length, ref char end, int endLength);

    [Import("pencil_console_flush")]
    static extern int Flush(StandardFile file);

    [Import("pencil_console_write")]
    static extern int Write(StandardFile file, ref byte bytes, int count);

    [Import("pencil_console_read")]
    static extern int Read(StandardFile file, ref byte bytes, int count);

    [Import("SystemNative_IsATty")]
    static extern int IsATty(nint file);

    [Import("SystemNative_StrErrorR")]
    static extern byte* Describe(int error, byte* buffer, int size);
}
