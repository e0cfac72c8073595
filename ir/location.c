#include "ir/location.h"

#include "ir/evaluate.h"
#include "ir/function.h"

uint32_t location_size(const Location *location) {
    return location->storage == STORAGE_STRUCT ? location->type->size : storage_size(location->storage);
}

// Either may be null, as a missing base or index is.
static bool values_equal(const Location *a, const Location *b) {
    if (a == b) return true;
    if (!a || !b || a->kind != b->kind || a->storage != b->storage) return false;
    switch (a->kind) {
    case LOCATION_INTEGER:
    case LOCATION_FLOAT: return a->integer == b->integer;
    case LOCATION_TYPE: return a->handle == b->handle;
    case LOCATION_FUNCTION: return a->method == b->method;
    case LOCATION_DATA: return a->data == b->data && a->offset == b->offset;
    case LOCATION_SLOT_ADDRESS: return a->slot == b->slot && a->offset == b->offset;
    default: return false;
    }
}

bool location_equals(const Location *a, const Location *b) {
    if (location_is_value(a)) return values_equal(a, b);
    if (a->kind != b->kind || a->storage != b->storage || a->offset != b->offset) return false;
    if (a->is_volatile != b->is_volatile || (a->storage == STORAGE_STRUCT && a->type != b->type)) return false;
    if (!values_equal(a->index, b->index) || (a->index && a->scale != b->scale)) return false;
    if (a->kind == LOCATION_SLOT) return a->slot == b->slot;
    if (a->kind == LOCATION_STATIC) return a->data == b->data;
    return values_equal(a->base, b->base);
}

double location_float(const Location *location) { return float_from_bits(location->storage, location->integer); }

Location *new_location(Function *function, Location contents) {
    return arena_copy(&function->arena, &contents, sizeof contents);
}

Location *new_local(Function *function, Storage storage, Type *type) {
    uint32_t id = function->variable_count++;
    return new_location(function, (Location){.kind = LOCATION_LOCAL, .storage = storage, .id = id, .type = type});
}

Location *new_integer(Function *function, Storage storage, int64_t value) {
    return new_location(function, (Location){.kind = LOCATION_INTEGER,
                                             .storage = storage_widened(storage),
                                             .integer = evaluate_stored(storage, value)});
}

Location *new_float(Function *function, Storage storage, double value) {
    int64_t bits = float_to_bits(storage, value);
    return new_location(function, (Location){.kind = LOCATION_FLOAT, .storage = storage, .integer = bits});
}

Location *new_type_handle(Function *function, Type *type) {
    Type *runtime_type = function->program->runtime_type;
    return new_location(
        function, (Location){.kind = LOCATION_TYPE, .storage = STORAGE_REF, .type = runtime_type, .handle = type});
}

Location *new_function_address(Function *function, Method *method) {
    return new_location(function, (Location){.kind = LOCATION_FUNCTION, .storage = STORAGE_I8, .method = method});
}

Location *new_data_address(Function *function, Data *data, int32_t offset) {
    bool is_object = data->type && offset == 0;
    return new_location(function, (Location){.kind = LOCATION_DATA,
                                             .storage = is_object ? STORAGE_REF : STORAGE_BYREF,
                                             .type = is_object ? data->type : NULL,
                                             .offset = offset,
                                             .data = data});
}

Location *new_slot_address(Function *function, Slot *slot, int32_t offset) {
    return new_location(
        function, (Location){.kind = LOCATION_SLOT_ADDRESS, .storage = STORAGE_BYREF, .offset = offset, .slot = slot});
}

Location *new_slot_access(Function *function, Slot *slot, int32_t offset, Storage storage, Type *type) {
    return new_location(
        function, (Location){.kind = LOCATION_SLOT, .storage = storage, .type = type, .offset = offset, .slot = slot});
}

Location *new_indirect(Function *function, Location *base, int32_t offset, Storage storage, Type *type) {
    return new_location(
        function,
        (Location){.kind = LOCATION_INDIRECT, .storage = storage, .type = type, .offset = offset, .base = base});
}

Location *new_length(Function *function, Location *array) {
    return new_location(
        function, (Location){.kind = LOCATION_LENGTH, .storage = STORAGE_I4, .offset = LENGTH_OFFSET, .base = array});
}

Slot *new_slot(Function *function, Type *type, uint32_t size, uint32_t alignment) {
    Slot *slot = NEW(&function->arena, Slot);
    *slot = (Slot){.id = function->slots.count, .type = type, .size = size, .alignment = alignment};
    PUSH(&function->arena, &function->slots, slot);
    return slot;
}
