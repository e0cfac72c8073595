// Finds the target of a virtual call that no table of the image has.
#include "frontend/load/dispatch.h"
#include "frontend/import/dynamic-casts.h"
#include "frontend/load/methods.h"
#include "late/compile.h"
#include "late/early-names.h"
#include "late/link.h"
#include "late/pair-table.h"
#include "late/processor.h"
#include "late/selectors.h"

const void *pencil_late_find_method(const TypeDescriptor *type, uint32_t selector, uint32_t slot);

// Both by a descriptor and the number of a selector. pencil_late_dispatch searches the first.
PairTable *late_targets = EMPTY_PAIR_TABLE;
static PairTable *entries = EMPTY_PAIR_TABLE;

typedef struct Lookup {
    TypeDescriptor *type;
    uint32_t selector;
} Lookup;

static Method *resolve(Late *late, const Lookup *lookup) {
    Type *type = type_of_descriptor(late, lookup->type);
    Method *method = method_of_selector(late, lookup->selector);
    Method *target = resolve_virtual(late->frontend, type, method);
    if (!target) target = dynamic_target(late->frontend, type, method);
    return target ? target : derived_method(late->frontend, method, METHOD_NO_TARGET, 0, NULL);
}

// The first selector that is called through a slot takes it over. Any other goes on to the search.
static void fill_slot(const Lookup *lookup, const void *code) {
    uint32_t slot = slot_of_selector(lookup->selector);
    if (slot == NO_SLOT || lookup->type->methods[slot] != pencil_late_dispatch) return;
    uint8_t *test = late_allocate_stub(SELECTOR_TEST_SIZE);
    write_selector_test(late_writable(test), test, lookup->selector, code);
    __atomic_store_n(&lookup->type->methods[slot], test, __ATOMIC_RELEASE);
}

static uintptr_t find_target(Late *late, const void *request) {
    const Lookup *lookup = request;
    uint64_t key = pair_key(lookup->type, lookup->selector);
    const void *code = pair_table_find(&late_targets, key);
    if (code) return (uintptr_t)code;
    code = make_callable(late, resolve(late, lookup));
    if (late_has_failed(late)) return 0;
    pair_table_add(late->arena, &late_targets, key, code);
    fill_slot(lookup, code);
    return (uintptr_t)code;
}

const void *late_find_target(uint64_t key) {
    // The key has the low half of an address that is within a Relative's reach of the image.
    uintptr_t image = (uintptr_t)&pencil_image;
    uintptr_t type = image + (uintptr_t)(intptr_t)(int32_t)((uint32_t)(key >> 32) - (uint32_t)image);
    return (const void *)late_request(find_target, &(Lookup){(TypeDescriptor *)type, (uint32_t)key});
}

static uintptr_t find_entry(Late *late, const void *request) {
    const Lookup *lookup = request;
    uint64_t key = pair_key(lookup->type, lookup->selector);
    const void *entry = entry_of_method(late, resolve(late, lookup));
    if (!late_has_failed(late) && !pair_table_find(&entries, key)) pair_table_add(late->arena, &entries, key, entry);
    return (uintptr_t)entry;
}

const void *pencil_late_find_method(const TypeDescriptor *type, uint32_t selector, uint32_t slot) {
    const void *entry = slot == NO_SLOT ? NULL : type->methods[slot];
    if (entry != pencil_late_dispatch && is_early_code(entry)) return entry;
    entry = pair_table_find(&entries, pair_key(type, selector));
    return entry ? entry : (const void *)late_request(find_entry, &(Lookup){(TypeDescriptor *)type, selector});
}
