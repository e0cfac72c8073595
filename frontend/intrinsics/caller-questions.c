// The intrinsics for the methods of reflection that need to know who their caller is.
#include "frontend/import/import.h"
#include "frontend/import/member-handles.h"
#include "frontend/intrinsics/intrinsics.h"
#include "frontend/load/methods.h"

static bool current_method(Builder *builder, Method *method, int detail) {
    (void)detail;
    const GivenBody *given = given_body(builder->method);
    if (given) {
        push_given_object(builder, given->tokens, method->result);
        return true;
    }
    MethodDefinition *caller = method_definition(builder->method);
    push_member_handle(builder, (NamedMember){.owner = caller->owner->type, .method = caller}, "Method");
    return true;
}

// An open program finds the caller's assembly by walking the stack, as .NET does. In a closed one, the caller first
// hands its own type to the stubs. This returns false so that the call itself is still imported.
static bool record_caller(Builder *builder, Method *method, int detail) {
    (void)detail;
    if (builder->frontend->program->is_open) return false;
    const MethodDefinition *caller = method_definition(builder->method);
    bool takes_name = !method->parameters.count || method->parameters.items[0]->element_code == ELEMENT_STRING;
    if (!caller || caller->owner->assembly == builder->frontend->core || !method_is_static(method) || !takes_name)
        return false;
    push_scalar(builder, new_type_handle(builder->function, caller->owner->type));
    call_known(builder, "Pencil.Assemblies", "SetCaller", 1, NULL);
    return false;
}

const Intrinsic caller_intrinsics[] = {
    {"System.Reflection.MethodBase", "GetCurrentMethod", 0, current_method, 0},
    {"System.Reflection.Assembly", "GetExecutingAssembly", 0, record_caller, 0},
    {"System.Type", "GetType", ANY_COUNT, record_caller, 0},
    {"System.Activator", "CreateInstance", ANY_COUNT, record_caller, 0},
    {0},
};
