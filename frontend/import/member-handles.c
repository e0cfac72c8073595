#include "frontend/import/member-handles.h"

#include "frontend/load/methods.h"

static void push_handle(Builder *builder, NamedMember member, const char *stub_name) {
    Frontend *frontend = builder->frontend;
    push_scalar(builder, integer(builder, STORAGE_I4, frontend->named_members.count));
    PUSH(frontend->arena, &frontend->named_members, member);
    call_known(builder, "Pencil.NamedMembers", stub_name, 1, NULL);
}

void import_method_handle(Builder *builder, Assembly *assembly, Token token, Scope scope) {
    const Metadata *metadata = &assembly->metadata;
    NamedMember member = {0};
    if (token_table(token) == TABLE_METHOD_SPEC) {
        member.arguments = read_types(assembly, metadata_blob(metadata, token, METHOD_SPEC_ARGUMENTS), scope, NULL);
        token = metadata_cell(metadata, token, METHOD_SPEC_METHOD);
    }
    member.method = resolve_method_definition(assembly, token, scope, &member.owner);
    if (member.method)
        push_handle(builder, member, "MethodHandle");
    else if (is_usable(builder, type_source(member.owner)->problem))
        abandon(builder, new_problem(builder->frontend, false, "%s has no method for the handle that the code takes",
                                     type_name(builder->scratch, member.owner)));
}

void import_field_handle(Builder *builder, const Field *field) {
    if (type_source(field->owner)->problem || !field_source(field)->token)
        abandon(builder, field_source(field)->problem);
    else
        push_handle(builder, (NamedMember){.owner = field->owner, .field = field_source(field)->token}, "FieldHandle");
}

static bool current_method(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    MethodDefinition *caller = method_definition(builder->method);
    push_handle(builder, (NamedMember){.owner = caller->owner->type, .method = caller}, "Method");
    return true;
}

// .NET finds the caller's assembly by walking the stack. Here the caller first hands its own type to the stubs. This
// returns false so that the call itself is still imported.
static bool record_caller(Builder *builder, Method *method, int detail) {
    (void)detail;
    const MethodDefinition *caller = method_definition(builder->method);
    bool takes_name = !method->parameters.count || method->parameters.items[0]->element_code == ELEMENT_STRING;
    if (!caller || caller->owner->assembly == builder->frontend->core || !method_is_static(method) || !takes_name)
        return false;
    push_scalar(builder, new_type_handle(builder->function, caller->owner->type));
    call_known(builder, "Pencil.Assemblies", "SetCaller", 1, NULL);
    return false;
}

const Intrinsic reflection_intrinsics[] = {
    {"System.Reflection.MethodBase", "GetCurrentMethod", 0, current_method, 0},
    {"System.Reflection.Assembly", "GetExecutingAssembly", 0, record_caller, 0},
    {"System.Type", "GetType", ANY_COUNT, record_caller, 0},
    {"System.Activator", "CreateInstance", ANY_COUNT, record_caller, 0},
    {0},
};
