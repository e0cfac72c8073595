// Tells Stream whether a subclass overrides BeginRead and its kin, which on .NET it asks the virtual machine.
using System.IO;
using System.Runtime.CompilerServices;

namespace Pencil;

static class Streams
{
    [PerType]
    public static bool OverridesRead<T>(Stream self) =>
        Intrinsics.Overrides<T>(typeof(Stream), nameof(Stream.BeginRead)) ||
            Intrinsics.Overrides<T>(typeof(Stream), nameof(Stream.EndRead));

    [PerType]
    public static bool OverridesWrite<T>(Stream self) =>
        Intrinsics.Overrides<T>(typeof(Stream), nameof(Stream.BeginWrite)) ||
            Intrinsics.Overrides<T>(typeof(Stream), nameof(Stream.EndWrite));
}

[Alias("System.IO.Stream")]
sealed class StreamAlias
{
    [Replace]
    public bool HasOverriddenBeginEndRead() => Streams.OverridesRead<Exact>(Unsafe.As<Stream>(this));

    [Replace]
    public bool HasOverriddenBeginEndWrite() => Streams.OverridesWrite<Exact>(Unsafe.As<Stream>(this));
}
