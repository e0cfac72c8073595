// The rest of what the compiler needs of the C library: sorting, the time, and ways to give up.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "runtime/exceptions/traces.h"
#include "runtime/platform.h"

_Noreturn void report_smashed_stack(void) __asm__("__stack_chk_fail");

typedef int Comparison(const void *, const void *);

static void merge_sort(char *items, size_t count, size_t size, Comparison *compare, char *spare) {
    if (count < 2) return;
    size_t half = count / 2;
    char *right = items + half * size, *end = items + count * size;
    merge_sort(items, half, size, compare, spare);
    merge_sort(right, count - half, size, compare, spare);
    char *left = memcpy(spare, items, half * size);
    for (char *next = items; next < right; next += size) {
        char **least = right == end || compare(left, right) <= 0 ? &left : &right;
        memcpy(next, *least, size);
        *least += size;
    }
}

void qsort(void *items, size_t count, size_t size, Comparison *compare) {
    char *spare = malloc(count / 2 * size);
    if (!spare) {
        write_error("Out of memory.\n");
        platform_abort();
    }
    merge_sort(items, count, size, compare, spare);
    free(spare);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    enum { NANOSECONDS_IN_SECOND = 1000000000 };
    (void)clock;
    uint64_t time = platform_nanoseconds();
    *now = (struct timespec){(time_t)(time / NANOSECONDS_IN_SECOND), (long)(time % NANOSECONDS_IN_SECOND)};
    return 0;
}

// The compiler writes to no other stream, and only just before it gives up.
FILE *stderr;

size_t fwrite(const void *items, size_t size, size_t count, FILE *stream) {
    (void)stream;
    platform_write_error(items, size * count);
    return count;
}

int fputs(const char *text, FILE *stream) { return (int)fwrite(text, 1, strlen(text), stream); }

void _Exit(int status) { platform_exit(status); }

void __assert_fail(const char *assertion, const char *file, unsigned line, const char *function) {
    char message[512];
    snprintf(message, sizeof message, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, assertion);
    write_error(message);
    platform_abort();
}

void report_smashed_stack(void) {
    write_error("The late compiler's stack has been overwritten.\n");
    platform_abort();
}
