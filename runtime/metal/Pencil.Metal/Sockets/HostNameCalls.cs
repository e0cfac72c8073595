// The class library's calls for Dns. They give its numbers for the errors of getaddrinfo.
using System;
using System.Net;
using System.Net.Sockets;
using System.Runtime.InteropServices;

namespace Pencil.Metal;

static unsafe partial class SystemNative
{
    const int LookupFailed = 3, NoSuchName = 5;

    // Interop.Sys.HostEntry
    [StructLayout(LayoutKind.Sequential)]
    struct HostEntry
    {
        public nint Name, Aliases;
        public HostAddress* Addresses;
        public int Count;
    }

    static int GetHostEntryForName(byte* name, AddressFamily family, HostEntry* entry)
    {
        IPAddress[] found;
        try
        {
            found = Text(name).Equals(HostName, StringComparison.OrdinalIgnoreCase)
                ? [IPAddress.Loopback]
                : Transport.Current?.Resolve(Text(name)) ?? [];
        }
        catch (SocketException exception)
        {
            return exception.SocketErrorCode == SocketError.HostNotFound ? NoSuchName : LookupFailed;
        }
        found = Array.FindAll(found, address => family == AddressFamily.Unspecified || address.AddressFamily == family);
        if (found.Length == 0)
            return NoSuchName;
        *entry = new HostEntry
        {
            Name = Marshal.StringToCoTaskMemUTF8(Text(name)),
            Addresses = (HostAddress*)NativeMemory.Alloc((nuint)found.Length, (nuint)sizeof(HostAddress)),
        };
        foreach (IPAddress address in found)
            entry->Addresses[entry->Count++] = new HostAddress(address);
        return 0;
    }

    static void FreeHostEntry(HostEntry* entry)
    {
        Marshal.FreeCoTaskMem(entry->Name);
        NativeMemory.Free(entry->Addresses);
        *entry = default;
    }

    static int GetNameInfo(
        byte* bytes, int size, byte isVersion6, byte* host, int hostSize, byte* service, int serviceSize, int flags) =>
        IPAddress.IsLoopback(new IPAddress(new ReadOnlySpan<byte>(bytes, size))) && TryStore(HostName, host, hostSize)
            ? 0
            : NoSuchName;
}
