// What each platform supplies for threads, and the parts that platforms share. Only a program that can start a thread,
// or be called from one, reaches any of this.
#pragma once

#include "runtime/collector/stack-roots.h"
#include "runtime/threading.h"

// What a thread held as it left managed code.
typedef struct Departure {
    SafePoint point;
    uintptr_t stack_top;
} Departure;

// A callback keeps this in its frame.
typedef struct Arrival {
    uintptr_t native_r15;
    const void *outer_frame;
    Departure departure;
    bool was_away;
} Arrival;

_Static_assert(sizeof(Arrival) == 80, "frontend/interop/callbacks.c has the same size");

#pragma GCC visibility push(hidden)

// The platform supplies these.

// Called once, before there is a second thread.
void pencil_enable_threads(void);
// Runs a function as a thread's outermost managed frame. A stack size of zero is the default. Gives 0 or an errno.
int32_t pencil_start_thread(void (*function)(void *), void *argument, int32_t stack_size);
// Likewise for the runtime's own thread, whose starter holds the heap's lock.
int32_t start_thread_locked(void (*function)(void *), void *argument, size_t stack_size);
// Blocks while the word is as expected, for ever if the time is negative. It may also return for no reason.
// Something else must keep the word alive.
void pencil_futex_wait(const int *word, int32_t expected, int32_t milliseconds);
void futex_wake(const int *word);
void go_away(const Departure *departure);
void pencil_return_to_managed(void);
// The steps of a callback. The first runs without r15. `frame` is that of the callback's outermost function.
Thread *thread_for_callback(void);
void begin_callback(Arrival *arrival, const void *frame);
void end_callback(const Arrival *arrival);

// transitions.S
void pencil_leave_managed(void);
// These two set r15. The first attaches a thread that has never run managed code.
void pencil_enter_callback(Arrival *arrival);
void pencil_leave_callback(Arrival *arrival);

// finalizer-thread.c. The caller holds the heap's lock.
void request_finalizers(void);

// copy-references.c
void copy_references_in_parts(void *to, const void *from, size_t size);

#pragma GCC visibility pop
