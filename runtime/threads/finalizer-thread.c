// The thread that runs finalizers in a program with threads. The first collection that finds one due starts it.
#include "runtime/collector/finalizers.h"
#include "runtime/threads/threads.h"

static bool is_started;
static Thread *finalizer_thread;
// Each collection that queues finalizers makes a request.
static int request_count, served_count;

static void serve_requests(void *nothing) {
    (void)nothing;
    finalizer_thread = current_thread();
    for (;;) {
        int requested = __atomic_load_n(&request_count, __ATOMIC_ACQUIRE);
        pencil_run_finalizers();
        __atomic_store_n(&served_count, requested, __ATOMIC_RELEASE);
        futex_wake(&served_count);
        pencil_futex_wait(&request_count, requested, -1);
    }
}

void request_finalizers(void) {
    __sync_add_and_fetch(&request_count, 1);
    if (is_started)
        futex_wake(&request_count);
    else
        is_started = start_thread_locked(serve_requests, NULL, 0) == 0;
}

void pencil_await_finalizers(void) {
    lock_heap();
    uint32_t requested = (uint32_t)request_count;
    bool can_wait = is_started && current_thread() != finalizer_thread;
    unlock_heap();
    for (int served; can_wait;) {
        served = __atomic_load_n(&served_count, __ATOMIC_ACQUIRE);
        if ((int32_t)((uint32_t)served - requested) >= 0) return;
        pencil_futex_wait(&served_count, served, -1);
    }
}
