// See Intel's Software Developer's Manual, volume 3, "Interrupt and Exception Handling", and the 8259A's data sheet.
#include "runtime/metal/interrupts.h"

#include "abi/image.h"
#include "runtime/collector/heap.h"
#include "runtime/late-runtime.h"
#include "runtime/metal/processor-faults.h"
#include "runtime/platform.h"

#include <stdlib.h>
#include <string.h>

enum {
    ENTRY_SIZE = 5,
    INTERRUPT_GATE = 0x8e,
    AVAILABLE_TASK_STATE = 0x89,
    MOST_SEGMENTS = 64,
    FAULT_STACK_SIZE = 32 << 10,

    PRIMARY_COMMAND = 0x20,
    SECONDARY_COMMAND = 0xa0,
    LINE_COUNT = 16,
    CASCADE_LINE = 2,
    BEGIN_INITIALIZATION = 0x11,
    READ_IN_SERVICE = 0x0b,
    END_OF_INTERRUPT = 0x20,
};

typedef struct Gate {
    uint16_t offset_low, selector;
    uint8_t stack, type;
    uint16_t offset_middle;
    uint64_t offset_high;
} Gate;

typedef struct __attribute__((packed)) TaskState {
    uint8_t unused[36];
    void *stacks[7];
    uint8_t reserved[10];
    uint16_t permissions_offset;
} TaskState;

extern const char interrupt_entries[] __attribute__((visibility("hidden")));
bool saves_avx;

static Gate gates[VECTOR_COUNT];
static uint64_t segments[MOST_SEGMENTS + 2];
static TaskState task_state;
// A fault may come from a stack that has overflowed. A double fault or an NMI may come during a fault.
static _Alignas(16) uint8_t fault_stacks[2][FAULT_STACK_SIZE];

static void (*handlers[VECTOR_COUNT])(int32_t vector);
// Handlers run as a thread that has no runs, so that one which throws cannot touch the heap.
static Thread *handler_thread;
static bool handlers_store_references;

// The segments in use keep their selectors, so firmware can run under this table too.
static void load_task_state(void) {
    TablePointer table;
    __asm__ volatile("sgdt %0" : "=m"(table));
    size_t size = table.limit + 1U;
    memcpy(segments, table.base, size < MOST_SEGMENTS * sizeof *segments ? size : MOST_SEGMENTS * sizeof *segments);
    task_state = (TaskState){.stacks = {fault_stacks + 1, fault_stacks + 2}, .permissions_offset = sizeof task_state};
    uint64_t base = (uintptr_t)&task_state;
    segments[MOST_SEGMENTS] =
        (sizeof task_state - 1) | (base & 0xffffff) << 16 | (uint64_t)AVAILABLE_TASK_STATE << 40 | base >> 24 << 56;
    segments[MOST_SEGMENTS + 1] = base >> 32;
    table = (TablePointer){sizeof segments - 1, segments};
    __asm__ volatile("lgdt %0; ltr %w1" : : "m"(table), "r"(MOST_SEGMENTS * sizeof *segments) : "memory");
}

void interrupts_start(bool has_avx) {
    saves_avx = has_avx;
    load_task_state();
    uint16_t code_segment;
    __asm__("mov %%cs, %0" : "=r"(code_segment));
    for (size_t vector = 0; vector < VECTOR_COUNT; vector++) {
        uint64_t entry = (uintptr_t)interrupt_entries + vector * ENTRY_SIZE;
        uint8_t stack = vector == DOUBLE_FAULT || vector == UNMASKABLE_INTERRUPT ? 2 : vector < FIRST_DEVICE_VECTOR;
        gates[vector] =
            (Gate){(uint16_t)entry, code_segment, stack, INTERRUPT_GATE, (uint16_t)(entry >> 16), entry >> 32};
    }
    __asm__ volatile("lidt %0" : : "m"((TablePointer){sizeof gates - 1, gates}) : "memory");
}

static void mask_idle_lines(void) {
    uint32_t wanted = 1 << CASCADE_LINE;
    for (uint32_t line = 0; line < LINE_COUNT; line++)
        wanted |= (uint32_t) !!handlers[FIRST_DEVICE_VECTOR + line] << line;
    port_write8(PRIMARY_COMMAND + 1, (uint8_t)~wanted);
    port_write8(SECONDARY_COMMAND + 1, (uint8_t)(~wanted >> 8));
}

static void initialize_controller(uint16_t command, uint8_t first_vector, uint8_t wiring) {
    port_write8(command, BEGIN_INITIALIZATION);
    port_write8(command + 1, first_vector);
    port_write8(command + 1, wiring);
    port_write8(command + 1, 1); // 8086 mode.
}

void interrupts_take_devices(void) {
    initialize_controller(PRIMARY_COMMAND, FIRST_DEVICE_VECTOR, 1 << CASCADE_LINE);
    initialize_controller(SECONDARY_COMMAND, FIRST_DEVICE_VECTOR + 8, CASCADE_LINE);
    mask_idle_lines();
}

bool interrupts_has_handler(uint8_t vector) { return handlers[vector]; }

// A controller reports its last line for a request that went away.
static bool is_spurious(uint64_t line) {
    if (line != 7 && line != 15) return false;
    uint16_t command = line == 7 ? PRIMARY_COMMAND : SECONDARY_COMMAND;
    port_write8(command, READ_IN_SERVICE);
    if (port_read8(command) & 0x80) return false;
    if (line == 15) port_write8(PRIMARY_COMMAND, END_OF_INTERRUPT);
    return true;
}

static void run_handler(void *vector) { handlers[(uintptr_t)vector]((int32_t)(uintptr_t)vector); }

void handle_interrupt(InterruptFrame *frame) {
    uint64_t line = frame->vector - FIRST_DEVICE_VECTOR;
    if (is_spurious(line)) return;
    if (handlers[frame->vector]) {
        uintptr_t outer_base = handler_thread->stack_base;
        handler_thread->stack_base = (uintptr_t)__builtin_frame_address(0);
        thread_enter(handler_thread, run_handler, (void *)frame->vector);
        handler_thread->stack_base = outer_base;
    } else if (line >= LINE_COUNT) {
        handle_processor_fault(frame);
    }
    if (line >= 8 && line < LINE_COUNT) port_write8(SECONDARY_COMMAND, END_OF_INTERRUPT);
    if (line < LINE_COUNT) port_write8(PRIMARY_COMMAND, END_OF_INTERRUPT);
}

// A handler that moved a reference while objects were being marked could hide it from the collector.
bool platform_begin_collection(void) { return handlers_store_references && disable_interrupts(); }
void platform_end_collection(bool state) { restore_interrupts(state); }

// For Pencil.Metal.

void pencil_handlers_store_references(void) { handlers_store_references = true; }

// Returns false if there is no memory.
int32_t pencil_set_interrupt_handler(uint8_t vector, void (*handler)(int32_t)) {
    if (!handler_thread) {
        handler_thread = calloc(1, thread_size());
        if (!handler_thread) return false;
        handler_thread->is_interrupt = true;
        handler_thread->state.cards = heap.cards;
        handler_thread->next = heap.threads->next;
        heap.threads->next = handler_thread;
    }
    bool were_enabled = disable_interrupts();
    handlers[vector] = handler;
    mask_idle_lines();
    restore_interrupts(were_enabled);
    return true;
}
