// Each member is listed under its bases and interfaces. Variance and array covariance let one generic instance stand
// for another, as a List<string> is an IEnumerable<object>. So the instances of one definition are compared with one
// another, which is far less work than comparing each with every member.
#include "ir/subtypes.h"

#include <stdlib.h>

#include "ir/program.h"

typedef struct Record {
    IndexList members; // Those that are this type, or have it among their bases or interfaces.
    bool is_watched;
    uint32_t told_count; // How many members there were when subtypes_add last gave this type as watched.
    TypeList wider;      // The other watched instances that this one can stand for,
    uint32_t seen_count; // among so many of its definition's `watched`.

    // Of a generic definition.
    TypeList had;      // The instances that have members, and can stand for others.
    TypeList watched;  // Its watched instances.
    IndexList vectors; // The members that have an instance of it because they are a T[].
} Record;

static Record *record_of(Subtypes *subtypes, const Type *type) {
    Record *record = map_get(&subtypes->records, type->id);
    if (!record) map_put(subtypes->arena, &subtypes->records, type->id, record = NEW(subtypes->arena, Record));
    return record;
}

static bool can_vary(const Type *type) {
    if (!type->definition || !type->variances) return false;
    FOR_EACH (argument, &type->arguments)
        if (type->variances[argument_index] != INVARIANT && argument->storage == STORAGE_REF) return true;
    return false;
}

static void tell(Subtypes *subtypes, Type *supertype, TypeList *watched) {
    Record *record = record_of(subtypes, supertype);
    if (!record->is_watched || record->told_count == subtypes->members.count) return;
    record->told_count = subtypes->members.count;
    PUSH(subtypes->arena, watched, supertype);
}

static void tell_wider(Subtypes *subtypes, Type *instance, TypeList *watched) {
    Record *record = record_of(subtypes, instance);
    const TypeList *kin = &record_of(subtypes, instance->definition)->watched;
    while (record->seen_count < kin->count) {
        Type *other = kin->items[record->seen_count++];
        if (other != instance && type_is_variant_of(instance, other)) PUSH(subtypes->arena, &record->wider, other);
    }
    FOR_EACH (other, &record->wider) tell(subtypes, other, watched);
}

static void list_under(Subtypes *subtypes, Type *supertype, TypeList *watched) {
    uint32_t place = subtypes->members.count - 1;
    Record *record = record_of(subtypes, supertype);
    if (record->members.count && LAST(&record->members) == place) return;
    bool varies = can_vary(supertype) && !(supertype->flags & TYPE_IS_OPEN);
    if (varies && !record->members.count)
        PUSH(subtypes->arena, &record_of(subtypes, supertype->definition)->had, supertype);
    PUSH(subtypes->arena, &record->members, place);
    if (watched) tell(subtypes, supertype, watched);
    if (watched && varies) tell_wider(subtypes, supertype, watched);
}

static void list_vector(Subtypes *subtypes, Type *vector, const Type *definition, TypeList *watched) {
    Record *record = record_of(subtypes, definition);
    PUSH(subtypes->arena, &record->vectors, subtypes->members.count - 1);
    for (uint32_t i = 0; watched && i < record->watched.count; i++) {
        Type *interface = record->watched.items[i];
        if (type_fits_as_element(vector->element, interface->arguments.items[0])) tell(subtypes, interface, watched);
    }
}

void subtypes_add(Subtypes *subtypes, Type *member, TypeList *watched) {
    PUSH(subtypes->arena, &subtypes->members, member);
    list_under(subtypes, member, watched);
    if (member->flags & TYPE_IS_OPEN) return;
    if (type_is_array(member)) PUSH(subtypes->arena, &subtypes->arrays, subtypes->members.count - 1);
    for (Type *base = member->base; base && !subtypes->ignores_bases; base = base->base)
        list_under(subtypes, base, watched);
    Type *object = member->program->object_type;
    if (member->kind == TYPE_INTERFACE && object) list_under(subtypes, object, watched);
    FOR_EACH (interface, &member->interfaces) {
        if (member->kind == TYPE_VECTOR && interface->definition)
            list_vector(subtypes, member, interface->definition, watched);
        else
            list_under(subtypes, interface, watched);
    }
}

void subtypes_watch(Subtypes *subtypes, Type *supertype) {
    Record *record = record_of(subtypes, supertype);
    if (record->is_watched) return;
    record->is_watched = true;
    if (supertype->definition && !(supertype->flags & TYPE_IS_OPEN))
        PUSH(subtypes->arena, &record_of(subtypes, supertype->definition)->watched, supertype);
}

static int compare_places(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static IndexList without_repeats(IndexList places) {
    qsort(places.items, places.count, sizeof *places.items, compare_places);
    uint32_t count = 0;
    FOR_EACH (place, &places)
        if (!count || places.items[count - 1] != place) places.items[count++] = place;
    places.count = count;
    return places;
}

IndexList subtypes_of(const Subtypes *subtypes, Type *supertype, Arena *arena) {
    const Record *own = map_get(&subtypes->records, supertype->id);
    IndexList listed = own ? own->members : (IndexList){0};
    IndexList others = {0};
    if (supertype->flags & TYPE_IS_OPEN) return listed;
    if (type_is_array(supertype)) {
        FOR_EACH (place, &subtypes->arrays)
            if (type_is_assignable(subtypes->members.items[place], supertype)) PUSH(arena, &others, place);
        return others;
    }
    const Record *kin = supertype->definition ? map_get(&subtypes->records, supertype->definition->id) : NULL;
    if (!kin) return listed;
    FOR_EACH (place, &kin->vectors)
        if (type_fits_as_element(subtypes->members.items[place]->element, supertype->arguments.items[0]))
            PUSH(arena, &others, place);
    for (uint32_t i = can_vary(supertype) ? 0 : kin->had.count; i < kin->had.count; i++) {
        Type *instance = kin->had.items[i];
        if (instance == supertype || !type_is_variant_of(instance, supertype)) continue;
        const Record *record = map_get(&subtypes->records, instance->id);
        FOR_EACH (place, &record->members) PUSH(arena, &others, place);
    }
    if (!others.count) return listed;
    FOR_EACH (place, &listed) PUSH(arena, &others, place);
    return without_repeats(others);
}
