#include "frontend/import/delegates.h"

#include "frontend/import/calls.h"
#include "frontend/import/objects.h"
#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/fields.h"
#include "frontend/load/methods.h"

bool is_delegate_invoke(const Method *method) {
    return (method->owner->flags & TYPE_IS_DELEGATE) && !method_is_static(method) && !strcmp(method->name, "Invoke");
}

bool is_asynchronous_invoke(const Method *method) {
    return (method->owner->flags & TYPE_IS_DELEGATE) &&
           (!strcmp(method->name, "BeginInvoke") || !strcmp(method->name, "EndInvoke"));
}

void build_asynchronous_invoke(Builder *builder) {
    begin_function(builder);
    call_known(builder, "Pencil.Delegates", "ThrowAsynchronous", 0, NULL);
    emit(builder, OP_UNREACHABLE, NULL, 0, NULL);
}

Method *delegate_invoke(Frontend *frontend, Type *type) {
    MethodDefinition *invoke = type->flags & TYPE_IS_DELEGATE ? methods_named(type_definition(type), "Invoke") : NULL;
    return invoke && !(invoke->flags & MEMBER_STATIC) ? instantiate_method(frontend, invoke, type, NULL) : NULL;
}

static Field *delegate_field(Builder *builder, const char *name) {
    return known_field(builder->frontend, known_type(builder->frontend, "System.Delegate"), name);
}

Method *open_entry(Frontend *frontend, Method *method) {
    bool is_new = false;
    Method *thunk = derived_method(frontend, method, METHOD_OPEN_DELEGATE, 0, &is_new);
    if (!is_new) return thunk;
    thunk->parameters.count = 0;
    PUSH(frontend->arena, &thunk->parameters, frontend->program->object_type);
    FOR_EACH (parameter, &method->parameters) PUSH(frontend->arena, &thunk->parameters, parameter);
    thunk->flags &= ~METHOD_IS_STATIC;
    return thunk;
}

static void check_target(Builder *builder, Location *target) {
    if (target == builder->this_object) return;
    Block *missing = new_block(builder);
    Block *present = new_block(builder);
    emit_branch(builder, CONDITION_EQ, target, integer(builder, STORAGE_REF, 0), missing, present);
    start_block(builder, missing);
    call_known(builder, "Pencil.Delegates", "ThrowNullTarget", 0, NULL);
    emit(builder, OP_UNREACHABLE, NULL, 0, NULL);
    start_block(builder, present);
}

static Value get_field(Builder *builder, Location *delegate, const char *name) {
    Field *field = delegate_field(builder, name);
    return load(builder, object_field(delegate, field), field->type);
}

static void set_field(Builder *builder, Location *delegate, const char *name, Location *value) {
    Field *field = delegate_field(builder, name);
    store(builder, object_field(delegate, field), field->type, scalar_value(value));
}

// A delegate with no target is made its own target.
static Location *new_delegate(Builder *builder, Type *type, Location *target, Location *code) {
    Location *delegate = temporary(builder, STORAGE_REF, type);
    emit(builder, OP_NEW, delegate, 0, NULL)->type = type;
    set_field(builder, delegate, "_target", target ? target : delegate);
    set_field(builder, delegate, "_methodPtr", code);
    return delegate;
}

static Location *delegate_of_method(Builder *builder, Method *invoke, Location *target, Method *method) {
    Frontend *frontend = builder->frontend;
    bool is_open = method->parameters.count + 1 == invoke->parameters.count;
    if (is_open)
        target = integer(builder, STORAGE_REF, 0);
    else if (!method_is_static(method))
        check_target(builder, target);
    bool takes_box = method_source(method)->kind == METHOD_UNBOX;
    method = is_open ? open_entry(frontend, method) : takes_box ? method : boxed_entry(frontend, method);
    return new_delegate(builder, invoke->owner, target, new_function_address(builder->function, method));
}

// The method is not known even at run time, so a null target is taken to mean that it has no parameter for one.
static Location *delegate_of_pointer(Builder *builder, Method *invoke, Location *target, Location *code) {
    Location *result = temporary(builder, STORAGE_REF, invoke->owner);
    Block *open = new_block(builder);
    Block *closed = new_block(builder);
    Block *done = new_block(builder);
    emit_branch(builder, CONDITION_EQ, target, integer(builder, STORAGE_REF, 0), open, closed);

    start_block(builder, open);
    Method *thunk = derived_method(builder->frontend, invoke, METHOD_POINTER_DELEGATE, 0, NULL);
    Location *delegate = new_delegate(builder, invoke->owner, NULL, new_function_address(builder->function, thunk));
    set_field(builder, delegate, "_methodPtrAux", code);
    EMIT(builder, OP_MOVE, result, delegate);
    emit_jump(builder, done);

    start_block(builder, closed);
    delegate = new_delegate(builder, invoke->owner, target, code);
    EMIT(builder, OP_MOVE, result, delegate);
    emit_jump(builder, done);

    start_block(builder, done);
    return emit_copy(builder, result, invoke->owner);
}

void build_pointer_delegate(Builder *builder) {
    const Method *method = builder->method;
    const Value *arguments = begin_function(builder);
    Location *code = get_field(builder, arguments[0].parts[0], "_methodPtrAux").parts[0];
    TypeList passed = {method->parameters.items + 1, method->parameters.count - 1, 0};
    for (uint32_t i = 1; i < method->parameters.count; i++) push(builder, arguments[i]);
    call_address(builder, code, &passed, method->result, CALL_TAIL);
    import_return(builder);
}

static bool is_passed_alike(const Type *a, const Type *b) {
    return a->storage == STORAGE_STRUCT ? a == b : storage_widened(a->storage) == storage_widened(b->storage);
}

// Whether a delegate with this Invoke could be made of the method, open or closed.
static bool may_be_bound(const Method *invoke, const Method *method) {
    const TypeList *offered = &invoke->parameters;
    const TypeList *wanted = &method->parameters;
    if (method_source(method)->kind != METHOD_DEFINED || !is_passed_alike(invoke->result, method->result)) return false;
    bool can_close =
        wanted->count == offered->count && (!method_is_static(method) || wanted->items[0]->storage == STORAGE_REF);
    if (!can_close && wanted->count + 1 != offered->count) return false;
    for (uint32_t i = 1; i < offered->count; i++)
        if (!is_passed_alike(offered->items[offered->count - i], wanted->items[wanted->count - i])) return false;
    return true;
}

// The methods that a pointer may lead to: the program's own, and those of the library whose addresses it takes.
static MethodList list_bindable(Frontend *frontend, const Method *invoke, Arena *arena) {
    if (frontend->program->is_open) return (MethodList){0};
    Map is_addressed = {0};
    FOR_EACH (method, &frontend->program->reached) {
        if (!method->body || (method->flags & METHOD_IS_FRAMEWORK)) continue;
        FOR_EACH (block, &method->body->blocks)
            FOR_EACH_INSTRUCTION (instruction, block)
                FOR_EACH_USE (use, instruction)
                    if ((*use)->kind == LOCATION_FUNCTION) map_put(arena, &is_addressed, (*use)->method->id, *use);
    }
    MethodList found = {0};
    FOR_EACH (method, &frontend->program->reached)
        if ((!(method->flags & METHOD_IS_FRAMEWORK) || map_get(&is_addressed, method->id)) &&
            may_be_bound(invoke, method))
            PUSH(arena, &found, method);
    return found;
}

static void build_maker_for_method(Builder *builder) {
    Method *method = (Method *)method_source(builder->method)->detail;
    Location *target = begin_function(builder)[0].parts[0];
    Method *invoke = delegate_invoke(builder->frontend, builder->method->owner);
    push_scalar(builder, delegate_of_method(builder, invoke, target, method));
    import_return(builder);
}

Method *delegate_maker(Frontend *frontend, Type *type, Method *method) {
    const Method *invoke = delegate_invoke(frontend, type);
    if (!invoke || !may_be_bound(invoke, method)) return NULL;
    Method *maker = generated_method(frontend, type, ".ctor", build_maker_for_method, method,
                                     &(TypeList){&frontend->program->object_type, 1, 1}, type);
    maker->role = "from method";
    return maker;
}

// An open program does not know the methods that a pointer may lead to, and asks the late compiler.
static void emit_late_making(Builder *builder, const Method *invoke, Location *target, Location *code) {
    push_scalar(builder, new_type_handle(builder->function, invoke->owner));
    push_scalar(builder, code);
    call_known(builder, "Pencil.Late", "DelegateMaker", 2, NULL);
    Location *maker = pop_scalar(builder, STORAGE_I8);
    Block *known = new_block(builder);
    Block *unknown = new_block(builder);
    emit_branch(builder, CONDITION_NE, maker, integer(builder, STORAGE_I8, 0), known, unknown);
    start_block(builder, known);
    push_scalar(builder, target);
    call_address(builder, maker, &(TypeList){&builder->frontend->program->object_type, 1, 1}, invoke->owner,
                 CALL_PLAIN);
    import_return(builder);
    start_block(builder, unknown);
}

// The method that this builds takes a target and a pointer. It makes the delegate that `ldftn` of the method behind the
// pointer would have led to. Its `index` is the number of methods that it knows.
static void build_maker(Builder *builder) {
    MethodSource *source = method_source(builder->method);
    Method *invoke = (Method *)source->detail;
    const Value *arguments = begin_function(builder);
    Location *target = arguments[0].parts[0];
    Location *code = arguments[1].parts[0];
    if (builder->frontend->program->is_open) emit_late_making(builder, invoke, target, code);
    MethodList methods = list_bindable(builder->frontend, invoke, builder->scratch);
    source->index = methods.count;
    FOR_EACH (method, &methods) {
        Block *match = new_block(builder);
        Block *other = new_block(builder);
        emit_branch(builder, CONDITION_EQ, code, new_function_address(builder->function, method), match, other);
        start_block(builder, match);
        push_scalar(builder, delegate_of_method(builder, invoke, target, method));
        import_return(builder);
        start_block(builder, other);
    }
    push_scalar(builder, delegate_of_pointer(builder, invoke, target, code));
    import_return(builder);
}

static void call_maker(Builder *builder, Method *invoke, Location *target, Location *code) {
    Frontend *frontend = builder->frontend;
    Type *parameters[] = {frontend->program->object_type, primitive_type(frontend, ELEMENT_NATIVE_INT)};
    Method *maker = generated_method(frontend, invoke->owner, ".ctor", build_maker, invoke,
                                     &(TypeList){parameters, 2, 2}, invoke->owner);
    maker->role = "from pointer";
    push_scalar(builder, target);
    push_scalar(builder, code);
    import_call(builder, maker, CALL_PLAIN);
}

void find_bodies_without_methods(Frontend *frontend, MethodList *stale) {
    Arena scratch = {0};
    FOR_EACH (method, &frontend->program->reached) {
        const MethodSource *source = method_source(method);
        if (source->generate == build_maker && method->body &&
            source->index < list_bindable(frontend, source->detail, &scratch).count)
            PUSH(frontend->arena, stale, method);
    }
    arena_free(&scratch);
}

void import_new_delegate(Builder *builder, Type *type) {
    const Location *receiver = peek(builder, 0)->receiver;
    Location *code = pop_scalar(builder, STORAGE_I8);
    Location *target = pop_scalar(builder, STORAGE_REF);
    Method *invoke = delegate_invoke(builder->frontend, type);
    if (!invoke)
        reject(builder, "a delegate type has no Invoke");
    else if (code->kind == LOCATION_FUNCTION)
        push_scalar(builder, delegate_of_method(builder, invoke, target, code->method));
    else if (receiver == target)
        push_scalar(builder, new_delegate(builder, type, target, code));
    else if (builder->is_trusted)
        push_scalar(builder, delegate_of_pointer(builder, invoke, target, code));
    else
        call_maker(builder, invoke, target, code);
}

void import_invoke(Builder *builder, Method *invoke, uint32_t flags) {
    uint32_t depth = invoke->parameters.count - 1;
    Location *object = coerce_scalar(builder, *peek(builder, depth), STORAGE_REF);
    emit_null_check(builder, object);
    *peek(builder, depth) = get_field(builder, object, "_target");
    Location *code = get_field(builder, object, "_methodPtr").parts[0];
    call_address(builder, code, &invoke->parameters, invoke->result, flags);
}
