// What the files of system/ and network/ share. They implement libSystem.Native, the library through which the class
// library calls Linux. Its flags, codes and structs are .NET's own. Unless a comment says otherwise, a function fails
// as the C library's does: it returns -1 or null and sets errno.
#pragma once

#include <errno.h>
#include <stdint.h>

// Sets `result` to the value of a call that gives -1 on failure, which is repeated for as long as signals interrupt it.
#define RETRY(result, call) \
    do (result) = (call);   \
    while ((result) == -1 && errno == EINTR)

// Of Interop.Sys.OpenFlags.
int native_open_flags(int32_t flags);
int32_t SystemNative_ConvertErrorPlatformToPal(int32_t error);

// The Interop.Error for an errno.
static inline int32_t portable_error(int error) { return SystemNative_ConvertErrorPlatformToPal(error); }
// The same for a call that gives -1 on failure.
static inline int32_t error_of(int64_t result) { return result < 0 ? portable_error(errno) : 0; }
