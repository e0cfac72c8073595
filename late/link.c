// The linker's own functions make the pieces. This file is their Neighbours, and remembers where each thing went.
#include "late/link.h"

#include <string.h>

#include "backend/link/descriptors.h"
#include "backend/link/selector-slots.h"
#include "backend/link/trace-tables.h"
#include "frontend/load/unfinished.h"
#include "late/early-names.h"
#include "late/place.h"
#include "late/processor.h"

typedef struct LinkedMethod {
    const void *entry, *code; // Null until they are needed.
    LateCell *cell;           // If the entry is a jump.
} LinkedMethod;

// An entry of one of the linker's maps.
typedef struct Placed {
    Map *map;
    uint32_t id;
} Placed;

typedef struct LateLinker {
    Neighbours neighbours;
    Map descriptors, methods, data; // By id.
    Map entries;                    // Methods, by the address of a jump.
    Map outlines; // The descriptors of unfinished types, by id. A nested type may be created first, and names one.
    BytesMap constants;
    MethodList urgent;
    VECTOR(Placed) unsettled; // Descriptors and data that may point to one which is still being written.
} LateLinker;

// Gives the mark for `settle`.
static uint32_t record(Late *late, Map *map, uint32_t id, const void *address) {
    map_put(late->arena, map, id, (void *)address);
    PUSH(late->arena, &late->linker->unsettled, (Placed){map, id});
    return late->linker->unsettled.count - 1;
}

// Descriptors and data point to one another, so those that are written together are kept or dropped together.
static void settle(Late *late, uint32_t mark) {
    if (mark) return;
    FOR_EACH (placed, &late->linker->unsettled)
        if (late_has_failed(late)) map_put(late->arena, placed.map, placed.id, NULL);
    late->linker->unsettled.count = 0;
}

static Linker new_linker(Late *late) {
    return (Linker){
        .arena = &late->scratch, .abi = late_abi, .program = &late->program, .neighbours = &late->linker->neighbours};
}

// A late descriptor has its Type in the word before it.
Type *type_of_descriptor(Late *late, const TypeDescriptor *descriptor) {
    if (descriptor->flags & TYPE_IS_MADE_AT_RUN_TIME) return ((Type *const *)descriptor)[-1];
    return type_of_early_descriptor(late, descriptor);
}

// An object of a late class passes the tests for its early bases by having the number of the nearest.
TypeRange range_of_type(Late *late, Type *type) {
    const TypeDescriptor *early = early_descriptor(late, type);
    if (early) return (TypeRange){early->number, early->last_subtype};
    type_load_hierarchy(type);
    for (const Type *base = type->base; base && !early; base = base->base) early = early_descriptor(late, base);
    return (TypeRange){early && early->number ? early->number : pencil_image.type_count, 0};
}

static uint32_t early_slot_count(void *late, const Type *type) {
    const TypeDescriptor *early = early_descriptor(late, type);
    const EarlyType *types = relative_target(&late_index()->types);
    return early ? types[early->number].slot_count : 0;
}

static void load_for_descriptor(Type *type) {
    type_load_hierarchy(type);
    if (!(type->flags & TYPE_IS_OPEN)) type_lay_out(type);
}

static TypeDescriptor *allocate_descriptor(Type *type, uint32_t slot_count) {
    Type **start = late_allocate(sizeof(Type *) + sizeof(TypeDescriptor) + slot_count * sizeof(void *), 1);
    *start = type;
    TypeDescriptor *descriptor = (TypeDescriptor *)(start + 1);
    for (uint32_t i = 0; i < slot_count; i++) descriptor->methods[i] = pencil_late_dispatch;
    return descriptor;
}

static void write_descriptor(Late *late, Type *type, TypeDescriptor *descriptor) {
    Linker linker = new_linker(late);
    Piece *piece = piece_at(&late->scratch, descriptor);
    TypeDescriptor *bytes = describe_type(&linker, piece, type, range_of_type(late, type), 0);
    bytes->flags |= TYPE_IS_MADE_AT_RUN_TIME;
    if (type_source(type)->problem) bytes->flags &= ~TYPE_IS_CONSTRUCTED;
    place_data(late, piece, &late->linker->constants);
}

// A class that only signatures named was not laid out ahead of time. Its table of methods has room all the same.
static void complete_early_descriptor(Late *late, Type *type, TypeDescriptor *early) {
    load_for_descriptor(type);
    if (type_source(type)->problem || late_has_failed(late)) return;
    TypeDescriptor *whole = allocate_descriptor(type, 0);
    write_descriptor(late, type, whole);
    if (late_has_failed(late)) return;
    early->base_size = whole->base_size;
    early->element_size = whole->element_size;
    early->references = whole->references;
    if (whole->flags & TYPE_HAS_LONG_MAP)
        early->references = (uint32_t)(whole->references + (uintptr_t)whole - (uintptr_t)early);
    uint32_t flags = (whole->flags & ~TYPE_IS_MADE_AT_RUN_TIME) | (early->flags & TYPE_IS_UNLISTED);
    __atomic_store_n(&early->flags, flags, __ATOMIC_RELEASE);
}

static void fill_outline(Late *late, Type *type, TypeDescriptor *descriptor) {
    Map *outlines = &late->linker->outlines;
    if (type_source(type)->problem || !map_get(outlines, type->id)) return;
    map_put(late->arena, outlines, type->id, NULL);
    load_for_descriptor(type);
    if (!late_has_failed(late)) write_descriptor(late, type, descriptor);
    if (late_has_failed(late)) map_put(late->arena, outlines, type->id, descriptor);
}

const TypeDescriptor *descriptor_of_type(Late *late, Type *type) {
    TypeDescriptor *descriptor = map_get(&late->linker->descriptors, type->id);
    if (descriptor) fill_outline(late, type, descriptor);
    if (descriptor) return descriptor;
    TypeDescriptor *early = (TypeDescriptor *)early_descriptor(late, type);
    if (early) {
        uint32_t mark = record(late, &late->linker->descriptors, type->id, early);
        if (!(early->flags & TYPE_IS_CONSTRUCTED) && type_can_have_objects(type))
            complete_early_descriptor(late, type, early);
        settle(late, mark);
        return early;
    }
    load_for_descriptor(type);
    if (late_has_failed(late)) return early_descriptor(late, late->program.object_type);
    uint32_t most_slots = late_index()->most_slots;
    bool is_outline = is_awaiting(late->frontend, type_source(type)->problem);
    descriptor = allocate_descriptor(type, is_outline ? most_slots
                                                      : count_needed_slots(type, most_slots, early_slot_count, late));
    if (is_outline) map_put(late->arena, &late->linker->outlines, type->id, descriptor);
    // It is recorded first, because its base may have it as a type argument.
    uint32_t mark = record(late, &late->linker->descriptors, type->id, descriptor);
    write_descriptor(late, type, descriptor);
    settle(late, mark);
    return descriptor;
}

static void set_address(Late *late, const Data *data, const void *address) {
    if (address) map_put(late->arena, &late->linker->data, data->id, (void *)address);
}

void place_late_static(void *context, Field *field) {
    Late *late = context;
    const IndexEntry *early = early_static(late, field);
    if (!field->is_thread_static) {
        if (early) set_address(late, field->data, relative_target(&early->value));
        return;
    }
    const Type *type = field->type;
    uint32_t size = type->storage == STORAGE_STRUCT ? type->size : storage_size(type->storage);
    uint32_t alignment =
        type->storage == STORAGE_STRUCT && type->alignment > sizeof(void *) ? type->alignment : sizeof(void *);
    field->offset = early ? (uint32_t)early->value : late_allocate_thread_static(size, alignment);
}

void update_initialization(Late *late, Type *type) {
    TypeStartup *startup = type->startup;
    if (startup->initialization == INITIALIZATION_UNDECIDED) {
        const IndexEntry *early = early_initializer(late, type);
        if (early && !early->value)
            startup->initialization = INITIALIZATION_DONE;
        else
            set_address(late, program_add_initializer(&late->program, type),
                        early ? relative_target(&early->value) : NULL);
    }
    if (startup->initialization == INITIALIZATION_DONE) return;
    const ClassInitializer *initializer = map_get(&late->linker->data, startup->initializer->id);
    if (initializer && !__atomic_load_n(&initializer->pending, __ATOMIC_ACQUIRE))
        startup->initialization = INITIALIZATION_DONE;
}

void *address_of_data(Late *late, Data *data) {
    void *address = map_get(&late->linker->data, data->id);
    if (!address && !data->name)
        address = (void *)early_literal(data->bytes + STRING_DATA_OFFSET, (data->size - STRING_DATA_OFFSET) / 2 - 1);
    if (address) return address;
    address = (data->is_root ? late_allocate_roots : late_allocate)(data->size, data->alignment);
    uint32_t mark = record(late, &late->linker->data, data->id, address);
    Linker linker = new_linker(late);
    Piece *piece = link_lone_data(&linker, data);
    piece->address = address;
    place_data(late, piece, &late->linker->constants);
    settle(late, mark);
    return address;
}

static const void *address_of_symbol(Late *late, const char *name) {
    const void *address = early_symbol(name);
    if (address) return address;
    late_fail(late, FAILS_AS_NOT_SUPPORTED, NULL, arena_format(&late->scratch, "pencil's runtime has no %s.", name));
    return pencil_late_call;
}

static LinkedMethod *linked_method(Late *late, const Method *method) {
    LinkedMethod *linked = map_get(&late->linker->methods, method->id);
    if (linked) return linked;
    linked = NEW(late->arena, LinkedMethod);
    linked->entry = method->native_symbol ? address_of_symbol(late, method->native_symbol) : early_entry(late, method);
    if (linked->entry && (method->native_symbol || !is_early_jump(linked->entry))) linked->code = linked->entry;
    if (linked->entry && !linked->code) linked->cell = cell_of_entry(linked->entry);
    if (!late_has_failed(late) || !method->native_symbol)
        map_put(late->arena, &late->linker->methods, method->id, linked);
    return linked;
}

const void *entry_of_method(Late *late, Method *method) {
    LinkedMethod *linked = linked_method(late, method);
    if (linked->entry) return linked->entry;
    linked->cell = late_allocate(sizeof(LateCell), _Alignof(LateCell));
    *linked->cell = (LateCell){.target = pencil_late_call, .method = (uintptr_t)method};
    const SlotJump *jump = &late_abi->cell_jump;
    Piece *piece = piece_new(&late->scratch, REGION_RUNTIME_CODE, jump->bytes, jump->size, 1);
    piece_refer(&late->scratch, piece, REFERENCE_RELATIVE, jump->distance_offset,
                (Place){piece_at(&late->scratch, linked->cell), jump->addend});
    linked->entry = piece->address = late_allocate_stub(jump->size);
    place_data(late, piece, &late->linker->constants);
    map_put(late->arena, &late->linker->entries, (uintptr_t)linked->entry, method);
    // Native code has no thread for a request.
    if (method_source(method)->kind == METHOD_CALLBACK) PUSH(late->arena, &late->linker->urgent, method);
    return linked->entry;
}

Method *next_urgent_method(Late *late) { return late->linker->urgent.count ? POP(&late->linker->urgent) : NULL; }

const void *code_of_method(Late *late, Method *method) { return linked_method(late, method)->code; }

LateCell *cell_of_method(Late *late, Method *method) {
    entry_of_method(late, method);
    return linked_method(late, method)->cell;
}

void publish_code(Late *late, Method *method, const void *code) {
    LinkedMethod *linked = linked_method(late, method);
    linked->code = code;
    if (!linked->entry) linked->entry = code;
    if (linked->cell) __atomic_store_n(&linked->cell->target, code, __ATOMIC_RELEASE);
}

void rebind_method(Late *late, Method *method, const void *code) {
    *linked_method(late, method) = (LinkedMethod){.entry = code, .code = code};
}

Method *method_at_address(Late *late, const void *address) {
    const LateFunction *function = (const LateFunction *)late_function_at((uintptr_t)address);
    Method *method = function ? function->method : map_get(&late->linker->entries, (uintptr_t)address);
    return method ? method : early_method_at(late, address);
}

LateFunction *link_function(Late *late, Method *method, const Code *code, const SourceMap *map) {
    Linker linker = new_linker(late);
    Piece *piece = piece_new(&late->scratch, REGION_METHODS, NULL, 0, 1);
    link_code(&linker, piece, method, code);
    piece->source = map;
    link_sites(&linker, piece, code);
    Piece *table = function_table(&linker, &(PieceList){&piece, 1, 1});
    return late_has_failed(late) ? NULL : place_function(&late->scratch, table, piece, method);
}

static Piece *piece_for_method(void *context, const Method *method, bool is_call) {
    Late *late = context;
    const void *code = is_call ? code_of_method(late, (Method *)method) : NULL;
    return piece_at(&late->scratch, code ? code : entry_of_method(late, (Method *)method));
}

static Piece *piece_for_type(void *late, const Type *type) {
    return piece_at(&((Late *)late)->scratch, descriptor_of_type(late, (Type *)type));
}

static Piece *piece_for_data(void *late, const Data *data) {
    return piece_at(&((Late *)late)->scratch, address_of_data(late, (Data *)data));
}

static Piece *piece_for_symbol(void *late, const char *name) {
    return piece_at(&((Late *)late)->scratch, address_of_symbol(late, name));
}

void open_late_linker(Late *late) {
    late->linker = NEW(late->arena, LateLinker);
    late->linker->neighbours = (Neighbours){late, piece_for_method, piece_for_type, piece_for_data, piece_for_symbol};
}
