// Finds the function behind a stub of stubs.S. As on .NET, a program that needs a missing library cannot go on.
#include "runtime/exceptions/traces.h"
#include "runtime/platform.h"

#include <dlfcn.h>

typedef struct LazyImport {
    void *target;
    const char *library;
    char name[];
} LazyImport;

void *bind_lazy_import(LazyImport *import) {
    void *library = dlopen(import->library, RTLD_LAZY | RTLD_NODELETE);
    void *target = library ? dlsym(library, import->name) : NULL;
    if (!target) {
        const char *reason = dlerror();
        write_error("The program needs a library that cannot be used: ");
        write_error(reason ? reason : import->library);
        write_error("\n");
        platform_abort();
    }
    __atomic_store_n(&import->target, target, __ATOMIC_RELAXED);
    return target;
}
