#include "frontend/import/member-handles.h"

#include "abi/catalog.h"
#include "frontend/import/calls.h"
#include "frontend/load/loader.h"
#include "frontend/load/methods.h"

// A LateMember. There is one for each member, so that code which is made and dropped leaves nothing behind.
static Data *describe_member(Builder *builder, const NamedMember *member) {
    Frontend *frontend = builder->frontend;
    LateMember head = {.token = member->method ? member->method->token : member->field,
                       .argument_count = member->arguments.count};
    Buffer key = {.arena = builder->scratch};
    buffer_format(&key, "member %x of %u", head.token, member->owner->id);
    FOR_EACH (argument, &member->arguments) buffer_format(&key, " %u", argument->id);
    Data *data = string_map_get(&frontend->loader->known, buffer_text(&key));
    if (data) return data;

    uint32_t size = (uint32_t)(sizeof head + head.argument_count * sizeof(void *));
    const char *name =
        arena_format(frontend->arena, "member %x of %s", head.token, type_name(builder->scratch, member->owner));
    data = program_add_data(frontend->program, name, size, _Alignof(LateMember));
    data->bytes = memcpy(arena_allocate(frontend->arena, size), &head, sizeof head);
    data->is_constant = true;
    PUSH(frontend->arena, &data->pointers, (DataPointer){.offset = offsetof(LateMember, owner), .type = member->owner});
    FOR_EACH (argument, &member->arguments)
        PUSH(frontend->arena, &data->pointers,
             (DataPointer){.offset = (uint32_t)(sizeof head + argument_index * sizeof(void *)), .type = argument});
    if (!has_failed(frontend)) string_map_put(frontend->arena, &frontend->loader->known, buffer_text(&key), data);
    return data;
}

void push_member_handle(Builder *builder, NamedMember member, const char *stub_name) {
    Frontend *frontend = builder->frontend;
    if (frontend->program->is_open) {
        push_scalar(builder, new_data_address(builder->function, describe_member(builder, &member), 0));
        call_known(builder, "Pencil.LateMembers", stub_name, 1, NULL);
        return;
    }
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
