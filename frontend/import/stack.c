#include "frontend/import/stack.h"

#include "frontend/import/disguises.h"
#include "frontend/import/thread-use.h"
#include "frontend/load/definitions.h"
#include "frontend/load/type-layout.h"

bool is_spread(Type *type) {
    if (type->storage != STORAGE_STRUCT) return true;
    type_lay_out(type);
    return type->is_flat && type->parts.count <= MOST_SPREAD_PARTS;
}

uint32_t part_count(const Type *type) {
    return type->storage == STORAGE_STRUCT ? type->parts.count : type->storage != STORAGE_VOID;
}

Part part_of(Type *type, uint32_t index) {
    return type->storage == STORAGE_STRUCT ? type->parts.items[index] : (Part){.storage = type->storage, .type = type};
}

Value scalar_value(Location *location) {
    return (Value){.storage = location->storage, .type = location->type, .parts = {location}};
}

Value empty_value(Type *type) {
    Storage storage = storage_widened(type->storage);
    return (Value){.storage = storage,
                   .narrow = storage == type->storage ? STORAGE_VOID : type->storage,
                   .type = storage == STORAGE_STRUCT || storage == STORAGE_REF ? type : NULL};
}

Value new_holder(Builder *builder, Type *type) {
    Value value = empty_value(type);
    if (!is_spread(type)) {
        value.memory = new_slot_access(builder->function, new_slot_for(builder, type), 0, STORAGE_STRUCT, type);
        return value;
    }
    for (uint32_t i = 0; i < part_count(type); i++)
        value.parts[i] = temporary(builder, part_of(type, i).storage, part_of(type, i).type);
    return value;
}

static Location *zero_scalar(Builder *builder, Storage storage) {
    return storage_is_float(storage) ? new_float(builder->function, storage, 0) : integer(builder, storage, 0);
}

Value zero_value(Builder *builder, Type *type) {
    if (!is_spread(type)) {
        Value value = new_holder(builder, type);
        clear(builder, *value.memory, type);
        return value;
    }
    Value value = empty_value(type);
    for (uint32_t i = 0; i < part_count(type); i++) value.parts[i] = zero_scalar(builder, part_of(type, i).storage);
    return value;
}

void push(Builder *builder, Value value) {
    if (value.storage == STORAGE_VOID) return;
    builder->has_borrowed |= value.is_borrowed;
    PUSH(builder->scratch, &builder->stack, value);
}

void push_scalar(Builder *builder, Location *location) { push(builder, scalar_value(location)); }

void push_boolean(Builder *builder, Location *location) {
    push(builder, (Value){.storage = STORAGE_I4, .narrow = STORAGE_U1, .parts = {location}});
}

Value *peek(Builder *builder, uint32_t depth) {
    if (builder->stack.count <= depth) reject(builder, "the stack has too few values");
    while (builder->stack.count <= depth) push_scalar(builder, integer(builder, STORAGE_I8, 0));
    return &builder->stack.items[builder->stack.count - 1 - depth];
}

Value pop_lazily(Builder *builder) {
    peek(builder, 0);
    return POP(&builder->stack);
}

Value make_box(Builder *builder, Value value) {
    Type *type = value.boxed;
    if (!type) return value;
    if (type->flags & TYPE_IS_BYREF_LIKE)
        abandon(builder,
                new_problem(builder->frontend, false, "%s cannot be boxed", type_name(builder->scratch, type)));
    type_lay_out(type);
    Location *box = temporary(builder, STORAGE_REF, type);
    emit(builder, OP_NEW, box, 0, NULL)->type = type;
    store(builder, (Location){.kind = LOCATION_INDIRECT, .base = box, .offset = OBJECT_DATA_OFFSET}, type, value);
    Value result = scalar_value(box);
    result.presence = integer(builder, STORAGE_I4, 1);
    return result;
}

Value pop(Builder *builder) { return make_box(builder, pop_lazily(builder)); }
Value pop_as(Builder *builder, Type *type) { return coerce(builder, pop_lazily(builder), type); }
Location *pop_scalar(Builder *builder, Storage storage) { return coerce_scalar(builder, pop_lazily(builder), storage); }

static Location *fit(Builder *builder, Value value, Storage storage) {
    static const Opcode extensions[STORAGE_COUNT] = {[STORAGE_I1] = OP_EXTEND_I1,
                                                     [STORAGE_U1] = OP_EXTEND_U1,
                                                     [STORAGE_I2] = OP_EXTEND_I2,
                                                     [STORAGE_U2] = OP_EXTEND_U2};
    bool fits =
        storage == STORAGE_I4 || value.narrow == storage || (value.narrow == STORAGE_U1 && storage != STORAGE_I1);
    return fits || builder->is_trusted ? value.parts[0]
                                       : emit_operation(builder, extensions[storage], STORAGE_I4, value.parts[0], NULL);
}

Location *coerce_scalar(Builder *builder, Value value, Storage storage) {
    value = make_box(builder, value);
    Storage wanted = storage_widened(storage);
    if (wanted == STORAGE_I4 && storage_is_word(value.storage))
        value = scalar_value(emit_operation(builder, OP_NARROW, STORAGE_I4, value.parts[0], NULL));
    if (wanted == STORAGE_I4 && value.storage == STORAGE_I4) return fit(builder, value, storage);
    if (wanted == value.storage || (storage_is_word(wanted) && storage_is_word(value.storage))) return value.parts[0];
    if (storage_is_word(wanted) && value.storage == STORAGE_I4)
        return emit_operation(builder, OP_EXTEND_I4, STORAGE_I8, value.parts[0], NULL);
    if (storage_is_float(wanted) && storage_is_float(value.storage))
        return emit_operation(builder, OP_FLOAT_TO_FLOAT, wanted, value.parts[0], NULL);
    reject(builder, "a value on the stack has the wrong type");
    return zero_scalar(builder, wanted);
}

static Type *type_of_value(Builder *builder, Value value) {
    static const ElementCode codes[STORAGE_COUNT] = {[STORAGE_I4] = ELEMENT_I4,
                                                     [STORAGE_I8] = ELEMENT_I8,
                                                     [STORAGE_R8] = ELEMENT_R8,
                                                     [STORAGE_REF] = ELEMENT_OBJECT};
    if (value.storage == STORAGE_STRUCT) return value.type;
    return codes[value.storage] ? primitive_type(builder->frontend, codes[value.storage]) : NULL;
}

// .NET takes a struct for another type of its size, and the reverse. Code that programs emit counts on that.
static Value reinterpret(Builder *builder, Value value, Type *type) {
    Type *given = type_of_value(builder, value);
    if (!given || type->storage == STORAGE_VOID || size_of_type(given) != size_of_type(type)) {
        reject(builder, "a value on the stack has the wrong type");
        return zero_value(builder, type);
    }
    Slot *slot = new_slot_for(builder, given->flags & TYPE_HAS_REFERENCES ? given : type);
    store(builder, slot_place(slot), given, value);
    value = load(builder, slot_place(slot), type);
    value.is_borrowed = false;
    return value;
}

Value coerce(Builder *builder, Value value, Type *type) {
    value = make_box(builder, value);
    if (value.storage == STORAGE_STRUCT && value.type == type) return value;
    // It likewise takes zero or null for the default value of any type.
    bool is_zero = value.storage != STORAGE_STRUCT && location_is_integer(value.parts[0], 0);
    if (is_zero && (type->storage == STORAGE_STRUCT || storage_is_float(type->storage)))
        return zero_value(builder, type);
    if (value.storage == STORAGE_STRUCT || type->storage == STORAGE_STRUCT || type->storage == STORAGE_VOID)
        return reinterpret(builder, value, type);
    if (type->storage == STORAGE_REF && value.storage == STORAGE_REF) {
        if (value.type && type_is_array(value.type) && type_is_array(type))
            note_reinterpretation(builder, value.type, type);
        return value;
    }
    Value result = empty_value(type);
    result.parts[0] = coerce_scalar(builder, value, type->storage);
    return result;
}

Location slot_place(Slot *slot) { return (Location){.kind = LOCATION_SLOT, .slot = slot}; }

Slot *new_slot_for(Builder *builder, Type *type) {
    uint32_t size = size_of_type(type);
    return new_slot(builder->function, type, size, type->storage == STORAGE_STRUCT ? type->alignment : size);
}

// Marshal.ReadInt32 and its like catch the exception for a null pointer, and throw another.
static bool expects_null(const Builder *builder) {
    return builder->block && builder->block->handler &&
           type_is_known(builder->method->owner, "System.Runtime.InteropServices", "Marshal");
}

Location place_at(Builder *builder, Location *address) {
    if (!builder->is_trusted || expects_null(builder)) emit_null_check(builder, address);
    return (Location){.kind = LOCATION_INDIRECT, .base = address};
}

Location *address_of(Builder *builder, Location place) {
    switch (place.kind) {
    case LOCATION_SLOT: return new_slot_address(builder->function, place.slot, place.offset);
    case LOCATION_STATIC: return new_data_address(builder->function, place.data, place.offset);
    case LOCATION_INDIRECT: return emit_offset(builder, place.base, place.offset);
    default: break;
    }
    place.kind = place.kind == LOCATION_FIELD ? LOCATION_FIELD_ADDRESS : LOCATION_ELEMENT_ADDRESS;
    place.storage = STORAGE_BYREF;
    place.type = NULL;
    place.is_volatile = false;
    return emit_copy(builder, new_location(builder->function, place), NULL);
}

static Location *access(Builder *builder, Location place, uint32_t offset, Storage storage, Type *type) {
    place.offset += (int32_t)offset;
    place.storage = storage;
    place.type = storage == STORAGE_STRUCT || storage == STORAGE_REF ? type : NULL;
    const Location *base = place.base;
    if (place.kind == LOCATION_INDIRECT && base->kind == LOCATION_SLOT_ADDRESS && !place.index &&
        base->offset + place.offset + location_size(&place) <= base->slot->size) {
        place.kind = LOCATION_SLOT;
        place.slot = base->slot;
        place.offset += base->offset;
        place.base = NULL;
    }
    return new_location(builder->function, place);
}

static bool has_padding(const Type *type) {
    uint32_t size = 0;
    FOR_EACH (part, &type->parts) size += storage_size(part.storage);
    return type->storage == STORAGE_STRUCT && size != type->size;
}

// Whether a thread, an interrupt, a device or another process may use the memory while this thread does.
static bool may_be_shared(Builder *builder, const Location *place) {
    const Location *base = place->base;
    if (place->kind == LOCATION_SLOT || (base && base->kind == LOCATION_SLOT_ADDRESS)) return false;
    if (place->kind == LOCATION_STATIC && place->field && place->field->is_read_only) return false;
    return place->is_volatile || (base && base->storage == STORAGE_I8 && !builder->is_trusted) ||
           program_target(builder->frontend->program).is_privileged || builds_for_threads(builder);
}

// An aligned struct of up to a word is read and written in one access (ECMA-335 I.12.6.6). This gives the integer to
// copy it as, or VOID if it would not be taken apart anyway, or nobody could tell.
static Storage whole_storage(Builder *builder, const Location *place, Type *type) {
    if (type->storage != STORAGE_STRUCT) return STORAGE_VOID;
    uint32_t size = size_of_type(type);
    Storage storage = size == 8 ? STORAGE_I8 : size == 4 ? STORAGE_I4 : size == 2 ? STORAGE_U2 : STORAGE_VOID;
    return storage && type->parts.count > 1 && may_be_shared(builder, place) ? storage : STORAGE_VOID;
}

static void copy_as(Builder *builder, Storage storage, Location to, Location from) {
    Location *bits = emit_copy(builder, access(builder, from, 0, storage, NULL), NULL);
    EMIT(builder, OP_MOVE, access(builder, to, 0, storage, NULL), bits);
}

Value load(Builder *builder, Location place, Type *type) {
    Storage whole = whole_storage(builder, &place, type);
    if (whole) {
        Location copy = slot_place(new_slot_for(builder, type));
        copy_as(builder, whole, copy, place);
        place = copy;
    }
    Value value = empty_value(type);
    if (!is_spread(type)) {
        value.memory = access(builder, place, 0, STORAGE_STRUCT, type);
        value.is_borrowed = true;
        if (!place.is_volatile) return value;
        Value copy = new_holder(builder, type);
        store(builder, *copy.memory, type, value);
        return copy;
    }
    for (uint32_t i = 0; i < part_count(type); i++) {
        Part part = part_of(type, i);
        value.parts[i] = emit_copy(builder, access(builder, place, part.offset, part.storage, part.type), part.type);
    }
    return value;
}

void store(Builder *builder, Location place, Type *type, Value value) {
    Storage whole = whole_storage(builder, &place, type);
    if (whole) {
        Location copy = slot_place(new_slot_for(builder, type));
        if (has_padding(type)) emit(builder, OP_CLEAR, access(builder, copy, 0, STORAGE_STRUCT, type), 0, NULL);
        store(builder, copy, type, value);
        copy_as(builder, whole, place, copy);
        return;
    }
    if (!is_spread(type)) {
        Location *source = new_location(builder->function, *value.memory);
        EMIT(builder, OP_MOVE, access(builder, place, 0, STORAGE_STRUCT, type), source);
        return;
    }
    for (uint32_t i = 0; i < part_count(type); i++) {
        Part part = part_of(type, i);
        EMIT(builder, OP_MOVE, access(builder, place, part.offset, part.storage, part.type), value.parts[i]);
    }
}

void clear(Builder *builder, Location place, Type *type) {
    // Programs that write structs out as bytes count on zeroed padding.
    if (is_spread(type) && (builder->is_trusted || !has_padding(type)))
        store(builder, place, type, zero_value(builder, type));
    else
        emit(builder, OP_CLEAR, access(builder, place, 0, STORAGE_STRUCT, type), 0, NULL);
}

Location *address_of_copy(Builder *builder, Value value, Type *type) {
    if (value.memory && !value.is_borrowed) return address_of(builder, *value.memory);
    Slot *slot = new_slot_for(builder, type);
    store(builder, slot_place(slot), type, value);
    return new_slot_address(builder->function, slot, 0);
}
