using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;

namespace Pencil.Metal;

/// <summary>A file that was loaded with the kernel. Its memory is never handed out.</summary>
public sealed unsafe class BootModule
{
    /// <summary>The mirror of Module in runtime/metal/boot.h.</summary>
    readonly record struct Layout(ulong Start, ulong Size, nint Name);

    BootModule(Layout layout) => (Address, Size, Name) = (layout.Start, layout.Size, Marshal.PtrToStringUTF8(layout.Name)!);

    /// <summary>The file's name without its folder, or what follows its path in the loader's line.</summary>
    public string Name { get; }

    /// <summary>Its physical address, which is also a pointer.</summary>
    public ulong Address { get; }

    /// <summary>In bytes.</summary>
    public ulong Size { get; }

    /// <summary>Its contents.</summary>
    /// <exception cref="OverflowException">It has 2 GB or more.</exception>
    public Span<byte> Bytes => new((void*)Address, checked((int)Size));

    /// <summary>A stream that reads it.</summary>
    public Stream Open() => Size == 0 ? Stream.Null : new UnmanagedMemoryStream((byte*)Address, (long)Size);

    internal static BootModule[] ListAll()
    {
        var all = new List<BootModule>();
        for (Layout layout; pencil_boot_module(all.Count, &layout) != 0;)
        {
            var module = new BootModule(layout);
            int index = all.Count;
            while (Uefi.IsPresent && index > 0 && string.CompareOrdinal(all[index - 1].Name, module.Name) > 0)
                index--;
            all.Insert(index, module);
        }
        return all.ToArray();
    }

    [DllImport(Native.Library)] static extern int pencil_boot_module(int index, Layout* module);
}
