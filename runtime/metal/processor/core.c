// See Intel's Software Developer's Manual, volume 3, "Protected-Mode Memory Management" and "Task Management".
#include "runtime/metal/processor/core.h"

#include "abi/image.h"
#include "runtime/metal/processor/apic.h"

#include <cpuid.h>
#include <string.h>

enum {
    CR0_MONITOR_COPROCESSOR = 1 << 1,
    CR0_EMULATION = 1 << 2,
    CR0_TASK_SWITCHED = 1 << 3,
    CR0_NUMERIC_ERROR = 1 << 5,
    CR0_WRITE_PROTECT = 1 << 16,
    CR4_GLOBAL_PAGES = 1 << 7,
    CR4_SSE = 3 << 9,
    CR4_XSAVE = 1 << 18,
    SAVES_X87_SSE_AND_AVX = 7,
    DEFAULT_SSE_CONTROL = 0x1f80,
    HAS_NO_EXECUTE = 1 << 20,
    AVAILABLE_TASK_STATE = 0x89,
};

Core first_core;
bool saves_avx;
uint64_t no_execute_bit;

static volatile uint64_t flush_request_count;

static void enable_floating_point(void) {
    write_cr0((read_cr0() & ~(uint64_t)(CR0_EMULATION | CR0_TASK_SWITCHED)) | CR0_MONITOR_COPROCESSOR |
              CR0_NUMERIC_ERROR | CR0_WRITE_PROTECT);
    write_cr4(read_cr4() | CR4_SSE);
    __asm__ volatile("fninit; ldmxcsr %0" : : "m"((uint32_t){DEFAULT_SSE_CONTROL}));
    unsigned a, b, c, d;
    __cpuid(1, a, b, c, d);
    if (pencil_image.cpu_level == CPU_BASELINE || !(c & bit_XSAVE) || !(c & bit_AVX)) return;
    write_cr4(read_cr4() | CR4_XSAVE);
    __asm__ volatile("xsetbv" : : "a"(SAVES_X87_SSE_AND_AVX), "c"(0), "d"(0));
    saves_avx = true;
}

static void enable_no_execute(void) {
    unsigned a, b, c, d;
    __cpuid(0x80000001, a, b, c, d);
    if (!(d & HAS_NO_EXECUTE)) return;
    write_model_register(EXTENDED_FEATURES_REGISTER,
                         read_model_register(EXTENDED_FEATURES_REGISTER) | ENABLES_NO_EXECUTE);
    no_execute_bit = UINT64_C(1) << 63;
}

static void load_segments(Core *core) {
    static const uint64_t own_segments[] = {0x00af9b000000ffff, 0x00cf93000000ffff, 0x00cff3000000ffff,
                                            0x00affb000000ffff}; // From KERNEL_CODE to USER_CODE.
    TablePointer table;
    __asm__ volatile("sgdt %0" : "=m"(table));
    memcpy(core->segments, table.base, table.limit < KERNEL_CODE ? table.limit + 1U : KERNEL_CODE);
    memcpy(core->segments + LOADER_SEGMENT_COUNT, own_segments, sizeof own_segments);
    core->entry_stack_top = &core->entry_stack_top;
    core->task_state.stacks[0] = core->entry_stack_top;
    core->task_state.stacks[1] = core->entry_stack;
    core->task_state.permissions_offset = sizeof core->task_state;
    uint64_t base = (uintptr_t)&core->task_state, *descriptor = core->segments + TASK_STATE / sizeof(uint64_t);
    descriptor[0] = (sizeof core->task_state - 1) | (base & 0xffffff) << 16 | (uint64_t)AVAILABLE_TASK_STATE << 40 |
                    base >> 24 << 56;
    descriptor[1] = base >> 32;
    table = (TablePointer){sizeof core->segments - 1, core->segments};
    __asm__ volatile("lgdt %0; ltr %w1; mov %2, %%ss; mov %2, %%ds; mov %2, %%es; mov %3, %%fs; mov %3, %%gs\n"
                     "push %4; lea 1f(%%rip), %%rax; push %%rax; lretq; 1:"
                     :
                     : "m"(table), "r"(TASK_STATE), "r"(KERNEL_DATA), "r"(0), "i"(KERNEL_CODE)
                     : "rax", "memory");
}

void core_start(Core *core) {
    // C that was built for Linux reads its stack protector's word from the thread's block, through FS.
    static uint64_t thread_block[8];
    enable_floating_point();
    enable_no_execute();
    load_segments(core);
    write_model_register(FS_BASE_REGISTER, (uintptr_t)thread_block);
}

Core *this_core(void) {
    if (!first_core.next) return &first_core;
    TablePointer table;
    __asm__ volatile("sgdt %0" : "=m"(table));
    return table.base;
}

void serve_flush_requests(void) {
    bool were_enabled = disable_interrupts();
    Core *core = this_core();
    uint64_t count = flush_request_count;
    if (core->flush_count != count) {
        uint64_t features = read_cr4();
        if (features & CR4_GLOBAL_PAGES) write_cr4(features ^ CR4_GLOBAL_PAGES), write_cr4(features);
        write_cr3(read_cr3());
        core->flush_count = count;
    }
    restore_interrupts(were_enabled);
}

void core_relax(void) {
    __builtin_ia32_pause();
    serve_flush_requests();
}

void flush_other_cores(void) {
    if (!first_core.next) return;
    bool were_enabled = disable_interrupts();
    uint64_t count = __atomic_add_fetch(&flush_request_count, 1, __ATOMIC_SEQ_CST);
    apic_send(0, TO_ALL_OTHERS | ATTENTION_VECTOR);
    for (const Core *core = &first_core; core; core = core->next)
        while (core->flush_count < count) core_relax();
    restore_interrupts(were_enabled);
}
