// A lock for a short stretch of the runtime. Interrupts are disabled while it is held, so a handler may take it too,
// and no thread is ever stopped or preempted with it. The core that holds it may take it again.
#pragma once

#include "runtime/metal/processor/core.h"

typedef struct Lock {
    Core *volatile owner;
    uint32_t depth;
    bool were_interrupts_enabled;
} Lock;

void lock_acquire(Lock *lock);
void lock_release(Lock *lock);
