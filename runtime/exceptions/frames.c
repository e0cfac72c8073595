#include "runtime/exceptions/frames.h"

#include "runtime/late-runtime.h"
#include "runtime/platform.h"
#include "runtime/thread.h"

enum { HANDLER_CACHE_BITS = 9, SUFFICIENT_STACK_SIZE = 128 << 10 };

// A return address in the low half and its handler in the high, both as distances from the Image.
// An entry is one word, so threads need no lock for it.
static uint64_t handler_cache[1 << HANDLER_CACHE_BITS];

Frame *frame_caller(const Frame *frame) {
    uintptr_t caller = (uintptr_t)frame->caller;
    const Thread *thread = current_thread();
    return caller > (uintptr_t)frame && caller < thread->stack_base && frame->caller != thread->callback_frame
               ? frame->caller
               : NULL;
}

static uintptr_t code_of(const FunctionEntry *function) { return (uintptr_t)relative_target(&function->code); }

const FunctionEntry *function_at(uintptr_t address) {
    const FunctionEntry *first = relative_target(&pencil_image.functions);
    uint32_t count = pencil_image.function_count;
    if (!count || address < code_of(first) || address >= (uintptr_t)relative_target(&pencil_image.code_end))
        return late_runtime() ? late_runtime()->function_at(address) : NULL;
    for (; count > 1; count -= count / 2)
        if (code_of(first + count / 2) <= address) first += count / 2;
    return first;
}

const CodeSite *site_at(const FunctionEntry *function, uintptr_t address) {
    const CodeSites *sites = relative_target(&function->sites);
    uintptr_t offset = address - code_of(function);
    if (!sites || !sites->count || offset < sites->sites[0].start_offset) return NULL;
    const CodeSite *first = sites->sites;
    for (uint32_t count = sites->count; count > 1; count -= count / 2)
        if (first[count / 2].start_offset <= offset) first += count / 2;
    return first;
}

bool find_handler(uintptr_t return_address, const HandlerEntry **handler) {
    const char *origin = (const char *)&pencil_image;
    intptr_t key = (intptr_t)(return_address - (uintptr_t)origin);
    uint64_t *slot = &handler_cache[(uint32_t)key * 0x9e3779b1U >> (32 - HANDLER_CACHE_BITS)];
    uint64_t entry = __atomic_load_n(slot, __ATOMIC_RELAXED);
    if ((int32_t)entry != key) {
        const FunctionEntry *function = function_at(return_address - 1);
        if (!function) return false;
        const CodeSite *site = site_at(function, return_address - 1);
        const char *found = site ? relative_target(&site->handler) : NULL;
        entry = (uint32_t)key | (found ? (uint64_t)(found - origin) << 32 : 0);
        __atomic_store_n(slot, entry, __ATOMIC_RELAXED);
    }
    *handler = entry >> 32 ? (const HandlerEntry *)((uintptr_t)origin + (uintptr_t)((int64_t)entry >> 32)) : NULL;
    return true;
}

void forget_handlers(void) {
    for (size_t i = 0; i < sizeof handler_cache / sizeof *handler_cache; i++)
        __atomic_store_n(&handler_cache[i], 0, __ATOMIC_RELAXED);
}

int32_t pencil_has_sufficient_stack(void) {
    Thread *thread = current_thread();
    if (!thread->stack_limit) thread->stack_limit = platform_stack_limit();
    return (uintptr_t)__builtin_frame_address(0) > thread->stack_limit + SUFFICIENT_STACK_SIZE;
}
