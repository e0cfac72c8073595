// pencil run --target multiboot examples/kernels/hello.cs
using System;
using Pencil.Metal;

ulong usable = 0;
foreach (MemoryRegion region in Boot.MemoryMap)
{
    if (region.Kind == MemoryKind.Usable)
        usable += region.Size;
}

Console.WriteLine("Hello from bare metal!");
Console.WriteLine((Uefi.IsPresent ? "UEFI" : "Multiboot") + " gave me " + (usable >> 20) + " MB.");
