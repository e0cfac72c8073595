// What a closed program finds by comparing with all that it has, an open one asks for: code, by a type and an address.
#include "frontend/import/delegates.h"
#include "frontend/import/dynamic-casts.h"
#include "frontend/load/methods.h"
#include "late/early-names.h"
#include "late/link.h"
#include "late/pair-table.h"

// corlib-stubs/Late/Late.cs says what each gives.
const void *pencil_late_instance(const TypeDescriptor *argument, const void *pattern);
const void *pencil_late_delegate_maker(const TypeDescriptor *type, const void *code);
const void *pencil_late_dynamic_implementation(const TypeDescriptor *implementation, const void *target);

// Gives null if there is no such method.
typedef Method *Finder(Frontend *frontend, Type *type, Method *addressed);

typedef struct Lookup {
    Finder *find;
    PairTable **answers;
    const TypeDescriptor *type;
    const void *address;
} Lookup;

static const char no_answer;

static uint64_t key_of(const Lookup *lookup) { return pair_key(lookup->type, (uint32_t)(uintptr_t)lookup->address); }

static uintptr_t answer(Late *late, const void *request) {
    const Lookup *lookup = request;
    Type *type = type_of_descriptor(late, lookup->type);
    Method *addressed = method_at_address(late, lookup->address);
    // The address of what is not known may come to be that of something else.
    if (!addressed || late_has_failed(late)) return 0;
    Method *method = lookup->find(late->frontend, type, addressed);
    const void *entry = method && !late_has_failed(late) ? entry_of_method(late, method) : NULL;
    if (!late_has_failed(late) && !pair_table_find(lookup->answers, key_of(lookup)))
        pair_table_add(late->arena, lookup->answers, key_of(lookup), entry ? entry : &no_answer);
    return (uintptr_t)entry;
}

static const void *look_up(Lookup lookup) {
    intptr_t distance = (intptr_t)((uintptr_t)lookup.address - (uintptr_t)&pencil_image);
    if (distance != (int32_t)distance) return NULL;
    const void *known = pair_table_find(lookup.answers, key_of(&lookup));
    if (!known) return (const void *)late_request(answer, &lookup);
    return known == &no_answer ? NULL : known;
}

static Method *find_instance(Frontend *frontend, Type *argument, Method *pattern) {
    return instantiate_method(frontend, method_definition(pattern), pattern->owner, &(TypeList){&argument, 1, 1});
}

const void *pencil_late_instance(const TypeDescriptor *argument, const void *pattern) {
    static PairTable *answers = EMPTY_PAIR_TABLE;
    return look_up((Lookup){find_instance, &answers, argument, pattern});
}

const void *pencil_late_delegate_maker(const TypeDescriptor *type, const void *code) {
    static PairTable *answers = EMPTY_PAIR_TABLE;
    return look_up((Lookup){delegate_maker, &answers, type, code});
}

static Method *find_dynamic(Frontend *frontend, Type *implementation, Method *target) {
    Method *subject = method_source(target)->subject;
    return dynamic_implementation(frontend, implementation, subject ? subject : target);
}

const void *pencil_late_dynamic_implementation(const TypeDescriptor *implementation, const void *target) {
    static PairTable *answers = EMPTY_PAIR_TABLE;
    return look_up((Lookup){find_dynamic, &answers, implementation, target});
}
