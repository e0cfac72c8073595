// Sets handlers, and says what the collector must do about the program's.
#pragma once

#include "runtime/metal/interrupts/interrupts.h"

#pragma GCC visibility push(hidden)

// Whether the program has ever set one, and whether any may store a reference. One that moved a reference while objects
// were being marked could hide it from the collector.
extern bool program_has_handlers, handlers_store_references;

// The caller holds the heap's lock. Returns false if there is no memory.
bool add_handler_thread(Core *core);
// Sets a handler of the runtime's own, unless the vector has one.
void listen_to_vector(uint8_t vector, Handler *listener);
bool program_handles(uint8_t vector);

#pragma GCC visibility pop
