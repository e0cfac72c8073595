// A thread that runs managed code.
#pragma once

#include "abi/thread.h"
#include "runtime/size-classes.h"

#include <stdbool.h>

typedef struct Thread {
    ThreadState state;
    AllocationRun further_runs[CLASS_COUNT - INLINE_CLASS_COUNT];
    struct Block *blocks[CLASS_COUNT];  // Where each class looks for its next run.
    uint64_t allocated_bytes;           // With what is left of the runs.
    uint64_t counted_bytes;             // How many of those the collector has heard of.
    uintptr_t stack_base;               // Every managed frame is below this.
    uintptr_t stack_limit;              // Zero until it is needed.
    bool is_interrupt;                  // It runs a kernel's interrupt handlers, and must not allocate.
    volatile bool is_busy, must_stop;   // See runtime/threading.h.
    const void *callback_frame;         // Of the latest call from native code. No exception gets past it.
    const struct SafePoint *safe_point; // See runtime/collector/stack-roots.h.
    struct Thread *next;
    uintptr_t platform_state[36];
} Thread;

_Static_assert(sizeof(Thread) <= THREAD_STATICS_OFFSET, "thread statics follow the Thread");

static inline Thread *current_thread(void) {
    Thread *thread;
    __asm__("mov %%r15, %0" : "=r"(thread));
    return thread;
}

// The runs of all classes are one row, which begins in the ThreadState.
static inline AllocationRun *thread_runs(Thread *thread) {
    _Static_assert(offsetof(Thread, further_runs) == sizeof(ThreadState), "the row has no gap");
    return (AllocationRun *)((uint8_t *)thread + offsetof(ThreadState, runs));
}

// Calls the function with r15 set to the thread.
void thread_enter(Thread *thread, void (*function)(void *), void *argument);
