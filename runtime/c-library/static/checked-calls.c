// What glibc's headers call under _FORTIFY_SOURCE, as distributions build their archives. Each function is also told
// the room that the compiler knows the buffer to have. `level` asks for checks of the format, which musl lacks.
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <syslog.h>
#include <unistd.h>

#define CHECKED(result, name, ...)                                 \
    result checked_##name(__VA_ARGS__) __asm__("__" #name "_chk"); \
    result checked_##name(__VA_ARGS__)

// The call has `arguments`, which are those that follow `format`.
#define RETURN_WITH_ARGUMENTS(call) \
    va_list arguments;              \
    va_start(arguments, format);    \
    int result = call;              \
    va_end(arguments);              \
    return result

#define UNUSED __attribute__((unused))

static void check(bool fits) {
    static const char message[] = "A linked library has overflowed a buffer.\n";
    if (fits) return;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    abort();
}

static size_t within(size_t size, size_t room) {
    check(size <= room);
    return size;
}

CHECKED(void *, memcpy, void *to, const void *from, size_t size, size_t room) {
    return memcpy(to, from, within(size, room));
}
CHECKED(void *, memmove, void *to, const void *from, size_t size, size_t room) {
    return memmove(to, from, within(size, room));
}
CHECKED(void *, mempcpy, void *to, const void *from, size_t size, size_t room) {
    return mempcpy(to, from, within(size, room));
}
CHECKED(void *, memset, void *to, int value, size_t size, size_t room) { return memset(to, value, within(size, room)); }
CHECKED(void, explicit_bzero, void *to, size_t size, size_t room) { explicit_bzero(to, within(size, room)); }
CHECKED(char *, strcpy, char *to, const char *from, size_t room) {
    return memcpy(to, from, within(strlen(from) + 1, room));
}
CHECKED(char *, stpcpy, char *to, const char *from, size_t room) {
    return checked_strcpy(to, from, room) + strlen(from);
}
CHECKED(char *, strncpy, char *to, const char *from, size_t size, size_t room) {
    return strncpy(to, from, within(size, room));
}

CHECKED(char *, strncat, char *to, const char *from, size_t size, size_t room) {
    check(strlen(to) + strnlen(from, size) < room);
    return strncat(to, from, size);
}

CHECKED(char *, strcat, char *to, const char *from, size_t room) {
    return checked_strncat(to, from, strlen(from), room);
}

CHECKED(int, vsnprintf, char *to, size_t size, UNUSED int level, size_t room, const char *format, va_list arguments) {
    return vsnprintf(to, within(size, room), format, arguments);
}

CHECKED(int, vsprintf, char *to, UNUSED int level, size_t room, const char *format, va_list arguments) {
    int length = vsnprintf(to, room < INT_MAX ? room : INT_MAX, format, arguments);
    check(length < 0 || (size_t)length < room);
    return length;
}

CHECKED(int, vfprintf, FILE *file, UNUSED int level, const char *format, va_list arguments) {
    return vfprintf(file, format, arguments);
}
CHECKED(int, vprintf, UNUSED int level, const char *format, va_list arguments) {
    return vfprintf(stdout, format, arguments);
}
CHECKED(int, vasprintf, char **text, UNUSED int level, const char *format, va_list arguments) {
    return vasprintf(text, format, arguments);
}
CHECKED(void, vsyslog, int priority, UNUSED int level, const char *format, va_list arguments) {
    vsyslog(priority, format, arguments);
}

CHECKED(int, snprintf, char *to, size_t size, int level, size_t room, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(checked_vsnprintf(to, size, level, room, format, arguments));
}

CHECKED(int, sprintf, char *to, int level, size_t room, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(checked_vsprintf(to, level, room, format, arguments));
}

CHECKED(int, fprintf, FILE *file, UNUSED int level, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(vfprintf(file, format, arguments));
}
CHECKED(int, printf, UNUSED int level, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(vfprintf(stdout, format, arguments));
}
CHECKED(int, dprintf, int file, UNUSED int level, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(vdprintf(file, format, arguments));
}
CHECKED(int, asprintf, char **text, UNUSED int level, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(vasprintf(text, format, arguments));
}

CHECKED(void, syslog, int priority, UNUSED int level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsyslog(priority, format, arguments);
    va_end(arguments);
}

CHECKED(ssize_t, read, int file, void *to, size_t size, size_t room) { return read(file, to, within(size, room)); }
CHECKED(ssize_t, pread, int file, void *to, size_t size, off_t offset, size_t room) {
    return pread(file, to, within(size, room), offset);
}
CHECKED(ssize_t, pread64, int file, void *to, size_t size, off_t offset, size_t room) {
    return checked_pread(file, to, size, offset, room);
}
CHECKED(ssize_t, recv, int file, void *to, size_t size, size_t room, int flags) {
    return recv(file, to, within(size, room), flags);
}
CHECKED(ssize_t, readlink, const char *path, char *to, size_t size, size_t room) {
    return readlink(path, to, within(size, room));
}
CHECKED(char *, getcwd, char *to, size_t size, size_t room) { return getcwd(to, within(size, room)); }
CHECKED(char *, fgets, char *to, size_t room, int size, FILE *file) {
    return fgets(to, (int)within((size_t)size, room), file);
}

CHECKED(char *, realpath, const char *path, char *to, size_t room) {
    check(room >= PATH_MAX);
    return realpath(path, to);
}

CHECKED(size_t, fread, void *to, size_t room, size_t size, size_t count, FILE *file) {
    return fread(to, size, size ? within(count, room / size) : count, file);
}

CHECKED(int, poll, struct pollfd *files, nfds_t count, int milliseconds, size_t room) {
    return poll(files, within(count, room / sizeof *files), milliseconds);
}

// The index of a descriptor's word in an fd_set.
CHECKED(long, fdelt, long file) { return (long)within((size_t)file, FD_SETSIZE - 1) / NFDBITS; }
