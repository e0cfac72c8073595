// Stops the other cores for a collection, by an interrupt. A thread that has no core is stopped already.
#pragma once

#include "runtime/metal/kernel-thread.h"

// These are the members of Threading that have the same names.
void lock_heap_for_thread(void);
void unlock_heap_for_thread(void);
uint32_t stop_others(uint32_t most_retries);
void mark_others(void);
void release_others(void);
void stop_self(void);

// For an interrupt: waits until no collection needs this core to stand still.
void stand_still(Core *core, bool takes_interrupts);
