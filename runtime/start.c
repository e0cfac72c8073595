#include "runtime/start.h"

#include "runtime/collector.h"
#include "runtime/managed.h"
#include "runtime/platform.h"
#include "runtime/processor.h"
#include "runtime/traces.h"

#include <stdlib.h>

typedef struct Launch {
    int argument_count;
    char **arguments;
    int32_t status;
} Launch;

static void run_main(void *context) {
    Launch *launch = context;
    launch->status = pencil_main(launch->argument_count, launch->arguments);
}

void runtime_run(int argument_count, char **arguments) {
    check_processor(pencil_image.cpu_level);
    Thread *thread = calloc(1, THREAD_STATICS_OFFSET + (size_t)pencil_image.thread_statics_size);
    if (!thread || !collector_initialize()) {
        write_error("Out of memory.\n");
        platform_abort();
    }
    Launch launch = {argument_count, arguments, 0};
    thread->stack_base = (uintptr_t)&launch;
    collector_add_thread(thread);
    thread_enter(thread, run_main, &launch);
    platform_exit(launch.status);
}

void pencil_exit(int32_t status) { platform_exit(status); }
