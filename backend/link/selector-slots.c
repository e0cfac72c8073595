// Greedy colouring. A hole costs a word in every table that has it, so selectors with the most types choose first.
#include "backend/link/selector-slots.h"

#include <stdlib.h>

static int compare_dispatches(const void *first, const void *second) {
    const Dispatch *a = *(Dispatch *const *)first;
    const Dispatch *b = *(Dispatch *const *)second;
    if (a->targets.count != b->targets.count) return a->targets.count > b->targets.count ? -1 : 1;
    return (a->selector->method->id > b->selector->method->id) - (a->selector->method->id < b->selector->method->id);
}

// A slot that already holds the same method serves too, as for an interface's method and the class's own.
static bool fits_slot(const MethodList *tables, const Dispatch *dispatch, uint32_t slot) {
    FOR_EACH (target, &dispatch->targets) {
        const MethodList *table = &tables[target.type->id];
        if (slot < table->count && table->items[slot] && table->items[slot] != target.method) return false;
    }
    return true;
}

MethodTables assign_selector_slots(Arena *arena, const Program *program, const DispatchList *dispatches) {
    uint32_t *slots = NEW_ARRAY(arena, uint32_t, program->methods.count);
    MethodList *tables = NEW_ARRAY(arena, MethodList, program->types.count);
    Dispatch **sorted = arena_copy(arena, dispatches->items, dispatches->count * sizeof(Dispatch *));
    qsort(sorted, dispatches->count, sizeof(Dispatch *), compare_dispatches);
    for (uint32_t i = 0; i < dispatches->count; i++) {
        uint32_t slot = 0;
        while (!fits_slot(tables, sorted[i], slot)) slot++;
        slots[sorted[i]->selector->method->id] = slot;
        FOR_EACH (target, &sorted[i]->targets) {
            MethodList *table = &tables[target.type->id];
            while (table->count <= slot) PUSH(arena, table, NULL);
            table->items[slot] = target.method;
        }
    }
    return (MethodTables){slots, tables};
}
