// The process on Linux: its start and end, its signals and its stack.
#include "runtime/linux/process.h"

#include "runtime/collector/heap.h"
#include "runtime/exceptions/faults.h"
#include "runtime/exceptions/frames.h"
#include "runtime/exceptions/traces.h"
#include "runtime/linux/newer-calls.h"
#include "runtime/linux/system/signals.h"
#include "runtime/linux/threads/threads.h"
#include "runtime/platform.h"
#include "runtime/start.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { USUAL_STACK_SIZE = 8 << 20 };

int linux_main(int argument_count, char **arguments);

typedef struct Fault {
    FaultRegisters registers;
    uintptr_t address;
    bool is_native; // The process is to die of the signal itself.
} Fault;

void (*restore_terminal)(void);
static _Alignas(16) char signal_stack[SIGNAL_STACK_SIZE];

static __attribute__((noinline)) void set_action(int number, void (*action)(int)) {
    sigaction(number, &(struct sigaction){.sa_handler = action}, NULL);
}

static void handle_in_thread(void *context) {
    Fault *fault = context;
    bool is_away = linux_thread(current_thread())->mode >= THREAD_AWAY;
    if (!is_away && redirect_null_fault(&fault->registers, fault->address)) return;
    bool is_overflow = is_stack_overflow(&fault->registers, fault->address);
    write_error(is_overflow
                    ? "Stack overflow.\n"
                    : "Fatal error.\nSystem.AccessViolationException: Attempted to read or write protected memory.\n");
    write_fault_trace(&fault->registers);
    if (is_overflow || function_at(fault->registers.rip)) platform_abort();
    fault->is_native = true;
}

void handle_fault(int number, siginfo_t *details, void *context) {
    if (details->si_code <= 0) return; // A process has sent it, so nothing has faulted.
    greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;
    // The kernel reports zero for an address that is not canonical.
    Fault fault = {{(uintptr_t)saved[REG_RIP], (uintptr_t)saved[REG_RSP], (uintptr_t)saved[REG_RBP]},
                   details->si_code == SI_KERNEL ? UINTPTR_MAX / 2 : (uintptr_t)details->si_addr,
                   false};
    // Native code may have taken r15 for something else.
    Thread *thread = threading ? threading->find_thread() : heap.threads;
    if (thread) thread_enter(thread, handle_in_thread, &fault);
    if (!thread || fault.is_native) {
        // The access runs again when this returns.
        if (restore_terminal) restore_terminal();
        set_action(number, SIG_DFL);
    }
    saved[REG_RIP] = (greg_t)fault.registers.rip;
    saved[REG_RSP] = (greg_t)fault.registers.rsp;
    saved[REG_RBP] = (greg_t)fault.registers.rbp;
}

void catch_faults(void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask); // A thread must not be stopped while it is off its own stack.
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
}

bool pass_signal_on(const struct sigaction *action, int number, siginfo_t *details, void *context) {
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) return false;
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(number, details, context);
    else
        action->sa_handler(number);
    return true;
}

// As on .NET, children inherit the raised limit. A library leaves it to its host.
static void raise_open_file_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        prlimit(0, RLIMIT_NOFILE, &(struct rlimit){.rlim_cur = limit.rlim_max, .rlim_max = limit.rlim_max}, NULL);
}

// Managed code runs on the process's own stack, as on dotnet, so `ulimit -s` sets its size.
int linux_main(int argument_count, char **arguments) {
    relocate_image();
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    catch_faults(handle_fault);
    set_action(SIGPIPE, SIG_IGN);
    raise_open_file_limit();
    runtime_run(argument_count, arguments);
}

uintptr_t platform_stack_limit(void) {
    pthread_attr_t attributes;
    // For the first thread, musl gives only the part of the stack that has been used so far.
    bool is_unknown = pencil_image.is_static && linux_gettid() == getpid();
    if (!is_unknown && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *lowest;
        size_t size;
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
        return (uintptr_t)lowest;
    }
    // Without /proc. The arguments and the environment take at most a quarter of the stack.
    struct rlimit limit;
    size_t size =
        getrlimit(RLIMIT_STACK, &limit) || limit.rlim_cur == RLIM_INFINITY ? USUAL_STACK_SIZE : limit.rlim_cur;
    return current_thread()->stack_base - size / 4 * 3;
}

const char *platform_setting(const char *name) { return getenv(name); }

uint64_t platform_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void platform_write_error(const char *text, size_t size) {
    while (size) {
        ssize_t written = write(STDERR_FILENO, text, size);
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) return;
        text += written;
        size -= (size_t)written;
    }
}

void platform_exit(int status) { exit(status); }

void platform_abort(void) {
    if (restore_terminal) restore_terminal();
    // The first process of a container cannot signal itself, and there abort ends with a fault of its own making.
    set_action(SIGSEGV, SIG_DFL);
    abort();
}
