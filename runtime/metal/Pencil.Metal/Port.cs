using System.Runtime.InteropServices;

namespace Pencil.Metal;

/// <summary>The processor's I/O ports. Each method is one <c>in</c> or <c>out</c> instruction.</summary>
public static class Port
{
    /// <summary>Reads a byte.</summary>
    public static byte Read8(ushort port) => pencil_in8(port);

    /// <summary>Reads 16 bits.</summary>
    public static ushort Read16(ushort port) => pencil_in16(port);

    /// <summary>Reads 32 bits.</summary>
    public static uint Read32(ushort port) => pencil_in32(port);

    /// <summary>Writes a byte.</summary>
    public static void Write8(ushort port, byte value) => pencil_out8(port, value);

    /// <summary>Writes 16 bits.</summary>
    public static void Write16(ushort port, ushort value) => pencil_out16(port, value);

    /// <summary>Writes 32 bits.</summary>
    public static void Write32(ushort port, uint value) => pencil_out32(port, value);

    [DllImport(Native.Library)] static extern byte pencil_in8(ushort port);
    [DllImport(Native.Library)] static extern ushort pencil_in16(ushort port);
    [DllImport(Native.Library)] static extern uint pencil_in32(ushort port);
    [DllImport(Native.Library)] static extern void pencil_out8(ushort port, byte value);
    [DllImport(Native.Library)] static extern void pencil_out16(ushort port, ushort value);
    [DllImport(Native.Library)] static extern void pencil_out32(ushort port, uint value);
}
