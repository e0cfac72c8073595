// The compiler has worked out which of its types fit which (ir/type.c), and left the answers in their descriptors. Only
// the rule for arrays is repeated here, for the array types that a closed program makes at run time.
#include "runtime/objects/casts.h"

#include "runtime/exceptions/exceptions.h"
#include "runtime/late-runtime.h"

// The code of a primitive or an enum. Zero for any other type.
static uint8_t primitive_code(const TypeDescriptor *type) {
    uint8_t code = type->element_code;
    bool is_primitive = is_primitive_code(code);
    return type->kind == TYPE_VALUE && is_primitive ? code : 0;
}

static uint8_t signed_code(const TypeDescriptor *type) { return code_without_sign(primitive_code(type)); }

static inline bool is_listed(const TypeDescriptor *from, const TypeDescriptor *to) {
    const TypeSet *set = relative_target(&to->subtypes);
    if (!set) return is_subclass(from, to) || is_object_type(to);
    uint32_t index = from->number - set->first;
    return index < set->count && set->bits[index / 8] >> (index % 8) & 1;
}

// An array type that was made at run time has no number of its own, so only its elements can tell.
static bool is_array_assignable(const TypeDescriptor *from, const TypeDescriptor *to) {
    while (is_array_type(to)) {
        if (!is_array_type(from) || from->rank != to->rank || (from->kind != to->kind && to->kind != TYPE_ARRAY))
            return false;
        from = element_of(from);
        to = element_of(to);
        if (from == to) return true;
        if (!is_reference_type(from)) return signed_code(from) && signed_code(from) == signed_code(to);
    }
    return is_listed(from, to);
}

static inline bool is_assignable(const TypeDescriptor *from, const TypeDescriptor *to) {
    if (from == to) return true;
    if (!(from->flags & TYPE_IS_MADE_AT_RUN_TIME) && !(to->flags & (TYPE_IS_MADE_AT_RUN_TIME | TYPE_IS_UNLISTED)))
        return is_listed(from, to);
    return late_runtime() ? late_runtime()->is_assignable(from, to) : is_array_assignable(from, to);
}

int32_t pencil_is_assignable(const TypeDescriptor *from, const TypeDescriptor *to) { return is_assignable(from, to); }

int32_t pencil_is_instance(const Object *object, const TypeDescriptor *type) {
    if (!object) return false;
    return type->flags & TYPE_IS_NULLABLE ? object->type == element_of(type) : is_assignable(object->type, type);
}

void pencil_check_cast(const Object *object, const TypeDescriptor *type) {
    if (object && !pencil_is_instance(object, type)) throw_invalid_cast(object->type, type);
}

void pencil_check_unbox(const Object *object, const TypeDescriptor *type) {
    if (!object) throw_failure(FAILURE_NULL_REFERENCE);
    if (object->type == type || (primitive_code(type) && primitive_code(type) == primitive_code(object->type))) return;
    throw_invalid_cast(object->type, type);
}

void pencil_check_store(const Object *array, const Object *object) {
    if (!array) throw_failure(FAILURE_NULL_REFERENCE);
    if (object && !is_assignable(object->type, element_of(array->type))) throw_failure(FAILURE_ARRAY_TYPE_MISMATCH);
}
