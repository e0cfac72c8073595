// What each of the machine's cores has for itself.
#pragma once

#include "runtime/metal/processor/instructions.h"
#include "runtime/metal/processor/selectors.h"
#include "runtime/thread.h"

enum { ENTRY_STACK_SIZE = 32 << 10 };

typedef struct __attribute__((packed)) TaskState {
    uint8_t unused[36];
    void *stacks[7];
    uint8_t reserved[10];
    uint16_t permissions_offset;
} TaskState;

typedef struct Core {
    // This comes first, so that `sgdt` finds the core, and the program is free to use GS.
    uint64_t segments[TASK_STATE / sizeof(uint64_t) + 2];
    TaskState task_state;
    struct Core *next;
    uint32_t index, apic_id;
    volatile uint64_t flush_count; // The requests to forget translations that it has served.

    Thread *running; // Its stack is in use. Null until the program starts.
    // Handlers run as a thread that has no runs, so that one which throws cannot touch the heap.
    Thread *handler_thread;
    uint32_t handler_depth; // While this is not zero, the core neither changes threads nor stops for a collection.
    bool takes_system_calls;

    // The scheduler's.
    Thread *idle;
    Thread *ended;  // It has left its stack, which the next thread frees.
    Thread *chosen; // By a handler, to run in place of the interrupted one.
    uint64_t slice_end, alarm, accounted_until;
    volatile uint64_t stopped_for; // The number of the latest stop that it has answered.
    bool is_summoned, is_asked_to_stop;

    // Each interrupt arrives on the second. A double fault or an NMI, which may come meanwhile, takes the first.
    _Alignas(64) uint8_t urgent_stack[ENTRY_STACK_SIZE];
    uint8_t entry_stack[ENTRY_STACK_SIZE];
    void *entry_stack_top; // Its own address, for the entry of `syscall`.
} Core;

#pragma GCC visibility push(hidden)

extern Core first_core;
extern bool saves_avx;
// The bit of a page table's entry, or zero on a processor that has none.
extern uint64_t no_execute_bit;

// Turns on the processor's features, and loads the core's own segments.
void core_start(Core *core);
// A thread can move to another core unless interrupts are disabled.
Core *this_core(void);

// Returns once every other core has forgotten its translations of addresses.
void flush_other_cores(void);
void serve_flush_requests(void);
// For each round of a loop that waits for another core, which may in turn be waiting in flush_other_cores.
void core_relax(void);

#pragma GCC visibility pop
