// Marks what a thread's frames hold. A managed frame that stands at a call or at the start of a loop is read by its
// frame map, so a word that its code no longer needs keeps nothing alive. Any other frame is read conservatively.
#pragma once

#include "abi/frame-map.h"
#include "runtime/exceptions/frames.h"
#include "runtime/thread.h"

// A call that a thread stands at: the caller's registers, its rbp, and the return address.
typedef struct SafePoint {
    uintptr_t registers[SAVED_REGISTER_COUNT];
    Frame frame;
} SafePoint;

// The registers of a thread that a signal has stopped, in the order of FramePlace.
typedef struct Interruption {
    uintptr_t saved[SAVED_REGISTER_COUNT], others[MOST_PUSHED_REGISTERS];
    uintptr_t rip, rsp, rbp;
} Interruption;

#pragma GCC visibility push(hidden)

// Marks from the caller outwards. `stack_top` is the caller's rsp.
void mark_callers(const Thread *thread, const SafePoint *point, const void *stack_top);
// Whether a frame map says what a thread holds if it is stopped at this address.
bool is_described(uintptr_t rip);
// Marks the stack of a thread that a signal has stopped. All its registers are on the stack too, from `stack_top` up.
void mark_interrupted(const Thread *thread, const Interruption *state, const void *stack_top);

// In transfers.S. It keeps a SafePoint in its frame, and points `*point` at that while the function runs.
void *enter_safe_point(uintptr_t a, uintptr_t b, uintptr_t c, const void *function, const SafePoint **point);

#pragma GCC visibility pop

// Calls a function that may collect or block. The collector reads no frame from that function on, so it may keep
// no object to itself across either, and must clear thread->safe_point before it throws. Only where this is a tail
// call from the function that managed code called is the managed caller read exactly.
static inline void *call_at_safe_point(const void *function, uintptr_t a, uintptr_t b, uintptr_t c) {
    return enter_safe_point(a, b, c, function, &current_thread()->safe_point);
}

static inline void mark_from_safe_point(const Thread *thread) {
    mark_callers(thread, thread->safe_point, thread->safe_point + 1);
}
