// Which encoding the console reads and writes.
using System;
using System.Text;

namespace Pencil;

/// <summary>The Charset of runtime/console.h.</summary>
enum Charset
{
    Utf8 = 1,
    Latin1,
    Ascii,
}

/// <summary>
/// The console's encoding is that of the locale. The runtime writes the three that .NET has built in, so that a program
/// needs no Encoding to print. Any other comes from a provider, and then the console gets the real writers.
/// </summary>
static class ConsoleCharsets
{
    public static Encoding OfLocale => LocaleCharset() switch
    {
        Charset.Latin1 => Encoding.Latin1,
        Charset.Ascii => Encoding.ASCII,
        _ => Encoding.Default,
    };

    [Import("pencil_locale_charset")]
    static extern Charset LocaleCharset();

    /// <summary>Not zero once the runtime has printed any text.</summary>
    [Import("pencil_console_has_charset")]
    public static extern int IsSettled();
}

[Alias("System.Text.Encoding")]
static class EncodingProviders
{
    // A new provider may know the locale's charset. As on .NET, it comes too late for input or output that is already
    // in use.
    [Replace]
    public static void RegisterProvider(EncodingProvider provider)
    {
        EncodingProviderAlias.AddProvider(provider);
        if (LocaleEncodings.GetEncodingFromCharset() is not { } encoding || encoding == Encoding.UTF8)
            return;
        ConsoleAlias.s_inputEncoding ??= encoding;
        if (ConsoleCharsets.IsSettled() == 0 && ConsoleAlias.s_outputEncoding is null)
            Console.OutputEncoding = encoding;
    }
}

[Alias("System.Text.EncodingProvider")]
static class EncodingProviderAlias
{
    public static extern void AddProvider(EncodingProvider provider);
}

[Alias("System.Text.EncodingHelper", "System.Console")]
static class LocaleEncodings
{
    public static extern Encoding? GetEncodingFromCharset();
}
