#include "frontend/import/arrays.h"

#include "frontend/import/calls.h"
#include "frontend/import/dynamic-casts.h"
#include "frontend/load/definitions.h"
#include "frontend/load/type-layout.h"
#include "frontend/load/types.h"

void import_new_vector(Builder *builder, Type *element) {
    Type *type = vector_type(builder->frontend, element);
    type_lay_out(type);
    if (!is_usable(builder, type_source(type)->problem)) return;
    Location *length = pop_scalar(builder, STORAGE_I8);
    Instruction *allocation = EMIT(builder, OP_NEW_VECTOR, temporary(builder, STORAGE_REF, type), length);
    allocation->type = type;
    Value array = scalar_value(allocation->destination);
    array.length = length;
    push(builder, array);
}

static Location *checked_length(Builder *builder, Location *array) {
    emit_null_check(builder, array);
    return emit_copy(builder, new_length(builder->function, array), NULL);
}

Location *pop_length(Builder *builder) { return checked_length(builder, pop_scalar(builder, STORAGE_REF)); }

void emit_bounds_check(Builder *builder, Location *index, Location *length) {
    if (index->storage != STORAGE_I4) length = emit_operation(builder, OP_EXTEND_U4, STORAGE_I8, length, NULL);
    EMIT(builder, OP_CHECK_BOUNDS, NULL, index, length);
}

static Location element_place(Location *array, Location *index, Type *element, uint32_t offset) {
    return (Location){.kind = LOCATION_ELEMENT,
                      .base = array,
                      .index = index,
                      .scale = size_of_type(element),
                      .offset = (int32_t)offset};
}

// An array of references may really be one of a subclass, which must not be given anything else.
static void check_covariance(Builder *builder, Location *array, Type *type, Access access, Value stored) {
    if (type->element->storage != STORAGE_REF || access == ACCESS_LOAD || type_is_exact(type->element)) return;
    if (access == ACCESS_STORE) {
        if (location_is_integer(stored.parts[0], 0)) return;
        Location *doubtful = emit_dynamic_store(builder, stored.parts[0], array, type->element);
        EMIT(builder, OP_CHECK_STORE, NULL, array, doubtful);
        return;
    }
    push_scalar(builder, array);
    push_scalar(builder, new_type_handle(builder->function, type));
    call_known(builder, "Pencil.Arrays", "CheckExactType", 2, NULL);
}

static void finish_access(Builder *builder, Location place, Type *element, Access access, Value stored) {
    if (access == ACCESS_STORE)
        store(builder, place, element, stored);
    else if (access == ACCESS_LOAD)
        push(builder, load(builder, place, element));
    else
        push_scalar(builder, address_of(builder, place));
}

void import_element(Builder *builder, Type *element, Access access, bool is_read_only) {
    if (!element) {
        const Value *array = peek(builder, access == ACCESS_STORE ? 2 : 1);
        bool is_known = array->type && array->type->kind == TYPE_VECTOR && array->type->element->storage == STORAGE_REF;
        element = is_known ? array->type->element : builder->frontend->program->object_type;
    }
    Value stored = access == ACCESS_STORE ? pop_as(builder, element) : (Value){0};
    Location *index = pop_scalar(builder, peek(builder, 0)->storage == STORAGE_I4 ? STORAGE_I4 : STORAGE_I8);
    Value array = pop_as(builder, builder->frontend->program->object_type);
    // Array initialisers are mostly this case, and can be long.
    bool is_new = array.length && array.length->kind == LOCATION_INTEGER && index->kind == LOCATION_INTEGER &&
                  index->integer >= 0 && index->integer < array.length->integer;
    if (!is_new) emit_bounds_check(builder, index, checked_length(builder, array.parts[0]));
    bool fits =
        array.length && access == ACCESS_STORE && stored.type && type_is_assignable(stored.type, array.type->element);
    if (!is_read_only && !fits)
        check_covariance(builder, array.parts[0], vector_type(builder->frontend, element), access, stored);
    finish_access(builder, element_place(array.parts[0], index, element, VECTOR_DATA_OFFSET), element, access, stored);
}

void import_array_constructor(Builder *builder, const Method *constructor) {
    Type *type = constructor->owner;
    uint32_t count = constructor->parameters.count - 1;
    if (count == 1 && (type->kind == TYPE_VECTOR || type->rank == 1)) { // One dimension from zero is a vector.
        import_new_vector(builder, type->element);
        return;
    }
    if (type->kind == TYPE_VECTOR || (count != type->rank && count != type->rank * 2U)) {
        abandon(builder, new_problem(builder->frontend, false, "%s is not supported",
                                     method_name(builder->scratch, constructor)));
        return;
    }
    if (type->rank == 1) {
        push_scalar(builder, new_type_handle(builder->function, type));
        push_scalar(builder, new_type_handle(builder->function, vector_type(builder->frontend, type->element)));
        call_known(builder, "Pencil.ImportedArrays", "NewOfRankOne", 4, NULL);
        peek(builder, 0)->type = type;
        return;
    }
    // With bounds, the arguments are pairs of a lower bound and a length.
    bool has_bounds = count != type->rank;
    Slot *slot = new_slot(builder->function, NULL, count * 4, 4);
    for (uint32_t i = count; i--;) {
        uint32_t position = !has_bounds ? i : i % 2 ? i / 2 : type->rank + i / 2;
        Location *number = pop_scalar(builder, STORAGE_I4);
        EMIT(builder, OP_MOVE, new_slot_access(builder->function, slot, (int32_t)position * 4, STORAGE_I4, NULL),
             number);
    }
    push_scalar(builder, new_type_handle(builder->function, type));
    push_scalar(builder, new_slot_address(builder->function, slot, 0));
    push_scalar(builder, has_bounds ? new_slot_address(builder->function, slot, type->rank * 4)
                                    : integer(builder, STORAGE_I8, 0));
    call_known(builder, "Pencil.Arrays", "NewRanked", 3, NULL);
    peek(builder, 0)->type = type;
}

static Location *load_bound(Builder *builder, Location *array, Field *bound) {
    return load(builder, object_field(array, bound), bound->type).parts[0];
}

static Location ranked_place(Builder *builder, Type *type, Location *array, Location *const *indexes) {
    emit_null_check(builder, array);
    if (type->rank == 1) {
        push_scalar(builder, array);
        push_scalar(builder, indexes[0]);
        call_known(builder, "Pencil.ImportedArrays", "ElementOfRankOne", 2, NULL);
        return (Location){.kind = LOCATION_INDIRECT, .base = pop_scalar(builder, STORAGE_BYREF)};
    }
    Location *position = NULL;
    for (int32_t i = 0; i < type->rank; i++) {
        Location *length = load_bound(builder, array, type->fields.items[i]);
        Location *first = load_bound(builder, array, type->fields.items[type->rank + i]);
        Location *index = emit_operation(builder, OP_SUB, STORAGE_I4, indexes[i], first);
        emit_bounds_check(builder, index, length);
        if (position) position = emit_operation(builder, OP_MUL, STORAGE_I4, position, length);
        position = position ? emit_operation(builder, OP_ADD, STORAGE_I4, position, index) : index;
    }
    return element_place(array, position, type->element, VECTOR_DATA_OFFSET + 8U * type->rank);
}

void import_array_method(Builder *builder, const Method *method) {
    Type *type = method->owner;
    Access access = method->name[0] == 'G' ? ACCESS_LOAD : method->name[0] == 'S' ? ACCESS_STORE : ACCESS_ADDRESS;
    if (method->name[0] == '.' || method->parameters.count != 1U + type->rank + (access == ACCESS_STORE)) {
        reject(builder, "an array has no such method");
        return;
    }
    type_lay_out(type);
    if (has_failed(builder->frontend)) return;
    Value stored = access == ACCESS_STORE ? pop_as(builder, type->element) : (Value){0};
    Location **indexes = NEW_ARRAY(builder->scratch, Location *, type->rank);
    for (uint32_t i = type->rank; i--;) indexes[i] = pop_scalar(builder, STORAGE_I4);
    Location *array = pop_scalar(builder, STORAGE_REF);
    Location place = ranked_place(builder, type, array, indexes);
    check_covariance(builder, array, type, access, stored);
    finish_access(builder, place, type->element, access, stored);
}
