#include "runtime/start.h"

#include "runtime/collector/collector.h"
#include "runtime/exceptions/traces.h"
#include "runtime/late-runtime.h"
#include "runtime/managed.h"
#include "runtime/platform.h"
#include "runtime/processor.h"

#include <stdlib.h>

void (*note_late_method)(const char *recipe);

typedef struct Launch {
    int argument_count;
    char **arguments;
    int32_t status;
} Launch;

static void run_main(void *context) {
    Launch *launch = context;
    launch->status = pencil_main(launch->argument_count, launch->arguments);
}

Thread *runtime_initialize(void) {
    check_processor(pencil_image.cpu_level);
    if (late_runtime()) late_runtime()->reserve_memory();
    Thread *thread = calloc(1, thread_size());
    if (!thread || !collector_initialize()) {
        write_error("Out of memory.\n");
        platform_abort();
    }
    collector_add_thread(thread);
    return thread;
}

int32_t runtime_call_main(Thread *thread, int argument_count, char **arguments) {
    Launch launch = {argument_count, arguments, 0};
    thread->stack_base = (uintptr_t)&launch;
    thread_enter(thread, run_main, &launch);
    return launch.status;
}

void runtime_run(int argument_count, char **arguments) {
    platform_exit(runtime_call_main(runtime_initialize(), argument_count, arguments));
}

void pencil_exit(int32_t status) { platform_exit(status); }
