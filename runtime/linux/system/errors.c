// errno, and its translation to and from the class library's Interop.Error.
#include <errno.h>
#include <stdint.h>
#include <string.h>

enum { PORTABLE_BASE = 0x10000, PORTABLE_UNKNOWN = 0x1FFFF, HOST_NOT_FOUND = 0x20001, SOCKET_ERROR = 0x20002 };

// By Interop.Error - PORTABLE_BASE.
// clang-format off
static const uint8_t native_errors[] = {
    [0x01] = E2BIG, EACCES, EADDRINUSE, EADDRNOTAVAIL, EAFNOSUPPORT, EAGAIN, EALREADY, EBADF, EBADMSG, EBUSY, ECANCELED,
             ECHILD, ECONNABORTED, ECONNREFUSED, ECONNRESET,
    [0x10] = EDEADLK, EDESTADDRREQ, EDOM, EDQUOT, EEXIST, EFAULT, EFBIG, EHOSTUNREACH, EIDRM, EILSEQ, EINPROGRESS,
             EINTR, EINVAL, EIO, EISCONN, EISDIR,
    [0x20] = ELOOP, EMFILE, EMLINK, EMSGSIZE, EMULTIHOP, ENAMETOOLONG, ENETDOWN, ENETRESET, ENETUNREACH, ENFILE,
             ENOBUFS,
    [0x2c] = ENODEV, ENOENT, ENOEXEC, ENOLCK, ENOLINK, ENOMEM, ENOMSG, ENOPROTOOPT, ENOSPC,
    [0x37] = ENOSYS, ENOTCONN, ENOTDIR, ENOTEMPTY, ENOTRECOVERABLE, ENOTSOCK, ENOTSUP, ENOTTY, ENXIO,
    [0x40] = EOVERFLOW, EOWNERDEAD, EPERM, EPIPE, EPROTO, EPROTONOSUPPORT, EPROTOTYPE, ERANGE, EROFS, ESPIPE, ESRCH,
             ESTALE,
    [0x4d] = ETIMEDOUT, ETXTBSY, EXDEV,
    [0x5e] = ESOCKTNOSUPPORT,
    [0x60] = EPFNOSUPPORT,
    [0x6c] = ESHUTDOWN,
    [0x70] = EHOSTDOWN, ENODATA,
};
// clang-format on

int32_t SystemNative_GetErrNo(void) { return errno; }

void SystemNative_SetErrNo(int32_t error) { errno = error; }

int32_t SystemNative_ConvertErrorPlatformToPal(int32_t error) {
    if (error == 0) return 0;
    for (int32_t i = 0; i < (int32_t)sizeof native_errors; i++)
        if (native_errors[i] == error) return PORTABLE_BASE + i;
    return PORTABLE_UNKNOWN;
}

int32_t SystemNative_ConvertErrorPalToPlatform(int32_t error) {
    if (error == 0) return 0;
    if (error == HOST_NOT_FOUND || error == SOCKET_ERROR) return -error;
    uint32_t index = (uint32_t)error - PORTABLE_BASE;
    return index < sizeof native_errors && native_errors[index] ? native_errors[index] : -1;
}

// glibc has two functions of that name, and musl has only this one.
int standard_strerror_r(int error, char *buffer, size_t size) __asm__("__xpg_strerror_r");

// The text may or may not be in the buffer.
const char *SystemNative_StrErrorR(int32_t error, char *buffer, int32_t size) {
    if (error == -HOST_NOT_FOUND) return "Name or service not known";
    if (error == -SOCKET_ERROR) return "Unknown socket error";
    standard_strerror_r(error, buffer, (size_t)size);
    return buffer;
}
