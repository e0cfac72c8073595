// Threads on Linux. Only a program that can start one, or be called from one, reaches any of this.
#pragma once

#include "runtime/collector/stack-roots.h"
#include "runtime/threading.h"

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

// What a thread held as it left managed code.
typedef struct Departure {
    SafePoint point;
    uintptr_t stack_top;
} Departure;

typedef struct LinuxThread {
    int mode;
    pthread_t handle;
    Departure departure;
    const ucontext_t *interrupted; // While the signal's handler runs. It stands in for `departure`.
} LinuxThread;

// A callback keeps this in its frame. frontend/interop/callbacks.c knows its size.
typedef struct Arrival {
    uintptr_t native_r15;
    const void *outer_frame;
    Departure departure;
    bool was_away;
} Arrival;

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
void go_away(const Departure *departure);
void pencil_return_to_managed(void);
void futex_wait(const int *word, int expected, int32_t milliseconds);
void futex_wake(const int *word);

// transitions.S
void pencil_leave_managed(void);
// These two set r15. The first attaches a thread that has never run managed code.
void pencil_enter_callback(Arrival *arrival);
void pencil_leave_callback(Arrival *arrival);

// threads.c
// Called once, before there is a second thread.
void pencil_enable_threads(void);
// A Thread for the calling system thread, which is away.
Thread *attach_thread(void);
// Runs a function as a thread's outermost managed frame. A stack size of zero is the default. Gives 0 or an errno.
int32_t pencil_start_thread(void (*function)(void *), void *argument, int32_t stack_size);
// The same for one that holds the heap's lock.
int32_t start_thread_locked(void (*function)(void *), void *argument, size_t stack_size);
void pencil_futex_wait(const int *word, int32_t expected, int32_t milliseconds);

// finalizer-thread.c. The caller holds the heap's lock.
void request_finalizers(void);

#pragma GCC visibility pop
