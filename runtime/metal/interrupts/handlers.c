#include "runtime/metal/interrupts/handlers.h"

#include "runtime/collector/collector.h"
#include "runtime/late-runtime.h"
#include "runtime/metal/interrupts/io-apic.h"
#include "runtime/metal/interrupts/lines.h"
#include "runtime/metal/processor/apic.h"
#include "runtime/platform.h"
#include "runtime/threading.h"

#include <stdlib.h>

bool program_has_handlers, handlers_store_references;

static Handler *program_dispatcher;

bool add_handler_thread(Core *core) {
    if (core->handler_thread) return true;
    Thread *thread = calloc(1, thread_size());
    if (!thread) return false;
    thread->is_interrupt = true;
    collector_add_thread(thread);
    core->handler_thread = thread;
    return true;
}

// A machine without 8259s has the same lines on its I/O APIC.
static void open_line(uint32_t line, bool is_open) {
    uint16_t masks = lines_read_masks(), bit = (uint16_t)(1 << line);
    if (line == CASCADE_LINE) return;
    lines_write_masks(masks & (uint16_t) ~(1 << CASCADE_LINE));
    if (lines_read_masks() & 1 << CASCADE_LINE)
        io_apic_route_line(line, (FIRST_DEVICE_VECTOR + line) | (is_open ? 0 : APIC_MASKED), first_core.apic_id);
    else
        lines_write_masks((is_open ? masks & ~bit : masks | bit) & (uint16_t) ~(1 << CASCADE_LINE));
}

static bool set_handler(uint8_t vector, Handler *handler) {
    if (!add_handler_thread(&first_core)) return false;
    bool were_enabled = disable_interrupts();
    handlers[vector] = handler;
    uint32_t line = (uint32_t)vector - FIRST_DEVICE_VECTOR;
    if (line < LINE_COUNT) open_line(line, handler != NULL);
    restore_interrupts(were_enabled);
    return true;
}

void listen_to_vector(uint8_t vector, Handler *listener) {
    lock_heap();
    if (!handlers[vector]) set_handler(vector, listener);
    unlock_heap();
}

bool program_handles(uint8_t vector) { return handlers[vector] && handlers[vector] == program_dispatcher; }

bool platform_begin_collection(void) { return handlers_store_references && disable_interrupts(); }
void platform_end_collection(bool state) { restore_interrupts(state); }

// For Pencil.Metal.

// The dispatcher is the same for all vectors. Returns false if there is no memory.
int32_t pencil_set_interrupt_handler(uint8_t vector, Handler *dispatcher, int32_t stores_references) {
    lock_heap();
    program_has_handlers = true;
    handlers_store_references = stores_references;
    if (dispatcher) program_dispatcher = dispatcher;
    bool is_set = set_handler(vector, dispatcher);
    unlock_heap();
    return is_set;
}

// frontend/reach/handler-blocks.c knows that this is zero in a handler.
int32_t pencil_may_make_objects(void) { return !current_thread()->is_interrupt; }
