#include "runtime/metal/processor/lock.h"

void lock_acquire(Lock *lock) {
    bool were_enabled = disable_interrupts();
    Core *core = this_core();
    if (lock->owner != core) {
        while (lock->owner || !__sync_bool_compare_and_swap(&lock->owner, NULL, core)) core_relax();
        lock->were_interrupts_enabled = were_enabled;
    }
    lock->depth++;
}

void lock_release(Lock *lock) {
    if (--lock->depth) return;
    bool were_enabled = lock->were_interrupts_enabled;
    __atomic_store_n(&lock->owner, NULL, __ATOMIC_RELEASE);
    restore_interrupts(were_enabled);
}
