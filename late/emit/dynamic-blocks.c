#include "late/emit/dynamic-blocks.h"

#include <string.h>

#include "late/processor.h"
#include "late/runtime-hooks.h"
#include "runtime/collector/handles.h"
#include "runtime/collector/marking.h"

// To a search by address, the cell is part of the stub's code.
typedef struct Stub {
    LateFunction block;
    LateCell cell;
    uint8_t jump[];
} Stub;

// Gives the address that a call goes to. The first call passes the cell to `compile`, and jumps to what that gives.
const void *pencil_late_new_dynamic_stub(const Handle *keeper, const void *(*compile)(const LateCell *cell));
// Takes what that gave.
void pencil_late_free_dynamic_methods(const void *const *entries, int32_t count);
// Null if the address is in no dynamic method.
Object *pencil_late_dynamic_method_at(uintptr_t address);
// Keeps the dynamic methods that the return addresses are in for as long as the trace lives.
void pencil_late_keep_traced(Object *trace, const uintptr_t *addresses, int32_t count);

// A return address may be just past the end of its function.
Object *pencil_late_dynamic_method_at(uintptr_t address) {
    const FunctionEntry *entry = late_function_at(address);
    const LateFunction *block = (const LateFunction *)(entry ? entry : late_function_at(address - 1));
    // A collection does not wait for the compiler, which may be using a dead method's block again.
    const Handle *keeper = block ? __atomic_load_n(&block->keeper, __ATOMIC_RELAXED) : NULL;
    return keeper ? keeper->target : NULL;
}

static void mark_code(const void *start, const void *end) {
    for (const uintptr_t *word = start; word < (const uintptr_t *)end; word++) {
        Object *owner = pencil_late_dynamic_method_at(*word);
        if (owner) mark_object(owner);
    }
}

void pencil_late_keep_traced(Object *trace, const uintptr_t *addresses, int32_t count) {
    const Object *last = NULL;
    for (int32_t i = 0; pencil_late_runtime.mark_code && i < count; i++) {
        Object *owner = pencil_late_dynamic_method_at(addresses[i]);
        if (!owner || owner == last) continue;
        pencil_new_handle(HANDLE_STRONG, owner, trace);
        last = owner;
    }
}

typedef struct StubRequest {
    const Handle *keeper;
    uintptr_t compile;
} StubRequest;

static uintptr_t new_stub(Late *late, const void *details) {
    (void)late;
    const StubRequest *request = details;
    const SlotJump *jump = &late_abi->cell_jump;
    Stub *stub = (Stub *)late_allocate_function(sizeof(Stub) + jump->size);
    Stub *bytes = late_writable(stub);
    bytes->cell = (LateCell){.target = pencil_late_call_dynamic, .method = request->compile};
    memcpy(bytes->jump, jump->bytes, jump->size);
    int32_t distance = (int32_t)((uint8_t *)&stub->cell - (stub->jump + jump->distance_offset)) + jump->addend;
    memcpy(bytes->jump + jump->distance_offset, &distance, sizeof distance);
    bytes->block.entry.code = (Relative)((uint8_t *)&stub->cell - (uint8_t *)&stub->block.entry.code);
    bytes->block.code_size = sizeof(LateCell) + jump->size;
    bytes->block.keeper = request->keeper;
    pencil_late_runtime.mark_code = mark_code;
    return (uintptr_t)stub->jump;
}

const void *pencil_late_new_dynamic_stub(const Handle *keeper, const void *(*compile)(const LateCell *cell)) {
    return (const void *)late_request(new_stub, &(StubRequest){keeper, (uintptr_t)compile});
}

void add_dynamic_block(LateFunction *stub, LateFunction *block) {
    LateFunction *header = late_writable(block);
    header->method = NULL;
    header->keeper = stub->keeper;
    header->next = stub->next;
    ((LateFunction *)late_writable(stub))->next = block;
}

const void *publish_dynamic_code(LateFunction *stub) {
    const void *code = relative_target(&stub->next->entry.code);
    __atomic_store_n(&((Stub *)late_writable(stub))->cell.target, code, __ATOMIC_RELEASE);
    return code;
}

void free_dynamic_code(LateFunction *stub) {
    for (LateFunction *block = stub->next, *next; block; block = next) {
        next = block->next;
        late_free_function(block);
    }
    ((LateFunction *)late_writable(stub))->next = NULL;
}

typedef struct EntryList {
    const void *const *items;
    int32_t count;
} EntryList;

static uintptr_t free_methods(Late *late, const void *request) {
    (void)late;
    const EntryList *entries = request;
    for (int32_t i = 0; i < entries->count; i++) {
        LateFunction *stub = (LateFunction *)late_function_at((uintptr_t)entries->items[i]);
        free_dynamic_code(stub);
        late_free_function(stub);
    }
    return 0;
}

void pencil_late_free_dynamic_methods(const void *const *entries, int32_t count) {
    late_request(free_methods, &(EntryList){entries, count});
}
