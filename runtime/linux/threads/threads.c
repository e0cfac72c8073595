// Starts, attaches and ends threads, and gives the runtime its Threading.
#include "runtime/linux/threads/threads.h"

#include "abi/image.h"
#include "runtime/collector/collector.h"
#include "runtime/exceptions/traces.h"
#include "runtime/late-runtime.h"
#include "runtime/platform.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>

enum {
    // Room for a signal's frame and an exception, whatever was asked for.
    LEAST_STACK_SIZE = 256 << 10,
    GUARD_SIZE = 64 << 10,
    LOCK_SPINS = 100,
};

typedef struct Start {
    Thread *thread;
    void (*function)(void *);
    void *argument;
    char signal_stack[SIGNAL_STACK_SIZE];
} Start;

static pthread_mutex_t heap_mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void) {
    for (int i = 0; i < LOCK_SPINS; i++) {
        if (pthread_mutex_trylock(&heap_mutex) == 0) return;
        __builtin_ia32_pause();
    }
    pencil_leave_managed();
    pthread_mutex_lock(&heap_mutex);
    pencil_return_to_managed();
}

static void unlock(void) { pthread_mutex_unlock(&heap_mutex); }

// It is away, with nothing on its stack.
static Thread *new_thread(void) {
    Thread *thread = calloc(1, thread_size());
    if (thread) linux_thread(thread)->mode = THREAD_AWAY;
    return thread;
}

Thread *attach_thread(void) {
    Thread *thread = new_thread();
    if (!thread) {
        write_error("Out of memory.\n");
        platform_abort();
    }
    adopt_thread(thread);
    pthread_mutex_lock(&heap_mutex);
    collector_add_thread(thread);
    unlock();
    return thread;
}

// The thread is away.
static void detach_thread(void *thread) {
    pthread_mutex_lock(&heap_mutex);
    collector_remove_thread(thread);
    unlock();
    adopt_thread(NULL);
    free(thread);
}

static void run_managed(void *context) {
    const Start *start = context;
    pencil_return_to_managed();
    start->function(start->argument);
    go_away(&(Departure){0});
}

static void *run_thread(void *context) {
    Start *start = context;
    start->thread->stack_base = (uintptr_t)__builtin_frame_address(0);
    adopt_thread(start->thread);
    sigaltstack(&(stack_t){.ss_sp = start->signal_stack, .ss_size = sizeof start->signal_stack}, NULL);
    thread_enter(start->thread, run_managed, start);
    detach_thread(start->thread);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    free(start);
    return NULL;
}

static int create_system_thread(Start *start, size_t stack_size) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setguardsize(&attributes, GUARD_SIZE);
    if (stack_size)
        pthread_attr_setstacksize(&attributes, stack_size < LEAST_STACK_SIZE ? LEAST_STACK_SIZE : stack_size);
    pthread_t handle;
    int error = pthread_create(&handle, &attributes, run_thread, start);
    pthread_attr_destroy(&attributes);
    return error;
}

int32_t start_thread_locked(void (*function)(void *), void *argument, size_t stack_size) {
    Start *start = malloc(sizeof *start);
    Thread *thread = new_thread();
    int error = ENOMEM;
    if (start && thread) {
        start->thread = thread;
        start->function = function;
        start->argument = argument;
        linux_thread(thread)->departure.point.registers[0] = (uintptr_t)argument; // It may be an object.
        collector_add_thread(thread);
        error = create_system_thread(start, stack_size);
        if (!error) return 0;
        collector_remove_thread(thread);
    }
    free(start);
    free(thread);
    return error;
}

int32_t pencil_start_thread(void (*function)(void *), void *argument, int32_t stack_size) {
    lock();
    int32_t error = start_thread_locked(function, argument, (size_t)stack_size);
    unlock();
    return error;
}

static void resume_others(bool has_queued_finalizers) {
    release_others();
    int saved_errno = errno;
    if (has_queued_finalizers) request_finalizers();
    errno = saved_errno;
}

static void *reallocate(void *block, size_t old_size, size_t size) {
    int saved_errno = errno;
    block = block ? mremap(block, old_size, size, MREMAP_MAYMOVE)
                  : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved_errno;
    return block == MAP_FAILED ? NULL : block;
}

void pencil_enable_threads(void) {
    static const Threading linux_threading = {
        .lock_heap = lock,
        .unlock_heap = unlock,
        .stop_others = stop_others,
        .mark_others = mark_others,
        .resume_others = resume_others,
        .stop_self = stop_self,
        .leave_managed = pencil_leave_managed,
        .return_to_managed = pencil_return_to_managed,
        .reallocate = reallocate,
        .copy_references = copy_references_in_parts,
        .find_thread = find_thread,
    };
    stopping_initialize(detach_thread);
    adopt_thread(current_thread());
    threading = &linux_threading;
}

static void wait_away(const int *word, int32_t expected, int32_t milliseconds) {
    pencil_leave_managed();
    futex_wait(word, expected, milliseconds);
    pencil_return_to_managed();
}

void pencil_futex_wait(const int *word, int32_t expected, int32_t milliseconds) {
    call_at_safe_point(wait_away, (uintptr_t)word, (uintptr_t)expected, (uintptr_t)milliseconds);
}

// For debuggers and `top`. The kernel keeps 15 bytes.
void pencil_name_thread(const char *name) { prctl(PR_SET_NAME, name); }

// A thread has passed a fence by the time that it has stopped.
void pencil_fence_all_threads(void) {
    lock();
    stop_others(0);
    release_others();
    unlock();
}
