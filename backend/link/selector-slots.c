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

static void raise_to(uint32_t *count, uint32_t least) {
    if (*count < least) *count = least;
}

uint32_t count_needed_slots(const Type *type, uint32_t most_slots, uint32_t (*count_for)(void *context, const Type *),
                            void *context) {
    if (!type_can_have_objects(type)) return 0;
    if (type->flags & TYPE_IS_DYNAMIC_CASTABLE) return most_slots;
    uint32_t count = 0;
    // Variance and array covariance let one generic instance stand for another.
    for (const Type *ancestor = type; ancestor; ancestor = ancestor->base)
        raise_to(&count, count_for(context, ancestor->flags & TYPE_IS_VARIANT ? ancestor->definition : ancestor));
    FOR_EACH (interface, &type->interfaces) {
        bool has_stand_ins = interface->definition && (interface->variances || type->kind == TYPE_VECTOR);
        raise_to(&count, count_for(context, has_stand_ins ? interface->definition : interface));
    }
    return count;
}

static uint32_t receiver_slot_count(void *context, const Type *type) {
    return ((const MethodTables *)context)->receiver_slot_counts[type->id];
}

// Late code may make an object of any type, so a table needs room even if the program itself makes none.
static void prepare_for_late_objects(Arena *arena, const Program *program, const Kept *kept, MethodTables *tables) {
    tables->numbers = NEW_ARRAY(arena, uint32_t, program->methods.count);
    tables->receiver_slot_counts = NEW_ARRAY(arena, uint32_t, program->types.count);
    FOR_EACH (dispatch, &kept->dispatches) {
        const Method *method = dispatch->selector->method;
        const Type *receiver = selector_receiver(dispatch->selector);
        uint32_t count = dispatch->selector->is_searched ? 0 : tables->slots[method->id] + 1;
        tables->numbers[method->id] = dispatch_index;
        raise_to(&tables->most_slots, count);
        raise_to(&tables->receiver_slot_counts[receiver->id], count);
        if (receiver->definition) raise_to(&tables->receiver_slot_counts[receiver->definition->id], count);
    }
    FOR_EACH (type, &kept->types) {
        if (type->use->is_constructed) continue;
        uint32_t count = count_needed_slots(type, tables->most_slots, receiver_slot_count, tables);
        tables->by_type[type->id] = (MethodList){NEW_ARRAY(arena, Method *, count), count, count};
    }
}

MethodTables assign_selector_slots(Arena *arena, const Program *program, const Kept *kept) {
    const DispatchList *dispatches = &kept->dispatches;
    uint32_t *slots = NEW_ARRAY(arena, uint32_t, program->methods.count);
    MethodList *tables = NEW_ARRAY(arena, MethodList, program->types.count);
    Dispatch **sorted = arena_copy(arena, dispatches->items, dispatches->count * sizeof(Dispatch *));
    qsort(sorted, dispatches->count, sizeof(Dispatch *), compare_dispatches);
    for (uint32_t i = 0; i < dispatches->count; i++) {
        slots[sorted[i]->selector->method->id] = NO_SLOT;
        if (sorted[i]->selector->is_searched) continue;
        uint32_t slot = 0;
        while (!fits_slot(tables, sorted[i], slot)) slot++;
        slots[sorted[i]->selector->method->id] = slot;
        FOR_EACH (target, &sorted[i]->targets) {
            MethodList *table = &tables[target.type->id];
            while (table->count <= slot) PUSH(arena, table, NULL);
            table->items[slot] = target.method;
        }
    }
    MethodTables result = {.slots = slots, .by_type = tables};
    if (program->is_open) prepare_for_late_objects(arena, program, kept, &result);
    return result;
}
