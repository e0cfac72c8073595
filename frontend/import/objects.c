#include "frontend/import/objects.h"

#include "frontend/import/calls.h"
#include "frontend/import/disguises.h"
#include "frontend/import/dynamic-casts.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/load/type-layout.h"

Location object_field(Location *object, Field *field) {
    LocationKind kind = field->owner->has_overlap ? LOCATION_INDIRECT : LOCATION_FIELD;
    return (Location){.kind = kind, .base = object, .field = field, .offset = (int32_t)field->offset};
}

void emit_initialization(Builder *builder, Type *type) {
    if (type->startup->initialization == INITIALIZATION_DONE) return;
    Method *constructor =
        type->startup->constructor ? type->startup->constructor : static_constructor(builder->frontend, type);
    if (has_failed(builder->frontend)) return;
    type->startup->constructor = constructor;
    if (!type->startup->constructor)
        type->startup->initialization = INITIALIZATION_DONE;
    else if (type->startup->constructor != builder->method)
        emit(builder, OP_CHECK_INIT, NULL, 0, NULL)->type = type;
}

// Whether a call of the method can be the first use of its type (ECMA-335 I.8.9.5). An instance method of a class
// cannot, since the constructor of `this` has run before it.
static bool may_be_first_use(const Method *method) {
    return method_is_static(method) || method->owner->kind != TYPE_CLASS || !strcmp(method->name, ".ctor");
}

static bool initializes_on_entry(const Method *method) {
    return !(method->owner->attributes & TYPE_ATTRIBUTE_BEFORE_FIELD_INIT) && may_be_first_use(method);
}

void emit_entry_initialization(Builder *builder) {
    const Method *method = builder->method;
    Assembly *assembly = method_definition(method)->owner->assembly;
    if (!assembly->is_framework && assembly != builder->frontend->input && may_be_first_use(method))
        emit_initialization(builder, load_definition(assembly, token_new(TABLE_TYPE_DEF, 1))->type);
    if (initializes_on_entry(method)) emit_initialization(builder, method->owner);
}

static bool is_field(const Field *field, const char *name_space, const char *type, const char *name) {
    return !strcmp(field->name, name) && type_is_known(field->owner, name_space, type);
}

Location *fixed_static(Builder *builder, const Field *field) {
    if (is_field(field, "System", "String", "Empty"))
        return new_data_address(builder->function, program_string(builder->frontend->program, "", 0), 0);
    if (is_field(field, "System", "BitConverter", "IsLittleEndian")) return integer(builder, STORAGE_I4, 1);
    if (is_field(field, "System", "IntPtr", "Zero") || is_field(field, "System", "UIntPtr", "Zero"))
        return integer(builder, STORAGE_I8, 0);
    return is_field(field, "System.Threading.Tasks", "Task", "s_asyncDebuggingEnabled")
               ? integer(builder, STORAGE_I4, 0)
               : NULL;
}

Location static_place(Builder *builder, Field *field) {
    if (!field->is_thread_static)
        return (Location){.kind = LOCATION_STATIC,
                          .data = field->data,
                          .field = field->data->field,
                          .offset = (int32_t)field->offset};
    Location *thread = emit(builder, OP_THREAD_STATE, temporary(builder, STORAGE_I8, NULL), 0, NULL)->destination;
    return (Location){.kind = LOCATION_INDIRECT, .base = thread, .field = field, .offset = (int32_t)field->offset};
}

static void import_static(Builder *builder, Field *field, Access access, bool has_object, bool is_volatile) {
    Location *fixed = access == ACCESS_STORE ? NULL : fixed_static(builder, field);
    bool is_initialized = field->owner == builder->method->owner && initializes_on_entry(builder->method);
    if (!fixed && !is_initialized) emit_initialization(builder, field->owner);
    Value stored = access == ACCESS_STORE ? pop_as(builder, field->type) : (Value){0};
    if (has_object) pop(builder);
    if (fixed) {
        push_scalar(builder,
                    access == ACCESS_LOAD ? fixed : address_of_copy(builder, scalar_value(fixed), field->type));
        return;
    }
    // Compilers other than C#'s write read-only fields. If this one is a constant already, reachability finds out.
    if (access == ACCESS_STORE && builder->method != field->owner->startup->constructor) field->is_read_only = false;
    Location place = static_place(builder, field);
    place.is_volatile = is_volatile;
    if (access == ACCESS_STORE)
        store(builder, place, field->type, stored);
    else if (access == ACCESS_LOAD)
        push(builder, load(builder, place, field->type));
    else
        push_scalar(builder, address_of(builder, place));
}

static Value field_of_parts(Value whole, const Field *field) {
    Value value = empty_value(field->type);
    uint32_t count = 0;
    FOR_EACH (part, &whole.type->parts)
        if (part.offset >= field->offset && count < part_count(field->type))
            value.parts[count++] = whole.parts[part_index];
    return value;
}

// Whether the struct is held as one vector. The field is then some lanes of that, and not a part of its own.
static bool is_one_vector(const Type *type, const Field *field) {
    return type->parts.count == 1 && storage_size(type->parts.items[0].storage) > size_of_type(field->type);
}

static bool is_length(const Field *field) {
    return is_field(field, "System", "String", "_stringLength") ||
           is_field(field, "System.Runtime.CompilerServices", "RawArrayData", "Length");
}

static Location instance_place(Builder *builder, Value holder, Field *field, Access access) {
    if (holder.storage == STORAGE_STRUCT) {
        Location place =
            holder.memory ? *holder.memory : place_at(builder, address_of_copy(builder, holder, holder.type));
        place.offset += (int32_t)field->offset;
        return place;
    }
    Location *base = coerce_scalar(builder, holder, STORAGE_BYREF);
    if (field->owner->kind != TYPE_VALUE) {
        emit_null_check(builder, base);
        return object_field(base, field);
    }
    // Taking an address reads nothing through an unmanaged pointer.
    bool is_read = access != ACCESS_ADDRESS || holder.storage == STORAGE_BYREF;
    Location place = is_read ? place_at(builder, base) : (Location){.kind = LOCATION_INDIRECT, .base = base};
    place.offset = (int32_t)field->offset;
    place.field = field;
    return place;
}

void import_field(Builder *builder, Field *field, Access access, bool has_object, bool is_volatile) {
    if (!is_usable(builder, field_source(field)->problem)) return;
    if (field->is_static) {
        import_static(builder, field, access, has_object, is_volatile);
        return;
    }
    if (!has_object) reject(builder, "an instance field is used as a static");
    if (access != ACCESS_STORE) note_overlaid_read(builder, field);
    Value stored = access == ACCESS_STORE ? pop_as(builder, field->type) : (Value){0};
    Value holder = pop(builder);
    if (holder.storage == STORAGE_STRUCT && field->owner->kind != TYPE_VALUE) {
        reject(builder, "a struct on the stack has no such field");
        return;
    }
    if (holder.storage == STORAGE_STRUCT) holder = coerce(builder, holder, field->owner);
    if (access == ACCESS_LOAD && holder.storage == STORAGE_STRUCT && !holder.memory &&
        !is_one_vector(holder.type, field)) {
        push(builder, field_of_parts(holder, field));
        return;
    }
    // A primitive or an enum is its own only field.
    if (access == ACCESS_LOAD && holder.storage != STORAGE_STRUCT && !storage_is_word(holder.storage) &&
        field->owner->kind == TYPE_VALUE) {
        push(builder, holder);
        return;
    }
    Location place = instance_place(builder, holder, field, access);
    place.is_volatile = is_volatile;
    if (access == ACCESS_STORE)
        store(builder, place, field->type, stored);
    else if (access == ACCESS_ADDRESS)
        push_scalar(builder, address_of(builder, place));
    else if (is_length(field))
        push_scalar(builder, emit_copy(builder, new_length(builder->function, place.base), NULL));
    else
        push(builder, load(builder, place, field->type));
}

void import_box(Builder *builder, Type *type) {
    if (type->storage == STORAGE_REF) return;
    if (type->flags & TYPE_IS_NULLABLE) {
        call_known(builder, "Pencil.Boxing", "BoxNullable", 1, type->element);
    } else if (type->kind == TYPE_VALUE) {
        Value value = pop_as(builder, type);
        value.boxed = type;
        push(builder, value);
    } else {
        reject(builder, "a pointer cannot be boxed");
    }
}

void import_unbox(Builder *builder, Type *type) {
    if (type->kind != TYPE_VALUE) {
        reject(builder, "unbox names no value type");
    } else if (type->flags & TYPE_IS_NULLABLE) {
        import_unbox_any(builder, type);
        push_scalar(builder, address_of_copy(builder, pop_as(builder, type), type));
    } else {
        Location *box = pop_scalar(builder, STORAGE_REF);
        emit_null_check(builder, box);
        EMIT(builder, OP_CHECK_UNBOX, NULL, box)->type = type;
        push_scalar(builder, emit_offset(builder, box, OBJECT_DATA_OFFSET));
    }
}

void import_unbox_any(Builder *builder, Type *type) {
    Value *top = peek(builder, 0);
    if (type->storage == STORAGE_REF) {
        import_cast(builder, type);
    } else if (top->boxed && type_unboxes_as(top->boxed, type)) {
        top->boxed = NULL;
    } else if (type->flags & TYPE_IS_NULLABLE) {
        call_known(builder, "Pencil.Boxing", "UnboxNullable", 1, type->element);
    } else {
        import_unbox(builder, type);
        push(builder,
             load(builder, (Location){.kind = LOCATION_INDIRECT, .base = pop_scalar(builder, STORAGE_BYREF)}, type));
    }
}

// A box of a Nullable is a box of what it holds.
static Type *object_type_of(Type *type) { return type->flags & TYPE_IS_NULLABLE ? type->element : type; }

static bool is_null(const Value *value) {
    return !value->boxed && value->storage == STORAGE_REF && location_is_integer(value->parts[0], 0);
}

void import_cast(Builder *builder, Type *type) {
    type = object_type_of(type);
    const Value *top = peek(builder, 0);
    if (is_null(top) || (top->boxed && type_is_assignable(top->boxed, type))) return;
    Location *object = pop_scalar(builder, STORAGE_REF);
    Location *doubtful = emit_dynamic_cast(builder, object, type);
    if (type != builder->frontend->program->object_type) EMIT(builder, OP_CHECK_CAST, NULL, doubtful)->type = type;
    bool is_more_exact = object->type && type_is_assignable(object->type, type);
    push_scalar(builder, is_more_exact
                             ? object
                             : EMIT(builder, OP_MOVE, temporary(builder, STORAGE_REF, type), object)->destination);
}

void import_is_instance(Builder *builder, Type *type) {
    type = object_type_of(type);
    Value *top = peek(builder, 0);
    if (is_null(top) || (top->boxed && type_is_assignable(top->boxed, type))) return;
    Location *null = integer(builder, STORAGE_REF, 0);
    if (top->boxed) {
        *top = scalar_value(null);
        return;
    }
    Location *object = pop_scalar(builder, STORAGE_REF);
    Instruction *test = EMIT(builder, OP_IS_INSTANCE, temporary(builder, STORAGE_I4, NULL), object);
    test->type = type;
    Location *passes = emit_dynamic_test(builder, test->destination, object, type);
    Location *result = temporary(builder, STORAGE_REF, type);
    EMIT(builder, OP_SELECT, result, passes, integer(builder, STORAGE_I4, 0), object, null)->condition = CONDITION_NE;
    Value value = scalar_value(result);
    value.presence = passes;
    push(builder, value);
}

void push_type_handle(Builder *builder, Location *type) {
    Value handle = zero_value(builder, known_type(builder->frontend, "System.RuntimeTypeHandle"));
    handle.parts[0] = type;
    push(builder, handle);
}

// A TypedReference is an address and then a descriptor.
void import_make_typed_reference(Builder *builder, Type *type) {
    Value reference = zero_value(builder, primitive_type(builder->frontend, ELEMENT_TYPED_REFERENCE));
    reference.parts[0] = pop_scalar(builder, STORAGE_BYREF);
    reference.parts[1] = new_type_handle(builder->function, type);
    push(builder, reference);
}

void import_read_typed_reference(Builder *builder, Type *type) {
    Value reference = pop_as(builder, primitive_type(builder->frontend, ELEMENT_TYPED_REFERENCE));
    if (has_failed(builder->frontend)) return;
    if (!type) {
        push_type_handle(builder, reference.parts[1]);
        return;
    }
    push_scalar(builder, reference.parts[1]);
    push_scalar(builder, new_type_handle(builder->function, type));
    call_known(builder, "Pencil.TypedReferences", "CheckType", 2, NULL);
    push(builder, (Value){.storage = STORAGE_BYREF, .parts = {reference.parts[0]}});
}
