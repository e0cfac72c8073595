// The files through which .NET's processes share a named object: /tmp/.dotnet[-uidUSER]/shm/(global|sessionID)/NAME.
// An object exists while some process holds a shared flock on its file. An exclusive flock on the folder `shm`, the
// guard, is held to open or close one, so that no file is removed or set up while another process looks at it.
// A function that fails gives -1 and sets errno.
#pragma once

#include <limits.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)

// Two places are the same if their bytes are.
typedef struct SharedPlace {
    bool is_private; // To this user.
    char root[32], scope[32], name[NAME_MAX + 1];
} SharedPlace;

SharedPlace shared_place(const char *name, bool is_private, bool is_global);

// Gives the guard's descriptor, having waited for it.
int lock_shared_files(const SharedPlace *place);
void unlock_shared_files(int guard);

// A file is new if no other process has it open, whatever is left in it.
int open_shared_file(int guard, const SharedPlace *place, bool may_create, bool *is_new);

// The last process to close a file removes it.
void close_shared_file(int guard, const SharedPlace *place, int file);

#pragma GCC visibility pop
