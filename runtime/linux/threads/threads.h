// Threads on Linux.
#pragma once

#include "runtime/threads/threads.h"

#include <pthread.h>
#include <signal.h>
#include <ucontext.h>

enum {
    // Debuggers pass it on silently, and its default is to do nothing.
    STOP_SIGNAL = SIGURG,
    SIGNAL_STACK_SIZE = 64 << 10,
};

// A collection moves a thread from RUNNING to ASKED and between AWAY and HELD. The thread makes the other moves.
typedef enum ThreadMode {
    THREAD_RUNNING,
    THREAD_ASKED, // STOP_SIGNAL is on its way.
    THREAD_AWAY,  // In native code, or in that signal's handler.
    THREAD_HELD,  // Away, and it may not come back yet.
} ThreadMode;

typedef struct LinuxThread {
    int mode;
    pthread_t handle;
    Departure departure;
    const ucontext_t *interrupted; // While the signal's handler runs. It stands in for `departure`.
} LinuxThread;

static inline LinuxThread *linux_thread(const Thread *thread) {
    _Static_assert(sizeof(LinuxThread) <= sizeof thread->platform_state, "the Thread has room");
    return (LinuxThread *)thread->platform_state;
}

#pragma GCC visibility push(hidden)

// stopping.c
// A system thread that ends while it has a Thread passes that to `detach`.
void stopping_initialize(void (*detach)(void *thread));
// Makes the Thread that of the calling system thread, or forgets it if it is null.
void adopt_thread(Thread *thread);
Thread *find_thread(void);
uint32_t stop_others(uint32_t most_retries);
void mark_others(void);
void release_others(void);
void stop_self(void);
void futex_wait(const int *word, int expected, int32_t milliseconds);

// threads.c
// A Thread for the calling system thread, which is away.
Thread *attach_thread(void);

#pragma GCC visibility pop
