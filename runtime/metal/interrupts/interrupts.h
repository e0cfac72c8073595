// The interrupt table, and what an interrupt leads to.
//
// An interrupt arrives on a stack of its core, since the interrupted one may have overflowed, belong to ring 3, or have
// values below its pointer. Its state then moves to the thread's stack. So handlers can nest, and to preempt a thread
// is only to switch stacks.
#pragma once

#include "runtime/metal/interrupts/interrupt-state.h"
#include "runtime/metal/processor/core.h"

// It gives whether it has dealt with a fault. Changes to the frame take effect on return.
typedef int32_t Handler(InterruptFrame *frame);

// A kernel that never enters ring 3 links neither.
typedef struct UserMode {
    // Ends the thread's run in ring 3.
    void (*leave)(const InterruptState *state);
    // Called before a return to ring 3. A handler may have changed the registers, and the thread its core.
    void (*go_back)(InterruptState *state);
} UserMode;

#pragma GCC visibility push(hidden)

extern Handler *volatile handlers[VECTOR_COUNT];
extern const UserMode *user_mode;
// Once this is set, an NMI halts the core that gets it.
extern volatile bool is_kernel_ending;

// From here on, a fault of the calling core is reported.
void interrupts_start(void);

// vectors.S calls these two.
typedef struct Placement {
    InterruptState *state;
    const void *interrupted_words;
} Placement;

Placement place_interrupt(InterruptState *state);
void handle_interrupt(InterruptState *state);

#pragma GCC visibility pop
