// The forms of text. See NativeForms.cs. On Linux, "ANSI" is UTF-8.
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Pencil;

static unsafe class NativeText
{
    public static ReadOnlySpan<T> BeforeNul<T>(void* text, int capacity) where T : unmanaged, IEquatable<T>
    {
        var all = new ReadOnlySpan<T>(text, capacity);
        return all.IndexOf(default(T)) is >= 0 and int end ? all[..end] : all;
    }
}

/// <summary>A char as one byte: the first of its UTF-8.</summary>
static unsafe class NarrowCharForm
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native)
    {
        char value = NativeForms.As<char>(ref managed);
        *native = (byte)(value < 0x80 ? value
            : value < 0x800 ? 0xC0 | value >> 6
            : char.IsSurrogate(value) ? 0xEF
            : 0xE0 | value >> 12);
    }

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) =>
        NativeForms.As<char>(ref managed) = *native < 0x80 ? (char)*native : '\uFFFD';
}

static unsafe class Utf8Form
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native) =>
        *(nint*)native = Marshal.StringToCoTaskMemUTF8(NativeForms.As<string?>(ref managed));

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) =>
        NativeForms.As<string?>(ref managed) = Marshal.PtrToStringUTF8(*(nint*)native);

    public static void Release(NativeForm* form, ref byte managed, byte* native) => NativeForms.FreePointee(native);
}

static unsafe class Utf16Form
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native) =>
        *(nint*)native = Marshal.StringToCoTaskMemUni(NativeForms.As<string?>(ref managed));

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) =>
        NativeForms.As<string?>(ref managed) = Marshal.PtrToStringUni(*(nint*)native);

    public static void Release(NativeForm* form, ref byte managed, byte* native) => NativeForms.FreePointee(native);
}

/// <summary>A BSTR.</summary>
static unsafe class CountedTextForm
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native) =>
        *(nint*)native = Marshal.StringToBSTR(NativeForms.As<string?>(ref managed));

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) =>
        NativeForms.As<string?>(ref managed) = *(nint*)native == 0 ? null : Marshal.PtrToStringBSTR(*(nint*)native);

    public static void Release(NativeForm* form, ref byte managed, byte* native) => Marshal.FreeBSTR(*(nint*)native);
}

/// <summary>A BSTR whose bytes are UTF-8.</summary>
static unsafe class CountedUtf8Form
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native) =>
        *(nint*)native = AnsiBstrMarshaler.ConvertToNative(0, NativeForms.As<string?>(ref managed));

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) =>
        Utf8Form.ToManaged(form, ref managed, native);

    public static void Release(NativeForm* form, ref byte managed, byte* native) => Marshal.FreeBSTR(*(nint*)native);
}

[Alias("System.StubHelpers.AnsiBSTRMarshaler")]
static class AnsiBstrMarshaler
{
    public static extern nint ConvertToNative(int flags, string? text);
}

/// <summary>Text that does not fit is cut, so that a NUL ends it.</summary>
static unsafe class InlineUtf8Form
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native)
    {
        System.Text.Unicode.Utf8.FromUtf16(
            NativeForms.As<string?>(ref managed), new Span<byte>(native, form->Count - 1), out _, out int length);
        native[length] = 0;
    }

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) =>
        NativeForms.As<string>(ref managed) = Encoding.UTF8.GetString(NativeText.BeforeNul<byte>(native, form->Count));
}

/// <inheritdoc cref="InlineUtf8Form"/>
static unsafe class InlineUtf16Form
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native)
    {
        ReadOnlySpan<char> text = NativeForms.As<string?>(ref managed);
        int length = Math.Min(text.Length, form->Count - 1);
        text[..length].CopyTo(new Span<char>(native, length));
        ((char*)native)[length] = '\0';
    }

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native) =>
        NativeForms.As<string>(ref managed) = new string(NativeText.BeforeNul<char>(native, form->Count));
}

/// <summary>Native code may fill the builder's capacity, and a NUL. One more NUL stays after that.</summary>
static unsafe class Utf8BuilderForm
{
    const int MostBytesPerChar = 3;

    public static void ToNative(NativeForm* form, ref byte managed, byte* native)
    {
        if (NativeForms.As<StringBuilder?>(ref managed) is not { } builder)
            return;
        byte[] bytes = Encoding.UTF8.GetBytes(builder.ToString() + "\0");
        bytes.CopyTo(
            new Span<byte>(NativeForms.Pointee(native, (builder.Capacity + 2L) * MostBytesPerChar), bytes.Length));
    }

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native)
    {
        if (Marshal.PtrToStringUTF8(*(nint*)native) is { } text)
            (NativeForms.As<StringBuilder?>(ref managed) ??= new()).Clear().Append(text);
    }

    public static void Release(NativeForm* form, ref byte managed, byte* native) => NativeForms.FreePointee(native);
}

/// <inheritdoc cref="Utf8BuilderForm"/>
static unsafe class Utf16BuilderForm
{
    public static void ToNative(NativeForm* form, ref byte managed, byte* native)
    {
        if (NativeForms.As<StringBuilder?>(ref managed) is not { } builder)
            return;
        var text =
            new Span<char>(NativeForms.Pointee(native, (builder.Capacity + 2L) * sizeof(char)), builder.Length + 1);
        builder.CopyTo(0, text, builder.Length);
        text[builder.Length] = '\0';
    }

    public static void ToManaged(NativeForm* form, ref byte managed, byte* native)
    {
        if (Marshal.PtrToStringUni(*(nint*)native) is { } text)
            (NativeForms.As<StringBuilder?>(ref managed) ??= new()).Clear().Append(text);
    }

    public static void Release(NativeForm* form, ref byte managed, byte* native) => NativeForms.FreePointee(native);
}
