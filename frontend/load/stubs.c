#include "frontend/load/stubs.h"

#include "frontend/load/definitions.h"
#include "frontend/load/fields.h"
#include "frontend/load/loader.h"
#include "frontend/load/methods.h"
#include "frontend/load/recovery.h"

static const char *read_text(Frontend *frontend, Cursor *arguments) {
    Cursor text = cursor_blob(arguments);
    return arena_format(frontend->arena, "%.*s", (int)text.size, text.bytes);
}

static const char *attribute_text(Frontend *frontend, Token member, const char *attribute, const char *otherwise) {
    Cursor arguments;
    return metadata_attribute(&frontend->stubs->metadata, member, attribute, &arguments)
               ? read_text(frontend, &arguments)
               : otherwise;
}

static bool has_attribute(const Frontend *frontend, Token member, const char *attribute) {
    return metadata_attribute(&frontend->stubs->metadata, member, attribute, NULL);
}

static void report_missing(Frontend *frontend, const Definition *real, const char *member) {
    report_error(frontend->diagnostics, "%s: it has no %s.%s as pencil knows it. Is this .NET 10?",
                 real->assembly->path, type_name(frontend->arena, real->type), member);
}

static MethodDefinition *find_real(Definition *real, const char *name, const Signature *signature) {
    size_t stem = strcspn(name, "*");
    if (!name[stem]) return find_method(real, (Scope){0}, name, signature);
    for (Token token = real->methods.first; token < real->methods.end; token++) {
        MethodDefinition *method = load_method_definition(real, token);
        if (!strncmp(method->name, name, stem) && method_has_signature(method, (Scope){0}, signature)) return method;
    }
    return NULL;
}

// An alias may declare an inherited method, for a class of the stubs to override.
static bool inherits_method(const Definition *real, const char *name) {
    type_load_hierarchy(real->type);
    for (const Type *base = real->type->base; base; base = base->base)
        if (methods_named(type_definition(base), name)) return true;
    return false;
}

static bool is_for_kernels(const Frontend *frontend, const Definition *definition) {
    return has_attribute(frontend, definition->token, "BareMetalAttribute");
}

static void bind_method(Frontend *frontend, MethodDefinition *stub) {
    bool replaces = has_attribute(frontend, stub->token, "ReplaceAttribute");
    // A local function belongs to the body that declares it.
    if (stub->name[0] == '<') return;
    const char *name = attribute_text(frontend, stub->token, "NamedAttribute", stub->name);
    Signature signature = open_signature(stub);
    MethodDefinition *real = find_real(stub->owner->real, name, &signature);
    if (has_failed(frontend) || stub->real) return; // After an error, binding starts again.
    stub->real = real;
    if (!stub->real) {
        // A build has checked the rest. In a running program, the hierarchy may be in the middle of loading.
        if (frontend->options.cargo || (!replaces && inherits_method(stub->owner->real, name))) return;
        if (has_attribute(frontend, stub->token, "SomePatchesAttribute")) return;
        if (replaces || stub->name[0] != '.') report_missing(frontend, stub->owner->real, name);
    } else if (replaces) {
        if (stub->real->replacement && is_for_kernels(frontend, stub->real->replacement->owner)) return;
        if (stub->real->replacement && !is_for_kernels(frontend, stub->owner))
            report_error(frontend->diagnostics, "the stubs replace %s.%s twice", stub->owner->real->type->name, name);
        stub->real->replacement = stub;
        stub->real->native_symbol = stub->native_symbol;
        stub->real->is_pure = stub->is_pure;
    }
}

static void bind_fields(Frontend *frontend, const Definition *alias) {
    const Metadata *metadata = &frontend->stubs->metadata;
    for (Token field = alias->fields.first; field < alias->fields.end; field++) {
        if (metadata_cell(metadata, field, FIELD_FLAGS) & FIELD_LITERAL) continue;
        const char *name =
            attribute_text(frontend, field, "NamedAttribute", metadata_text(metadata, field, FIELD_NAME));
        Type *type = read_field_type(frontend->stubs, metadata_blob(metadata, field, FIELD_SIGNATURE), (Scope){0});
        Token real = find_field(alias->real, name, type);
        if (!real) report_missing(frontend, alias->real, name);
        map_put(frontend->arena, &frontend->loader->field_aliases, field,
                arena_copy(frontend->arena, &real, sizeof real));
    }
}

static void bind_type(Frontend *frontend, Definition *definition) {
    if (!program_target(frontend->program).is_privileged && is_for_kernels(frontend, definition)) return;
    for (Token token = definition->methods.first; token < definition->methods.end; token++) {
        MethodDefinition *method = load_method_definition(definition, token);
        method->native_symbol = attribute_text(frontend, token, "ImportAttribute", NULL);
        method->is_pure = has_attribute(frontend, token, "PureAttribute");
        method->is_per_type = has_attribute(frontend, token, "PerTypeAttribute");
        if (definition->real) bind_method(frontend, method);
    }
    if (!definition->real) return;
    PUSH(frontend->arena, &definition->real->aliases, definition);
    bind_fields(frontend, definition);
}

// An alias is listed under the last part of the real type's name, which is all that the real type's row has.
static void list_alias(Frontend *frontend, Token alias) {
    Arena *arena = frontend->arena;
    const char *name = attribute_text(frontend, alias, "AliasAttribute", NULL);
    const char *last = strrchr(name, strchr(name, '+') ? '+' : '.');
    if (last) name = last + 1;
    IndexList *aliases = string_map_get(&frontend->loader->aliases, name);
    if (!aliases) string_map_put(arena, &frontend->loader->aliases, name, aliases = NEW(arena, IndexList));
    PUSH(arena, aliases, alias);
}

static bool is_alias_in(Frontend *frontend, Token alias, const Assembly *assembly) {
    Cursor arguments;
    metadata_attribute(&frontend->stubs->metadata, alias, "AliasAttribute", &arguments);
    cursor_blob(&arguments);
    return !strcmp(read_text(frontend, &arguments), assembly->name);
}

static void bind_definition(Frontend *frontend, Definition *definition) {
    if (definition->assembly == frontend->stubs) {
        if (definition->real)
            ensure_bound(definition->real);
        else
            bind_type(frontend, definition);
        return;
    }
    bool may_have_aliases = definition->token && definition->assembly->is_framework;
    const IndexList *aliases =
        may_have_aliases ? string_map_get(&frontend->loader->aliases, definition->type->name) : NULL;
    if (!aliases) return;
    FOR_EACH (token, aliases) {
        if (!is_alias_in(frontend, token, definition->assembly)) continue;
        Definition *alias = load_definition(frontend->stubs, token);
        if (alias->real == definition) bind_type(frontend, alias);
    }
}

static void forget_binding(void *definition) { ((Definition *)definition)->is_bound = false; }

void bind_stubs_of(Definition *definition) {
    Frontend *frontend = definition->assembly->frontend;
    if (has_failed(frontend)) return;
    definition->is_bound = true;
    bind_definition(frontend, definition);
    undo_if_failed(frontend, forget_binding, definition);
}

static void list_export(Frontend *frontend, Token token) {
    Method *method = resolve_method(frontend->stubs, token, (Scope){0});
    method->export_symbol = attribute_text(frontend, token, "ExportAttribute", NULL);
    PUSH(frontend->arena, &frontend->program->exports, method);
}

void open_stubs(Frontend *frontend) {
    Assembly *stubs = frontend->stubs;
    IndexList exports = {0};
    for (uint32_t i = 1; i <= metadata_row_count(&stubs->metadata, TABLE_CUSTOM_ATTRIBUTE); i++) {
        Token row = token_new(TABLE_CUSTOM_ATTRIBUTE, i);
        const char *name = metadata_attribute_name(&stubs->metadata, row);
        Token parent = metadata_cell(&stubs->metadata, row, ATTRIBUTE_PARENT);
        if (!strcmp(name, "AliasAttribute")) list_alias(frontend, parent);
        if (!strcmp(name, "ExportAttribute")) PUSH(frontend->arena, &exports, parent);
    }
    // The build that packed a cargo has checked them all.
    uint32_t count = frontend->options.cargo ? 0 : metadata_row_count(&stubs->metadata, TABLE_TYPE_DEF);
    for (uint32_t row = 1; row <= count; row++) {
        Definition *definition = load_definition(stubs, token_new(TABLE_TYPE_DEF, row));
        if (has_failed(frontend)) return;
        ensure_bound(definition);
    }
    FOR_EACH (token, &exports) list_export(frontend, token);
}
