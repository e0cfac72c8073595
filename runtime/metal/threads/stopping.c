#include "runtime/metal/threads/stopping.h"

#include "runtime/collector/allocation.h"
#include "runtime/collector/heap.h"
#include "runtime/collector/marking.h"
#include "runtime/metal/interrupts/handlers.h"
#include "runtime/metal/processor/apic.h"
#include "runtime/metal/threads/scheduler.h"

static volatile bool is_heap_locked;

// It works while interrupts are disabled too.
void stop_self(void) {
    current_thread()->must_stop = false;
    __asm__ volatile("int %0" : : "i"(ATTENTION_VECTOR) : "memory");
}

static void allow_stop(Thread *thread) {
    kernel_thread(thread)->holds_heap = false;
    if (thread->must_stop) stop_self();
}

// The holder keeps its core, so the others can spin. Handlers still run.
void lock_heap_for_thread(void) {
    Thread *thread = current_thread();
    for (;;) {
        kernel_thread(thread)->holds_heap = true;
        if (!__atomic_exchange_n(&is_heap_locked, true, __ATOMIC_ACQUIRE)) return;
        allow_stop(thread);
        while (is_heap_locked) {
            if (stop_number % 2) stop_self();
            core_relax();
        }
    }
}

void unlock_heap_for_thread(void) {
    __atomic_store_n(&is_heap_locked, false, __ATOMIC_RELEASE);
    allow_stop(current_thread());
}

// An idle core holds no reference, unless it is in one of the program's handlers.
uint32_t stop_others(uint32_t most_retries) {
    (void)most_retries; // A thread that has been preempted could not run on in any case.
    uint32_t running_count = 0;
    bool were_enabled = scheduler_enter();
    uint64_t number = ++stop_number;
    for (Core *core = &first_core; core; core = core->next) {
        bool is_idle = core->running == core->idle;
        core->is_asked_to_stop = core != this_core() && (!is_idle || program_has_handlers);
        running_count += core->is_asked_to_stop && !is_idle;
        if (core->is_asked_to_stop) apic_send(core->apic_id, ATTENTION_VECTOR);
    }
    scheduler_leave(were_enabled);
    for (const Core *core = &first_core; core; core = core->next)
        while (core->is_asked_to_stop && core->stopped_for != number) core_relax();
    return running_count;
}

void release_others(void) {
    bool were_enabled = scheduler_enter();
    stop_number++;
    for (Core *core = &first_core; core; core = core->next) {
        if (core->is_asked_to_stop) apic_send(core->apic_id, ATTENTION_VECTOR);
        core->is_asked_to_stop = false;
    }
    summon_idle_cores();
    scheduler_leave(were_enabled);
}

void stand_still(Core *core, bool takes_interrupts) {
    core->handler_depth++;
    for (uint64_t number; (number = stop_number) % 2;) {
        __atomic_store_n(&core->stopped_for, number, __ATOMIC_RELEASE);
        if (core->running == core->idle && !program_has_handlers) break;
        if (takes_interrupts && !handlers_store_references)
            sleep_until_interrupt();
        else
            core_relax();
    }
    core->handler_depth--;
}

static void mark_from_interrupt(const Thread *thread, const InterruptState *state) {
    const InterruptFrame *all = &state->frame;
    if (is_from_user(all)) {
        mark_pointers(kernel_thread(thread)->user_stack_top, (const void *)thread->stack_base);
        return;
    }
    Interruption registers = {
        .saved = {all->rbx, all->r12, all->r13, all->r14},
        .others = {all->r11, all->r10, all->r9, all->r8, all->rdi, all->rsi, all->rdx, all->rcx, all->rax},
        .rip = all->rip,
        .rsp = all->rsp,
        .rbp = all->rbp,
    };
    for (size_t i = 0; i < SAVED_REGISTER_COUNT; i++) finish_interrupted_allocation(registers.saved[i]);
    for (size_t i = 0; i < MOST_PUSHED_REGISTERS; i++) finish_interrupted_allocation(registers.others[i]);
    mark_interrupted(thread, &registers, state);
}

void mark_others(void) {
    for (const Thread *thread = heap.threads; thread; thread = thread->next) {
        const KernelThread *other = kernel_thread(thread);
        if (other->cell) mark_object(other->cell->context);
        mark_references(&other->argument, &other->argument + 1);
        if (thread == current_thread() || thread->is_interrupt) continue;
        if (other->is_away)
            mark_callers(thread, &other->departure.point, (const void *)other->departure.stack_top);
        else if (other->interrupted)
            mark_from_interrupt(thread, other->interrupted);
        else if (thread->safe_point)
            mark_from_safe_point(thread);
        else
            mark_pointers(other->stack_top, (const void *)thread->stack_base);
    }
}

// A core has passed a fence by the time that it has stopped.
void pencil_fence_all_threads(void) {
    lock_heap_for_thread();
    stop_others(0);
    release_others();
    unlock_heap_for_thread();
}
