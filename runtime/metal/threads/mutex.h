// A lock that may be held for long. A thread that waits for it gives its core to others.
#pragma once

#include "runtime/threads/threads.h"

enum { MUTEX_FREE, MUTEX_HELD, MUTEX_WANTED };

static inline void mutex_lock(int *mutex) {
    if (__sync_bool_compare_and_swap(mutex, MUTEX_FREE, MUTEX_HELD)) return;
    while (__atomic_exchange_n(mutex, MUTEX_WANTED, __ATOMIC_ACQUIRE) != MUTEX_FREE)
        pencil_futex_wait(mutex, MUTEX_WANTED, -1);
}

static inline void mutex_unlock(int *mutex) {
    if (__atomic_exchange_n(mutex, MUTEX_FREE, __ATOMIC_RELEASE) == MUTEX_WANTED) futex_wake(mutex);
}
