// What the system-*.c files share. They implement libSystem.Native, the library through which the class library calls
// Linux. Its flags, codes and structs are .NET's own. Unless a comment says otherwise, a function fails as the C
// library's does: it returns -1 or null and sets errno.
#pragma once

#include <errno.h>

// Sets `result` to the value of a call that gives -1 on failure, which is repeated for as long as signals interrupt it.
#define RETRY(result, call) \
    do (result) = (call);   \
    while ((result) == -1 && errno == EINTR)
