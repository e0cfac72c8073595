// The user's native libraries.
#include <dlfcn.h>
#include <stddef.h>

void *SystemNative_LoadLibrary(const char *path) { return dlopen(path, RTLD_LAZY); }

const char *SystemNative_GetLoadLibraryError(void) { return dlerror(); }

void *SystemNative_GetProcAddress(void *library, const char *name) { return dlsym(library, name); }

void SystemNative_FreeLibrary(void *library) { dlclose(library); }

// It stands for the program and all that it was linked with.
void *SystemNative_GetDefaultSearchOrderPseudoHandle(void) { return dlopen(NULL, RTLD_LAZY); }
