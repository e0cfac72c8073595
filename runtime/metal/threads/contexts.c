#include "runtime/metal/threads/contexts.h"

#include "runtime/collector/collector.h"
#include "runtime/metal/threads/scheduler.h"
#include "runtime/metal/threads/thread-memory.h"
#include "runtime/metal/threads/waits.h"

static bool is_suspended(const Thread *thread) { return thread && kernel_thread(thread)->stage == STAGE_SUSPENDED; }

static void hand_turn(const KernelThread *own, Thread *next, bool takes_interrupts) {
    kernel_thread(next)->home = own->home;
    kernel_thread(next)->starts_with_interrupts = takes_interrupts;
}

static void suspend_for(Thread *next, bool takes_interrupts) {
    KernelThread *own = kernel_thread(this_core()->running);
    hand_turn(own, next, takes_interrupts);
    own->stage = STAGE_SUSPENDED;
    switch_to(next);
}

bool switch_to_chosen(Core *core) {
    Thread *next = core->chosen;
    core->chosen = NULL;
    if (!is_suspended(next) || !kernel_thread(core->running)->cell) return false;
    suspend_for(next, true);
    return true;
}

Thread *forget_context(Thread *thread) {
    KernelThread *self = kernel_thread(thread);
    const ContextCell *cell = self->cell->successor;
    self->cell->thread = NULL;
    for (Core *core = &first_core; core; core = core->next)
        if (core->chosen == thread) core->chosen = NULL;
    while (cell && !cell->thread) cell = cell->successor;
    if (!cell || !is_suspended(cell->thread) || thread != this_core()->running) return NULL;
    hand_turn(self, cell->thread, self->starts_with_interrupts);
    return cell->thread;
}

// For Pencil.Metal.

void pencil_expect_context(ContextCell *cell) { kernel_thread(current_thread())->next_cell = cell; }

void pencil_become_context(ContextCell *cell) {
    cell->thread = current_thread();
    __atomic_store_n(&kernel_thread(current_thread())->cell, cell, __ATOMIC_RELEASE);
}

// That of the thread whose stack is in use, which in a handler is the interrupted one. Null if it is no context.
void *pencil_running_context(void) {
    bool were_enabled = disable_interrupts();
    const ContextCell *cell = kernel_thread(this_core()->running)->cell;
    restore_interrupts(were_enabled);
    return cell ? cell->context : NULL;
}

static uintptr_t switch_context(const ContextCell *cell) {
    bool were_enabled = scheduler_enter();
    Core *core = this_core();
    bool is_own = cell->thread == core->running;
    bool is_possible = kernel_thread(core->running)->cell && (is_own || is_suspended(cell->thread));
    if (current_thread()->is_interrupt) {
        if (is_possible) core->chosen = is_own ? NULL : cell->thread;
        scheduler_leave(were_enabled);
    } else {
        if (is_possible && !is_own) suspend_for(cell->thread, were_enabled);
        resume_thread(were_enabled);
    }
    return is_possible;
}

// Returns false unless the caller is a context, and the other is the same or is suspended.
uintptr_t pencil_switch_context(const ContextCell *cell) {
    return (uintptr_t)call_at_safe_point(switch_context, (uintptr_t)cell, 0, 0);
}

// Frees a suspended context. Returns false for one that is neither that nor ended.
int32_t pencil_abandon_context(const ContextCell *cell) {
    lock_heap();
    bool were_enabled = scheduler_enter();
    Thread *thread = cell->thread;
    bool can_abandon = is_suspended(thread);
    if (can_abandon) forget_context(thread);
    scheduler_leave(were_enabled);
    if (can_abandon) collector_remove_thread(thread);
    unlock_heap();
    if (can_abandon) free_thread(thread);
    return can_abandon || !thread;
}
