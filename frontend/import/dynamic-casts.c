// A class that is an IDynamicInterfaceCastable gets a generated target for each interface method that the program
// calls. The target calls a generated "chooser", which asks the object for an interface that has
// [DynamicInterfaceCastableImplementation]. The chooser compares the answer with each such interface in the program,
// and gives the address of the matching implementation.
#include "frontend/import/dynamic-casts.h"

#include "frontend/import/calls.h"
#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/methods.h"

#define DYNAMIC_CASTS "Pencil.DynamicCasts"

bool has_dynamic_casts(const Frontend *frontend) { return frontend->options.findings.has_dynamic_casts; }

static Type *dynamic_castable_interface(Frontend *frontend) {
    return known_type(frontend, "System.Runtime.InteropServices.IDynamicInterfaceCastable");
}

static bool is_asked_about(Frontend *frontend, const Type *type) {
    return has_dynamic_casts(frontend) && type->kind == TYPE_INTERFACE && type != dynamic_castable_interface(frontend);
}

static Location *call_stub(Builder *builder, const char *name, Location *first, Location *second, Storage result) {
    push_scalar(builder, first);
    push_scalar(builder, second);
    call_known(builder, DYNAMIC_CASTS, name, 2, NULL);
    return pop_scalar(builder, result);
}

Location *emit_dynamic_test(Builder *builder, Location *test, Location *object, Type *type) {
    if (!is_asked_about(builder->frontend, type)) return test;
    Location *null = integer(builder, STORAGE_REF, 0);
    Location *doubtful = emit_select(builder, CONDITION_EQ, test, integer(builder, STORAGE_I4, 0), object, null);
    Location *agrees = call_stub(builder, "Agrees", doubtful, new_type_handle(builder->function, type), STORAGE_I4);
    return emit_operation(builder, OP_OR, STORAGE_I4, test, agrees);
}

Location *emit_dynamic_cast(Builder *builder, Location *object, Type *type) {
    if (!is_asked_about(builder->frontend, type)) return object;
    return call_stub(builder, "UnlessCast", object, new_type_handle(builder->function, type), STORAGE_REF);
}

Location *emit_dynamic_store(Builder *builder, Location *object, Location *array, Type *element) {
    Frontend *frontend = builder->frontend;
    bool may_hold_interfaces = element->kind == TYPE_INTERFACE || element == frontend->program->object_type;
    if (!has_dynamic_casts(frontend) || !may_hold_interfaces) return object;
    return call_stub(builder, "UnlessStored", object, array, STORAGE_REF);
}

static bool is_implementation(const Type *type) {
    const Definition *definition = type_definition(type);
    return type->kind == TYPE_INTERFACE && !(type->flags & TYPE_IS_OPEN) && !type_source(type)->problem &&
           metadata_attribute(&definition->assembly->metadata, definition->token,
                              "DynamicInterfaceCastableImplementationAttribute", NULL);
}

Method *dynamic_implementation(Frontend *frontend, Type *implementation, Method *method) {
    return is_implementation(implementation) ? find_implementation(frontend, implementation, method) : NULL;
}

static Method *target_for(Frontend *frontend, Method *method);

static void emit_late_choice(Builder *builder, Method *method, Location *chosen) {
    push_scalar(builder, chosen);
    push_scalar(builder, new_function_address(builder->function, target_for(builder->frontend, method)));
    call_known(builder, "Pencil.Late", "DynamicImplementation", 2, NULL);
    Location *code = pop_scalar(builder, STORAGE_I8);
    Block *found = new_block(builder);
    Block *other = new_block(builder);
    emit_branch(builder, CONDITION_NE, code, integer(builder, STORAGE_I8, 0), found, other);
    start_block(builder, found);
    push_scalar(builder, code);
    import_return(builder);
    start_block(builder, other);
}

// An open program lists none, and asks the late compiler.
static TypeList list_implementations(Frontend *frontend, Arena *arena) {
    TypeList found = {0};
    if (frontend->program->is_open) return found;
    FOR_EACH (type, &frontend->program->types)
        if (is_implementation(type)) PUSH(arena, &found, type);
    return found;
}

// A chooser takes the object, and gives the address of the code to run. Its `index` is the number of implementations
// that it knows.
static void build_chooser(Builder *builder) {
    Frontend *frontend = builder->frontend;
    MethodSource *source = method_source(builder->method);
    Method *method = (Method *)source->detail;
    Location *object = begin_function(builder)[0].parts[0];
    Location *interface = new_type_handle(builder->function, method->owner);
    Location *chosen = call_stub(builder, "ImplementationOf", object, interface, STORAGE_REF);
    if (frontend->program->is_open) emit_late_choice(builder, method, chosen);
    TypeList implementations = list_implementations(frontend, builder->scratch);
    source->index = implementations.count;
    FOR_EACH (type, &implementations) {
        Method *target = find_implementation(frontend, type, method);
        if (!target) continue;
        Block *match = new_block(builder);
        Block *other = new_block(builder);
        emit_branch(builder, CONDITION_EQ, chosen, new_type_handle(builder->function, type), match, other);
        start_block(builder, match);
        push_scalar(builder, new_function_address(builder->function, target));
        import_return(builder);
        start_block(builder, other);
    }
    push_scalar(builder, call_stub(builder, "Refuse", chosen, interface, STORAGE_I8));
    import_return(builder);
}

static Location *emit_choice(Builder *builder, Method *method, Location *object) {
    Frontend *frontend = builder->frontend;
    Method *chooser = generated_method(frontend, method->owner, method->name, build_chooser, method,
                                       &(TypeList){&frontend->program->object_type, 1, 1},
                                       primitive_type(frontend, ELEMENT_NATIVE_INT));
    chooser->role = "chooser";
    push_scalar(builder, object);
    import_call(builder, chooser, CALL_PLAIN);
    return pop_scalar(builder, STORAGE_I8);
}

void build_dynamic_target(Builder *builder) {
    Method *method = method_source(builder->method)->subject;
    const Value *arguments = begin_function(builder);
    Location *code = emit_choice(builder, method, arguments[0].parts[0]);
    for (uint32_t i = 0; i < method->parameters.count; i++) push(builder, arguments[i]);
    call_address(builder, code, &method->parameters, method->result, CALL_PLAIN);
    import_return(builder);
}

static Method *target_for(Frontend *frontend, Method *method) {
    Method *target = derived_method(frontend, method, METHOD_DYNAMIC_TARGET, 0, NULL);
    target->flags |= METHOD_FRAMEWORK_FLAGS;
    return target;
}

Method *dynamic_target(Frontend *frontend, const Type *type, Method *method) {
    bool is_possible = (type->flags & TYPE_IS_DYNAMIC_CASTABLE) && is_asked_about(frontend, method->owner) &&
                       !method_is_static(method) && method_is_overridable(method);
    return is_possible ? target_for(frontend, method) : NULL;
}

Location *emit_dynamic_function(Builder *builder, Method *method, Location *object, Location *code) {
    if (!is_asked_about(builder->frontend, method->owner)) return code;
    Location *result = temporary(builder, STORAGE_I8, NULL);
    EMIT(builder, OP_MOVE, result, code);
    Block *dynamic = new_block(builder);
    Block *done = new_block(builder);
    Location *target = new_function_address(builder->function, target_for(builder->frontend, method));
    emit_branch(builder, CONDITION_EQ, code, target, dynamic, done);
    start_block(builder, dynamic);
    EMIT(builder, OP_MOVE, result, emit_choice(builder, method, object));
    emit_jump(builder, done);
    start_block(builder, done);
    return emit_copy(builder, result, NULL);
}

void find_bodies_without_implementations(Frontend *frontend, MethodList *stale) {
    if (!has_dynamic_casts(frontend)) return;
    uint32_t count = list_implementations(frontend, frontend->arena).count;
    FOR_EACH (method, &frontend->program->reached) {
        const MethodSource *source = method_source(method);
        if (source->generate == build_chooser && method->body && source->index != count)
            PUSH(frontend->arena, stale, method);
    }
}
