// The lock with a condition that the thread pool uses for its own state.
#include <pthread.h>
#include <stdlib.h>

typedef struct Monitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
} Monitor;

Monitor *SystemNative_LowLevelMonitor_Create(void) {
    Monitor *monitor = malloc(sizeof *monitor);
    if (!monitor) return NULL;
    pthread_mutex_init(&monitor->mutex, NULL);
    pthread_cond_init(&monitor->condition, NULL);
    return monitor;
}

void SystemNative_LowLevelMonitor_Destroy(Monitor *monitor) {
    pthread_cond_destroy(&monitor->condition);
    pthread_mutex_destroy(&monitor->mutex);
    free(monitor);
}

void SystemNative_LowLevelMonitor_Acquire(Monitor *monitor) { pthread_mutex_lock(&monitor->mutex); }

void SystemNative_LowLevelMonitor_Release(Monitor *monitor) { pthread_mutex_unlock(&monitor->mutex); }

void SystemNative_LowLevelMonitor_Wait(Monitor *monitor) { pthread_cond_wait(&monitor->condition, &monitor->mutex); }

void SystemNative_LowLevelMonitor_Signal_Release(Monitor *monitor) {
    pthread_cond_signal(&monitor->condition);
    pthread_mutex_unlock(&monitor->mutex);
}
