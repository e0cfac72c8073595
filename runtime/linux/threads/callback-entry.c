// Calls from native code into managed code, on any thread.
#include "runtime/linux/threads/threads.h"

Thread *thread_for_callback(void) {
    Thread *thread = find_thread();
    return thread ? thread : attach_thread();
}

void begin_callback(Arrival *arrival, const void *frame) {
    Thread *thread = current_thread();
    LinuxThread *self = linux_thread(thread);
    arrival->was_away = __atomic_load_n(&self->mode, __ATOMIC_ACQUIRE) >= THREAD_AWAY;
    arrival->departure = self->departure;
    arrival->outer_frame = thread->callback_frame;
    thread->callback_frame = frame;
    // A foreign thread has no managed frames but those of its callbacks.
    if (arrival->was_away && !self->departure.stack_top) thread->stack_base = (uintptr_t)frame + sizeof(void *);
    if (arrival->was_away) pencil_return_to_managed();
}

void end_callback(const Arrival *arrival) {
    current_thread()->callback_frame = arrival->outer_frame;
    if (arrival->was_away) go_away(&arrival->departure);
}
