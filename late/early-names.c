#include "late/early-names.h"

#include <string.h>

#include "frontend/load/definitions.h"
#include "frontend/load/loader.h"
#include "frontend/load/methods.h"
#include "frontend/load/spelling.h"
#include "frontend/load/types.h"
#include "frontend/read/assembly.h"
#include "frontend/read/cargo.h"
#include "ir/stable-names.h"
#include "late/processor.h"
#include "runtime/exceptions/frames.h"
#include "runtime/object.h"

typedef struct LateNames {
    Naming naming;
    Map types; // By name.
} LateNames;

static const IndexEntry *entry_at(NameId id) {
    return id ? (const IndexEntry *)((const uint8_t *)relative_target(&late_index()->entries) + id) : NULL;
}

static NameId find_name(void *context, StableName name, const NameId *parts) {
    (void)context;
    const NameId *buckets = relative_target(&late_index()->buckets);
    for (uint32_t place = hash_name(name, parts);; place++) {
        NameId id = buckets[place & (late_index()->bucket_count - 1)];
        const IndexEntry *entry = entry_at(id);
        if (!id || (!memcmp(&entry->name, &name, sizeof name) &&
                    !memcmp(entry->parts, parts, name.part_count * sizeof *parts)))
            return id;
    }
}

void open_early_names(Late *late) {
    late->names = NEW(late->arena, LateNames);
    late->names->naming = (Naming){.arena = late->arena, .speller = &metadata_speller, .find = find_name};
}

static const void *place_of(NameId id) { return id ? relative_target(&entry_at(id)->value) : NULL; }

const TypeDescriptor *early_descriptor(Late *late, const Type *type) {
    return place_of(name_of_type(&late->names->naming, type));
}

const void *early_entry(Late *late, const Method *method) {
    return place_of(name_of_method(&late->names->naming, method));
}

const IndexEntry *early_static(Late *late, const Field *field) {
    return entry_at(name_of_static(&late->names->naming, field));
}

const IndexEntry *early_initializer(Late *late, const Type *type) {
    Naming *naming = &late->names->naming;
    return entry_at(name_from(naming, NAME_INITIALIZER, name_of_type(naming, type)));
}

const IndexEntry *early_selector(Late *late, const Method *method) {
    Naming *naming = &late->names->naming;
    return entry_at(name_from(naming, NAME_SELECTOR, name_of_method(naming, method)));
}

const void *early_symbol(const char *name) {
    const EarlySymbol *symbols = relative_target(&late_index()->symbols);
    for (uint32_t low = 0, high = late_index()->symbol_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        int order = strcmp(relative_target(&symbols[middle].name), name);
        if (!order) return relative_target(&symbols[middle].address);
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

// With its mark. Zero if there is none.
static uintptr_t find_literal(const void *utf16, uint32_t length) {
    const Relative *literals = relative_target(&late_index()->literals);
    for (uint32_t low = 0, high = late_index()->literal_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        uintptr_t marked = (uintptr_t)relative_target(&literals[middle]);
        const Object *literal = (const Object *)(marked & ~(uintptr_t)INTERNED_MARK);
        int order = literal->length != length
                        ? (literal->length < length ? -1 : 1)
                        : memcmp((const uint8_t *)literal + STRING_DATA_OFFSET, utf16, length * sizeof(uint16_t));
        if (!order) return marked;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

const void *early_literal(const void *utf16, uint32_t length) {
    return (const void *)(find_literal(utf16, length) & ~(uintptr_t)INTERNED_MARK);
}

bool is_interned_early(const void *utf16, uint32_t length) { return find_literal(utf16, length) & INTERNED_MARK; }

bool is_early_code(const void *address) {
    return address >= relative_target(&pencil_image.code_start) && address < relative_target(&pencil_image.code_end);
}

bool is_early_jump(const void *entry) { return !function_at((uintptr_t)entry); }

static Type *type_of_name(Late *late, NameId id);

static TypeList types_of_parts(Late *late, const IndexEntry *entry) {
    TypeList types = {0};
    for (uint32_t i = 0; i < entry->name.part_count; i++) {
        Type *type = type_of_name(late, entry->parts[i]);
        PUSH(&late->scratch, &types, type);
    }
    return types;
}

static Type *make_holder(Frontend *frontend, Type *element, uint32_t number) {
    switch ((uint8_t)number) {
    case ELEMENT_VECTOR: return vector_type(frontend, element);
    case ELEMENT_POINTER: return pointer_type(frontend, element);
    case ELEMENT_BYREF: return byref_type(frontend, element);
    default: return array_type(frontend, element, number >> 8);
    }
}

static Type *make_type(Late *late, const IndexEntry *entry) {
    Frontend *frontend = late->frontend;
    StableName name = entry->name;
    TypeList parts = types_of_parts(late, entry);
    if (has_failed(frontend)) return frontend->loader->broken_type;
    switch (name.kind) {
    case NAME_DEFINITION: return load_definition(carried_assembly(frontend, name.assembly), name.number)->type;
    case NAME_PARAMETER: return parts.items[0]->arguments.items[name.number];
    case NAME_PLACEHOLDER: return placeholder_type(frontend, name.number / 2, name.number % 2);
    case NAME_INSTANCE: return instantiate_type(frontend, type_definition(parts.items[0]), parts.items + 1);
    case NAME_HOLDER: return make_holder(frontend, parts.items[0], name.number);
    default: return function_pointer_type(frontend, (uint8_t)name.number, &parts);
    }
}

static Type *type_of_name(Late *late, NameId id) {
    Type *type = id ? map_get(&late->names->types, id) : late->frontend->loader->broken_type;
    if (type) return type;
    type = make_type(late, entry_at(id));
    if (!has_failed(late->frontend)) map_put(late->arena, &late->names->types, id, type);
    return type;
}

Type *type_of_early_descriptor(Late *late, const TypeDescriptor *descriptor) {
    const EarlyType *types = relative_target(&late_index()->types);
    return type_of_name(late, types[descriptor->number].name);
}

Method *method_of_name(Late *late, NameId name) {
    const IndexEntry *entry = entry_at(name);
    if (!entry) return NULL;
    if (entry->name.kind == NAME_THUNK) return method_of_name(late, entry->parts[0]);
    TypeList parts = types_of_parts(late, entry);
    Assembly *assembly = carried_assembly(late->frontend, entry->name.assembly);
    Definition *owner = load_definition(assembly, metadata_owner(&assembly->metadata, entry->name.number));
    TypeList arguments = {parts.items + 1, parts.count - 1, parts.count - 1};
    return instantiate_method(late->frontend, load_method_definition(owner, entry->name.number), parts.items[0],
                              &arguments);
}

LateCell *cell_of_entry(const uint8_t *entry) {
    const SlotJump *jump = &late_abi->cell_jump;
    size_t end = jump->distance_offset + sizeof(int32_t);
    if (memcmp(entry, jump->bytes, jump->distance_offset) != 0 ||
        memcmp(entry + end, jump->bytes + end, jump->size - end) != 0)
        return NULL;
    int32_t distance;
    memcpy(&distance, entry + jump->distance_offset, sizeof distance);
    return (LateCell *)(entry + jump->distance_offset + distance - jump->addend);
}

Method *early_method_at(Late *late, const void *address) {
    if (!is_early_code(address)) return NULL;
    const FunctionEntry *function = function_at((uintptr_t)address);
    if (function) {
        const NameId *names = relative_target(&late_index()->functions);
        return method_of_name(late, names[function - (const FunctionEntry *)relative_target(&pencil_image.functions)]);
    }
    // The stubs for shared libraries look the same, but their cells hold an address.
    const LateCell *cell = cell_of_entry(address);
    return cell && cell->method <= UINT32_MAX ? method_of_name(late, (NameId)cell->method - 1) : NULL;
}
