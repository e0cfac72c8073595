#include "frontend/reflection/invokers.h"

#include "frontend/import/calls.h"
#include "frontend/import/delegates.h"
#include "frontend/import/objects.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/load/types.h"

static Type *native_int(Frontend *frontend) { return primitive_type(frontend, ELEMENT_NATIVE_INT); }

// The type as a box holds it.
static Type *boxed_shape(Frontend *frontend, Type *type) {
    if (type->kind == TYPE_BYREF) return byref_type(frontend, boxed_shape(frontend, type->element));
    if (type->kind == TYPE_POINTER || type->kind == TYPE_FUNCTION_POINTER) return native_int(frontend);
    return type->storage == STORAGE_REF ? frontend->program->object_type : type;
}

// The type as a call passes it.
static Type *passed_shape(Frontend *frontend, Type *type) {
    if (type->kind == TYPE_BYREF) return byref_type(frontend, primitive_type(frontend, ELEMENT_U1));
    return type->flags & TYPE_IS_ENUM ? type->element : boxed_shape(frontend, type);
}

static bool can_box(Type *type) {
    if (type->kind == TYPE_BYREF) type = type->element;
    if (type->storage == STORAGE_STRUCT) type_lay_out(type);
    return !(type->flags & TYPE_IS_BYREF_LIKE) && !type_source(type)->problem;
}

static bool can_box_signature(const Method *method) {
    FOR_EACH (parameter, &method->parameters)
        if (!can_box(parameter)) return false;
    return can_box(method->result);
}

// The method's signature as a function pointer type, in which `this` is an object and each parameter is reduced by
// `parameter_shape`. Methods of one shape can share a thunk.
static Type *shape_of(Frontend *frontend, const Method *method, Type *(*parameter_shape)(Frontend *, Type *)) {
    Arena scratch = {0};
    TypeList types = {0};
    FOR_EACH (parameter, &method->parameters) {
        bool is_this = !parameter_index && !method_is_static(method);
        Type *shape = is_this ? frontend->program->object_type : parameter_shape(frontend, parameter);
        PUSH(&scratch, &types, shape);
    }
    Type *result = boxed_shape(frontend, method->result);
    PUSH(&scratch, &types, result);
    Type *shape = function_pointer_type(frontend, 0, &types);
    arena_free(&scratch);
    return shape;
}

static TypeList parameters_of(const Type *shape) {
    return (TypeList){shape->arguments.items, shape->arguments.count - 1, shape->arguments.count - 1};
}

static Method *shape_thunk(Frontend *frontend, const char *name, void (*generate)(Builder *), Type *shape,
                           const Type *signature) {
    TypeList parameters = parameters_of(signature);
    Method *method = generated_method(frontend, known_type(frontend, "Pencil.Thunks"), name, generate, shape,
                                      &parameters, LAST(&signature->arguments));
    if (!method->arguments.count) PUSH(frontend->arena, &method->arguments, shape);
    return method;
}

static const void *subject_of(const Builder *builder) { return method_source(builder->method)->detail; }

// Turns the value on the stack, or what it refers to, into an object.
static void box_top(Builder *builder, Type *type) {
    if (type->kind == TYPE_BYREF) {
        type = type->element;
        Location *address = pop_scalar(builder, STORAGE_BYREF);
        emit_null_check(builder, address);
        push(builder, load(builder, place_at(builder, address), type));
    }
    if (type->storage == STORAGE_VOID)
        push_scalar(builder, integer(builder, STORAGE_REF, 0));
    else
        import_box(builder, type);
}

static void build_invoker(Builder *builder) {
    const Type *shape = subject_of(builder);
    const Value *arguments = begin_function(builder);
    TypeList parameters = parameters_of(shape);
    FOR_EACH (parameter, &parameters) {
        Location slot = place_at(builder, arguments[1].parts[0]);
        slot.offset += (int32_t)(parameter_index * sizeof(void *));
        Value address = load(builder, slot, byref_type(builder->frontend, parameter));
        push(builder,
             parameter->kind == TYPE_BYREF ? address : load(builder, place_at(builder, address.parts[0]), parameter));
    }
    call_address(builder, arguments[0].parts[0], &parameters, LAST(&shape->arguments), CALL_PLAIN);
    box_top(builder, LAST(&shape->arguments));
    import_return(builder);
}

Method *invoker_thunk(Frontend *frontend, const Method *method) {
    if (!can_box_signature(method)) return NULL;
    Type *types[] = {native_int(frontend), native_int(frontend), frontend->program->object_type};
    return shape_thunk(frontend, "Invoke", build_invoker, shape_of(frontend, method, passed_shape),
                       function_pointer_type(frontend, 0, &(TypeList){types, COUNT_OF(types), COUNT_OF(types)}));
}

static void build_open_delegate(Builder *builder) {
    const Method *method = builder->method;
    const Value *arguments = begin_function(builder);
    TypeList passed = {method->parameters.items + 1, method->parameters.count - 1, 0};
    bool has_receiver = passed.count && passed.items[0]->storage == STORAGE_REF;
    push(builder, arguments[0]);
    push_scalar(builder, has_receiver ? arguments[1].parts[0] : integer(builder, STORAGE_REF, 0));
    call_known(builder, "Pencil.DelegateBinding", "CodeFor", 2, NULL);
    Location *code = pop_scalar(builder, STORAGE_I8);
    FOR_EACH (parameter, &passed) push(builder, coerce(builder, arguments[parameter_index + 1], parameter));
    call_address(builder, code, &passed, method->result, CALL_PLAIN);
    import_return(builder);
}

Method *open_delegate_thunk(Frontend *frontend, const Method *invoke) {
    Type *shape = shape_of(frontend, invoke, passed_shape);
    return shape_thunk(frontend, "Open", build_open_delegate, shape, shape);
}

static void build_resolver(Builder *builder) {
    push(builder, begin_function(builder)[0]);
    import_virtual_function(builder, (Method *)subject_of(builder));
    import_return(builder);
}

Method *resolver_thunk(Frontend *frontend, Method *method) {
    Method *thunk = generated_method(frontend, method->owner, method->name, build_resolver, method,
                                     &(TypeList){&frontend->program->object_type, 1, 1}, native_int(frontend));
    thunk->role = "resolver";
    return thunk;
}

static void build_static_address(Builder *builder) {
    Field *field = (Field *)subject_of(builder);
    begin_function(builder);
    // The library's own code reads some statics as constants, and never gives their storage a value.
    Location *fixed = fixed_static(builder, field);
    if (fixed)
        store(builder, (Location){.kind = LOCATION_STATIC, .data = field->data, .field = field}, field->type,
              scalar_value(fixed));
    else
        emit_initialization(builder, field->owner);
    push_scalar(builder, address_of(builder, static_place(builder, field)));
    import_return(builder);
}

Method *static_address_thunk(Frontend *frontend, Field *field) {
    Method *thunk = generated_method(frontend, field->owner, field->name, build_static_address, field, &(TypeList){0},
                                     byref_type(frontend, field->type));
    thunk->role = "address";
    return thunk;
}

static void build_delegate_maker(Builder *builder) {
    const Value *arguments = begin_function(builder);
    push(builder, arguments[0]);
    push(builder, arguments[1]);
    import_new_delegate(builder, builder->method->owner);
    import_return(builder);
}

Method *delegate_maker_thunk(Frontend *frontend, Type *type) {
    Type *parameters[] = {frontend->program->object_type, native_int(frontend)};
    return generated_method(frontend, type, ".ctor", build_delegate_maker, type, &(TypeList){parameters, 2, 2}, type);
}

static void build_initializer(Builder *builder) {
    begin_function(builder);
    emit_initialization(builder, builder->method->owner);
    import_return(builder);
}

Method *initializer_thunk(Frontend *frontend, Type *type) {
    Method *thunk = generated_method(frontend, type, ".cctor", build_initializer, type, &(TypeList){0},
                                     primitive_type(frontend, ELEMENT_VOID));
    thunk->role = "check";
    return thunk;
}
