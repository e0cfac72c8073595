#include "frontend/load/fields.h"

#include "abi/thread.h"
#include "frontend/load/definitions.h"
#include "frontend/load/exposed-statics.h"
#include "frontend/load/field-data.h"
#include "frontend/load/loader.h"
#include "frontend/load/missing.h"
#include "frontend/load/signatures.h"
#include "frontend/load/stubs.h"
#include "frontend/read/assembly.h"

static Field *new_field(Frontend *frontend, Type *owner, const char *name, Type *type) {
    Field *field = NEW(frontend->arena, Field);
    *field = (Field){.source = NEW(frontend->arena, FieldSource), .name = name, .owner = owner, .type = type};
    return field;
}

static Field *unusable_field(Frontend *frontend, Type *owner, const char *name, const Problem *problem) {
    Field *field = new_field(frontend, owner, name, frontend->loader->broken_type);
    field_source(field)->problem = problem;
    return field;
}

static Field *broken_field(Frontend *frontend) {
    Type *broken = frontend->loader->broken_type;
    return unusable_field(frontend, broken, "?", type_source(broken)->problem);
}

Field *load_field(Frontend *frontend, Type *owner, Token token) {
    uint64_t key = (uint64_t)owner->id << 32 | token;
    Field *field = map_get(&frontend->loader->fields, key);
    if (field) return field;
    Assembly *assembly = type_definition(owner)->assembly;
    const Metadata *metadata = &assembly->metadata;
    Type *type = read_field_type(assembly, metadata_blob(metadata, token, FIELD_SIGNATURE), type_scope(owner));
    field = new_field(frontend, owner, metadata_text(metadata, token, FIELD_NAME), type);
    field_source(field)->token = token;
    uint32_t flags = metadata_cell(metadata, token, FIELD_FLAGS);
    field->is_static = flags & MEMBER_STATIC;
    // Reflection may write an instance field that is `readonly`, so .NET takes none for a constant.
    field->is_read_only = field->is_static && (flags & FIELD_INIT_ONLY);
    field->is_thread_static = field->is_static && metadata_attribute(metadata, token, "ThreadStaticAttribute", NULL);
    if (!has_failed(frontend)) map_put(frontend->arena, &frontend->loader->fields, key, field);
    return field;
}

static void allocate_static(Frontend *frontend, Field *field) {
    Program *program = frontend->program;
    bool is_struct = field->type->storage == STORAGE_STRUCT;
    uint32_t size = is_struct ? field->type->size : storage_size(field->type->storage);
    // A small struct is aligned to its size, so that one access to it is atomic.
    uint32_t alignment = is_struct && size != 2 && size != 4 && size != 8 ? field->type->alignment : size;
    if (field->is_thread_static) {
        uint32_t offset = (uint32_t)align_up(program->thread_statics_size, alignment);
        field->offset = THREAD_STATICS_OFFSET + offset;
        program->thread_statics_size = (uint32_t)align_up(offset + size, 8);
        return;
    }
    const char *name = arena_format(frontend->arena, "%s.%s", type_name(frontend->arena, field->owner), field->name);
    FOR_EACH (written, &frontend->options.findings.written_statics)
        if (!strcmp(written, name)) field->is_read_only = false;
    if (place_field_with_data(frontend, field, name, size) || has_failed(frontend)) return;
    // Only preinit makes a static constant, and late code has none.
    bool may_be_folded = field->is_read_only && !frontend->options.cargo;
    if (may_be_folded && program->is_open && !type_definition(field->owner)->assembly->is_framework)
        field->is_read_only = !is_exposed_static(field);
    field->data = program_add_data(program, name, size, alignment);
    field->data->field = field;
    field->data->is_root = field->type->storage == STORAGE_REF || (field->type->flags & TYPE_HAS_REFERENCES);
}

Field *prepare_field(Frontend *frontend, Field *field) {
    FieldSource *source = field_source(field);
    if (!field->is_static) type_lay_out(field->owner);
    if (field->type->storage == STORAGE_STRUCT) type_lay_out(field->type);
    if (has_failed(frontend)) return broken_field(frontend);
    if (!source->problem) source->problem = type_source(field->owner)->problem;
    if (!source->problem && field->type->kind == TYPE_VALUE) source->problem = type_source(field->type)->problem;
    if (!source->problem && (field->owner->flags & TYPE_IS_OPEN))
        source->problem = new_problem(frontend, false, "the field %s is used without type arguments", field->name);
    if (!field->is_static || field->data || field->offset || source->problem) return field;
    const FrontendOptions *options = &frontend->options;
    if (!field->is_thread_static || !options->place_static) allocate_static(frontend, field);
    if (has_failed(frontend)) return broken_field(frontend);
    if (options->place_static) options->place_static(options->context, field);
    PUSH(frontend->arena, &frontend->program->statics, field);
    return field;
}

Token find_field(const Definition *definition, const char *name, const Type *open_type) {
    const Metadata *metadata = &definition->assembly->metadata;
    FOR_EACH_ROW (token, definition->fields) {
        if (strcmp(metadata_text(metadata, token, FIELD_NAME), name) != 0) continue;
        if (!open_type) return token;
        Type *type = read_field_type(definition->assembly, metadata_blob(metadata, token, FIELD_SIGNATURE), (Scope){0});
        if (type == open_type || type_source(type)->problem) return token;
    }
    return 0;
}

static Field *resolve_definition_token(Assembly *assembly, Token token) {
    Frontend *frontend = assembly->frontend;
    if (!metadata_check(&assembly->metadata, token, TABLE_FIELD)) return NULL;
    Definition *definition = load_definition(assembly, metadata_owner(&assembly->metadata, token));
    if (has_failed(frontend)) return NULL;
    if (is_unfinished(&assembly->metadata, definition->token))
        return unusable_field(frontend, definition->type, metadata_text(&assembly->metadata, token, FIELD_NAME),
                              type_source(definition->type)->problem);
    if (!definition->real) return load_field(frontend, definition->type, token);
    ensure_bound(definition);
    const Token *real = map_get(&frontend->loader->field_aliases, token);
    return real ? load_field(frontend, definition->real->type, *real) : NULL;
}

static Field *resolve_reference(Assembly *assembly, Token token, Scope scope) {
    Frontend *frontend = assembly->frontend;
    const Metadata *metadata = &assembly->metadata;
    Type *owner = resolve_type(assembly, metadata_cell(metadata, token, MEMBER_REF_PARENT), scope);
    const char *name = metadata_text(metadata, token, MEMBER_REF_NAME);
    if (type_source(owner)->problem) return unusable_field(frontend, owner, name, type_source(owner)->problem);
    Type *open_type = read_field_type(assembly, metadata_blob(metadata, token, MEMBER_REF_SIGNATURE), (Scope){0});
    for (Type *holder = owner; holder; holder = holder->base) {
        Token found = type_definition(holder) ? find_field(type_definition(holder), name, open_type) : 0;
        if (found) return load_field(frontend, holder, found);
        type_load_hierarchy(holder);
    }
    return unusable_field(frontend, owner, name, missing_member(assembly, token, owner));
}

Field *resolve_field(Assembly *assembly, Token token, Scope scope) {
    Frontend *frontend = assembly->frontend;
    Field *field = token_table(token) == TABLE_MEMBER_REF ? resolve_reference(assembly, token, scope)
                                                          : resolve_definition_token(assembly, token);
    return field ? prepare_field(frontend, field) : broken_field(frontend);
}

Field *known_field(Frontend *frontend, Type *owner, const char *name) {
    Token token = find_field(type_definition(owner), name, NULL);
    if (token) return prepare_field(frontend, load_field(frontend, owner, token));
    report_error(frontend->diagnostics, "%s: this framework has no field %s.%s, which pencil needs",
                 frontend->assemblies->framework, owner->name, name);
    return unusable_field(frontend, owner, name, type_source(frontend->loader->broken_type)->problem);
}
