// Linux's error numbers, which the class library turns into its exceptions.
using System.Runtime.InteropServices;

namespace Pencil.Metal;

enum Errno
{
    None,
    EPERM = 1, ENOENT = 2, ESRCH = 3, EINTR = 4, EIO = 5, ENXIO = 6, E2BIG = 7, ENOEXEC = 8, EBADF = 9, ECHILD = 10,
    EAGAIN = 11, ENOMEM = 12, EACCES = 13, EFAULT = 14, EBUSY = 16, EEXIST = 17, EXDEV = 18, ENODEV = 19,
    ENOTDIR = 20, EISDIR = 21, EINVAL = 22, ENFILE = 23, EMFILE = 24, ENOTTY = 25, ETXTBSY = 26, EFBIG = 27,
    ENOSPC = 28, ESPIPE = 29, EROFS = 30, EMLINK = 31, EPIPE = 32, EDOM = 33, ERANGE = 34, EDEADLK = 35,
    ENAMETOOLONG = 36, ENOLCK = 37, ENOSYS = 38, ENOTEMPTY = 39, ELOOP = 40, ENOMSG = 42, EIDRM = 43, ENODATA = 61,
    ENOLINK = 67, EPROTO = 71, EMULTIHOP = 72, EBADMSG = 74, EOVERFLOW = 75, EILSEQ = 84, ENOTSOCK = 88,
    EDESTADDRREQ = 89, EMSGSIZE = 90, EPROTOTYPE = 91, ENOPROTOOPT = 92, EPROTONOSUPPORT = 93, ESOCKTNOSUPPORT = 94,
    ENOTSUP = 95, EPFNOSUPPORT = 96, EAFNOSUPPORT = 97, EADDRINUSE = 98, EADDRNOTAVAIL = 99, ENETDOWN = 100,
    ENETUNREACH = 101, ENETRESET = 102, ECONNABORTED = 103, ECONNRESET = 104, ENOBUFS = 105, EISCONN = 106,
    ENOTCONN = 107, ESHUTDOWN = 108, ETIMEDOUT = 110, ECONNREFUSED = 111, EHOSTDOWN = 112, EHOSTUNREACH = 113,
    EALREADY = 114, EINPROGRESS = 115, ESTALE = 116, EDQUOT = 122, ECANCELED = 125, EOWNERDEAD = 130,
    ENOTRECOVERABLE = 131,
}

static class Errors
{
    const int PortableBase = 0x10000, UnknownPortable = 0xffff, HostNotFound = 0x20001, OtherSocketError = 0x20002;

    /// <summary>Text to add to the message of ENETDOWN, or null.</summary>
    public static string? WhyNetworkIsDown;

    /// <summary>Ends a call as the C library does: with the result, or with -1 and errno.</summary>
    public static long Result(Errno error, long result)
    {
        if (error == Errno.None)
            return result;
        Marshal.SetLastSystemError((int)error);
        return -1;
    }

    public static int Result(Errno error) => (int)Result(error, 0);

    /// <summary>The class library's own number, an Interop.Error.</summary>
    public static int Portable(Errno error) => error == Errno.None ? 0 : PortableBase + Describe(error).Portable;

    // The class library negates the two that are no errno.
    public static int Native(int portable)
    {
        if (portable is HostNotFound or OtherSocketError)
            return -portable;
        for (Errno error = 0; error <= Errno.ENOTRECOVERABLE && portable != PortableBase + UnknownPortable; error++)
        {
            if (Portable(error) == portable)
                return (int)error;
        }
        return -1;
    }

    public static string Text(Errno error) => error switch
    {
        Errno.None => "Success",
        (Errno)(-HostNotFound) => "Name or service not known",
        (Errno)(-OtherSocketError) => "Unknown socket error",
        Errno.ENETDOWN => Describe(error).Text + WhyNetworkIsDown,
        _ => Describe(error).Text ?? "Unknown error " + (int)error,
    };

    static (int Portable, string? Text) Describe(Errno error) => error switch
    {
        Errno.EPERM => (0x42, "Operation not permitted"),
        Errno.ENOENT => (0x2d, "No such file or directory"),
        Errno.ESRCH => (0x4a, "No such process"),
        Errno.EINTR => (0x1b, "Interrupted system call"),
        Errno.EIO => (0x1d, "Input/output error"),
        Errno.ENXIO => (0x3f, "No such device or address"),
        Errno.E2BIG => (0x01, "Argument list too long"),
        Errno.ENOEXEC => (0x2e, "Exec format error"),
        Errno.EBADF => (0x08, "Bad file descriptor"),
        Errno.ECHILD => (0x0c, "No child processes"),
        Errno.EAGAIN => (0x06, "Resource temporarily unavailable"),
        Errno.ENOMEM => (0x31, "Cannot allocate memory"),
        Errno.EACCES => (0x02, "Permission denied"),
        Errno.EFAULT => (0x15, "Bad address"),
        Errno.EBUSY => (0x0a, "Device or resource busy"),
        Errno.EEXIST => (0x14, "File exists"),
        Errno.EXDEV => (0x4f, "Invalid cross-device link"),
        Errno.ENODEV => (0x2c, "No such device"),
        Errno.ENOTDIR => (0x39, "Not a directory"),
        Errno.EISDIR => (0x1f, "Is a directory"),
        Errno.EINVAL => (0x1c, "Invalid argument"),
        Errno.ENFILE => (0x29, "Too many open files in system"),
        Errno.EMFILE => (0x21, "Too many open files"),
        Errno.ENOTTY => (0x3e, "Inappropriate ioctl for device"),
        Errno.ETXTBSY => (0x4e, "Text file busy"),
        Errno.EFBIG => (0x16, "File too large"),
        Errno.ENOSPC => (0x34, "No space left on device"),
        Errno.ESPIPE => (0x49, "Illegal seek"),
        Errno.EROFS => (0x48, "Read-only file system"),
        Errno.EMLINK => (0x22, "Too many links"),
        Errno.EPIPE => (0x43, "Broken pipe"),
        Errno.EDOM => (0x12, "Numerical argument out of domain"),
        Errno.ERANGE => (0x47, "Numerical result out of range"),
        Errno.EDEADLK => (0x10, "Resource deadlock avoided"),
        Errno.ENAMETOOLONG => (0x25, "File name too long"),
        Errno.ENOLCK => (0x2f, "No locks available"),
        Errno.ENOSYS => (0x37, "Function not implemented"),
        Errno.ENOTEMPTY => (0x3a, "Directory not empty"),
        Errno.ELOOP => (0x20, "Too many levels of symbolic links"),
        Errno.ENOMSG => (0x32, "No message of desired type"),
        Errno.EIDRM => (0x18, "Identifier removed"),
        Errno.ENODATA => (0x71, "No data available"),
        Errno.ENOLINK => (0x30, "Link has been severed"),
        Errno.EPROTO => (0x44, "Protocol error"),
        Errno.EMULTIHOP => (0x24, "Multihop attempted"),
        Errno.EBADMSG => (0x09, "Bad message"),
        Errno.EOVERFLOW => (0x40, "Value too large for defined data type"),
        Errno.EILSEQ => (0x19, "Invalid or incomplete multibyte or wide character"),
        Errno.ENOTSOCK => (0x3c, "Socket operation on non-socket"),
        Errno.EDESTADDRREQ => (0x11, "Destination address required"),
        Errno.EMSGSIZE => (0x23, "Message too long"),
        Errno.EPROTOTYPE => (0x46, "Protocol wrong type for socket"),
        Errno.ENOPROTOOPT => (0x33, "Protocol not available"),
        Errno.EPROTONOSUPPORT => (0x45, "Protocol not supported"),
        Errno.ESOCKTNOSUPPORT => (0x5e, "Socket type not supported"),
        Errno.ENOTSUP => (0x3d, "Operation not supported"),
        Errno.EPFNOSUPPORT => (0x60, "Protocol family not supported"),
        Errno.EAFNOSUPPORT => (0x05, "Address family not supported by protocol"),
        Errno.EADDRINUSE => (0x03, "Address already in use"),
        Errno.EADDRNOTAVAIL => (0x04, "Cannot assign requested address"),
        Errno.ENETDOWN => (0x26, "Network is down"),
        Errno.ENETUNREACH => (0x28, "Network is unreachable"),
        Errno.ENETRESET => (0x27, "Network dropped connection on reset"),
        Errno.ECONNABORTED => (0x0d, "Software caused connection abort"),
        Errno.ECONNRESET => (0x0f, "Connection reset by peer"),
        Errno.ENOBUFS => (0x2a, "No buffer space available"),
        Errno.EISCONN => (0x1e, "Transport endpoint is already connected"),
        Errno.ENOTCONN => (0x38, "Transport endpoint is not connected"),
        Errno.ESHUTDOWN => (0x6c, "Cannot send after transport endpoint shutdown"),
        Errno.ETIMEDOUT => (0x4d, "Connection timed out"),
        Errno.ECONNREFUSED => (0x0e, "Connection refused"),
        Errno.EHOSTDOWN => (0x70, "Host is down"),
        Errno.EHOSTUNREACH => (0x17, "No route to host"),
        Errno.EALREADY => (0x07, "Operation already in progress"),
        Errno.EINPROGRESS => (0x1a, "Operation now in progress"),
        Errno.ESTALE => (0x4b, "Stale file handle"),
        Errno.EDQUOT => (0x13, "Disk quota exceeded"),
        Errno.ECANCELED => (0x0b, "Operation canceled"),
        Errno.EOWNERDEAD => (0x41, "Owner died"),
        Errno.ENOTRECOVERABLE => (0x3b, "State not recoverable"),
        _ => (UnknownPortable, null),
    };
}

static unsafe partial class SystemNative
{
    static int ConvertErrorPlatformToPal(Errno error) => Errors.Portable(error);

    static int ConvertErrorPalToPlatform(int portable) => Errors.Native(portable);

    static byte* StrErrorR(Errno error, byte* buffer, int size) =>
        TryStore(Errors.Text(error), buffer, size) ? buffer : null;
}
