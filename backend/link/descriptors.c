// A descriptor is followed by its method table. Its names, its set of subtypes and a long map of its references are
// pieces of their own.
#include "backend/link/descriptors.h"

#include <string.h>

enum { WORD_SIZE = 8, LONGEST_SHORT_MAP = 64 * WORD_SIZE };

// Where the references of an instance or an element are: at `start` plus each offset.
typedef struct References {
    const uint32_t *offsets;
    uint32_t count, start;
} References;

static References references_of(const Type *type) {
    static const uint32_t only_itself = 0;
    if (!type_is_array(type)) {
        uint32_t start = type->kind == TYPE_VALUE ? OBJECT_DATA_OFFSET : 0;
        return (References){type->reference_offsets.items, type->reference_offsets.count, start};
    }
    const Type *element = type->element;
    if (element->storage == STORAGE_REF) return (References){&only_itself, 1, 0};
    return (References){element->reference_offsets.items, element->reference_offsets.count, 0};
}

static void describe_references(Linker *linker, const Type *type, TypeDescriptor *descriptor, Piece *piece) {
    References references = references_of(type);
    if (!references.count) return;
    descriptor->flags |= TYPE_HAS_REFERENCES;
    if (references.start + references.offsets[references.count - 1] < LONGEST_SHORT_MAP) {
        for (uint32_t i = 0; i < references.count; i++)
            descriptor->references |= (uint64_t)1 << (references.start + references.offsets[i]) / WORD_SIZE;
        return;
    }
    size_t size = sizeof(ReferenceMap) + references.count * sizeof(uint32_t);
    ReferenceMap *map = arena_allocate(linker->arena, size);
    map->count = references.count;
    for (uint32_t i = 0; i < references.count; i++) map->offsets[i] = references.start + references.offsets[i];
    descriptor->flags |= TYPE_HAS_LONG_MAP;
    piece_set_relative(linker->arena, piece, offsetof(TypeDescriptor, references),
                       shared_constant(linker, map, size, _Alignof(ReferenceMap)));
}

static uint32_t variable_size(const Type *type) {
    return type->storage == STORAGE_STRUCT ? type->size : storage_size(type->storage);
}

static void describe_sizes(const Type *type, TypeDescriptor *descriptor) {
    if (type_is_array(type)) {
        uint32_t bounds_size = type->kind == TYPE_ARRAY ? type->rank * 2 * (uint32_t)sizeof(int32_t) : 0;
        descriptor->base_size = VECTOR_DATA_OFFSET + bounds_size;
        descriptor->element_size = variable_size(type->element);
    } else if (type == type->program->string_type) {
        descriptor->base_size = STRING_DATA_OFFSET + sizeof(uint16_t);
        descriptor->element_size = sizeof(uint16_t);
    } else {
        descriptor->base_size = type->instance_size;
        descriptor->element_size = type->kind == TYPE_VALUE ? variable_size(type) : 0;
    }
}

static Piece *enum_members_of(Linker *linker, const Type *type) {
    if (!(type->flags & TYPE_IS_ENUM)) return NULL;
    size_t size = sizeof(EnumMembers) + type->enum_members.count * sizeof(uint64_t);
    EnumMembers *members = arena_allocate(linker->arena, size);
    members->count = type->enum_members.count;
    Buffer names = {.arena = linker->arena};
    FOR_EACH (member, &type->enum_members) {
        members->values[member_index] = member.value;
        buffer_append(&names, member.name, strlen(member.name) + 1);
    }
    Piece *piece = piece_new(linker->arena, REGION_CONSTANTS, members, size, _Alignof(EnumMembers));
    if (names.size)
        piece_set_relative(linker->arena, piece, offsetof(EnumMembers, names),
                           shared_constant(linker, names.bytes, names.size, 1));
    return piece;
}

static Piece *details_of(Linker *linker, const Type *type) {
    if (type_is_array(type) || type->kind == TYPE_POINTER || type->kind == TYPE_BYREF || !type->name) return NULL;
    Arena *arena = linker->arena;
    size_t size = sizeof(TypeDetails) + type->arguments.count * sizeof(Relative);
    TypeDetails *details = arena_allocate(arena, size);
    details->attributes = type->attributes;
    Piece *piece = piece_new(arena, REGION_CONSTANTS, details, size, _Alignof(TypeDetails));
    piece_set_relative(arena, piece, offsetof(TypeDetails, name), shared_text(linker, type->name));
    if (type->name_space && *type->name_space && !type->enclosing)
        piece_set_relative(arena, piece, offsetof(TypeDetails, name_space), shared_text(linker, type->name_space));
    piece_set_relative(arena, piece, offsetof(TypeDetails, assembly), shared_text(linker, type->assembly));
    piece_set_relative(arena, piece, offsetof(TypeDetails, enclosing), piece_of_type(linker, type->enclosing));
    piece_set_relative(arena, piece, offsetof(TypeDetails, definition), piece_of_type(linker, type->definition));
    piece_set_relative(arena, piece, offsetof(TypeDetails, members), enum_members_of(linker, type));
    FOR_EACH (argument, &type->arguments)
        piece_set_relative(arena, piece, offsetof(TypeDetails, arguments) + argument_index * sizeof(Relative),
                           piece_of_type(linker, argument));
    return piece;
}

TypeDescriptor *describe_type(Linker *linker, Piece *piece, const Type *type, TypeRange range, uint32_t slot_count) {
    Arena *arena = linker->arena;
    piece->size = (uint32_t)(sizeof(TypeDescriptor) + slot_count * sizeof(uint64_t));
    TypeDescriptor *descriptor = arena_allocate(arena, piece->size);
    piece->bytes = (const uint8_t *)descriptor;
    *descriptor = (TypeDescriptor){
        .number = range.number,
        .last_subtype = range.last_subtype,
        .flags = descriptor_flags(type),
        .kind = (uint8_t)type->kind,
        .element_code = type->element_code,
        .rank = type->rank,
        .argument_count = (uint8_t)type->arguments.count,
    };
    describe_sizes(type, descriptor);
    describe_references(linker, type, descriptor, piece);
    piece_refer(arena, piece, REFERENCE_POINTER, offsetof(TypeDescriptor, header),
                (Place){piece_of_type(linker, linker->program->runtime_type), 0});
    piece_set_relative(arena, piece, offsetof(TypeDescriptor, base), piece_of_type(linker, type->base));
    piece_set_relative(arena, piece, offsetof(TypeDescriptor, element), piece_of_type(linker, type->element));
    piece_set_relative(arena, piece, offsetof(TypeDescriptor, details), details_of(linker, type));
    // An open program finds the methods of any type when they are called.
    if (linker->program->is_open && type->has_layout && type_can_have_objects(type))
        descriptor->flags |= TYPE_IS_CONSTRUCTED;
    return descriptor;
}

// A set spans the numbers of all its members, so all the sets together grow as the square of the program. The late
// compiler answers for those that are left out.
static void link_subtypes(Linker *linker, const Numbering *numbering, Type *type, TypeDescriptor *descriptor) {
    enum { FEW_TYPES = 4096 };
    if (linker->program->is_open && numbering->types.count > FEW_TYPES && (type->definition || type_is_array(type)) &&
        !bitset_has(linker->kept->tested_types, type->id)) {
        descriptor->flags |= TYPE_IS_UNLISTED;
        return;
    }
    Buffer set = subtype_set(linker->arena, numbering, type);
    piece_set_relative(linker->arena, piece_of_type(linker, type), offsetof(TypeDescriptor, subtypes),
                       shared_constant(linker, set.bytes, set.size, _Alignof(TypeSet)));
}

static void link_descriptor(Linker *linker, const Numbering *numbering, Type *type) {
    const MethodList *table = &linker->method_tables[type->id];
    Piece *piece = piece_of_type(linker, type);
    TypeDescriptor *descriptor = describe_type(linker, piece, type, numbering->ranges[type->id], table->count);
    if (type_has_subtype_set(type)) link_subtypes(linker, numbering, type, descriptor);
    bool is_found_late = linker->program->is_open && !type->use->is_constructed;
    FOR_EACH (method, table) {
        if (!method && !is_found_late) continue;
        piece_refer(linker->arena, piece, REFERENCE_POINTER, sizeof(TypeDescriptor) + method_index * sizeof(uint64_t),
                    method ? place_of_method(linker, method) : place_of_symbol(linker, LATE_DISPATCH_SYMBOL));
    }
}

void link_descriptors(Linker *linker, const Numbering *numbering) {
    FOR_EACH (type, &numbering->types) link_descriptor(linker, numbering, type);
}
