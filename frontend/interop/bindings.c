#include "frontend/interop/bindings.h"

#include "frontend/load/methods.h"

// The framework's Brotli functions are those of the system's library, which has a part for each direction.
static const char *system_library_of(const char *symbol) {
    if (!strncmp(symbol, "BrotliDecoder", strlen("BrotliDecoder"))) return "libbrotlidec.so.1";
    return strncmp(symbol, "BrotliEncoder", strlen("BrotliEncoder")) ? NULL : "libbrotlienc.so.1";
}

// The runtime stands in for these. Any other library that a framework names, such as Windows's, is looked for.
static bool is_library_of_dotnet(const char *library) {
    return !strcmp(library, "QCall") || !strncmp(library, "pencil", strlen("pencil")) ||
           !strncmp(library, "libSystem.", strlen("libSystem."));
}

static bool is_defined(const Frontend *frontend, const char *symbol) {
    return frontend->options.runtime_defines(frontend->options.context, symbol);
}

static Binding bind_to_runtime(Frontend *frontend, const char *symbol) {
    const FrontendOptions *options = &frontend->options;
    const char *lack = options->runtime_lack ? options->runtime_lack(options->context, symbol) : NULL;
    if (lack) return (Binding){BINDS_TO_PROBLEM, .problem = new_problem(frontend, false, "%s", lack)};
    return (Binding){BINDS_TO_SYMBOL, .symbol = symbol};
}

// Null if there is none.
static const char *true_library(const Assembly *assembly, const char *library, const char *symbol) {
    return assembly->may_bind_to_runtime && is_library_of_dotnet(library) ? system_library_of(symbol) : library;
}

// Null unless linked code has the function.
static const char *linked_symbol(const Frontend *frontend, const char *library, const char *symbol) {
    if (!frontend->program->has_linked_code) return NULL;
    const char *name = arena_format(frontend->arena, "%s%c%s", library, LINKED_SYMBOL_MARK, symbol);
    return is_defined(frontend, name) ? name : NULL;
}

// A package often declares more than one build of its library has, so only the input's own call is an error.
static Binding bind_to_undefined(Frontend *frontend, const MethodDefinition *definition, const char *library,
                                 const char *symbol) {
    const char *text =
        arena_format(frontend->arena, "%s.%s calls %s in %s, but no linked file defines that function",
                     type_name(frontend->arena, definition->owner->type), definition->name, symbol, library);
    if (definition->owner->assembly != frontend->input)
        return (Binding){BINDS_TO_PROBLEM, .problem = new_problem(frontend, false, "%s", text),
                         .thrower = "ThrowMissingFunction"};
    return (Binding){BINDS_TO_PROBLEM, .problem = new_problem(frontend, true, "%s: %s", frontend->input->path, text)};
}

static Binding bind_in_static_file(Frontend *frontend, const char *library, const char *symbol) {
    if (frontend->options.is_library_built_in(frontend->options.context, library))
        return (Binding){
            BINDS_TO_PROBLEM,
            .problem = new_problem(frontend, false, "the %s of a static file has no function %s", library, symbol),
            .thrower = "ThrowMissingFunction"};
    return (Binding){BINDS_TO_PROBLEM,
                     .problem = new_problem(frontend, false,
                                            "a static file cannot load %s for %s. --link an archive that has it",
                                            library, symbol),
                     .thrower = "ThrowMissingLibrary"};
}

Binding bind_platform_invoke(Frontend *frontend, const MethodDefinition *definition) {
    const FrontendOptions *options = &frontend->options;
    const Assembly *assembly = definition->owner->assembly;
    const char *library = NULL;
    const char *symbol = imported_symbol(definition, &library);
    bool has_loader = program_target(frontend->program).has_dynamic_loader;
    if (assembly->may_bind_to_runtime && is_defined(frontend, symbol)) return bind_to_runtime(frontend, symbol);
    library = true_library(assembly, library, symbol);
    if (!library || (assembly->may_bind_to_runtime && !has_loader)) return (Binding){.kind = BINDS_TO_NOTHING};
    const char *linked = linked_symbol(frontend, library, symbol);
    if (linked) return (Binding){BINDS_TO_SYMBOL, .symbol = linked};
    if (options->is_library_linked && options->is_library_linked(options->context, library))
        return bind_to_undefined(frontend, definition, library, symbol);
    if (frontend->program->is_static) return bind_in_static_file(frontend, library, symbol);
    return (Binding){has_loader ? BINDS_AT_RUN_TIME : BINDS_TO_NOTHING, .library = library, .symbol = symbol};
}

void list_linked_symbols(Frontend *frontend) {
    BytesMap listed = {0};
    FOR_EACH (assembly, &frontend->assemblies->open) {
        const Metadata *metadata = &assembly->metadata;
        for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_IMPL_MAP); row++) {
            Token token = token_new(TABLE_IMPL_MAP, row);
            const char *symbol = metadata_text(metadata, token, IMPL_MAP_NAME);
            const char *library = metadata_text(metadata, metadata_cell(metadata, token, IMPL_MAP_MODULE), ONLY_COLUMN);
            library = true_library(assembly, library, symbol);
            const char *name = library ? linked_symbol(frontend, library, symbol) : NULL;
            if (!name || string_map_get(&listed, name)) continue;
            string_map_put(frontend->arena, &listed, name, frontend);
            PUSH(frontend->arena, &frontend->program->linked_symbols, name);
        }
    }
}
