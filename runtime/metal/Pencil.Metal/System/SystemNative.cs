// What the class library asks about its process and its user, answered for a kernel.
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Pencil.Metal;

/// <summary>
/// A kernel's libSystem.Native. pencil binds the class library's import SystemNative_NAME to the method NAME here, or
/// else to the function of runtime/metal. Each behaves as its namesake in runtime/linux does. The other parts of the
/// class lie beside what they serve.
/// </summary>
static unsafe partial class SystemNative
{
    const string HostName = "localhost";
    const int RootUser = 0, ClockTicksSetting = 1, PageSizeSetting = 2, ClockTicks = 100;

    // Interop.Sys.Passwd
    [StructLayout(LayoutKind.Sequential)]
    struct User
    {
        public byte* Name, Password;
        public uint UserId, GroupId;
        public byte* Description, Home, Shell;
    }

    static string Text(byte* utf8) => Marshal.PtrToStringUTF8((nint)utf8)!;

    // With a NUL after it.
    static bool TryStore(string text, byte* buffer, int size)
    {
        if (size < 1 || !Encoding.UTF8.TryGetBytes(text, new Span<byte>(buffer, size - 1), out int length))
            return false;
        buffer[length] = 0;
        return true;
    }

    static int GetPid() => 1;

    static int GetHostName(byte* name, int size) =>
        Errors.Result(TryStore(HostName, name, size) ? Errno.None : Errno.ENAMETOOLONG);

    static nint GetUnixRelease() => Marshal.StringToCoTaskMemUTF8("0.0");

    static int GetUnixVersion(byte* text, int* size)
    {
        const string Version = "Bare metal";
        if (TryStore(Version, text, *size))
            return 0;
        *size = Version.Length + 1;
        return -1;
    }

    static long SysConf(int setting) => setting switch
    {
        ClockTicksSetting => ClockTicks,
        PageSizeSetting => Pages.Size,
        _ => Errors.Result(Errno.EINVAL),
    };

    static int GetEUid() => RootUser;

    static int GetEGid() => RootUser;

    static int GetGroups(int capacity, uint* groups) => 0;

    static int GetPwUidR(int id, User* user, byte* buffer, int size)
    {
        const string Texts = "root\0/home\0";
        *user = default;
        if (id != RootUser)
            return -1;
        if (!TryStore(Texts, buffer, size))
            return (int)Errno.ERANGE;
        byte* home = buffer + "root\0".Length, none = buffer + Texts.Length;
        *user = new User { Name = buffer, Password = none, Description = none, Home = home, Shell = none };
        return 0;
    }

    static nint GetGroupName(int id) => id == RootUser ? Marshal.StringToCoTaskMemUTF8("root") : 0;

    // Debug and Trace write here. As on a Linux that runs no logger, the text goes nowhere.
    static void SysLog(int priority, byte* format, byte* text) { }

    static void Log(byte* text, int size) => Interrupts.Print(Encoding.UTF8.GetString(text, size));

    static void LogError(byte* text, int size) => Log(text, size);

    // The scope of an IPv6 address may be the name of an interface, and none has one.
    static int InterfaceNameToIndex(byte* name) => 0;
}
