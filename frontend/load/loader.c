#include "frontend/load/loader.h"

#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/hierarchy.h"
#include "frontend/load/methods.h"
#include "frontend/load/stubs.h"
#include "frontend/load/type-layout.h"
#include "frontend/load/types.h"
#include "frontend/read/cargo.h"

static void find_entry_point(Frontend *frontend) {
    Assembly *input = frontend->input;
    if (token_table(input->pe.entry_point) != TABLE_METHOD_DEF) return;
    Type *owner = NULL;
    MethodDefinition *entry = frontend->entry_point =
        resolve_method_definition(input, input->pe.entry_point, (Scope){0}, &owner);
    if (has_failed(frontend)) return;
    Signature signature = open_signature(entry);
    Type *arguments = vector_type(frontend, frontend->program->string_type);
    bool takes_arguments = signature.parameters.count == 1 && signature.parameters.items[0] == arguments;
    bool gives_code = signature.result->storage == STORAGE_VOID || signature.result->storage == STORAGE_I4;
    if (signature.flags || owner->arguments.count || (signature.parameters.count && !takes_arguments) || !gives_code)
        report_error(frontend->diagnostics, "%s: its entry point, %s, does not have the signature of a Main",
                     input->path, entry->name);
}

static void load_essentials(Frontend *frontend) {
    Program *program = frontend->program;
    program->loader = (Loader){
        .context = frontend, .load_hierarchy = load_hierarchy, .lay_out = lay_out, .resolve_virtual = resolve_virtual};
    frontend->loader->broken_type = new_unusable_type(
        frontend->input, "?", new_problem(frontend, true, "%s: the assembly is damaged", frontend->input->path));
    program->object_type = primitive_type(frontend, ELEMENT_OBJECT);
    program->string_type = primitive_type(frontend, ELEMENT_STRING);
    // Thunks are made of these even after an error.
    for (ElementCode code = 0; code < ELEMENT_CODE_COUNT; code++) primitive_type(frontend, code);
    program->array_class = known_type(frontend, "System.Array");
    program->runtime_type = known_type(frontend, "System.RuntimeType");
}

void open_loader(Frontend *frontend) {
    frontend->assemblies = NEW(frontend->arena, AssemblySet);
    frontend->loader = NEW(frontend->arena, LoaderState);
    frontend->assemblies->source = frontend->options.cargo ? &carried_assemblies : frontend->options.source;
    void (*const steps[])(Frontend *) = {frontend->assemblies->source->open, load_essentials, open_stubs,
                                         find_entry_point};
    for (size_t i = 0; i < COUNT_OF(steps) && !has_failed(frontend); i++) steps[i](frontend);
}

void close_loader(Frontend *frontend) {
    FOR_EACH (assembly, &frontend->assemblies->open) frontend->assemblies->source->close(assembly);
}

static void *with_room(const Assembly *assembly, void *pointers, uint32_t *room, Table table) {
    uint32_t needed = metadata_row_count(&assembly->metadata, table) + 1;
    if (needed <= *room) return pointers;
    void **grown = NEW_ARRAY(assembly->frontend->arena, void *, *room + needed);
    if (*room) memcpy(grown, pointers, *room * sizeof *grown);
    *room += needed;
    return grown;
}

LoadedRows *loaded_rows(Assembly *assembly) {
    if (assembly->loaded && !assembly->metadata.growth) return assembly->loaded;
    if (!assembly->loaded) assembly->loaded = NEW(assembly->frontend->arena, LoadedRows);
    LoadedRows *rows = assembly->loaded;
    rows->definitions = with_room(assembly, rows->definitions, &rows->room[0], TABLE_TYPE_DEF);
    rows->referenced_types = with_room(assembly, rows->referenced_types, &rows->room[1], TABLE_TYPE_REF);
    rows->methods = with_room(assembly, rows->methods, &rows->room[2], TABLE_METHOD_DEF);
    rows->referenced_methods = with_room(assembly, rows->referenced_methods, &rows->room[3], TABLE_MEMBER_REF);
    return rows;
}

bool enter_nested(Frontend *frontend, const Assembly *assembly) {
    enum { DEEPEST_NESTING = 2000 };
    if (frontend->loader->nesting >= DEEPEST_NESTING) {
        report_error(frontend->diagnostics, "%s: its types are defined in terms of themselves, or nest over %d deep",
                     assembly->path, DEEPEST_NESTING);
    }
    if (has_failed(frontend)) return false;
    frontend->loader->nesting++;
    return true;
}
