// Takes the processor over from the boot protocol, and starts the program.
#include "abi/image.h"
#include "runtime/metal/boot.h"
#include "runtime/metal/devices/kernel-console.h"
#include "runtime/metal/interrupts.h"
#include "runtime/metal/memory/pages.h"
#include "runtime/metal/memory/paging.h"
#include "runtime/platform.h"
#include "runtime/start.h"

#include <cpuid.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_STACK = 8 << 20,
    STACK_GUARD_SIZE = 64 << 10,
    CR0_MONITOR_COPROCESSOR = 1 << 1,
    CR0_EMULATION = 1 << 2,
    CR0_TASK_SWITCHED = 1 << 3,
    CR0_NUMERIC_ERROR = 1 << 5,
    CR0_WRITE_PROTECT = 1 << 16,
    CR4_SSE = 3 << 9,
    CR4_XSAVE = 1 << 18,
    SAVES_X87_SSE_AND_AVX = 7,
    DEFAULT_SSE_CONTROL = 0x1f80,
};

static uintptr_t stack_limit;

// Gives whether AVX is on.
static bool enable_floating_point(void) {
    write_cr0((read_cr0() & ~(uint64_t)(CR0_EMULATION | CR0_TASK_SWITCHED)) | CR0_MONITOR_COPROCESSOR |
              CR0_NUMERIC_ERROR | CR0_WRITE_PROTECT);
    write_cr4(read_cr4() | CR4_SSE);
    __asm__ volatile("fninit; ldmxcsr %0" : : "m"((uint32_t){DEFAULT_SSE_CONTROL}));
    unsigned a, b, c, d;
    __cpuid(1, a, b, c, d);
    if (pencil_image.cpu_level == CPU_BASELINE || !(c & bit_XSAVE) || !(c & bit_AVX)) return false;
    write_cr4(read_cr4() | CR4_XSAVE);
    __asm__ volatile("xsetbv" : : "a"(SAVES_X87_SSE_AND_AVX), "c"(0), "d"(0));
    return true;
}

static _Noreturn void run_out_of_memory(void) {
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
    runtime_run(1 + split_words(boot.command_line, text, arguments + 1), arguments);
}

void kernel_start(void) {
    bool has_avx = enable_floating_point();
    console_start();
    interrupts_start(has_avx);
    if (!paging_start()) run_out_of_memory();
    firmware_memory_is_mapped();
    if (!firmware_is_running()) interrupts_take_devices();

    // The stack keeps its physical addresses, since firmware hands its own locals to devices.
    size_t size = align_down(pages_free_size() / 8, PAGE_SIZE);
    size = STACK_GUARD_SIZE + (size < LARGEST_STACK ? size : LARGEST_STACK);
    uint64_t stack = pages_take(size, PAGE_SIZE, PREFER_HIGH);
    if (!stack || !paging_unmap(stack, STACK_GUARD_SIZE)) run_out_of_memory();
    stack_limit = stack + STACK_GUARD_SIZE;
    __asm__ volatile("mov %0, %%rsp; xor %%ebp, %%ebp; call *%1" : : "a"(stack + size), "c"(run_program) : "memory");
    __builtin_unreachable();
}

uintptr_t platform_stack_limit(void) { return stack_limit; }
