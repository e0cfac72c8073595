// What a kernel keeps about each Thread, and how the rest of it reaches the scheduler.
#pragma once

#include "runtime/metal/interrupts/interrupt-state.h"
#include "runtime/metal/memory/stacks.h"
#include "runtime/metal/processor/core.h"
#include "runtime/threads/threads.h"

typedef enum Stage {
    STAGE_RUNNING,
    STAGE_READY,
    STAGE_BLOCKED,
    STAGE_SUSPENDED, // A context, until another switches to it.
    STAGE_ENDED,
} Stage;

// A place in a list of threads.
typedef struct Link {
    struct Link *previous, *next;
    Thread *thread;
} Link;

// The mirror of Context.Cell in Pencil.Metal. It lies in the Context, which does not move.
typedef struct ContextCell {
    Thread *thread; // Null once it has ended.
    void *context;
    struct ContextCell *successor;
} ContextCell;

typedef struct KernelThread {
    Stack stack;          // Empty for Main's, which is never freed.
    void *stack_top;      // While it does not run.
    void *user_stack_top; // While it runs code in ring 3: what it goes back to, and where its interrupts go.
    InterruptState *user_state;
    const volatile int32_t *user_must_stop;
    uint64_t page_root, fs_base;
    int32_t last_error;
    uint32_t number; // From zero.

    // The scheduler's lock guards these.
    Stage stage;
    Core *home;        // Null if any core may run it.
    Link queue, sleep; // Among those that are ready or that wait for a word, and among those with a deadline.
    const int *word;   // That it waits for.
    uint64_t deadline; // Zero if it has none.
    ContextCell *cell; // If it is a context.

    ContextCell *next_cell; // The next thread that it starts is this context.
    void (*function)(void *);
    void *argument;
    const InterruptState *interrupted; // While it is stopped or preempted.
    Departure departure;
    volatile bool is_away, holds_heap;
    bool is_preemptible, starts_with_interrupts;
} KernelThread;

static inline KernelThread *kernel_thread(const Thread *thread) {
    _Static_assert(sizeof(KernelThread) <= sizeof thread->platform_state, "the Thread has room");
    return (KernelThread *)thread->platform_state;
}

// A kernel without threads links none of these.
typedef struct Scheduling {
    // The last step of an interrupt that has moved to a thread's stack. It may stop for a collection, or switch.
    void (*after_interrupt)(const InterruptState *state);
    bool (*yield)(void);
    void (*wait)(const int *word, int32_t expected, int32_t milliseconds);
    void (*wake)(const int *word);
    // These two surround each call of UEFI's boot services, and the third follows their end.
    void (*lend_timer)(void), (*take_timer)(void);
    void (*own_machine)(void);
} Scheduling;

#pragma GCC visibility push(hidden)

// Null in a kernel without threads.
extern const Scheduling *scheduling;
// Whether the program has started a thread. Until then there is no timer and no other core.
extern volatile bool is_preemptive;

// In switch-stacks.S. It pushes the registers that a call keeps, r15 too, and pops those of the other stack.
void switch_stacks(void **own_top, void *other_top);

#pragma GCC visibility pop
