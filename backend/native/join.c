// Adds the linked code to the runtime, so that the rest of the back end sees one object.
//
// A member of an archive is loaded if the program calls it, if a loaded object names it, or if a part of the runtime
// that the program may reach does. Each relocation is then pointed at the definition that it means.
#include "abi/linked-start.h"
#include "backend/link/shake.h"
#include "backend/native/imports.h"
#include "backend/native/made-sections.h"
#include "backend/native/platform-invokes.h"
#include "backend/native/symbols.h"
#include "backend/native/system-libraries.h"

typedef struct Joiner {
    LinkedCode *linked;
    Arena *arena;
    Runtime *runtime;
    Bitset is_reached; // By the id of a section of the runtime.
    VECTOR(RuntimeSection *) reached;
    StringList invoked; // Linked symbols.
    BytesMap imports;
} Joiner;

static void reach_section(Joiner *joiner, const RuntimeSection *section) {
    if (bitset_has(joiner->is_reached, section->id)) return;
    bitset_add(joiner->is_reached, section->id);
    PUSH(joiner->arena, &joiner->reached, &joiner->runtime->sections[section->id]);
}

static void reach_symbol(Joiner *joiner, const char *name) {
    const RuntimeSymbol *symbol = runtime_find(joiner->runtime, name);
    const NativeSymbol *function = symbol ? NULL : invoked_function(joiner->linked, name);
    if (symbol) reach_section(joiner, symbol->section);
    if (!function) return;
    require_symbol(joiner->linked, function->object->scope, function->base.name);
    PUSH(joiner->arena, &joiner->invoked, name);
}

static void load_for_program(Joiner *joiner, const Program *program) {
    const Runtime *runtime = joiner->runtime;
    reach_symbol(joiner, entry_symbol(program));
    for (Helper helper = 0; helper < HELPER_COUNT; helper++) reach_symbol(joiner, symbol_of_helper(helper));
    FOR_EACH (method, &program->methods)
        if (method->native_symbol && (method->flags & METHOD_IS_REACHED)) reach_symbol(joiner, method->native_symbol);
    FOR_EACH (name, &program->linked_symbols) reach_symbol(joiner, name);
    for (uint32_t i = 0; program->is_open && i < runtime->section_count; i++)
        if (!runtime->sections[i].lack) reach_section(joiner, &runtime->sections[i]);
    FOR_EACH (section, &joiner->reached) {
        FOR_EACH (relocation, &section->relocations) {
            Substitute substitute = substitute_for(joiner->linked, relocation.symbol);
            if (substitute.name)
                require_symbol(joiner->linked, substitute.scope, substitute.name);
            else if (relocation.symbol->section)
                reach_section(joiner, relocation.symbol->section);
        }
    }
}

static RuntimeSymbol *new_symbol(Joiner *joiner, RuntimeSymbol contents) {
    contents.id = joiner->runtime->symbol_count++;
    return arena_copy(joiner->arena, &contents, sizeof contents);
}

static const char *advice_for(const LinkedCode *linked, const char *name) {
    if (linked->options.target.is_privileged) return "";
    if (!strncmp(name, "_Z", 2) || !strncmp(name, "__cxa_", 6) || !strncmp(name, "__gxx_", 6))
        return ". If that is a part of C++'s library, --link libstdc++.a";
    return linked->options.is_static ? ". The C library of a static file is musl" : "";
}

// For a name that no loaded object defines.
static const RuntimeSymbol *outside_meaning(Joiner *joiner, NativeSymbol *symbol) {
    const LinkedCode *linked = joiner->linked;
    RuntimeSymbol *own = &symbol->base;
    if (symbol->object->rank == RANK_SUPPORT && strcmp(own->name, IMAGE_SYMBOL) == 0) return own;
    const RuntimeSymbol *function =
        linked->options.target.is_privileged ? kernel_function(joiner->arena, joiner->runtime, own->name) : NULL;
    if (function) return function;
    own->import = string_map_get(&joiner->imports, own->name);
    if (own->import) return own;
    // Code that finds several thread-local variables at once starts from this, which is taken to be the thread pointer.
    own->is_thread_local = strcmp(own->name, "_TLS_MODULE_BASE_") == 0;
    own->is_absolute = own->is_weak || own->is_thread_local;
    if (!own->is_absolute)
        own->fault = arena_format(joiner->arena, "%s: it needs %s, which nothing defines%s", symbol->object->name,
                                  own->name, advice_for(linked, own->name));
    return own;
}

// What a definition, or a local symbol, stands for.
static const RuntimeSymbol *own_meaning(Joiner *joiner, NativeSymbol *symbol) {
    RuntimeSymbol *own = &symbol->base;
    if (symbol->meaning) return symbol->meaning;
    if (symbol->kind == SYMBOL_UNDEFINED)
        own->is_absolute = true; // A relocation without a symbol.
    else if (!own->section && !own->is_absolute && !own->fault)
        own->fault =
            arena_format(joiner->arena, "%s: %s lies in a section that is not loaded", symbol->object->name, own->name);
    return own;
}

// Only what is built for glibc asks for this, as its C++ library does, which then reads the fields of the result.
static bool reads_locales_of_glibc(const LinkedCode *linked, const NativeSymbol *symbol) {
    return linked->options.is_static && symbol->object->rank == RANK_USER && symbol->kind == SYMBOL_UNDEFINED &&
           strcmp(symbol->base.name, "__newlocale") == 0;
}

static const RuntimeSymbol *meaning_of(Joiner *joiner, NativeSymbol *symbol) {
    const LinkedCode *linked = joiner->linked;
    if (symbol->meaning || !symbol->is_global) return own_meaning(joiner, symbol);
    const char *name = symbol->base.name;
    const RuntimeSymbol *export = symbol->object->rank == RANK_USER ? string_map_get(&linked->exports, name) : NULL;
    if (export) return export;
    if (reads_locales_of_glibc(linked, symbol)) {
        symbol->base.fault = arena_format(
            joiner->arena,
            "%s: it uses glibc's locales, as C++'s streams do. A static file needs one that is built for musl",
            symbol->object->name);
        return &symbol->base;
    }
    NativeSymbol *winner = defined_symbol(linked, symbol->object->scope, name);
    if (winner) return own_meaning(joiner, winner);
    return symbol->meaning = outside_meaning(joiner, symbol);
}

static void add_section(Joiner *joiner, NativeSection *section) {
    section->base.id = joiner->runtime->section_count++;
    for (uint32_t i = 0; i < section->base.relocations.count; i++) {
        RuntimeRelocation *relocation = &section->base.relocations.items[i];
        relocation->symbol = meaning_of(joiner, (NativeSymbol *)relocation->symbol);
    }
}

static void add_linked_code(Joiner *joiner) {
    LinkedCode *linked = joiner->linked;
    Runtime *runtime = joiner->runtime;
    FOR_EACH (object, &linked->loaded) {
        for (uint32_t i = 0; i < object->symbol_count; i++) object->symbols[i].base.id = runtime->symbol_count++;
        for (uint32_t i = 0; i < object->section_count; i++)
            if (object->sections[i].type != SHT_NULL) add_section(joiner, &object->sections[i]);
    }
    FOR_EACH (symbol, &linked->made_symbols) symbol->base.id = runtime->symbol_count++;
    FOR_EACH (section, &linked->made_sections) add_section(joiner, section);
}

static void bind_runtime(Joiner *joiner) {
    LinkedCode *linked = joiner->linked;
    for (uint32_t i = 0; linked->options.is_static && i < joiner->runtime->own_symbol_count; i++)
        joiner->runtime->symbols[i].import = NULL;
    FOR_EACH (section, &joiner->reached) {
        for (uint32_t i = 0; i < section->relocations.count; i++) {
            RuntimeRelocation *relocation = &section->relocations.items[i];
            Substitute substitute = substitute_for(linked, relocation->symbol);
            NativeSymbol *symbol = substitute.name ? defined_symbol(linked, substitute.scope, substitute.name) : NULL;
            if (symbol) relocation->symbol = own_meaning(joiner, symbol);
        }
    }
    FOR_EACH (name, &joiner->invoked) {
        const NativeSymbol *offered = invoked_function(linked, name);
        NativeSymbol *function = defined_symbol(linked, offered->object->scope, offered->base.name);
        if (function->base.is_function && function->base.section)
            string_map_put(joiner->arena, &joiner->runtime->globals, name, (void *)own_meaning(joiner, function));
        else
            report_error(linked->context.diagnostics, "%s: the program calls %s, which is no function",
                         function->object->name, function->base.name);
    }
}

// A static file's cache of blocks asks for these weakly, so that a program whose threads never end does without them.
static void require_thread_keys(LinkedCode *linked) {
    static const char *const names[] = {"pthread_key_create", "pthread_setspecific", "pthread_once"};
    for (size_t i = 0; i < COUNT_OF(names); i++) require_symbol(linked, NULL, names[i]);
}

// The shared C library and the runtime would go on using their own, and free what the other has allocated.
static void refuse_second_allocator(const LinkedCode *linked) {
    const NativeSymbol *symbol = defined_symbol(linked, NULL, "malloc");
    if (symbol && *linked->options.imports)
        report_error(linked->context.diagnostics,
                     "%s: it defines malloc, which can replace the C library's only with --static",
                     symbol->object->name);
}

void linked_code_join(LinkedCode *linked, Runtime *runtime, const Program *program) {
    Arena *arena = linked->context.arena;
    const Diagnostics *diagnostics = linked->context.diagnostics;
    Joiner joiner = {linked, arena, runtime, bitset_new(arena, runtime->section_count),
                     .imports = read_offered_imports(arena, linked->options.imports)};
    FOR_EACH (entry, &program->entry_points)
        string_map_put(arena, &linked->exports, entry.name,
                       new_symbol(&joiner, (RuntimeSymbol){.name = entry.method->export_symbol}));
    FOR_EACH (object, &linked->objects)
        if (!object->is_member) load_object(linked, object);
    load_for_program(&joiner, program);
    if (linked->options.paths.count) require_symbol(linked, NULL, AT_EXIT_SYMBOL);
    if (linked->options.paths.count || program->has_threads) require_thread_keys(linked);
    load_needed_members(linked);
    refuse_second_allocator(linked);
    if (diagnostics->error) return;
    const RuntimeSymbol *start = make_sections(linked, runtime);
    if (diagnostics->error) return;
    add_linked_code(&joiner);
    bind_runtime(&joiner);
    string_map_put(arena, &runtime->globals, LINKED_START_SYMBOL, (void *)start);
}
