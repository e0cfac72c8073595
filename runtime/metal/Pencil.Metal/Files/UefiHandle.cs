// EFI_FILE_PROTOCOL, and the structures that it takes. See the UEFI Specification, 13.4 and 13.5.
using System;
using System.IO;
using System.Runtime.InteropServices;

namespace Pencil.Metal;

enum UefiOpenMode : ulong
{
    Read = 1,
    Write = Read | 2,
    Create = Write | 1ul << 63,
}

/// <summary>The part of EFI_FILE_INFO that is used.</summary>
sealed record UefiInfo(string Name, long Size, ulong Attributes, DateTime Modified)
{
    public const ulong FolderAttribute = 0x10;

    public bool IsFolder => (Attributes & FolderAttribute) != 0;
}

/// <summary>An open file or folder of the firmware's. A failure is an IOException that names the path.</summary>
sealed unsafe class UefiHandle(nint* protocol, string path) : IDisposable
{
    const ulong Failure = 1ul << 63, NotFound = Failure | 14;
    const int LargestInfo = 80 + 2 * (Paths.LongestPath + 1);

    // The words of the protocol.
    enum Function { Open = 1, Close, Delete, Read, Write, SetPosition = 7, GetInfo, SetInfo }

    // EFI_TIME. FAT has no time zone, and a kernel takes its clock for UTC.
    [StructLayout(LayoutKind.Sequential, Size = 16)]
    struct Time(DateTime time)
    {
        readonly ushort year = (ushort)time.Year;
        readonly byte month = (byte)time.Month, day = (byte)time.Day;
        readonly byte hour = (byte)time.Hour, minute = (byte)time.Minute, second = (byte)time.Second;

        public readonly DateTime Value =>
            year is < 1 or > 9999 || month is < 1 or > 12 || day < 1 || day > DateTime.DaysInMonth(year, month)
                ? DateTime.UnixEpoch
                : new DateTime(year, month, day, 0, 0, 0, DateTimeKind.Utc) + new TimeSpan(hour, minute, second);
    }

    // EFI_FILE_INFO, which the name follows. In a change, a time of zeros stays as it is.
    [StructLayout(LayoutKind.Sequential)]
    struct Info
    {
        public long OwnSize, Size, RoomTaken;
        public Time Created, Accessed, Modified;
        public ulong Attributes;
    }

    static Guid LoadedImageId => new(0x5b1b31a1, 0x9562, 0x11d2, 0x8e, 0x3f, 0x00, 0xa0, 0xc9, 0x69, 0x72, 0x3b);
    static Guid FileSystemId => new(0x964e5b22, 0x6459, 0x11d2, 0x8e, 0x39, 0x00, 0xa0, 0xc9, 0x69, 0x72, 0x3b);
    static Guid FileInfoId => new(0x09576e92, 0x6d3f, 0x11d2, 0x8e, 0x39, 0x00, 0xa0, 0xc9, 0x69, 0x72, 0x3b);
    static Guid VolumeInfoId => new(0x09576e93, 0x6d3f, 0x11d2, 0x8e, 0x39, 0x00, 0xa0, 0xc9, 0x69, 0x72, 0x3b);

    public static UefiHandle OpenVolume()
    {
        const int HandleProtocolWord = 19, DeviceWord = 3, OpenVolumeWord = 1;
        CheckBootServices();
        nint handleProtocol = Uefi.SystemTable->BootServices[HandleProtocolWord];
        Guid imageId = LoadedImageId, systemId = FileSystemId;
        nint* image, system, top;
        if (Uefi.Call(handleProtocol, Uefi.ImageHandle, (nint)(&imageId), (nint)(&image)) != 0 ||
            Uefi.Call(handleProtocol, image[DeviceWord], (nint)(&systemId), (nint)(&system)) != 0 ||
            Uefi.Call(system[OpenVolumeWord], (nint)system, (nint)(&top)) != 0)
            throw new IOException("The firmware did not load this kernel from a file system.");
        return new UefiHandle(top, "\\");
    }

    /// <summary>Null if it is not there.</summary>
    public UefiHandle? TryOpen(string other, UefiOpenMode mode, ulong attributes)
    {
        nint* opened;
        ulong status;
        fixed (char* name = other)
            status = Call(Function.Open, (nint)(&opened), (nint)name, (nint)mode, (nint)attributes);
        if (status == NotFound)
            return null;
        Check(status, other);
        return new UefiHandle(opened, other);
    }

    public bool IsVolumeReadOnly()
    {
        const int ReadOnlyOffset = 8;
        byte* info = stackalloc byte[LargestInfo];
        GetInfo(VolumeInfoId, info);
        return info[ReadOnlyOffset] != 0;
    }

    public UefiInfo GetInfo()
    {
        byte* info = stackalloc byte[LargestInfo];
        GetInfo(FileInfoId, info);
        return Decode((Info*)info);
    }

    /// <summary>A name that starts with a backslash moves the file.</summary>
    public void SetInfo(UefiInfo wanted)
    {
        byte* bytes = stackalloc byte[LargestInfo];
        var info = (Info*)bytes;
        *info = new Info
        {
            OwnSize = sizeof(Info) + sizeof(char) * (wanted.Name.Length + 1),
            Size = wanted.Size,
            Modified = new(wanted.Modified.Year < 1980 ? new DateTime(1980, 1, 1) : wanted.Modified), // FAT's first.
            Attributes = wanted.Attributes,
        };
        (wanted.Name + '\0').CopyTo(new Span<char>(info + 1, Paths.LongestPath + 1));
        Guid id = FileInfoId;
        Check(Call(Function.SetInfo, (nint)(&id), (nint)info->OwnSize, (nint)info), path);
    }

    /// <summary>The next in a folder, or null.</summary>
    public UefiInfo? ReadEntry()
    {
        byte* info = stackalloc byte[LargestInfo];
        nint size = LargestInfo;
        Check(Call(Function.Read, (nint)(&size), (nint)info), path);
        return size == 0 ? null : Decode((Info*)info);
    }

    public void Read(long offset, Span<byte> bytes) => Transfer(Function.Read, offset, bytes);

    public void Write(long offset, ReadOnlySpan<byte> bytes) => Transfer(Function.Write, offset, bytes);

    /// <summary>It also closes the handle.</summary>
    public void Delete() => Check(Call(Function.Delete), path);

    public void Dispose() => Call(Function.Close);

    static UefiInfo Decode(Info* info) =>
        new(new string((char*)(info + 1)), info->Size, info->Attributes, info->Modified.Value);

    static void CheckBootServices()
    {
        if (!Uefi.HasBootServices)
            throw new IOException("The EFI partition cannot be used after Uefi.ExitBootServices.");
    }

    static void Check(ulong status, string path)
    {
        string? cause = status switch
        {
            0 => null,
            Failure | 7 => "the device has failed",
            Failure | 8 => "the disk is write-protected",
            Failure | 10 => "the file system is damaged",
            Failure | 11 => "the disk is full",
            Failure | 15 => "access is denied",
            _ => $"the firmware gave the status 0x{status:x}",
        };
        if (cause is not null)
            throw new IOException($"'{path}' on the EFI partition: {cause}.");
    }

    void GetInfo(Guid id, byte* info)
    {
        nint size = LargestInfo;
        Check(Call(Function.GetInfo, (nint)(&id), (nint)(&size), (nint)info), path);
    }

    void Transfer(Function function, long offset, ReadOnlySpan<byte> bytes)
    {
        nint size = bytes.Length;
        Check(Call(Function.SetPosition, (nint)offset), path);
        fixed (byte* start = bytes)
            Check(Call(function, (nint)(&size), (nint)start), path);
        if (size != bytes.Length)
            throw new IOException($"'{path}' on the EFI partition: only {size} of {bytes.Length} bytes were moved.");
    }

    ulong Call(Function function, nint first = 0, nint second = 0, nint third = 0, nint fourth = 0)
    {
        CheckBootServices();
        return Uefi.Call(protocol[(int)function], (nint)protocol, first, second, third, fourth);
    }
}
