// Takes the processor over from the boot protocol, and starts the program.
#include "runtime/metal/boot.h"
#include "runtime/metal/devices/kernel-console.h"
#include "runtime/metal/interrupts/interrupts.h"
#include "runtime/metal/interrupts/lines.h"
#include "runtime/metal/kernel-thread.h"
#include "runtime/metal/memory/pages.h"
#include "runtime/metal/memory/paging.h"
#include "runtime/platform.h"
#include "runtime/start.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_STACK = 8 << 20, MEMORY_PER_STACK_BYTE = 8 };

const Scheduling *scheduling;
volatile bool is_preemptive;

static Stack main_stack;

void run_out_of_memory(void) {
    static const char message[] = "Out of memory.\n";
    platform_write_error(message, sizeof message - 1);
    platform_abort();
}

// Spaces part the words. Double quotes and backslashes protect them, as GRUB writes a command line.
static int split_words(const char *line, char *text, char **words) {
    int count = 0;
    for (;;) {
        while (*line == ' ') line++;
        if (!*line) return count;
        words[count++] = text;
        for (bool is_quoted = false; *line && (is_quoted || *line != ' '); line++) {
            if (*line == '\\' && (line[1] == '\\' || line[1] == '"' || line[1] == '\''))
                *text++ = *++line;
            else if (*line == '"')
                is_quoted = !is_quoted;
            else
                *text++ = *line;
        }
        *text++ = '\0';
    }
}

static _Noreturn void run_program(void) {
    size_t size = strlen(boot.command_line) + 1;
    char *text = malloc(size);
    char **arguments = calloc(size / 2 + 2, sizeof *arguments);
    if (!text || !arguments) run_out_of_memory();
    arguments[0] = "kernel";
    Thread *thread = first_core.running = runtime_initialize();
    thread->stack_limit = main_stack.limit;
    platform_exit(runtime_call_main(thread, 1 + split_words(boot.command_line, text, arguments + 1), arguments));
}

void kernel_start(void) {
    core_start(&first_core);
    console_start();
    interrupts_start();
    if (!paging_start()) run_out_of_memory();
    firmware_memory_is_mapped();
    if (!firmware_is_running()) lines_start();

    size_t size = pages_free_size() / MEMORY_PER_STACK_BYTE;
    main_stack = stack_new(size < LARGEST_STACK ? size : LARGEST_STACK);
    if (!main_stack.base) run_out_of_memory();
    __asm__ volatile("mov %0, %%rsp; xor %%ebp, %%ebp; call *%1" : : "a"(main_stack.base), "c"(run_program) : "memory");
    __builtin_unreachable();
}

// Each thread has its limit from the start. A handler has no stack of its own, and so is told that there is room.
uintptr_t platform_stack_limit(void) { return 0; }
