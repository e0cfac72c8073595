// Types are numbered in preorder of their bases, so a class and its subclasses are a range. What is assignable to an
// interface, an array type or a variant delegate is no range, and gets a set of bits.
#include "backend/link/type-numbers.h"

#include <stdlib.h>

static const Type *family_of(const Type *type) { return type->definition ? type->definition : type; }

static int compare_numbers(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

// Siblings of one kind and definition implement the same interfaces, so putting them together shortens the sets.
static int compare_siblings(const void *first, const void *second) {
    const Type *a = *(Type *const *)first;
    const Type *b = *(Type *const *)second;
    if (a->kind != b->kind) return compare_numbers(a->kind, b->kind);
    if (family_of(a) != family_of(b)) return compare_numbers(family_of(a)->id, family_of(b)->id);
    return compare_numbers(a->id, b->id);
}

static TypeList *list_for(Arena *arena, Map *lists, const Type *key) {
    TypeList *list = map_get(lists, key->id);
    if (!list) map_put(arena, lists, key->id, list = NEW(arena, TypeList));
    return list;
}

static TypeList in_preorder(Arena *arena, const TypeList *types) {
    Type **sorted = arena_copy(arena, types->items, types->count * sizeof(Type *));
    qsort(sorted, types->count, sizeof(Type *), compare_siblings);
    Map children = {0};
    TypeList stack = {0};
    // Backwards, so that the stack gives them back in order.
    for (uint32_t i = types->count; i-- > 0;) {
        TypeList *siblings = sorted[i]->base ? list_for(arena, &children, sorted[i]->base) : &stack;
        PUSH(arena, siblings, sorted[i]);
    }
    TypeList order = {0};
    while (stack.count) {
        Type *type = POP(&stack);
        PUSH(arena, &order, type);
        const TypeList *derived = map_get(&children, type->id);
        if (derived)
            FOR_EACH (child, derived) PUSH(arena, &stack, child);
    }
    return order;
}

Numbering number_types(Arena *arena, const TypeList *types, uint32_t id_limit) {
    Numbering numbering = {.types = in_preorder(arena, types),
                           .ranges = NEW_ARRAY(arena, TypeRange, id_limit),
                           .subtypes = {.arena = arena, .ignores_bases = true}};
    FOR_EACH (type, &numbering.types) {
        numbering.ranges[type->id] = (TypeRange){type_index, type_index};
        if (type_is_array(type)) PUSH(arena, &numbering.arrays, type);
        subtypes_add(&numbering.subtypes, type, NULL);
    }
    for (uint32_t i = numbering.types.count; i-- > 0;) {
        const Type *type = numbering.types.items[i];
        if (!type->base) continue;
        uint32_t last = numbering.ranges[type->id].last_subtype;
        TypeRange *base = &numbering.ranges[type->base->id];
        if (base->last_subtype < last) base->last_subtype = last;
    }
    return numbering;
}

Buffer subtype_set(Arena *arena, const Numbering *numbering, Type *type) {
    IndexList members = subtypes_of(&numbering->subtypes, type, arena);
    uint32_t first = members.count ? members.items[0] : 0;
    uint32_t count = members.count ? LAST(&members) - first + 1 : 0;
    Buffer bytes = {.arena = arena};
    buffer_append(&bytes, &(TypeSet){.first = first, .count = count}, sizeof(TypeSet));
    uint8_t *bits = buffer_extend(&bytes, (count + 7) / 8);
    FOR_EACH (number, &members) bits[(number - first) / 8] |= (uint8_t)(1 << (number - first) % 8);
    return bytes;
}
