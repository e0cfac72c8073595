// Starts and ends threads, and gives the runtime its Threading and the kernel its Scheduling.
//
// A kernel that can start threads differs from one that cannot only once it does. That is when the timer, the other
// cores and interrupts begin. Until then the finalizers' thread runs when Main waits.
#include "abi/image.h"
#include "runtime/collector/collector.h"
#include "runtime/exceptions/traces.h"
#include "runtime/metal/boot.h"
#include "runtime/metal/processor/apic.h"
#include "runtime/metal/threads/contexts.h"
#include "runtime/metal/threads/other-cores.h"
#include "runtime/metal/threads/scheduler.h"
#include "runtime/metal/threads/stopping.h"
#include "runtime/metal/threads/thread-memory.h"
#include "runtime/metal/threads/timer.h"
#include "runtime/metal/threads/waits.h"
#include "runtime/platform.h"

#include <errno.h>
#include <stdlib.h>

// Its stack is freed by whichever thread has the core next.
static _Noreturn void end_thread(Thread *thread) {
    lock_heap();
    scheduler_enter();
    collector_remove_thread(thread);
    thread->must_stop = false;
    unlock_heap();
    kernel_thread(thread)->stage = STAGE_ENDED;
    this_core()->ended = thread;
    Thread *successor = kernel_thread(thread)->cell ? forget_context(thread) : NULL;
    if (successor)
        switch_to(successor);
    else
        switch_away();
    __builtin_unreachable();
}

static _Noreturn void run_thread(void) {
    KernelThread *self = kernel_thread(current_thread());
    resume_thread(self->starts_with_interrupts);
    self->function(self->argument);
    end_thread(current_thread());
}

static _Noreturn void run_first_idle(void) {
    scheduler_leave(false);
    run_idle(NULL);
}

static void own_machine(void) {
    lock_heap();
    timer_start();
    start_other_cores();
    unlock_heap();
}

// A kernel that has no use for UEFI's boot services ends them, since they keep the other cores.
static void begin_preemption(void) {
    bool were_enabled = disable_interrupts();
    if (!is_preemptive) {
        if (!pencil_image.calls_firmware) pencil_exit_boot_services();
        if (!apic_start()) {
            write_error("Threads need a local APIC, and this processor has none.\n");
            platform_abort();
        }
        first_core.apic_id = apic_own_id();
        is_preemptive = true;
        if (firmware_is_running())
            timer_take();
        else
            own_machine();
    }
    scheduler_enter();
    resume_thread(were_enabled);
}

static Thread *make_thread(void (*function)(void *), void *argument, size_t stack_size) {
    Thread *thread = new_thread(run_thread, stack_size);
    if (!thread) return NULL;
    kernel_thread(thread)->function = function;
    kernel_thread(thread)->argument = argument;
    return thread;
}

// The caller holds the heap's lock.
static void launch(Thread *thread, ContextCell *cell) {
    collector_add_thread(thread);
    bool were_enabled = scheduler_enter();
    kernel_thread(thread)->cell = cell;
    kernel_thread(thread)->stage = STAGE_SUSPENDED;
    if (cell)
        cell->thread = thread;
    else
        make_ready(thread);
    scheduler_leave(were_enabled);
}

int32_t start_thread_locked(void (*function)(void *), void *argument, size_t stack_size) {
    Thread *thread = make_thread(function, argument, stack_size);
    if (thread) launch(thread, NULL);
    return thread ? 0 : ENOMEM;
}

int32_t pencil_start_thread(void (*function)(void *), void *argument, int32_t stack_size) {
    KernelThread *self = kernel_thread(current_thread());
    ContextCell *cell = self->next_cell;
    self->next_cell = NULL;
    if (!cell) begin_preemption();
    Thread *thread = make_thread(function, argument, (size_t)stack_size);
    if (!thread) return ENOMEM;
    lock_heap();
    launch(thread, cell);
    unlock_heap();
    return 0;
}

// A thread keeps its core in a busy stretch and with the heap's lock. It then interrupts itself at their end.
static void after_interrupt(const InterruptState *state) {
    Core *core = this_core();
    Thread *thread = core->running;
    bool takes_interrupts = state->frame.rflags & INTERRUPT_FLAG,
         is_attention = state->frame.vector == ATTENTION_VECTOR;
    if (is_attention) core->alarm = 0;
    if (core->handler_depth) return;
    if (thread->is_busy || kernel_thread(thread)->holds_heap) {
        thread->must_stop = true;
        return;
    }
    kernel_thread(thread)->interrupted = state;
    if (takes_interrupts || is_attention) stand_still(core, takes_interrupts);
    scheduler_enter();
    if (!switch_to_chosen(core)) serve_timer(takes_interrupts);
    scheduler_leave(false);
    kernel_thread(thread)->interrupted = NULL;
}

static void resume_others(bool has_queued_finalizers) {
    release_others();
    if (has_queued_finalizers) request_finalizers();
}

static void *reallocate(void *block, size_t old_size, size_t size) {
    (void)old_size;
    return realloc(block, size);
}

void pencil_enable_threads(void) {
    static const Threading kernel_threading = {
        .lock_heap = lock_heap_for_thread,
        .unlock_heap = unlock_heap_for_thread,
        .stop_others = stop_others,
        .mark_others = mark_others,
        .resume_others = resume_others,
        .stop_self = stop_self,
        .leave_managed = pencil_leave_managed,
        .return_to_managed = pencil_return_to_managed,
        .reallocate = reallocate,
        .copy_references = copy_references_in_parts,
        .find_thread = thread_for_callback,
    };
    static const Scheduling kernel_scheduling = {
        after_interrupt, yield_thread, pencil_futex_wait, futex_wake, timer_lend, timer_take, own_machine,
    };
    first_core.idle = new_thread(run_first_idle, IDLE_STACK_SIZE);
    if (!first_core.idle) run_out_of_memory();
    kernel_thread(current_thread())->home = &first_core; // So what Main does to its core stays with it.
    threading = &kernel_threading;
    scheduling = &kernel_scheduling;
}

// Only a debugger would read it, and that sees cores.
void pencil_name_thread(const char *name) { (void)name; }

static void move_to_core(Core *core) {
    bool were_enabled = scheduler_enter();
    kernel_thread(current_thread())->home = core;
    if (core != this_core()) {
        make_ready(current_thread());
        switch_away();
    }
    resume_thread(were_enabled);
}

// For Pencil.Metal.

void pencil_start_cores(void) { begin_preemption(); }

// The core is running.
void pencil_bind_to_core(uint32_t index) {
    Core *core = &first_core;
    while (core->index != index) core = core->next;
    call_at_safe_point(move_to_core, (uintptr_t)core, 0, 0);
}
