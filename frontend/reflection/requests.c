#include "frontend/reflection/requests.h"

#include <fnmatch.h>

#include "frontend/load/definitions.h"
#include "frontend/load/load-checks.h"
#include "frontend/load/methods.h"
#include "frontend/load/type-names.h"

static const char *full_name(Arena *arena, const Type *type) {
    if (type->enclosing) return arena_format(arena, "%s+%s", full_name(arena, type->enclosing), type->name);
    return type->name_space && *type->name_space ? arena_format(arena, "%s.%s", type->name_space, type->name)
                                                 : type->name;
}

void request_types(Requests *requests, Assembly *assembly, const char *pattern) {
    Arena *arena = assembly->frontend->arena;
    // The first type holds the module's global members.
    for (uint32_t row = 2; row <= metadata_row_count(&assembly->metadata, TABLE_TYPE_DEF); row++) {
        Type *type = load_definition(assembly, token_new(TABLE_TYPE_DEF, row))->type;
        if (!pattern || !fnmatch(pattern, full_name(arena, type), FNM_NOESCAPE)) PUSH(arena, &requests->types, type);
    }
}

static void request_by_name(Frontend *frontend, Requests *requests, const KeptName *name) {
    Assembly *assembly = name->assembly ? assembly_find(frontend, name->assembly) : frontend->input;
    bool is_pattern = !name->type || (strchr(name->type, '*') && !strchr(name->type, '['));
    Type *type = assembly && !is_pattern ? find_type_by_name(assembly, name->type) : NULL;
    if (type) {
        PUSH(frontend->arena, &requests->types, type);
    } else if (assembly && is_pattern) {
        request_types(requests, assembly, name->type);
    } else {
        Arena *arena = frontend->diagnostics->arena;
        PUSH(arena, &frontend->diagnostics->warnings,
             arena_format(arena, "%s: %s cannot be kept for reflection, as it was not found", name->source,
                          assembly ? name->type : name->assembly));
    }
}

static void read_embedded_descriptor(Frontend *frontend, Requests *requests, const Assembly *assembly) {
    static const char name[] = "ILLink.Descriptors.xml";
    const FrontendOptions *options = &frontend->options;
    const Metadata *metadata = &assembly->metadata;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_RESOURCE); row++) {
        Token resource = token_new(TABLE_RESOURCE, row);
        if (strcmp(metadata_text(metadata, resource, RESOURCE_NAME), name) != 0) continue;
        Cursor contents = pe_resource(&assembly->pe, metadata_cell(metadata, resource, RESOURCE_OFFSET));
        Buffer bytes = {.arena = frontend->arena};
        buffer_append(&bytes, contents.bytes, contents.size);
        KeptNameList names = options->read_descriptor(
            options->context, arena_format(frontend->arena, "%s: %s", assembly->path, name), &bytes);
        FOR_EACH (kept, &names) request_by_name(frontend, requests, &kept);
    }
}

// One that names no type means that of its own method.
static void read_dependencies(Frontend *frontend, Requests *requests, const Method *method) {
    static const char name[] = "DynamicDependencyAttribute";
    const MethodDefinition *definition = method_definition(method);
    Assembly *assembly = definition ? definition->owner->assembly : NULL;
    if (!assembly || assembly->is_framework || !metadata_attribute(&assembly->metadata, definition->token, name, NULL))
        return;
    const Metadata *metadata = &assembly->metadata;
    FOR_EACH_ROW (row, metadata_find(metadata, TABLE_CUSTOM_ATTRIBUTE, ATTRIBUTE_PARENT, definition->token)) {
        Method *constructor = resolve_method(assembly, metadata_cell(metadata, row, ATTRIBUTE_CONSTRUCTOR), (Scope){0});
        if (method_source(constructor)->problem || strcmp(constructor->owner->name, name) != 0) continue;
        uint32_t count = requests->types.count;
        attribute_value_types(assembly, metadata_blob(metadata, row, ATTRIBUTE_VALUE), constructor, &requests->types);
        if (requests->types.count == count) PUSH(frontend->arena, &requests->types, method->owner);
    }
}

void find_requests(Frontend *frontend, Requests *requests) {
    if (!requests->has_read_options)
        FOR_EACH (name, &frontend->options.kept) request_by_name(frontend, requests, &name);
    requests->has_read_options = true;
    while (requests->assembly_count < frontend->assemblies->open.count) {
        const Assembly *assembly = frontend->assemblies->open.items[requests->assembly_count++];
        if (!assembly->is_framework && frontend->options.read_descriptor)
            read_embedded_descriptor(frontend, requests, assembly);
    }
    while (requests->method_count < frontend->program->reached.count)
        read_dependencies(frontend, requests, frontend->program->reached.items[requests->method_count++]);
}

MethodList compilable_methods(Frontend *frontend, Type *type, Arena *arena) {
    MethodList methods = {0};
    Definition *owner = type_definition(type);
    if (!owner || (type->flags & TYPE_IS_OPEN) || type_load_problem(frontend, type)) return methods;
    FOR_EACH_ROW (token, owner->methods) {
        MethodDefinition *definition = load_method_definition(owner, token);
        if (!has_cil(definition) || (cursor_peek(definition->signature) & SIGNATURE_GENERIC)) continue;
        Method *method = instantiate_method(frontend, definition, type, NULL);
        // A static constructor is reached through the check that runs it.
        if (!method_source(method)->problem && strcmp(method->name, ".cctor") != 0) PUSH(arena, &methods, method);
    }
    return methods;
}
