// glibc's shared library lacks these, since each module must say who is registering. A null module lasts for ever.
#include <pthread.h>
#include <stdlib.h>

typedef void Handler(void);

int register_exit_handler(Handler *, void *argument, void *module) __asm__("__cxa_atexit");
int register_quick_exit_handler(Handler *, void *module) __asm__("__cxa_at_quick_exit");
int register_fork_handlers(Handler *, Handler *, Handler *, void *module) __asm__("__register_atfork");

int atexit(Handler *handler) { return register_exit_handler(handler, NULL, NULL); }

int at_quick_exit(Handler *handler) { return register_quick_exit_handler(handler, NULL); }

int pthread_atfork(Handler *prepare, Handler *in_parent, Handler *in_child) {
    return register_fork_handlers(prepare, in_parent, in_child, NULL);
}
