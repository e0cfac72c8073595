// A thread in native code is preempted and stopped as any other. It says where it left managed code, so that the
// collector need not make sense of its registers, or of the stack that it is on.
#include "runtime/metal/kernel-thread.h"

#include <stdatomic.h>

void go_away(const Departure *departure) {
    KernelThread *self = kernel_thread(current_thread());
    self->departure = *departure;
    atomic_signal_fence(memory_order_seq_cst);
    self->is_away = true;
}

void pencil_return_to_managed(void) { kernel_thread(current_thread())->is_away = false; }

Thread *thread_for_callback(void) {
    bool were_enabled = disable_interrupts();
    const Core *core = this_core();
    Thread *thread = core->handler_depth ? core->handler_thread : core->running;
    restore_interrupts(were_enabled);
    return thread;
}

void begin_callback(Arrival *arrival, const void *frame) {
    Thread *thread = current_thread();
    arrival->was_away = kernel_thread(thread)->is_away;
    arrival->departure = kernel_thread(thread)->departure;
    arrival->outer_frame = thread->callback_frame;
    thread->callback_frame = frame;
    atomic_signal_fence(memory_order_seq_cst);
    pencil_return_to_managed();
}

void end_callback(const Arrival *arrival) {
    current_thread()->callback_frame = arrival->outer_frame;
    if (arrival->was_away) go_away(&arrival->departure);
}
