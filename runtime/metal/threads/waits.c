#include "runtime/metal/threads/waits.h"

#include "runtime/metal/threads/scheduler.h"
#include "runtime/platform.h"

enum { NANOSECONDS_PER_MILLISECOND = 1000000 };

void resume_thread(bool were_interrupts_enabled) {
    KernelThread *self = kernel_thread(current_thread());
    bool has_learnt = is_preemptive && !self->is_preemptible;
    self->is_preemptible = is_preemptive;
    scheduler_leave(were_interrupts_enabled || has_learnt);
}

static uintptr_t let_others_run(void) {
    if (!scheduling || current_thread()->is_interrupt) return false;
    bool were_enabled = scheduler_enter(), has_switched = give_way();
    resume_thread(were_enabled);
    // A thread that spins with interrupts disabled may be waiting for one that is collecting.
    if (stop_number % 2) threading->stop_self();
    return has_switched;
}

bool yield_thread(void) { return call_at_safe_point(let_others_run, 0, 0, 0); }

// The thread keeps its turn. So only the program's own scheduler picks among contexts, and before threads have begun
// there is no need for a timer.
static void wait_in_place(const volatile int *word, int32_t expected, uint64_t deadline) {
    bool was_preemptive = is_preemptive;
    while (*word == expected && is_preemptive == was_preemptive && (!deadline || platform_nanoseconds() < deadline)) {
        if (let_others_run()) continue;
        bool were_enabled = disable_interrupts();
        if (were_enabled && (is_preemptive || !deadline) && *word == expected)
            sleep_until_interrupt();
        else
            core_relax();
        restore_interrupts(were_enabled);
    }
}

static void wait_at_safe_point(const int *word, int32_t expected, int32_t milliseconds) {
    const Thread *thread = current_thread();
    const KernelThread *self = kernel_thread(thread);
    uint64_t deadline =
        milliseconds < 0 ? 0 : platform_nanoseconds() + (uint64_t)milliseconds * NANOSECONDS_PER_MILLISECOND;
    if (self->cell || thread->is_interrupt || (!is_preemptive && !self->number)) {
        wait_in_place(word, expected, deadline);
        return;
    }
    bool were_enabled = scheduler_enter();
    if (__atomic_load_n(word, __ATOMIC_ACQUIRE) == expected) block_on(word, deadline);
    resume_thread(were_enabled);
}

void pencil_futex_wait(const int *word, int32_t expected, int32_t milliseconds) {
    call_at_safe_point(wait_at_safe_point, (uintptr_t)word, (uintptr_t)expected, (uintptr_t)milliseconds);
}

void futex_wake(const int *word) {
    bool were_enabled = scheduler_enter();
    wake_all(word);
    scheduler_leave(were_enabled);
}
