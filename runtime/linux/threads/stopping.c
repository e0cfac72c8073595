// Stops threads for a collection: one that runs managed code by a signal, and one in native code by barring its return.
#include "runtime/collector/allocation.h"
#include "runtime/collector/heap.h"
#include "runtime/collector/marking.h"
#include "runtime/linux/process.h"
#include "runtime/linux/threads/threads.h"
#include "runtime/platform.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SPINS_BEFORE_SLEEP = 200 };

static pthread_key_t thread_key;
static int awaited_count; // Of the threads that have been asked to stop, and have not yet.
static int release_count;
static bool wants_exact_stop;           // A thread that is not where a frame map describes it should run on.
static struct sigaction earlier_action; // In a library: the host's, or another library's.

void futex_wait(const int *word, int expected, int32_t milliseconds) {
    int saved_errno = errno;
    struct timespec span = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, milliseconds < 0 ? NULL : &span);
    errno = saved_errno;
}

void futex_wake(const int *word) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX); }

static int read_word(const int *word) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }

static void await_change(const int *word, int seen) {
    for (int i = 0; i < SPINS_BEFORE_SLEEP && read_word(word) == seen; i++) __builtin_ia32_pause();
    if (read_word(word) == seen) futex_wait(word, seen, -1);
}

static bool change_mode(LinuxThread *thread, ThreadMode from, ThreadMode to) {
    return __sync_bool_compare_and_swap(&thread->mode, from, to);
}

static __attribute__((noinline)) void come_back_when_released(LinuxThread *thread) {
    for (;;) {
        int seen = read_word(&release_count);
        if (change_mode(thread, THREAD_AWAY, THREAD_RUNNING)) return;
        await_change(&release_count, seen);
    }
}

void pencil_return_to_managed(void) {
    LinuxThread *thread = linux_thread(current_thread());
    if (!change_mode(thread, THREAD_AWAY, THREAD_RUNNING)) come_back_when_released(thread);
}

// A signal that is on its way must land first, or it would interrupt the native code's system calls.
void go_away(const Departure *departure) {
    LinuxThread *thread = linux_thread(current_thread());
    thread->departure = *departure;
    while (!change_mode(thread, THREAD_RUNNING, THREAD_AWAY)) sched_yield();
}

Thread *find_thread(void) { return pthread_getspecific(thread_key); }

static bool should_run_on(const ucontext_t *context) {
    return wants_exact_stop && !is_described((uintptr_t)context->uc_mcontext.gregs[REG_RIP]);
}

static void wake_released(void) {
    __sync_add_and_fetch(&release_count, 1);
    if (heap.threads->next) futex_wake(&release_count);
}

// The kernel has put every register on the thread's stack, vector registers too, from `context` up.
static void on_stop_signal(int number, siginfo_t *details, void *context) {
    pass_signal_on(&earlier_action, number, details, context); // Signals merge, so one may be meant for both.
    Thread *thread = find_thread();
    if (!thread || read_word(&linux_thread(thread)->mode) != THREAD_ASKED) return;
    if (thread->is_busy) {
        thread->must_stop = true;
        return;
    }
    LinuxThread *self = linux_thread(thread);
    bool runs_on = should_run_on(context);
    if (!runs_on) self->interrupted = context;
    __atomic_store_n(&self->mode, runs_on ? THREAD_RUNNING : THREAD_HELD, __ATOMIC_RELEASE);
    if (__sync_sub_and_fetch(&awaited_count, 1) == 0) futex_wake(&awaited_count);
    if (runs_on) return;
    come_back_when_released(self);
    self->interrupted = NULL;
}

void stop_self(void) {
    current_thread()->must_stop = false;
    pthread_kill(pthread_self(), STOP_SIGNAL);
}

// Returns whether it was running, or is left to run.
static bool ask_to_stop(LinuxThread *other) {
    if (read_word(&other->mode) == THREAD_HELD) return false;
    while (!change_mode(other, THREAD_AWAY, THREAD_HELD)) {
        if (!change_mode(other, THREAD_RUNNING, THREAD_ASKED)) continue;
        __sync_add_and_fetch(&awaited_count, 1);
        if (pthread_kill(other->handle, STOP_SIGNAL)) platform_abort();
        return true;
    }
    // It may not have woken since an earlier collection stopped it.
    if (!other->interrupted || !should_run_on(other->interrupted)) return false;
    __atomic_store_n(&other->mode, THREAD_AWAY, __ATOMIC_RELEASE);
    wake_released();
    return true;
}

static uint32_t ask_others_to_stop(void) {
    uint32_t running_count = 0;
    for (const Thread *thread = heap.threads; thread; thread = thread->next)
        if (thread != current_thread()) running_count += ask_to_stop(linux_thread(thread));
    for (int count; (count = read_word(&awaited_count));) await_change(&awaited_count, count);
    return running_count;
}

static bool are_all_held(void) {
    for (const Thread *thread = heap.threads; thread; thread = thread->next)
        if (thread != current_thread() && read_word(&linux_thread(thread)->mode) != THREAD_HELD) return false;
    return true;
}

// A thread that has run on is given a moment to move. It may then have blocked, or be waiting for the heap's lock.
uint32_t stop_others(uint32_t most_retries) {
    wants_exact_stop = most_retries != 0;
    uint32_t running_count = ask_others_to_stop();
    while (wants_exact_stop && !are_all_held()) {
        int saved_errno = errno;
        nanosleep(&(struct timespec){.tv_nsec = 1}, NULL);
        errno = saved_errno;
        wants_exact_stop = --most_retries != 0;
        ask_others_to_stop();
    }
    return running_count;
}

static void mark_from_signal(const Thread *thread, const ucontext_t *context) {
    const uintptr_t *all = (const uintptr_t *)context->uc_mcontext.gregs;
    for (int i = 0; i < REG_RIP; i++) finish_interrupted_allocation(all[i]);
    Interruption state = {
        .saved = {all[REG_RBX], all[REG_R12], all[REG_R13], all[REG_R14]},
        .others = {all[REG_R11], all[REG_R10], all[REG_R9], all[REG_R8], all[REG_RDI], all[REG_RSI], all[REG_RDX],
                   all[REG_RCX], all[REG_RAX]},
        .rip = all[REG_RIP],
        .rsp = all[REG_RSP],
        .rbp = all[REG_RBP],
    };
    mark_interrupted(thread, &state, context);
}

void mark_others(void) {
    for (const Thread *thread = heap.threads; thread; thread = thread->next) {
        if (thread == current_thread()) continue;
        const LinuxThread *other = linux_thread(thread);
        if (other->interrupted) {
            mark_from_signal(thread, other->interrupted);
        } else if (thread->safe_point) {
            mark_from_safe_point(thread);
        } else if (other->departure.stack_top) {
            mark_callers(thread, &other->departure.point, (const void *)other->departure.stack_top);
        } else {
            mark_references(&other->departure.point, &other->departure.point + 1); // It has no managed frame.
        }
    }
}

void release_others(void) {
    for (const Thread *thread = heap.threads; thread; thread = thread->next)
        if (thread != current_thread()) __atomic_store_n(&linux_thread(thread)->mode, THREAD_AWAY, __ATOMIC_RELEASE);
    wake_released();
}

void adopt_thread(Thread *thread) {
    pthread_setspecific(thread_key, thread);
    if (!thread) return;
    linux_thread(thread)->handle = pthread_self();
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, STOP_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

void stopping_initialize(void (*detach)(void *thread)) {
    struct sigaction action = {.sa_sigaction = on_stop_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(STOP_SIGNAL, NULL, &earlier_action);
    if (pthread_key_create(&thread_key, detach) || sigaction(STOP_SIGNAL, &action, NULL)) platform_abort();
}
