// Runs code in ring 3 on the calling thread, until it makes a system call or meets a fault that no handler deals with.
// See Intel's Software Developer's Manual, volume 3, "Fast System Calls in 64-Bit Mode".
#include "runtime/metal/interrupts/interrupts.h"
#include "runtime/metal/kernel-thread.h"

#include <string.h>

#define SELECTORS_REGISTER UINT32_C(0xc0000081)
#define ENTRY_REGISTER UINT32_C(0xc0000082)
#define CLEARED_FLAGS_REGISTER UINT32_C(0xc0000084)
#define KERNEL_GS_BASE_REGISTER UINT32_C(0xc0000102)

enum {
    ENABLES_SYSTEM_CALLS = 1,
    ALWAYS_SET_FLAG = 1 << 1,
    NESTED_TASK_FLAG = 1 << 14,
    // Those of arithmetic, and the trap, direction, alignment and identification flags.
    USER_FLAGS = 0x240dd5,
    USER_ADDRESS_BITS = 47,
};

// In user-entry.S. It saves what switch_stacks does, so a switch to `own_top` makes it return.
void enter_user(const InterruptState *state, void **own_top);
extern const char system_call_entry[] __attribute__((visibility("hidden")));

static void prepare_core(void) {
    Core *core = this_core();
    if (core->takes_system_calls) return;
    core->takes_system_calls = true;
    write_model_register(SELECTORS_REGISTER, (uint64_t)KERNEL_CODE << 32);
    write_model_register(ENTRY_REGISTER, (uintptr_t)system_call_entry);
    write_model_register(CLEARED_FLAGS_REGISTER, USER_FLAGS | INTERRUPT_FLAG | NESTED_TASK_FLAG);
    write_model_register(KERNEL_GS_BASE_REGISTER, (uintptr_t)core->entry_stack_top);
    write_model_register(EXTENDED_FEATURES_REGISTER,
                         read_model_register(EXTENDED_FEATURES_REGISTER) | ENABLES_SYSTEM_CALLS);
}

static void leave(const InterruptState *state) {
    const KernelThread *self = kernel_thread(this_core()->running);
    memcpy(self->user_state, state, sizeof *state);
    void *abandoned;
    switch_stacks(&abandoned, self->user_stack_top);
}

// Gives false if the return itself would fault, which the processor would report in ring 0.
static bool prepare_return(InterruptFrame *frame, bool takes_interrupts) {
    prepare_core();
    frame->cs = USER_CODE;
    frame->ss = USER_DATA;
    frame->rflags = (frame->rflags & USER_FLAGS) | ALWAYS_SET_FLAG | (takes_interrupts ? INTERRUPT_FLAG : 0);
    if (!(frame->rip >> USER_ADDRESS_BITS)) return true;
    frame->vector = GENERAL_PROTECTION;
    frame->error_code = 0;
    return false;
}

static void go_back(InterruptState *state) {
    bool must_stop = *kernel_thread(this_core()->running)->user_must_stop;
    if (must_stop) state->frame.vector = FIRST_DEVICE_VECTOR;
    if (must_stop || !prepare_return(&state->frame, state->frame.rflags & INTERRUPT_FLAG)) leave(state);
}

// For Pencil.Metal. The state then says where the code has stopped, and why. Once the word is set, any interrupt stops
// it, as if by the first device.
void pencil_run_user(InterruptState *state, const volatile int32_t *must_stop) {
    static const UserMode functions = {leave, go_back};
    user_mode = &functions;
    KernelThread *self = kernel_thread(current_thread());
    bool were_enabled = disable_interrupts();
    self->user_state = state;
    self->user_must_stop = must_stop;
    if (prepare_return(&state->frame, were_enabled)) enter_user(state, &self->user_stack_top);
    self->user_stack_top = NULL;
    restore_interrupts(were_enabled);
}
