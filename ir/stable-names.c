// A name is made of the names of its parts, so each is found once and remembered.
#include "ir/stable-names.h"

enum { MOST_NAME_PARTS = (1 << 12) - 1 };

static NameId name_of(Naming *naming, NameSpelling spelling) {
    uint32_t argument_count = spelling.arguments ? spelling.arguments->count : 0;
    if (!spelling.kind || argument_count >= MOST_NAME_PARTS) return 0;
    NameId few[8];
    IndexList parts = {few, 0, COUNT_OF(few)};
    if (spelling.subject) few[parts.count++] = name_of_method(naming, spelling.subject);
    if (spelling.head) few[parts.count++] = name_of_type(naming, spelling.head);
    for (uint32_t i = 0; i < argument_count; i++) {
        NameId argument = name_of_type(naming, spelling.arguments->items[i]);
        PUSH(naming->arena, &parts, argument);
    }
    FOR_EACH (part, &parts)
        if (!part) return 0;
    StableName name = {spelling.kind, parts.count, spelling.assembly, spelling.number};
    return naming->find(naming->context, name, parts.items);
}

static bool is_answered(const IndexList *answers, uint32_t id) { return id < answers->count && answers->items[id]; }

static NameId remember(Naming *naming, IndexList *answers, uint32_t id, NameId name) {
    // Most of what is made at run time has no name, and may come in any number.
    if (!name && id >= answers->count) return 0;
    while (answers->count <= id) PUSH(naming->arena, answers, 0);
    answers->items[id] = name + 1;
    return name;
}

NameId name_of_type(Naming *naming, const Type *type) {
    if (is_answered(&naming->types, type->id)) return naming->types.items[type->id] - 1;
    while (naming->types.count <= type->id) PUSH(naming->arena, &naming->types, 0);
    return remember(naming, &naming->types, type->id, name_of(naming, naming->speller->spell_type(type)));
}

NameId name_of_method(Naming *naming, const Method *method) {
    if (is_answered(&naming->methods, method->id)) return naming->methods.items[method->id] - 1;
    return remember(naming, &naming->methods, method->id, name_of(naming, naming->speller->spell_method(method)));
}

NameId name_of_static(Naming *naming, const Field *field) {
    return name_of(naming, naming->speller->spell_static(field));
}

NameId name_from(Naming *naming, StableNameKind kind, NameId part) {
    return part ? naming->find(naming->context, (StableName){.kind = kind, .part_count = 1}, &part) : 0;
}

uint32_t hash_name(StableName name, const NameId *parts) {
    uint64_t hash = hash_combine((uint64_t)name.kind << 48 | (uint64_t)name.assembly << 32 | name.number, 0);
    for (uint32_t i = 0; i < name.part_count; i++) hash = hash_combine(hash, parts[i]);
    return (uint32_t)hash;
}
