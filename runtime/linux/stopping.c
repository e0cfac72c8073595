// Stops threads for a collection: one that runs managed code by a signal, and one in native code by barring its return.
#include "runtime/allocation.h"
#include "runtime/heap.h"
#include "runtime/linux/process.h"
#include "runtime/linux/threads.h"
#include "runtime/marking.h"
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
    self->interrupted = context;
    __atomic_store_n(&self->mode, THREAD_HELD, __ATOMIC_RELEASE);
    if (__sync_sub_and_fetch(&awaited_count, 1) == 0) futex_wake(&awaited_count);
    come_back_when_released(self);
    self->interrupted = NULL;
}

void stop_self(void) {
    current_thread()->must_stop = false;
    pthread_kill(pthread_self(), STOP_SIGNAL);
}

uint32_t stop_others(void) {
    uint32_t running_count = 0;
    for (Thread *thread = heap.threads; thread; thread = thread->next) {
        LinuxThread *other = linux_thread(thread);
        while (thread != current_thread() && !change_mode(other, THREAD_AWAY, THREAD_HELD)) {
            if (!change_mode(other, THREAD_RUNNING, THREAD_ASKED)) continue;
            __sync_add_and_fetch(&awaited_count, 1);
            running_count++;
            if (pthread_kill(other->handle, STOP_SIGNAL)) platform_abort();
            break;
        }
    }
    for (int count; (count = read_word(&awaited_count));) await_change(&awaited_count, count);
    return running_count;
}

void mark_others(void) {
    for (const Thread *thread = heap.threads; thread; thread = thread->next) {
        if (thread == current_thread()) continue;
        const LinuxThread *other = linux_thread(thread);
        const void *top = other->interrupted;
        if (top) {
            for (int i = 0; i < REG_RIP; i++) finish_interrupted_allocation(other->interrupted->uc_mcontext.gregs[i]);
        } else {
            mark_conservatively(other->departure.registers, other->departure.registers + SAVED_REGISTER_COUNT);
            top = (const void *)other->departure.stack_top;
        }
        if (top) mark_conservatively(top, (const void *)thread->stack_base);
    }
}

void release_others(void) {
    for (const Thread *thread = heap.threads; thread; thread = thread->next)
        if (thread != current_thread()) __atomic_store_n(&linux_thread(thread)->mode, THREAD_AWAY, __ATOMIC_RELEASE);
    __sync_add_and_fetch(&release_count, 1);
    if (heap.threads->next) futex_wake(&release_count);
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
