// Lists the PCI bus, with LINQ over port I/O.
//
// pencil run --target multiboot examples/kernels/pci.cs
using System;
using System.Collections.Generic;
using System.Linq;
using Pencil.Metal;

var classes = new Dictionary<uint, string>
{
    [0x0101] = "IDE controller",
    [0x0106] = "SATA controller",
    [0x0108] = "NVMe controller",
    [0x0200] = "Ethernet controller",
    [0x0300] = "VGA controller",
    [0x0403] = "Audio device",
    [0x0600] = "Host bridge",
    [0x0601] = "ISA bridge",
    [0x0604] = "PCI bridge",
    [0x0680] = "Bridge",
    [0x0C03] = "USB controller",
};

var functions =
    from bus in Enumerable.Range(0, 256)
    from device in Enumerable.Range(0, 32)
    let first = new PciFunction(bus, device, 0)
    where first.Exists
    from number in Enumerable.Range(0, first.HasSiblings ? 8 : 1)
    let function = first with { Number = number }
    where function.Exists
    select function;

foreach (PciFunction function in functions)
    Console.WriteLine($"{function} {function.Vendor:x4}:{function.Product:x4} {classes.GetValueOrDefault(function.Class, "Other")}");

readonly record struct PciFunction(int Bus, int Device, int Number)
{
    const ushort AddressPort = 0xCF8, DataPort = 0xCFC;

    public uint Vendor => Read(0) & 0xFFFF;
    public uint Product => Read(0) >> 16;
    public uint Class => Read(8) >> 16;
    public bool Exists => Vendor != 0xFFFF;
    public bool HasSiblings => (Read(12) & 1 << 23) != 0;

    public override string ToString() => $"{Bus:x2}:{Device:x2}.{Number}";

    uint Read(int offset)
    {
        Port.Write32(AddressPort, (uint)(1 << 31 | Bus << 16 | Device << 11 | Number << 8 | offset));
        return Port.Read32(DataPort);
    }
}
