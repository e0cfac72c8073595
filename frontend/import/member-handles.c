#include "frontend/import/member-handles.h"

#include "frontend/import/calls.h"
#include "frontend/load/methods.h"

void push_member_handle(Builder *builder, NamedMember member, const char *stub_name) {
    Frontend *frontend = builder->frontend;
    push_scalar(builder, integer(builder, STORAGE_I4, frontend->importer->named_members.count));
    PUSH(frontend->arena, &frontend->importer->named_members, member);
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
        push_member_handle(builder, member, "MethodHandle");
    else if (is_usable(builder, type_source(member.owner)->problem))
        abandon(builder, new_problem(builder->frontend, false, "%s has no method for the handle that the code takes",
                                     type_name(builder->scratch, member.owner)));
}

void import_field_handle(Builder *builder, const Field *field) {
    if (type_source(field->owner)->problem || !field_source(field)->token)
        abandon(builder, field_source(field)->problem);
    else
        push_member_handle(builder, (NamedMember){.owner = field->owner, .field = field_source(field)->token},
                           "FieldHandle");
}
