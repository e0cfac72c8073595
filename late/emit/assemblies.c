// Starts an assembly that the program builds, and its types, and lets the loader have a type once it is created.
#include "frontend/load/definitions.h"
#include "frontend/load/load-checks.h"
#include "frontend/load/signatures.h"
#include "frontend/load/unfinished.h"
#include "frontend/read/type-index.h"
#include "late/emit/rows.h"
#include "late/emit/rules.h"
#include "late/reflection/modules.h"
#include "late/reflection/types.h"

// corlib-stubs/Emit/AssemblyBuilders.cs mirrors this.
typedef struct Manifest {
    const char *name, *culture;
    const uint8_t *key;
    uint32_t key_size, hash_algorithm, flags;
    uint16_t version[4];
    uint8_t guid[16];
} Manifest;

typedef struct Request {
    LateModule *module;
    Token type;
    const char *name;
    uint32_t flags;
    Token base, enclosing;
} Request;

LateModule *pencil_late_define_assembly(const Manifest *manifest);
Token pencil_late_define_type(LateModule *module, const char *name, uint32_t flags, Token base, Token enclosing);
const TypeDescriptor *pencil_late_create_type(LateModule *module, Token type);

static Token add_type(Late *late, Assembly *assembly, const Request *request) {
    if (assembly->type_tokens.count && assembly_type_token(assembly, request->enclosing, "", request->name)) return 0;
    SplitName name = add_type_name(late, assembly, request->name);
    GrownRow row = {.cells = {request->flags, name.name, name.name_space, request->base},
                    .owner = request->enclosing,
                    .is_unfinished = true};
    Token type = add_row(late, assembly, TABLE_TYPE_DEF, &row);
    if (!type) return 0;
    if (request->enclosing)
        add_row(late, assembly, TABLE_NESTED_CLASS, &(GrownRow){.cells = {type, request->enclosing}, .owner = type});
    index_new_type(assembly, type, request->enclosing);
    return type;
}

static uintptr_t define_assembly(Late *late, const void *request) {
    const Manifest *manifest = request;
    Assembly *assembly = NEW(late->arena, Assembly);
    const char *name = arena_format(late->arena, "%s", manifest->name);
    *assembly = (Assembly){.frontend = late->frontend, .path = name, .name = name};
    Metadata *metadata = &assembly->metadata;
    *metadata = (Metadata){.path = name, .diagnostics = &late->diagnostics};
    metadata->guids = (Cursor){.bytes = arena_copy(late->arena, manifest->guid, sizeof manifest->guid),
                               .size = sizeof manifest->guid};
    start_growth(late, metadata);
    uint32_t module_name = add_name(late, assembly, "RefEmit_InMemoryManifestModule");
    add_row(late, assembly, TABLE_MODULE, &(GrownRow){.cells = {[MODULE_NAME] = module_name, [MODULE_GUID] = 1}});
    GrownRow row = {.cells = {manifest->hash_algorithm, [ASSEMBLY_FLAGS] = manifest->flags}};
    for (size_t i = 0; i < COUNT_OF(manifest->version); i++) row.cells[ASSEMBLY_VERSION + i] = manifest->version[i];
    Cursor key = {.bytes = manifest->key, .size = manifest->key_size};
    row.cells[ASSEMBLY_PUBLIC_KEY] = add_to_heap(late, assembly, HEAP_BLOBS, key);
    row.cells[ASSEMBLY_NAME] = add_name(late, assembly, name);
    row.cells[ASSEMBLY_CULTURE] = add_name(late, assembly, manifest->culture);
    add_row(late, assembly, TABLE_ASSEMBLY, &row);
    add_type(late, assembly, &(Request){.name = "<Module>"});
    if (late_has_failed(late)) return 0;
    assembly->display_name = assembly_display_name(assembly, MANIFEST_ROW);
    return (uintptr_t)module_of(late, assembly);
}

LateModule *pencil_late_define_assembly(const Manifest *manifest) {
    return (LateModule *)late_request(define_assembly, manifest);
}

static uintptr_t define_type(Late *late, const void *details) {
    const Request *request = details;
    return add_type(late, request->module->assembly, request);
}

// Zero if the name is taken.
Token pencil_late_define_type(LateModule *module, const char *name, uint32_t flags, Token base, Token enclosing) {
    return (Token)late_request(define_type, &(Request){module, 0, name, flags, base, enclosing});
}

static const Problem *if_unfinished(Frontend *frontend, const Type *type) {
    const Problem *problem = type_source(type)->problem;
    return is_awaiting(frontend, problem) ? problem : NULL;
}

static bool holds_struct(const Metadata *metadata, Token field) {
    Cursor signature = cursor_at(metadata_blob(metadata, field, FIELD_SIGNATURE), 1);
    if (cursor_peek(signature) == ELEMENT_GENERIC_INSTANCE) cursor_u8(&signature);
    return cursor_peek(signature) == ELEMENT_VALUE_TYPE &&
           !(metadata_cell(metadata, field, FIELD_FLAGS) & FIELD_LITERAL);
}

// Its supertypes and the structs among its fields must be created first. They are looked for before the type is loaded,
// which would keep the problem: a handler of TypeResolve may still create them.
static const Problem *unfinished_need(const Definition *definition) {
    Assembly *assembly = definition->assembly;
    const Metadata *metadata = &assembly->metadata;
    Scope scope = type_scope(definition->type);
    Token base = metadata_cell(metadata, definition->token, TYPE_DEF_BASE);
    const Problem *problem = base ? if_unfinished(assembly->frontend, resolve_type(assembly, base, scope)) : NULL;
    FOR_EACH_ROW (row, metadata_find(metadata, TABLE_INTERFACE_IMPL, INTERFACE_IMPL_CLASS, definition->token)) {
        Type *interface = resolve_type(assembly, metadata_cell(metadata, row, INTERFACE_IMPL_INTERFACE), scope);
        if (!problem) problem = if_unfinished(assembly->frontend, interface);
    }
    FOR_EACH_ROW (field, definition->fields) {
        if (problem || !holds_struct(metadata, field)) continue;
        Type *type = read_field_type(assembly, metadata_blob(metadata, field, FIELD_SIGNATURE), scope);
        problem = if_unfinished(assembly->frontend, type);
    }
    return problem;
}

static uintptr_t create_type(Late *late, const void *details) {
    const Request *request = details;
    Assembly *assembly = request->module->assembly;
    Definition *definition = load_definition(assembly, request->type);
    if (late_has_failed(late)) return 0;
    GrownRow *row = grown_row(&assembly->metadata, request->type);
    if (row->is_unfinished) {
        const Problem *problem = broken_row_rule(definition);
        if (late_has_failed(late)) return 0;
        if (problem) return late_fail_for(late, problem);
        row->is_unfinished = false;
        assembly->wraps_exceptions = wraps_exceptions(&assembly->metadata);
        forget_rows(late, assembly);
        finish_definition(definition);
    }
    const Problem *problem = unfinished_need(definition);
    if (problem) return late_fail_for(late, problem);
    problem = broken_inheritance_rule(definition);
    if (!problem && !type_load_problem(late->frontend, definition->type)) problem = missing_generic_body(definition);
    if (problem && !late_has_failed(late)) type_source(definition->type)->problem = problem;
    return (uintptr_t)checked_descriptor(late, definition->type);
}

const TypeDescriptor *pencil_late_create_type(LateModule *module, Token type) {
    return (const TypeDescriptor *)late_request(create_type, &(Request){module, .type = type});
}
