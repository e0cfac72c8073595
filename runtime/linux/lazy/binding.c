// Finds the function behind a stub of stubs.S. As on .NET, a program that needs a missing library cannot go on.
#include "runtime/exceptions/traces.h"
#include "runtime/linux/lazy/libraries.h"
#include "runtime/platform.h"

#include <dlfcn.h>

typedef struct LazyImport {
    void *target;
    FunctionFinder *find;
    char name[];
} LazyImport;

void *find_in_library(const char *file, const char *name) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_NODELETE);
    return library ? dlsym(library, name) : NULL;
}

void *libz_so_1(const char *name) { return find_in_library("libz.so.1", name); }

void *libgssapi_krb5_so_2(const char *name) { return find_in_library("libgssapi_krb5.so.2", name); }

void *bind_lazy_import(LazyImport *import) {
    void *target = import->find(import->name);
    if (!target) {
        const char *reason = dlerror();
        write_error("The program needs a library that cannot be used: ");
        write_error(reason ? reason : import->name);
        write_error("\n");
        platform_abort();
    }
    __atomic_store_n(&import->target, target, __ATOMIC_RELAXED);
    return target;
}
