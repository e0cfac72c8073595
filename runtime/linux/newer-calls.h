// Calls that glibc 2.27's shared libraries have no function for.
// On x86-64 the kernel's `struct stat` is the C library's.
#pragma once

#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int register_exit_handler(void (*handler)(void), void *argument, void *module) __asm__("__cxa_atexit");

static inline int call_at_exit(void (*handler)(void)) { return register_exit_handler(handler, NULL, NULL); }

static inline pid_t linux_gettid(void) { return (pid_t)syscall(SYS_gettid); }

static inline int linux_fstat(int file, struct stat *status) { return (int)syscall(SYS_fstat, file, status); }

static inline int linux_fstatat(int base, const char *path, struct stat *status, int flags) {
    return (int)syscall(SYS_newfstatat, base, path, status, flags);
}

static inline int linux_mknod(const char *path, mode_t mode, dev_t device) {
    if (device == (unsigned)device) return (int)syscall(SYS_mknod, path, mode, device);
    errno = EINVAL; // The kernel would drop the high bits.
    return -1;
}
