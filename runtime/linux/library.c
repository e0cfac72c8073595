// Starts a library inside a process that is not pencil's. The host keeps its signals, but for those that managed code
// causes. Other such libraries may be in the same process, each with a heap of its own.
#include "runtime/linux/process.h"
#include "runtime/linux/threads/threads.h"
#include "runtime/start.h"

__attribute__((visibility("hidden"))) void pencil_start_library(int argument_count, char **arguments);

static struct sigaction earlier_segv_action, earlier_bus_action;

static void on_any_fault(int number, siginfo_t *details, void *context) {
    const Thread *thread = threading ? threading->find_thread() : NULL;
    const struct sigaction *earlier_action = number == SIGBUS ? &earlier_bus_action : &earlier_segv_action;
    if (thread && linux_thread(thread)->mode < THREAD_AWAY && details->si_code > 0) {
        handle_fault(number, details, context);
    } else if (!pass_signal_on(earlier_action, number, details, context)) {
        sigaction(number, earlier_action, NULL);
        raise(number); // The signal is blocked in its own handler, so it arrives when that returns.
    }
}

static void leave_for_host(void *nothing) {
    (void)nothing;
    go_away(&(Departure){0});
}

// glibc gives constructors the arguments of the process.
void pencil_start_library(int argument_count, char **arguments) {
    relocate_image();
    sigaction(SIGSEGV, NULL, &earlier_segv_action);
    sigaction(SIGBUS, NULL, &earlier_bus_action);
    catch_faults(on_any_fault);
    Thread *thread = runtime_initialize();
    runtime_call_main(thread, argument_count, arguments);
    thread_enter(thread, leave_for_host, NULL);
}
