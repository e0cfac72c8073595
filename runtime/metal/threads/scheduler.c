#include "runtime/metal/threads/scheduler.h"

#include "runtime/metal/memory/paging.h"
#include "runtime/metal/processor/apic.h"
#include "runtime/metal/processor/lock.h"
#include "runtime/metal/threads/thread-memory.h"
#include "runtime/metal/threads/timer.h"
#include "runtime/platform.h"

enum { SLICE_NANOSECONDS = 4000000, WAIT_LIST_BITS = 8 };

typedef struct List {
    Link *first, *last;
} List;

volatile uint64_t stop_number;

static Lock scheduler_lock;
static List ready, sleepers; // The second is by rising deadline.
static List wait_lists[1 << WAIT_LIST_BITS];
static uint64_t busy_time;

static void insert_after(List *list, Link *previous, Link *link, Thread *thread) {
    *link = (Link){previous, previous ? previous->next : list->first, thread};
    *(previous ? &previous->next : &list->first) = link;
    *(link->next ? &link->next->previous : &list->last) = link;
}

static void remove_from(List *list, const Link *link) {
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
}

static List *wait_list_of(const int *word) {
    return &wait_lists[(uintptr_t)word * UINT64_C(0x9e3779b97f4a7c15) >> (64 - WAIT_LIST_BITS)];
}

bool scheduler_enter(void) {
    bool were_enabled = disable_interrupts();
    lock_acquire(&scheduler_lock);
    return were_enabled;
}

void scheduler_leave(bool were_interrupts_enabled) {
    Core *core = this_core();
    Thread *ended = core->ended;
    core->ended = NULL;
    lock_release(&scheduler_lock);
    if (ended) free_thread(ended);
    restore_interrupts(were_interrupts_enabled);
}

static Core *find_idle_core(const Core *home) {
    for (Core *core = &first_core; core; core = core->next)
        if (core->running == core->idle && !core->is_summoned && (!home || core == home)) return core;
    return NULL;
}

// An idle core looks for work after each interrupt, so one that is in a handler needs no other.
static void summon_core_for(const Thread *thread) {
    Core *home = kernel_thread(thread)->home, *core = find_idle_core(home);
    if (core) {
        core->is_summoned = true;
        if (core != this_core()) apic_send(core->apic_id, ATTENTION_VECTOR);
    } else if (home && home->running != thread && !kernel_thread(home->running)->home && find_idle_core(NULL)) {
        home->slice_end = 0; // What runs there can move.
        apic_send(home->apic_id, ATTENTION_VECTOR);
    }
}

void make_ready(Thread *thread) {
    kernel_thread(thread)->stage = STAGE_READY;
    insert_after(&ready, ready.last, &kernel_thread(thread)->queue, thread);
    summon_core_for(thread);
}

void summon_idle_cores(void) {
    for (const Link *link = ready.first; link && find_idle_core(NULL); link = link->next) summon_core_for(link->thread);
}

static void wake(Thread *thread) {
    const KernelThread *sleeper = kernel_thread(thread);
    remove_from(wait_list_of(sleeper->word), &sleeper->queue);
    if (sleeper->deadline) remove_from(&sleepers, &sleeper->sleep);
    make_ready(thread);
}

void wake_all(const int *word) {
    for (const Link *link = wait_list_of(word)->first, *next; link; link = next) {
        next = link->next;
        if (kernel_thread(link->thread)->word == word) wake(link->thread);
    }
}

// Gives the time.
static uint64_t catch_up(Core *core) {
    uint64_t now = platform_nanoseconds();
    if (core->running != core->idle && core->accounted_until) busy_time += now - core->accounted_until;
    core->accounted_until = now;
    while (sleepers.first && kernel_thread(sleepers.first->thread)->deadline <= now) wake(sleepers.first->thread);
    return now;
}

static Thread *take_ready(const Core *core) {
    for (const Link *link = stop_number % 2 ? NULL : ready.first; link; link = link->next) {
        const Core *home = kernel_thread(link->thread)->home;
        if (home && home != core) continue;
        remove_from(&ready, link);
        return link->thread;
    }
    return NULL;
}

// A thread that wakes waits for the end of a slice in any case, so only an idle core needs the deadlines.
static void set_alarm(Core *core, uint64_t now) {
    uint64_t time = core->running != core->idle ? core->slice_end
                    : sleepers.first            ? kernel_thread(sleepers.first->thread)->deadline
                                                : UINT64_MAX;
    if (!is_preemptive || time == UINT64_MAX || (core->alarm > now && core->alarm <= time)) return;
    core->alarm = time;
    timer_set(time > now ? time - now : 0);
}

static void run(Core *core, Thread *next, uint64_t now) {
    KernelThread *own = kernel_thread(core->running), *other = kernel_thread(next);
    core->running = next;
    core->is_summoned = false;
    core->chosen = NULL;
    other->stage = STAGE_RUNNING;
    core->slice_end = now + SLICE_NANOSECONDS;
    set_alarm(core, now);
    if (own == other) return;
    own->page_root = read_cr3();
    own->fs_base = read_model_register(FS_BASE_REGISTER);
    if (other->page_root != own->page_root) write_cr3(other->page_root);
    if (other->fs_base != own->fs_base) write_model_register(FS_BASE_REGISTER, other->fs_base);
    switch_stacks(&own->stack_top, other->stack_top);
}

void switch_to(Thread *next) {
    Core *core = this_core();
    run(core, next, catch_up(core));
}

bool switch_away(void) {
    Core *core = this_core();
    uint64_t now = catch_up(core);
    Thread *next = take_ready(core);
    run(core, next ? next : core->idle, now);
    return next != NULL;
}

bool give_way(void) {
    Core *core = this_core();
    uint64_t now = catch_up(core);
    Thread *next = take_ready(core);
    if (!next) return false;
    make_ready(core->running);
    run(core, next, now);
    return true;
}

void block_on(const int *word, uint64_t deadline) {
    Thread *thread = this_core()->running;
    KernelThread *self = kernel_thread(thread);
    self->stage = STAGE_BLOCKED;
    self->word = word;
    self->deadline = deadline;
    insert_after(wait_list_of(word), wait_list_of(word)->last, &self->queue, thread);
    if (deadline) {
        Link *previous = sleepers.last;
        while (previous && kernel_thread(previous->thread)->deadline > deadline) previous = previous->previous;
        insert_after(&sleepers, previous, &self->sleep, thread);
    }
    switch_away();
}

void serve_timer(bool may_preempt) {
    Core *core = this_core();
    if (!is_preemptive || core->running == core->idle) return;
    uint64_t now = catch_up(core);
    if (may_preempt && now >= core->slice_end) {
        if (give_way()) return;
        core->slice_end = now + SLICE_NANOSECONDS;
    }
    set_alarm(core, now);
}

uint64_t busy_nanoseconds(void) { return busy_time; }

void run_idle(void *nothing) {
    (void)nothing;
    for (;;) {
        scheduler_enter();
        bool has_found_work = switch_away();
        scheduler_leave(false);
        if (!has_found_work) sleep_until_interrupt();
    }
}
