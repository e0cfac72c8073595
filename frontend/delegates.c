#include "frontend/delegates.h"

#include "frontend/calls.h"
#include "frontend/definitions.h"
#include "frontend/dispatch.h"
#include "frontend/fields.h"
#include "frontend/methods.h"
#include "frontend/objects.h"

bool is_delegate_invoke(const Method *method) {
    return (method->owner->flags & TYPE_IS_DELEGATE) && !method_is_static(method) && !strcmp(method->name, "Invoke");
}

Method *delegate_invoke(Frontend *frontend, Type *type) {
    MethodDefinition *invoke = type->flags & TYPE_IS_DELEGATE ? methods_named(type_definition(type), "Invoke") : NULL;
    return invoke && !(invoke->flags & MEMBER_STATIC) ? instantiate_method(frontend, invoke, type, NULL) : NULL;
}

static Field *delegate_field(Builder *builder, const char *name) {
    return known_field(builder->frontend, known_type(builder->frontend, "System.Delegate"), name);
}

static Method *open_entry(Frontend *frontend, Method *method) {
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

void import_new_delegate(Builder *builder, Type *type) {
    Frontend *frontend = builder->frontend;
    Location *code = pop_scalar(builder, STORAGE_I8);
    Location *target = pop_scalar(builder, STORAGE_REF);
    const Method *invoke = delegate_invoke(frontend, type);
    if (!invoke) {
        reject(builder, "a delegate type has no Invoke");
        return;
    }
    if (code->kind == LOCATION_FUNCTION) {
        Method *method = code->method;
        bool is_open = method->parameters.count + 1 == invoke->parameters.count;
        if (is_open)
            target = integer(builder, STORAGE_REF, 0);
        else if (!method_is_static(method))
            check_target(builder, target);
        bool takes_box = method_source(method)->kind == METHOD_UNBOX;
        method = is_open ? open_entry(frontend, method) : takes_box ? method : boxed_entry(frontend, method);
        code = new_function_address(builder->function, method);
    }
    Location *object = temporary(builder, STORAGE_REF, type);
    emit(builder, OP_NEW, object, 0, NULL)->type = type;
    Field *target_field = delegate_field(builder, "_target");
    Field *code_field = delegate_field(builder, "_methodPtr");
    store(builder, object_field(object, target_field), target_field->type, scalar_value(target));
    store(builder, object_field(object, code_field), code_field->type, scalar_value(code));
    push_scalar(builder, object);
}

void import_invoke(Builder *builder, Method *invoke, uint32_t flags) {
    uint32_t depth = invoke->parameters.count - 1;
    Location *object = coerce_scalar(builder, *peek(builder, depth), STORAGE_REF);
    emit_null_check(builder, object);
    Field *target_field = delegate_field(builder, "_target");
    Field *code_field = delegate_field(builder, "_methodPtr");
    *peek(builder, depth) = load(builder, object_field(object, target_field), target_field->type);
    Location *code = load(builder, object_field(object, code_field), code_field->type).parts[0];
    call_address(builder, code, &invoke->parameters, invoke->result, flags);
}
