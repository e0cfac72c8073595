// How a thread waits, and gives way to others.
#pragma once

#include "runtime/metal/kernel-thread.h"

bool yield_thread(void);
// In place of scheduler_leave, for a thread that may have been away from its core of its own accord. A kernel starts
// with interrupts disabled, and each thread enables them once it finds that threads have begun.
void resume_thread(bool were_interrupts_enabled);
