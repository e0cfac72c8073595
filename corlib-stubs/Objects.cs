using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>Objects as memory. They never move, so an address holds for as long as the object lives.</summary>
static unsafe partial class Objects
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static nint AddressOf(object? value) => Unsafe.As<object?, nint>(ref value);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static object At(nint address) => Unsafe.As<nint, object>(ref address);

    /// <summary>The first byte after the header.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ref byte Data(object value) => ref Unsafe.As<RawData>(value).Data;
}

[Alias("System.Runtime.CompilerServices.RawData")]
sealed class RawData
{
    public byte Data;
}
