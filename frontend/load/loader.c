#include "frontend/load/loader.h"

#include <sys/stat.h>
#include <unistd.h>

#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/hierarchy.h"
#include "frontend/load/methods.h"
#include "frontend/load/stubs.h"
#include "frontend/load/type-layout.h"
#include "frontend/load/types.h"
#include "frontend/read/framework.h"

extern const uint8_t embedded_stubs[], embedded_stubs_end[];

static void open_framework(Frontend *frontend) {
    const char *folder = frontend->options.framework ? frontend->options.framework : find_framework(frontend->arena);
    if (!folder) {
        report_error(
            frontend->diagnostics,
            "%s: it needs the .NET 10 framework, which was not found. Install it, or name its folder with --framework",
            frontend->options.input);
        return;
    }
    frontend->assemblies->framework = folder;
    const char *core = arena_format(frontend->arena, "%s/System.Private.CoreLib.dll", folder);
    if (access(core, F_OK) == 0)
        frontend->core = assembly_open(frontend, core, true);
    else
        report_error(frontend->diagnostics,
                     "%s: it is no .NET 10 framework, since it has no System.Private.CoreLib.dll", folder);
}

// Opens the files, and leaves only the folders in the options.
static void open_references(Frontend *frontend) {
    StringList folders = {0};
    FOR_EACH (path, &frontend->options.references) {
        struct stat status;
        if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
            PUSH(frontend->arena, &folders, path);
        else
            assembly_open(frontend, path, false);
    }
    frontend->options.references = folders;
}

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
    program->array_class = known_type(frontend, "System.Array");
    program->runtime_type = known_type(frontend, "System.RuntimeType");
    Cursor stubs = {.bytes = embedded_stubs, .size = (size_t)(embedded_stubs_end - embedded_stubs)};
    if (!has_failed(frontend)) frontend->stubs = assembly_from_bytes(frontend, "pencil's stubs", stubs, true);
}

void open_loader(Frontend *frontend) {
    frontend->assemblies = NEW(frontend->arena, AssemblySet);
    frontend->loader = NEW(frontend->arena, LoaderState);
    frontend->input = assembly_open(frontend, frontend->options.input, false);
    void (*const steps[])(Frontend *) = {open_framework, open_references, load_essentials, bind_stubs,
                                         find_entry_point};
    for (size_t i = 0; i < COUNT_OF(steps) && !has_failed(frontend); i++) steps[i](frontend);
}

void close_loader(Frontend *frontend) {
    FOR_EACH (assembly, &frontend->assemblies->open) assembly_close(assembly);
}

LoadedRows *loaded_rows(Assembly *assembly) {
    if (assembly->loaded) return assembly->loaded;
    Arena *arena = assembly->frontend->arena;
    const Metadata *metadata = &assembly->metadata;
    LoadedRows *rows = assembly->loaded = NEW(arena, LoadedRows);
    rows->definitions = NEW_ARRAY(arena, Definition *, metadata_row_count(metadata, TABLE_TYPE_DEF) + 1);
    rows->referenced_types = NEW_ARRAY(arena, Definition *, metadata_row_count(metadata, TABLE_TYPE_REF) + 1);
    rows->methods = NEW_ARRAY(arena, MethodDefinition *, metadata_row_count(metadata, TABLE_METHOD_DEF) + 1);
    rows->referenced_methods = NEW_ARRAY(arena, MethodDefinition *, metadata_row_count(metadata, TABLE_MEMBER_REF) + 1);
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
