#include "frontend/load/type-layout.h"

#include <stdlib.h>

#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/fields.h"
#include "frontend/load/loader.h"
#include "frontend/load/recovery.h"
#include "frontend/load/types.h"

enum { WORD_SIZE = 8, LARGEST_TYPE = 1 << 27, LARGEST_ELEMENT = 65535 };

typedef struct Layout {
    Frontend *frontend;
    Type *type;
    const Metadata *metadata;
    uint64_t start, end; // Of the type's own fields.
    uint32_t alignment, packing, declared_size;
    uint32_t repeats; // Of an InlineArray's field.
    bool has_references;
} Layout;

static void add_problem(Type *type, const Problem *problem) {
    if (!type_source(type)->problem && is_lasting(type->program->loader.context, problem))
        type_source(type)->problem = problem;
}

static bool is_struct(const Field *field) { return field->type->storage == STORAGE_STRUCT; }
static uint32_t size_of(const Field *field) {
    return is_struct(field) ? field->type->size : storage_size(field->type->storage);
}

static uint32_t alignment_of(const Layout *layout, const Field *field) {
    uint32_t alignment = is_struct(field) ? field->type->alignment : size_of(field);
    return layout->packing && layout->packing < alignment ? layout->packing : alignment;
}

static bool holds_references(const Field *field) {
    return field->type->storage == STORAGE_REF || (is_struct(field) && (field->type->flags & TYPE_HAS_REFERENCES));
}

static void place_at(Layout *layout, Field *field, uint64_t offset) {
    uint32_t alignment = alignment_of(layout, field);
    field->offset = (uint32_t)offset;
    if (offset + size_of(field) > layout->end) layout->end = offset + size_of(field);
    if (alignment > layout->alignment) layout->alignment = alignment;
}

static void place_next(Layout *layout, Field *field) {
    place_at(layout, field, align_up(layout->end, alignment_of(layout, field)));
}

static void place_scalars(Layout *layout, bool *is_placed, uint32_t size, bool are_references, uint32_t most) {
    FOR_EACH (field, &layout->type->fields) {
        if (!most || is_placed[field_index] || is_struct(field) || size_of(field) != size) continue;
        if (holds_references(field) != are_references) continue;
        place_next(layout, field);
        is_placed[field_index] = true;
        most--;
    }
}

// Small fields fill the gap after the base's. Then come references, other scalars from the largest, and structs.
static void place_automatically(Layout *layout) {
    layout->packing = 0;
    bool *is_placed = NEW_ARRAY(layout->frontend->arena, bool, layout->type->fields.count);
    for (uint64_t end = 0; layout->end % WORD_SIZE && end != layout->end;) {
        end = layout->end;
        for (uint32_t size = (uint32_t)(end & -end); size && end == layout->end; size /= 2)
            place_scalars(layout, is_placed, size, false, 1);
    }
    place_scalars(layout, is_placed, WORD_SIZE, true, UINT32_MAX);
    for (uint32_t size = WORD_SIZE; size; size /= 2) place_scalars(layout, is_placed, size, false, UINT32_MAX);
    bool has_scalars = layout->end > layout->start;
    FOR_EACH (field, &layout->type->fields)
        if (is_struct(field)) place_next(layout, field);
    if (has_scalars && layout->end > WORD_SIZE && layout->alignment < WORD_SIZE) layout->alignment = WORD_SIZE;
}

static void place_explicitly(Layout *layout) {
    FOR_EACH (field, &layout->type->fields) {
        Token row =
            metadata_find_one(layout->metadata, TABLE_FIELD_LAYOUT, FIELD_LAYOUT_FIELD, field_source(field)->token);
        uint64_t offset = layout->start + (row ? metadata_cell(layout->metadata, row, FIELD_LAYOUT_OFFSET) : 0);
        if (holds_references(field) && offset % WORD_SIZE) {
            add_problem(layout->type, new_problem(layout->frontend, false, "%s has a reference that is not aligned",
                                                  type_name(layout->frontend->arena, layout->type)));
        }
        place_at(layout, field, offset);
    }
    layout->type->has_overlap = true;
}

static void collect_fields(Layout *layout) {
    Type *type = layout->type;
    const Definition *definition = type_definition(type);
    FOR_EACH_ROW (token, definition->fields) {
        if (metadata_cell(layout->metadata, token, FIELD_FLAGS) & MEMBER_STATIC) continue;
        Field *field = load_field(layout->frontend, type, token);
        if (is_struct(field)) type_lay_out(field->type);
        if (has_failed(layout->frontend)) return;
        // A missing type matters here only if it is a struct, and only the field's signature can still say whether it
        // is.
        Cursor signature = cursor_at(metadata_blob(layout->metadata, token, FIELD_SIGNATURE), 1);
        if (cursor_peek(signature) == ELEMENT_GENERIC_INSTANCE) cursor_u8(&signature);
        if (is_struct(field) || cursor_peek(signature) == ELEMENT_VALUE_TYPE)
            add_problem(type, type_source(field->type)->problem);
        // If the type holds ever larger instances of itself, each further field would double the work.
        if (type_source(type)->problem && type->arguments.count && is_struct(field)) return;
        layout->has_references |= holds_references(field);
        PUSH(layout->frontend->arena, &type->fields, field);
    }
}

static void read_attributes(Layout *layout) {
    Token token = type_definition(layout->type)->token;
    Token row = metadata_find_one(layout->metadata, TABLE_CLASS_LAYOUT, CLASS_LAYOUT_PARENT, token);
    if (row) {
        layout->packing = metadata_cell(layout->metadata, row, CLASS_LAYOUT_PACKING);
        layout->declared_size = metadata_cell(layout->metadata, row, CLASS_LAYOUT_SIZE);
        if (layout->packing & (layout->packing - 1))
            metadata_report_damage(layout->metadata, "a packing is no power of two");
    }
    Cursor arguments;
    if (layout->type->kind == TYPE_VALUE && layout->type->fields.count == 1 &&
        metadata_attribute(layout->metadata, token, "InlineArrayAttribute", &arguments))
        layout->repeats = cursor_u32(&arguments);
    if (!layout->repeats) layout->repeats = 1;
}

// The alignment of a type that stands for one of the ABI's, such as __int128 or __m256. Zero for any other type.
static uint32_t special_alignment(const Type *type) {
    if (type_is_known(type, "System", "Int128") || type_is_known(type, "System", "UInt128")) return 16;
    if (type_is_known(type, "System.Runtime.Intrinsics", "Vector128`1")) return 16;
    if (type_is_known(type, "System.Runtime.Intrinsics", "Vector256`1")) return 32;
    return type_is_known(type, "System.Runtime.Intrinsics", "Vector512`1") ? 64 : 0;
}

Storage vector_storage(const Type *type) {
    if (type->storage != STORAGE_STRUCT || !program_target(type->program).has_vectors) return STORAGE_VOID;
    if (type_is_known(type, "System.Runtime.Intrinsics", "Vector128`1")) return STORAGE_V16;
    bool is_wide = type_is_known(type, "System.Runtime.Intrinsics", "Vector256`1") ||
                   type_is_known(type, "System.Numerics", "Vector`1");
    return is_wide ? STORAGE_V32 : STORAGE_VOID;
}

static void place_fields(Layout *layout) {
    Type *type = layout->type;
    bool is_automatic = false;
    if (type->attributes & TYPE_ATTRIBUTE_EXPLICIT) {
        place_explicitly(layout);
    } else if ((type->attributes & TYPE_ATTRIBUTE_SEQUENTIAL) && !layout->has_references) {
        FOR_EACH (field, &type->fields) place_next(layout, field);
    } else {
        place_automatically(layout);
        is_automatic = true;
    }
    if (layout->has_references && (is_automatic || layout->alignment < WORD_SIZE)) layout->alignment = WORD_SIZE;
    if (vector_storage(type)) layout->end = storage_size(vector_storage(type)); // Vector<T> declares only 16 bytes.
    if (special_alignment(type)) layout->alignment = special_alignment(type);
    while (is_automatic && layout->end <= WORD_SIZE && layout->alignment < layout->end) layout->alignment *= 2;
    if (!is_automatic && layout->declared_size) {
        // A declared size is kept even where it leaves the next value unaligned.
        if (layout->start + layout->declared_size > layout->end) {
            layout->end = layout->start + layout->declared_size;
            type->has_overlap = true;
        }
        if (layout->has_references) layout->end = align_up(layout->end, WORD_SIZE);
    } else if (type->kind == TYPE_VALUE) {
        layout->end = align_up(layout->end ? layout->end : 1, layout->alignment);
    }
}

static void add_references(Frontend *frontend, Type *type, const Type *held, uint32_t offset) {
    if (held->storage == STORAGE_REF) PUSH(frontend->arena, &type->reference_offsets, offset);
    if (held->storage != STORAGE_STRUCT) return;
    FOR_EACH (inner, &held->reference_offsets) PUSH(frontend->arena, &type->reference_offsets, offset + inner);
}

static int compare_offsets(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static void find_references(const Layout *layout, uint32_t stride) {
    Type *type = layout->type;
    IndexList *offsets = &type->reference_offsets;
    for (uint32_t i = 0; layout->has_references && i < layout->repeats; i++)
        FOR_EACH (field, &type->fields) add_references(layout->frontend, type, field->type, i * stride + field->offset);
    if (!offsets->count) return;
    qsort(offsets->items, offsets->count, sizeof(uint32_t), compare_offsets);
    uint32_t kept = 1;
    FOR_EACH (offset, offsets)
        if (offset != offsets->items[kept - 1]) offsets->items[kept++] = offset;
    offsets->count = kept;
    type->flags |= TYPE_HAS_REFERENCES;
}

// The first of the type's references that ends after `offset`, or UINT32_MAX.
static uint32_t reference_from(const Type *type, uint32_t offset) {
    const IndexList *offsets = &type->reference_offsets;
    uint32_t low = 0;
    for (uint32_t high = offsets->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (offsets->items[middle] + WORD_SIZE > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low < offsets->count ? offsets->items[low] : UINT32_MAX;
}

// .NET refuses to load such a type, as its collector would follow a number.
static void check_overlaid_references(Frontend *frontend, Type *type) {
    FOR_EACH (field, &type->fields) {
        if (holds_references(field) || reference_from(type, field->offset) >= field->offset + size_of(field)) continue;
        add_problem(type, new_problem(frontend, false, "the field %s of %s overlaps a reference", field->name,
                                      type_name(frontend->arena, type)));
        return;
    }
}

static bool add_parts(Frontend *frontend, Type *type, Type *held, uint32_t offset, const char *name) {
    if (held->storage != STORAGE_STRUCT) {
        // No object has a type with a stand-in, so nothing may be concluded from one.
        if (held->storage == STORAGE_REF && has_stand_in(held)) held = frontend->program->object_type;
        PUSH(frontend->arena, &type->parts, (Part){offset, held->storage, held, name});
        return true;
    }
    FOR_EACH (part, &held->parts) {
        const char *path = arena_format(frontend->arena, "%s.%s", name, part.name);
        PUSH(frontend->arena, &type->parts, (Part){offset + part.offset, part.storage, part.type, path});
    }
    return held->is_flat;
}

static void find_parts(const Layout *layout, uint32_t stride) {
    Frontend *frontend = layout->frontend;
    Type *type = layout->type;
    if (vector_storage(type)) {
        PUSH(frontend->arena, &type->parts, (Part){0, vector_storage(type), type, "lanes"});
        type->is_flat = true;
        return;
    }
    bool is_flat = true;
    for (uint32_t i = 0; is_flat && i < layout->repeats; i++) {
        FOR_EACH (field, &type->fields) {
            const char *name =
                layout->repeats > 1 ? arena_format(frontend->arena, "%s%u", field->name, i) : field->name;
            is_flat = is_flat && add_parts(frontend, type, field->type, i * stride + field->offset, name) &&
                      type->parts.count <= MOST_PARTS;
        }
    }
    _Static_assert(offsetof(Part, offset) == 0, "compare_offsets sorts parts too");
    if (type->parts.count) qsort(type->parts.items, type->parts.count, sizeof(Part), compare_offsets);
    // Where the program chose the offsets or the size, the gaps may hold data, so the parts must cover every byte.
    uint32_t end = 0;
    FOR_EACH (part, &type->parts) {
        if (type->has_overlap && part.offset != end) is_flat = false;
        end = part.offset + storage_size(part.storage);
    }
    if (type->has_overlap && end != type->size && (type->size > 1 || end)) is_flat = false;
    type->is_flat = is_flat;
    if (!is_flat) type->parts.count = 0;
}

static bool is_blittable(const Type *type) {
    FOR_EACH (field, &type->fields) {
        const Type *held = field->type;
        bool is_converted = held->storage == STORAGE_REF || held->storage == STORAGE_BYREF ||
                            held->element_code == ELEMENT_BOOLEAN || held->element_code == ELEMENT_CHAR;
        if (is_struct(field) ? !(held->flags & TYPE_IS_BLITTABLE) : is_converted) return false;
    }
    return type->attributes & (TYPE_ATTRIBUTE_SEQUENTIAL | TYPE_ATTRIBUTE_EXPLICIT);
}

static void inherit_layout(Layout *layout) {
    Type *type = layout->type;
    layout->start = layout->end = OBJECT_DATA_OFFSET;
    if (!type->base) return;
    type_lay_out(type->base);
    add_problem(type, type_source(type->base)->problem);
    layout->start = layout->end = type->base->fields_end;
    type->flags |= type->base->flags & (TYPE_HAS_FINALIZER | TYPE_HAS_CRITICAL_FINALIZER);
    FOR_EACH (offset, &type->base->reference_offsets) PUSH(layout->frontend->arena, &type->reference_offsets, offset);
}

static void lay_out_defined(Frontend *frontend, Type *type) {
    Layout layout = {.frontend = frontend, .type = type, .alignment = 1};
    layout.metadata = &type_definition(type)->assembly->metadata;
    if (type->kind == TYPE_CLASS) inherit_layout(&layout);
    collect_fields(&layout);
    read_attributes(&layout);
    if (has_failed(frontend)) return;
    place_fields(&layout);
    if (layout.end > LARGEST_TYPE || layout.end * layout.repeats > LARGEST_TYPE) {
        add_problem(type, new_problem(frontend, false, "%s is larger than %d bytes", type_name(frontend->arena, type),
                                      LARGEST_TYPE));
        return;
    }
    uint32_t stride = (uint32_t)layout.end;
    type->fields_end = stride * layout.repeats;
    find_references(&layout, stride);
    if (type->attributes & TYPE_ATTRIBUTE_EXPLICIT) check_overlaid_references(frontend, type);
    if (type->kind == TYPE_VALUE) {
        type->size = type->fields_end;
        type->alignment = layout.alignment;
        find_parts(&layout, stride);
        if (is_blittable(type)) type->flags |= TYPE_IS_BLITTABLE;
        return;
    }
    if (declares_finalizer(frontend, type)) type->flags |= TYPE_HAS_FINALIZER;
    if (type_is_known(type, "System.Runtime.ConstrainedExecution", "CriticalFinalizerObject"))
        type->flags |= TYPE_HAS_CRITICAL_FINALIZER;
    // The library views other objects as these, and reaches a string's text through its first character.
    type->has_overlap |= type == frontend->program->string_type ||
                         type_is_known(type, "System.Runtime.CompilerServices", "RawData") ||
                         type_is_known(type, "System.Runtime.CompilerServices", "RawArrayData");
}

static void lay_out_array(Frontend *frontend, Type *type) {
    Type *element = type->element;
    if (element->storage != STORAGE_REF)
        type_lay_out(element);
    else
        element->size = element->alignment = WORD_SIZE;
    add_problem(type, type_source(element)->problem);
    if (element->size > LARGEST_ELEMENT) {
        add_problem(type, new_problem(frontend, false, "%s is too large to be the element of an array",
                                      type_name(frontend->arena, element)));
    }
    if (element->storage == STORAGE_REF || (element->flags & TYPE_HAS_REFERENCES)) type->flags |= TYPE_HAS_REFERENCES;
    type->instance_size = VECTOR_DATA_OFFSET;
    // An array's lengths and lower bounds are given as fields, so that the passes know that a store to an element
    // leaves them alone.
    for (uint32_t i = 0; type->kind == TYPE_ARRAY && i < type->rank * 2U; i++) {
        Field bound = {.name = arena_format(frontend->arena, i < type->rank ? "length%u" : "first%u", i % type->rank),
                       .owner = type,
                       .type = primitive_type(frontend, ELEMENT_I4),
                       .offset = type->instance_size,
                       .is_read_only = true};
        PUSH(frontend->arena, &type->fields, arena_copy(frontend->arena, &bound, sizeof bound));
        type->instance_size += 4;
    }
}

static void forget_layout(void *subject) {
    Type *type = subject;
    type->has_layout = type->has_overlap = type->is_flat = false;
    type->flags &= ~(TYPE_HAS_REFERENCES | TYPE_HAS_FINALIZER | TYPE_HAS_CRITICAL_FINALIZER | TYPE_IS_BLITTABLE);
    type->fields.count = type->reference_offsets.count = type->parts.count = 0;
}

void lay_out(void *context, Type *type) {
    Frontend *frontend = context;
    TypeSource *source = type_source(type);
    const Assembly *assembly = source->definition ? source->definition->assembly : frontend->input;
    if (source->is_laying_out) metadata_report_damage(&assembly->metadata, "a value type holds itself");
    type->size = type->alignment = storage_size(type->storage) ? storage_size(type->storage) : 1;
    type->fields_end = type->kind == TYPE_VALUE ? type->size : OBJECT_DATA_OFFSET;
    if (!enter_nested(frontend, assembly)) return;
    source->is_laying_out = true;
    type_load_hierarchy(type);
    bool has_fields = type->kind == TYPE_CLASS || type->storage == STORAGE_STRUCT;
    if (type_is_array(type)) {
        lay_out_array(frontend, type);
    } else {
        if (has_fields && !source->problem && !(type->flags & TYPE_IS_OPEN)) lay_out_defined(frontend, type);
        uint32_t end = type->fields_end + (type->kind == TYPE_VALUE ? OBJECT_DATA_OFFSET : 0);
        type->instance_size = end < SMALLEST_OBJECT_SIZE ? SMALLEST_OBJECT_SIZE : (uint32_t)align_up(end, WORD_SIZE);
        if (type == frontend->program->string_type) type->instance_size = STRING_DATA_OFFSET + 2;
    }
    source->is_laying_out = false;
    type->has_layout = true;
    undo_if_failed(frontend, forget_layout, type);
    leave_nested(frontend);
}

uint32_t size_of_type(Type *type) {
    if (type->storage != STORAGE_STRUCT && type->storage != STORAGE_VOID) return storage_size(type->storage);
    type_lay_out(type);
    return type->size;
}
