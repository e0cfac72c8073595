// Makes and frees a Thread with its stack.
#pragma once

#include "runtime/metal/kernel-thread.h"

enum { IDLE_STACK_SIZE = 128 << 10 };

// The first switch to it runs `entry`, with the scheduler's lock held. A size of zero is the default. Null if there is
// no memory.
Thread *new_thread(void (*entry)(void), size_t stack_size);
void free_thread(Thread *thread);
