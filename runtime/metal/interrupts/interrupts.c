// See Intel's Software Developer's Manual, volume 3, "Interrupt and Exception Handling".
#include "runtime/metal/interrupts/interrupts.h"

#include "runtime/metal/boot.h"
#include "runtime/metal/interrupts/lines.h"
#include "runtime/metal/interrupts/processor-faults.h"
#include "runtime/metal/kernel-thread.h"
#include "runtime/metal/memory/paging.h"
#include "runtime/metal/processor/apic.h"

#include <string.h>

enum {
    ENTRY_SIZE = 5,
    INTERRUPT_GATE = 0x8e,
    OPEN_TO_USER = 0x60,
    RED_ZONE_SIZE = 128,
    LEAST_HANDLER_ROOM = 8 << 10,
};

typedef struct Gate {
    uint16_t offset_low, selector;
    uint8_t stack, type;
    uint16_t offset_middle;
    uint64_t offset_high;
} Gate;

typedef struct HandlerCall {
    Handler *handler;
    InterruptFrame *frame;
    int32_t result;
} HandlerCall;

extern const char interrupt_entries[] __attribute__((visibility("hidden")));

Handler *volatile handlers[VECTOR_COUNT];
const UserMode *user_mode;
volatile bool is_kernel_ending;

static Gate gates[VECTOR_COUNT];

static bool is_urgent(uint64_t vector) {
    return vector == DOUBLE_FAULT || vector == UNMASKABLE_INTERRUPT || vector == MACHINE_CHECK;
}

void interrupts_start(void) {
    for (size_t vector = 0; this_core() == &first_core && vector < VECTOR_COUNT; vector++) {
        uint64_t entry = (uintptr_t)interrupt_entries + vector * ENTRY_SIZE;
        uint8_t type = vector == BREAKPOINT ? INTERRUPT_GATE | OPEN_TO_USER : INTERRUPT_GATE;
        gates[vector] =
            (Gate){(uint16_t)entry, KERNEL_CODE, 1 + is_urgent(vector), type, (uint16_t)(entry >> 16), entry >> 32};
    }
    __asm__ volatile("lidt %0" : : "m"((TablePointer){sizeof gates - 1, gates}) : "memory");
}

static bool is_on_core_stack(const Core *core, uintptr_t address) {
    return address - (uintptr_t)core->urgent_stack <= 2 * (uintptr_t)ENTRY_STACK_SIZE;
}

static bool is_writable(uintptr_t address) { return paging_find(current_root(), address).flags & PAGE_WRITABLE; }

// Zero if the state must stay where it is. A fault that has no handler needs no other stack, and may have none.
static uintptr_t top_of_free_stack(const Core *core, const InterruptFrame *frame) {
    if (is_urgent(frame->vector) || !core->running) return 0;
    if (is_from_user(frame)) return (uintptr_t)kernel_thread(core->running)->user_stack_top;
    bool can_move = frame->vector >= FIRST_DEVICE_VECTOR ||
                    (handlers[frame->vector] && !is_on_core_stack(core, frame->rsp) && is_writable(frame->rsp - 1) &&
                     is_writable(frame->rsp - LEAST_HANDLER_ROOM));
    return can_move ? frame->rsp - RED_ZONE_SIZE : 0;
}

Placement place_interrupt(InterruptState *state) {
    uintptr_t top = top_of_free_stack(this_core(), &state->frame);
    if (!top) return (Placement){state, state};
    InterruptState *moved =
        memcpy((InterruptState *)align_down(top, _Alignof(InterruptState)) - 1, state, sizeof *state);
    // A stack may be empty, and end with its page.
    uintptr_t rsp = state->frame.rsp;
    bool has_words = !is_from_user(&state->frame) && -rsp % PAGE_SIZE >= 2 * sizeof(uintptr_t);
    return (Placement){moved, has_words ? (void *)rsp : (void *)state};
}

static void call_handler(void *context) {
    HandlerCall *call = context;
    call->result = call->handler(call->frame);
}

// Gives whether there is one, and what it says.
static bool run_handler(Core *core, InterruptFrame *frame) {
    HandlerCall call = {frame->vector < VECTOR_COUNT ? handlers[frame->vector] : NULL, frame, false};
    if (!call.handler) return false;
    Thread *thread = core->handler_thread;
    uintptr_t outer_base = thread->stack_base;
    thread->stack_base = (uintptr_t)__builtin_frame_address(0);
    core->handler_depth++;
    thread_enter(thread, call_handler, &call);
    disable_interrupts();
    core->handler_depth--;
    thread->stack_base = outer_base;
    return call.result;
}

static void handle_device(Core *core, InterruptFrame *frame) {
    uint32_t vector = (uint32_t)frame->vector, line = vector - FIRST_DEVICE_VECTOR;
    bool is_from_8259 = line < LINE_COUNT && !firmware_is_running() && !apic_has(APIC_IN_SERVICE, vector);
    if (is_from_8259 && line_is_spurious(line)) return;
    // The firmware's own interrupts may have been on their way as a call of it ended.
    bool is_expected = line < LINE_COUNT || vector >= ATTENTION_VECTOR || firmware_is_running();
    if (!run_handler(core, frame) && !is_expected) handle_processor_fault(frame);
    if (is_from_8259) line_acknowledge(line);
    if (!is_from_8259 && apic_has(APIC_IN_SERVICE, vector)) apic_write(APIC_END_OF_INTERRUPT, 0);
    if (vector == ATTENTION_VECTOR) serve_flush_requests();
}

void handle_interrupt(InterruptState *state) {
    Core *core = this_core();
    InterruptFrame *frame = &state->frame;
    bool has_moved = !is_on_core_stack(core, (uintptr_t)state), is_in_user = has_moved && is_from_user(frame);
    if (is_kernel_ending) halt_for_ever();
    if (frame->vector >= FIRST_DEVICE_VECTOR && frame->vector < VECTOR_COUNT) {
        handle_device(core, frame);
    } else if (!((has_moved || is_urgent(frame->vector)) && run_handler(core, frame))) {
        if (is_in_user) user_mode->leave(state);
        handle_processor_fault(frame);
    }
    if (has_moved && scheduling) scheduling->after_interrupt(state);
    if (is_in_user) user_mode->go_back(state);
}
