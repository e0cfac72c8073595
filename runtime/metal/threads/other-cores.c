// See Intel's Software Developer's Manual, volume 3, "Multiple-Processor (MP) Initialization".
#include "runtime/metal/threads/other-cores.h"

#include "runtime/metal/acpi.h"
#include "runtime/metal/boot.h"
#include "runtime/metal/interrupts/handlers.h"
#include "runtime/metal/memory/paging.h"
#include "runtime/metal/processor/apic.h"
#include "runtime/metal/threads/scheduler.h"
#include "runtime/metal/threads/thread-memory.h"
#include "runtime/metal/threads/timer.h"
#include "runtime/platform.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOW_MEMORY_END = 0xa0000,
    PARAMETERS_OFFSET = 256,
    INIT_MICROSECONDS = 10000,
    STARTUP_MICROSECONDS = 200,
    MOST_START_MICROSECONDS = 5000000, // An emulator's core may wait long for the host.
    LONG_MODE = 1 << 8,
    ENTRY_CODE_SEGMENT = 8,
};

// What core-entry.S reads.
typedef struct __attribute__((packed)) Parameters {
    uint64_t segments[2];
    uint16_t segments_limit;
    uint32_t segments_address;
    uint32_t long_mode_entry;
    uint16_t long_mode_segment;
    uint32_t root, features;
    uint32_t padding;
    uint64_t stack_top;
    Core *core;
    void (*function)(Core *);
} Parameters;

// A core starts in real mode, so it needs these two pages below 1 MB.
typedef struct LowPages {
    uint8_t code[PARAMETERS_OFFSET];
    Parameters parameters;
    _Alignas(PAGE_SIZE) uint64_t root[TABLE_ENTRY_COUNT];
} LowPages;

extern const char core_entry[], core_entry_in_long_mode[], core_entry_end[] __attribute__((visibility("hidden")));

static Core *volatile arrived_core;

static _Noreturn void begin_core(Core *core) {
    write_cr3((uintptr_t)kernel_root);
    core_start(core);
    apic_start();
    // Only now may others ask it to forget translations.
    Core *last = &first_core;
    while (last->next) last = last->next;
    core->index = last->index + 1;
    __atomic_store_n(&last->next, core, __ATOMIC_SEQ_CST);
    interrupts_start();
    timer_start();
    arrived_core = core;
    thread_enter(core->idle, run_idle, NULL);
    __builtin_unreachable();
}

static bool await_arrival(const Core *core, uint64_t microseconds) {
    for (uint64_t end = platform_nanoseconds() + microseconds * 1000; platform_nanoseconds() < end; core_relax())
        if (core && arrived_core == core) return true;
    return false;
}

static LowPages *find_low_pages(void) {
    for (uint64_t start = PAGE_SIZE; start + sizeof(LowPages) <= LOW_MEMORY_END; start += PAGE_SIZE)
        for (const MemoryRegion *region = boot.regions; region < boot.regions + boot.region_count; region++)
            if (region->kind == MEMORY_USABLE && start >= region->start &&
                start + sizeof(LowPages) <= region->start + region->size)
                return (LowPages *)start;
    return NULL;
}

static void prepare_entry(LowPages *low) {
    memcpy(low->code, core_entry, (size_t)(core_entry_end - core_entry));
    memcpy(low->root, kernel_root, sizeof low->root);
    low->parameters = (Parameters){
        .segments = {0, 0x00af9b000000ffff},
        .segments_limit = sizeof low->parameters.segments - 1,
        .segments_address = (uint32_t)(uintptr_t)&low->parameters,
        .long_mode_entry = (uint32_t)(uintptr_t)(low->code + (core_entry_in_long_mode - core_entry)),
        .long_mode_segment = ENTRY_CODE_SEGMENT,
        .root = (uint32_t)(uintptr_t)low->root,
        .features = LONG_MODE | (no_execute_bit ? ENABLES_NO_EXECUTE : 0),
        .function = begin_core,
    };
}

static void start_core(LowPages *low, uint32_t id) {
    Core *core = aligned_alloc(_Alignof(Core), sizeof *core);
    Thread *idle = core ? new_thread(NULL, IDLE_STACK_SIZE) : NULL;
    if (idle) memset(core, 0, sizeof *core);
    if (!idle || !add_handler_thread(core)) {
        if (idle) free_thread(idle);
        free(core);
        return;
    }
    core->apic_id = id;
    core->running = core->idle = idle;
    low->parameters.core = core;
    low->parameters.stack_top = idle->stack_base;
    uint32_t command = DELIVER_STARTUP | (uint32_t)((uintptr_t)low / PAGE_SIZE);
    apic_send(id, command);
    if (await_arrival(core, STARTUP_MICROSECONDS)) return;
    apic_send(id, command);
    if (!await_arrival(core, MOST_START_MICROSECONDS)) apic_send(id, DELIVER_INIT); // It must not come later.
}

static const Controller *next_other_core(const Controller *controller, uint32_t *id) {
    while ((controller = acpi_next_controller(controller)))
        if (acpi_is_core(controller, id) && *id != first_core.apic_id) break;
    return controller;
}

// The low pages are put back as they were, since the loader or the program may have something there.
void start_other_cores(void) {
    uint32_t id;
    LowPages *low = next_other_core(NULL, &id) ? find_low_pages() : NULL;
    void *saved = low ? malloc(sizeof *low) : NULL;
    if (!saved) return;
    memcpy(saved, low, sizeof *low);
    prepare_entry(low);
    for (const Controller *each = NULL; (each = next_other_core(each, &id));) apic_send(id, DELIVER_INIT);
    await_arrival(NULL, INIT_MICROSECONDS);
    for (const Controller *each = NULL; (each = next_other_core(each, &id));) start_core(low, id);
    memcpy(low, saved, sizeof *low);
    free(saved);
}
