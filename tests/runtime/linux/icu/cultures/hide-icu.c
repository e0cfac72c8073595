// Preloaded, it makes a machine look as if it had no ICU.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <string.h>

void *dlopen(const char *file, int mode) {
    void *(*real)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
    return real(file && strstr(file, "libicu") ? "libicu-is-hidden.so" : file, mode);
}
