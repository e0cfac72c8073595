// What the class library's thread pool asks of the system: a lock with a condition, and how busy the cores are.
#include "runtime/metal/threads/mutex.h"
#include "runtime/metal/threads/scheduler.h"
#include "runtime/platform.h"

#include <stdlib.h>

typedef struct Monitor {
    int mutex, signal_count;
} Monitor;

typedef struct ProcessTimes {
    uint64_t clock, kernel, user;
} ProcessTimes;

Monitor *SystemNative_LowLevelMonitor_Create(void) { return calloc(1, sizeof(Monitor)); }
void SystemNative_LowLevelMonitor_Destroy(Monitor *monitor) { free(monitor); }
void SystemNative_LowLevelMonitor_Acquire(Monitor *monitor) { mutex_lock(&monitor->mutex); }
void SystemNative_LowLevelMonitor_Release(Monitor *monitor) { mutex_unlock(&monitor->mutex); }

void SystemNative_LowLevelMonitor_Wait(Monitor *monitor) {
    int seen = monitor->signal_count;
    mutex_unlock(&monitor->mutex);
    pencil_futex_wait(&monitor->signal_count, seen, -1);
    mutex_lock(&monitor->mutex);
}

void SystemNative_LowLevelMonitor_Signal_Release(Monitor *monitor) {
    __atomic_add_fetch(&monitor->signal_count, 1, __ATOMIC_RELEASE);
    futex_wake(&monitor->signal_count);
    mutex_unlock(&monitor->mutex);
}

// In percent of one core, since the last call.
double SystemNative_GetCpuUtilization(ProcessTimes *times) {
    ProcessTimes now = {platform_nanoseconds(), busy_nanoseconds(), 0};
    uint64_t elapsed = now.clock - times->clock, busy = now.kernel - times->kernel;
    *times = now;
    return elapsed ? (double)busy * 100 / (double)elapsed : 0;
}
