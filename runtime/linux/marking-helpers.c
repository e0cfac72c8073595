// The threads that help the collector to mark. They run no managed code and take no signal, so a program that has
// them does not count as having threads.
#include "runtime/linux/system/processor-count.h"
#include "runtime/platform.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { HELPER_STACK_SIZE = 256 << 10, PAUSING_ROUNDS = 200, YIELDING_ROUNDS = 400, NAP_NANOSECONDS = 50000 };

static void (*helpers_job)(uint32_t index);
static int wake_count;

static void *run_helper(void *index) {
    for (int seen = 0;;) {
        syscall(SYS_futex, &wake_count, FUTEX_WAIT_PRIVATE, seen, NULL);
        seen = __atomic_load_n(&wake_count, __ATOMIC_ACQUIRE);
        helpers_job((uint32_t)(uintptr_t)index);
    }
    return NULL;
}

uint32_t platform_start_helpers(void (*job)(uint32_t index), uint32_t most) {
    int saved_errno = errno;
    helpers_job = job;
    uint32_t wanted = (uint32_t)pencil_processor_count() - 1;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, HELPER_STACK_SIZE);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    uintptr_t count = 0;
    for (pthread_t handle; count < wanted && count < most; count++)
        if (pthread_create(&handle, &attributes, run_helper, (void *)count)) break;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = saved_errno;
    return (uint32_t)count;
}

void platform_wake_helpers(void) {
    __atomic_add_fetch(&wake_count, 1, __ATOMIC_RELEASE);
    syscall(SYS_futex, &wake_count, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void platform_relax(uint32_t round) {
    int saved_errno = errno;
    if (round < PAUSING_ROUNDS)
        __builtin_ia32_pause();
    else if (round < YIELDING_ROUNDS)
        syscall(SYS_sched_yield);
    else
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    errno = saved_errno;
}
