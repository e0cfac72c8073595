// What glibc 2.27 lacks of all that pencil and its static libraries call. Only the pencil that is shipped links this.
#include <sys/syscall.h>
#include <unistd.h>

// On x86-64 the kernel's structures are the C library's.

int stat(const char *path, void *status) { return (int)syscall(SYS_stat, path, status); }

int lstat(const char *path, void *status) { return (int)syscall(SYS_lstat, path, status); }

int fstat(int file, void *status) { return (int)syscall(SYS_fstat, file, status); }

int stat64(const char *path, void *status) { return (int)syscall(SYS_stat, path, status); }

int statx(int base, const char *path, int flags, unsigned mask, void *status) {
    return (int)syscall(SYS_statx, base, path, flags, mask, status);
}

typedef int Main(int count, char **arguments, char **environment);
typedef void Constructor(int count, char **arguments, char **environment);
typedef int Start(Main *main, int count, char **arguments, Constructor *initialize, void (*finish)(void),
                  void (*finish_loader)(void), void *stack_end);

extern Constructor *const __init_array_start[], *const __init_array_end[];
Start __real___libc_start_main, __wrap___libc_start_main;

static void run_constructors(int count, char **arguments, char **environment) {
    for (Constructor *const *next = __init_array_start; next < __init_array_end; next++)
        (*next)(count, arguments, environment);
}

// The start files of glibc 2.34 leave the constructors to the library, and an older library leaves them to the program.
int __wrap___libc_start_main(Main *main, int count, char **arguments, Constructor *initialize, void (*finish)(void),
                             void (*finish_loader)(void), void *stack_end) {
    (void)initialize;
    return __real___libc_start_main(main, count, arguments, run_constructors, finish, finish_loader, stack_end);
}
