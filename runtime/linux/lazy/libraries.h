// The libraries that a program loads only when it first calls them.
#pragma once

#pragma GCC visibility push(hidden)

// Gives the address of a function of one library. If that or the library is missing, it gives null, and dlerror has
// why. stubs.S finds each by the library's file name, with `_` for `.`.
typedef void *FunctionFinder(const char *name);
FunctionFinder libz_so_1, libcrypto_so_3, libssl_so_3, libgssapi_krb5_so_2;

void *find_in_library(const char *file, const char *name);

#pragma GCC visibility pop
