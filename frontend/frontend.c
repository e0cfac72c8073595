#include "frontend/frontend.h"

#include <sys/stat.h>
#include <unistd.h>

#include "frontend/bodies.h"
#include "frontend/import/lines-and-variables.h"
#include "frontend/interop/entry-points.h"
#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/hierarchy.h"
#include "frontend/load/methods.h"
#include "frontend/load/stubs.h"
#include "frontend/load/type-layout.h"
#include "frontend/load/types.h"
#include "frontend/reach/interrupt-handlers.h"
#include "frontend/reach/reach.h"
#include "frontend/read/assembly.h"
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
    frontend->framework = folder;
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
    program->loader = (Loader){frontend, load_hierarchy, lay_out, load_body, resolve_virtual};
    frontend->broken_type = new_unusable_type(
        frontend->input, "?", new_problem(frontend, true, "%s: the assembly is damaged", frontend->input->path));
    program->object_type = primitive_type(frontend, ELEMENT_OBJECT);
    program->string_type = primitive_type(frontend, ELEMENT_STRING);
    program->array_class = known_type(frontend, "System.Array");
    program->runtime_type = known_type(frontend, "System.RuntimeType");
    Cursor stubs = {.bytes = embedded_stubs, .size = (size_t)(embedded_stubs_end - embedded_stubs)};
    if (!has_failed(frontend)) frontend->stubs = assembly_from_bytes(frontend, "pencil's stubs", stubs, true);
}

Frontend *frontend_open(Program *program, const FrontendOptions *options, Diagnostics *diagnostics) {
    Frontend *frontend = NEW(&program->arena, Frontend);
    *frontend =
        (Frontend){.program = program, .arena = &program->arena, .options = *options, .diagnostics = diagnostics};
    frontend->input = assembly_open(frontend, options->input, false);
    void (*const steps[])(Frontend *) = {open_framework, open_references, load_essentials, bind_stubs,
                                         find_entry_point};
    for (size_t i = 0; i < COUNT_OF(steps) && !has_failed(frontend); i++) steps[i](frontend);
    if (!has_failed(frontend)) return frontend;
    frontend_close(frontend);
    return NULL;
}

bool frontend_reach(Frontend *frontend) {
    if (frontend->program->output_kind != OUTPUT_EXECUTABLE) {
        find_entry_points(frontend);
    } else if (!frontend->entry_point && !frontend->extra_roots.count) {
        report_error(frontend->diagnostics,
                     "%s: it has no entry point. It is a library: give the program that has Main, or --emit shared",
                     frontend->input->path);
        return false;
    }
    reach_program(frontend);
    check_interrupt_handlers(frontend);
    uint32_t count = frontend->diagnostics->warnings.count;
    if (count && frontend->options.is_strict) {
        report_error(frontend->diagnostics, "%s: it reaches %u unsupported member%s, and --strict allows none",
                     frontend->input->path, count, count == 1 ? "" : "s");
    }
    warn_of_missing_lines(frontend);
    return !has_failed(frontend);
}

void frontend_close(Frontend *frontend) {
    FOR_EACH (assembly, &frontend->assemblies) assembly_close(assembly);
    FOR_EACH (scratch, &frontend->scratch_arenas) arena_free(scratch);
}

Method *method_reached_from(const Method *method) { return method_source(method)->reached_from; }
Method *type_constructed_by(const Type *type) { return type_source(type)->constructed_by; }

StringList frontend_files(const Frontend *frontend) {
    StringList paths = {0};
    FOR_EACH (assembly, &frontend->assemblies) PUSH(frontend->arena, &paths, assembly->path);
    FOR_EACH (path, &frontend->pdb_files) PUSH(frontend->arena, &paths, path);
    return paths;
}
