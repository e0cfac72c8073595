// What the runtime does differently once a program may have several threads. It reaches the platform's part through a
// table, so a program with one thread links none of it. docs/runtime.md argues why a thread can be stopped anywhere.
#pragma once

#include "runtime/thread.h"

typedef struct Threading {
    // The heap's lock also guards the list of threads, the handles, the finalizers' queue and the array types.
    // A collection holds it throughout. Neither function changes errno.
    void (*lock_heap)(void);
    void (*unlock_heap)(void);
    // Gives how many of them were running. One that is not where its frames can be read exactly is asked again.
    uint32_t (*stop_others)(uint32_t most_retries);
    void (*mark_others)(void);
    void (*resume_others)(bool has_queued_finalizers);
    // For a thread that was busy when it was asked to stop.
    void (*stop_self)(void);
    // Between these a thread touches no reference, and counts as stopped. Neither changes errno.
    void (*leave_managed)(void);
    void (*return_to_managed)(void);
    // As realloc, whose lock a stopped thread may hold.
    void *(*reallocate)(void *block, size_t old_size, size_t size);
    void (*copy_references)(void *to, const void *from, size_t size);
    // Null in a thread that has run no managed code. Safe in a signal handler.
    Thread *(*find_thread)(void);
} Threading;

// Null in a program with one thread.
extern const Threading *threading __attribute__((visibility("hidden")));

static inline void lock_heap(void) {
    if (threading) threading->lock_heap();
}

static inline void unlock_heap(void) {
    if (threading) threading->unlock_heap();
}

// A collection waits for a busy thread, so that must neither block nor take the heap's lock.
static inline void begin_busy(Thread *thread) {
    thread->is_busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void end_busy(Thread *thread) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->is_busy = false;
    if (__builtin_expect(thread->must_stop, 0)) threading->stop_self();
}

// These surround a system call that may block.
static inline void begin_blocking(void) {
    if (threading) threading->leave_managed();
}

static inline void end_blocking(void) {
    if (threading) threading->return_to_managed();
}
