// musl has no user contexts. OpenSSL names them for its asynchronous engines, and does without if these fail.
#include <errno.h>
#include <stdlib.h>
#include <ucontext.h>

static int fail(void) {
    errno = ENOSYS;
    return -1;
}

int getcontext(ucontext_t *context) {
    (void)context;
    return fail();
}

int setcontext(const ucontext_t *context) {
    (void)context;
    return fail();
}

// It cannot fail, but is given only what getcontext has filled in.
void makecontext(ucontext_t *context, void (*function)(void), int argument_count, ...) {
    (void)context, (void)function, (void)argument_count;
    abort();
}
