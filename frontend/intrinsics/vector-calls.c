#include "frontend/intrinsics/vector-calls.h"

#include "frontend/load/type-layout.h"

bool find_lane_of(const Type *type, Lane *lane) {
    if (vector_storage(type))
        type = type->arguments.items[0];
    else if (type->kind == TYPE_POINTER)
        type = type->element;
    if (type->flags & TYPE_IS_ENUM) return false;
    if (type->element_code >= ELEMENT_I1 && type->element_code <= ELEMENT_R8)
        *lane = (Lane)(LANE_I1 + type->element_code - ELEMENT_I1);
    else if (type->element_code == ELEMENT_NATIVE_INT || type->element_code == ELEMENT_NATIVE_UINT)
        *lane = type->element_code == ELEMENT_NATIVE_INT ? LANE_I8 : LANE_U8;
    else
        return false;
    return true;
}

// Vector2, Vector3, Vector4, Quaternion and Plane, or any struct that is made like them.
static bool is_struct_of_floats(Type *type) {
    if (!is_spread(type) || type->parts.count < 2 || type->size != type->parts.count * sizeof(float)) return false;
    FOR_EACH (part, &type->parts)
        if (part.storage != STORAGE_R4) return false;
    return true;
}

// Returns zero for a type that does not suit.
static char note_type(VectorCall *call, Type *type) {
    if (type->storage != STORAGE_STRUCT) {
        if (type->storage == STORAGE_REF) return 0;
        return type->kind == TYPE_VALUE ? 's' : 'p';
    }
    if (!vector_storage(type)) return is_struct_of_floats(type) ? 'f' : 0;
    Lane lane;
    if (!find_lane_of(type, &lane)) return 0;
    if (!call->storage) {
        call->storage = vector_storage(type);
        call->lane = lane;
    }
    return 'v';
}

static Location *take_argument(const VectorCall *call, uint32_t index) {
    Type *type = call->method->parameters.items[index];
    Value value = coerce(call->builder, *peek(call->builder, call->count - 1 - index), type);
    if (call->kinds[index] != 'f') return value.parts[0];
    for (uint32_t i = type->parts.count; i < MOST_SPREAD_PARTS; i++)
        value.parts[i] = new_float(call->builder->function, STORAGE_R4, 0);
    return emit(call->builder, OP_VECTOR_OF, temporary(call->builder, STORAGE_V16, NULL), MOST_SPREAD_PARTS,
                value.parts)
        ->destination;
}

bool begin_vector_call(VectorCall *call, Builder *builder, Method *method) {
    *call = (VectorCall){.builder = builder, .method = method, .count = method->parameters.count};
    if (call->count > MOST_VECTOR_ARGUMENTS) return false;
    FOR_EACH (type, &method->parameters) {
        call->kinds[type_index] = note_type(call, type);
        if (!call->kinds[type_index]) return false;
    }
    char result_kind = note_type(call, method->result);
    if (!result_kind || (vector_storage(method->owner) && !note_type(call, method->owner))) return false;
    call->result = result_kind == 'v'   ? vector_storage(method->result)
                   : result_kind == 'f' ? STORAGE_V16
                                        : storage_widened(method->result->storage);
    for (uint32_t i = 0; i < call->count; i++) call->arguments[i] = take_argument(call, i);
    call->out =
        (VectorBuilder){builder->function, builder->has_ended ? NULL : builder->block, builder->cil_offset, NULL};
    return true;
}

bool end_vector_call(VectorCall *call, Location *result) {
    if (!result) return false;
    Type *type = call->method->result;
    Value value = empty_value(type);
    value.parts[0] = result;
    if (type->storage == STORAGE_STRUCT && is_struct_of_floats(type))
        for (uint32_t i = 0; i < type->parts.count; i++) value.parts[i] = build_lane(&call->out, LANE_R4, result, i);
    call->builder->stack.count -= call->count;
    push(call->builder, value);
    return true;
}

static Location *access_through(const VectorCall *call, Location *address, Storage storage) {
    Location place = place_at(call->builder, address);
    place.storage = storage;
    return new_location(call->builder->function, place);
}

Location *load_through(const VectorCall *call, Location *address, Storage storage) {
    return emit_copy(call->builder, access_through(call, address, storage), NULL);
}

Location *store_through(const VectorCall *call, Location *address, Storage storage, Location *value) {
    EMIT(call->builder, OP_MOVE, access_through(call, address, storage), value);
    return value;
}

Location *vector_starting_with(const VectorCall *call, Location *const *lanes, uint32_t count, Lane lane) {
    Location *sources[MOST_VECTOR_ARGUMENTS];
    uint32_t total = storage_size(call->result) / lane_size(lane);
    Function *function = call->out.function;
    Storage storage = lane_storage(lane);
    Location *zero = lane_is_float(lane) ? new_float(function, storage, 0) : new_integer(function, storage, 0);
    for (uint32_t i = 0; i < total; i++) sources[i] = i < count ? lanes[i] : zero;
    return build_instruction(&call->out, OP_VECTOR_OF, call->result, total, sources);
}

bool reinterpret_vector(Builder *builder, Method *method) {
    VectorCall call;
    bool has_vector = vector_storage(method->result) || vector_storage(method->parameters.items[0]);
    if (!has_vector || !begin_vector_call(&call, builder, method) || !storage_is_vector(call.result) ||
        !storage_is_vector(call.arguments[0]->storage))
        return false;
    Location *vector = call.arguments[0];
    if (vector->storage == call.result) return end_vector_call(&call, vector);
    if (call.result == STORAGE_V16) return end_vector_call(&call, build_half(&call.out, vector, 0));
    Location *zero = new_vector_constant(builder->function, STORAGE_V16, 1, 0);
    return end_vector_call(&call, BUILD(&call.out, OP_VECTOR_OF, STORAGE_V32, vector, zero));
}
