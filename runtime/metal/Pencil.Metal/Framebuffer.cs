using System;
using System.Runtime.InteropServices;

namespace Pencil.Metal;

/// <summary>The screen as 32-bit pixels, from the top left.</summary>
public sealed unsafe class Framebuffer
{
    /// <summary>The mirror of Framebuffer in runtime/metal/devices/framebuffer.h.</summary>
    readonly record struct Layout(nint Pixels, int Width, int Height, int Stride, int IsRedLow);

    readonly Layout layout;

    Framebuffer(Layout layout) => this.layout = layout;

    /// <summary>In pixels.</summary>
    public int Width => layout.Width;

    /// <summary>In pixels.</summary>
    public int Height => layout.Height;

    /// <summary>One pixel, as <see cref="Color"/> makes them.</summary>
    public ref uint this[int x, int y] => ref Row(y)[x];

    /// <summary>Takes the screen over. From then on the console writes to the serial port alone, until a panic.</summary>
    /// <exception cref="PlatformNotSupportedException">The machine was booted without a framebuffer.</exception>
    public static Framebuffer Open()
    {
        Layout* layout = pencil_open_framebuffer();
        return layout != null ? new(*layout) : throw new PlatformNotSupportedException("This machine has no 32-bit framebuffer.");
    }

    /// <summary>The pixel that shows a colour on this screen.</summary>
    public uint Color(byte red, byte green, byte blue) =>
        (uint)(green << 8 | (layout.IsRedLow != 0 ? blue << 16 | red : red << 16 | blue));

    /// <summary>The pixels of one row. They are video memory, which is slow to read.</summary>
    public Span<uint> Row(int y) =>
        (uint)y < (uint)Height ? new((uint*)layout.Pixels + (long)y * layout.Stride, Width) : throw new IndexOutOfRangeException();

    /// <summary>Fills the part of a rectangle that is on the screen.</summary>
    public void Fill(int x, int y, int width, int height, uint pixel)
    {
        int left = Math.Max(x, 0), right = (int)Math.Clamp((long)x + width, 0, Width);
        for (int row = Math.Max(y, 0); left < right && row < Math.Min((long)y + height, Height); row++)
            Row(row)[left..right].Fill(pixel);
    }

    [DllImport(Native.Library)] static extern Layout* pencil_open_framebuffer();
}
