// Finds the objects that are due to be finalized, and keeps them until their finalizers run.
#pragma once

#include "runtime/object.h"

void finalizers_mark_queued(void);
// Queues and marks each unmarked object whose finalizer is yet to run. Gives how many there were.
size_t finalizers_queue_unmarked(bool is_full);

// Both do nothing to an object without a finalizer.
void pencil_register_finalizer(Object *object);
void pencil_suppress_finalizer(Object *object);
// Runs those that are due, unless a finalizer is itself the caller.
void pencil_run_finalizers(void);
