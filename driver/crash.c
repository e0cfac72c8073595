#include "driver/crash.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "driver/support/terminal.h"
#include "driver/version.h"
#include "ir/activity.h"

enum { HANDLER_STACK_BYTES = 256 << 10, MOST_SECONDS = 5 };

static const Options *reported_options; // A handler gets no context.

static bool is_optional(const char *stage) {
    for (uint32_t i = 0; pipeline_pass(i); i++)
        if (strcmp(pipeline_pass(i)->name, stage) == 0) return pipeline_pass(i)->is_optional;
    return false;
}

// The IR that the importer makes is enough for `pencil opt` to run the passes again.
static void advise(Activity activity, const char *method) {
    Arena arena = {0};
    bool can_skip = is_optional(activity.stage);
    if (can_skip) fprintf(stderr, "    To work around it, add: --disable %s\n", activity.stage);
    if (strcmp(activity.stage, AFTER_IMPORT) == 0 || !command_compiles(reported_options->command)) return;
    fprintf(stderr, "    To get the IR for a report: pencil ir %s --method %s --after import%s%s -o report.ir\n",
            shell_quoted(&arena, reported_options->input), shell_quoted(&arena, method), can_skip ? " --disable " : "",
            can_skip ? activity.stage : "");
}

// Naming the method allocates, which can hang if the fault was in malloc. The alarm then ends the process.
static void report_crash(int number) {
    alarm(MOST_SECONDS);
    Activity activity = current_activity;
    fprintf(stderr, "%spencil: internal error: %s", can_redraw(stderr) ? WIPE_LINE : "",
            number == SIGABRT ? "a check failed" : strsignal(number));
    Arena arena = {0};
    const char *method = activity.method ? method_name(&arena, activity.method) : NULL;
    if (method) fprintf(stderr, ", in the stage '%s' of %s", activity.stage, method);
    fputs("\n    This is a fault in pencil " PENCIL_VERSION ". Please report it, with this message and the input.\n",
          stderr);
    if (method) advise(activity, method);
    raise(number);
}

void report_crashes(const Options *options) {
    static const int numbers[] = {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    static char stack[HANDLER_STACK_BYTES]; // For when the main thread's own has overflowed.
    reported_options = options;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = report_crash, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) sigaction(numbers[i], &action, NULL);
}
