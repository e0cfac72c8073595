#include "frontend/cargo/pack.h"

#include "frontend/cargo/choose.h"
#include "frontend/cargo/deflate-file.h"
#include "frontend/cargo/strip.h"
#include "frontend/read/cargo.h"
#include "frontend/read/pdb.h"

static void write_number(Buffer *cargo, uint64_t number) { buffer_append_integer(cargo, number, 4); }

static void write_text(Buffer *cargo, const char *text) { buffer_append(cargo, text, strlen(text) + 1); }

static void write_settings(Buffer *cargo, const Frontend *frontend) {
    const Program *program = frontend->program;
    write_number(cargo, program->cpu_level);
    write_number(cargo, program->platform);
    write_number(cargo, program->output_kind);
    write_number(cargo, program->debug_level);
    write_number(cargo, program->has_linked_code);
    const Findings *findings = &frontend->options.findings;
    write_number(cargo, findings->has_dynamic_casts);
    write_number(cargo, findings->has_missing_targets);
    write_number(cargo, findings->written_statics.count);
    FOR_EACH (name, &findings->written_statics) write_text(cargo, name);
    write_number(cargo, frontend->options.switches.count);
    FOR_EACH (setting, &frontend->options.switches) {
        write_text(cargo, setting.name);
        write_text(cargo, setting.value);
    }
}

static void write_entry(Buffer *cargo, const Choice *choice, Assembly *assembly) {
    const char *culture = metadata_text(&assembly->metadata, MANIFEST_ROW, ASSEMBLY_CULTURE);
    bool is_named = !*culture && assembly_named(assembly->frontend, assembly->name) == assembly;
    write_text(cargo, assembly->name);
    write_text(cargo, culture);
    write_text(cargo, basename(assembly->path));
    write_number(cargo, (assembly->is_framework ? CARRIED_FRAMEWORK : 0) | (is_named ? CARRIED_BY_NAME : 0) |
                            (map_get(&choice->is_in_use, (uintptr_t)assembly) ? CARRIED_IN_USE : 0));
}

// Deflating is what takes time, and the large parts of the framework are the same in every build.
static Buffer pack_assembly(const Assembly *assembly, uint32_t thread_count, Arena *arena) {
    enum { WORTH_KEEPING = 64 << 10 };
    const FrontendOptions *options = &assembly->frontend->options;
    Metadata metadata = {0};
    Buffer stripped = strip_assembly(assembly, &metadata, arena);
    Cursor file = {.bytes = stripped.bytes, .size = stripped.size};
    if (!options->recall || !assembly->is_framework || file.size < WORTH_KEEPING)
        return deflate_file(file, metadata.tables, thread_count, arena);
    uint64_t key = deflation_key(file);
    Buffer packed = options->recall(options->context, key, arena);
    if (packed.size) return packed;
    packed = deflate_file(file, metadata.tables, thread_count, arena);
    options->remember(options->context, key, &packed);
    return packed;
}

static void write_assemblies(Buffer *cargo, const Choice *choice, uint32_t thread_count) {
    Arena scratch = {0};
    Buffer files = {.arena = cargo->arena};
    write_number(cargo, choice->left_behind.count);
    FOR_EACH (name, &choice->left_behind) write_text(cargo, name);
    write_number(cargo, choice->carried.count);
    FOR_EACH (assembly, &choice->carried) {
        Buffer packed = pack_assembly(assembly, thread_count, &scratch);
        Cursor pdb = assembly->frontend->program->debug_level ? pdb_file(assembly) : (Cursor){0};
        Buffer packed_pdb = pdb.size ? deflate_file(pdb, NULL, thread_count, &scratch) : (Buffer){0};
        write_entry(cargo, choice, assembly);
        write_number(cargo, packed.size);
        write_number(cargo, packed_pdb.size);
        buffer_append(&files, packed.bytes, packed.size);
        buffer_append(&files, packed_pdb.bytes, packed_pdb.size);
        PUSH(assembly->frontend->arena, &assembly->frontend->program->cargo_shares,
             (CargoShare){assembly->name, (uint32_t)(packed.size + packed_pdb.size)});
        arena_reset(&scratch);
    }
    buffer_append(cargo, files.bytes, files.size);
    arena_free(&scratch);
}

Data *pack_cargo(Frontend *frontend, uint32_t thread_count) {
    enum { LARGEST_CARGO = 1 << 30 };
    Choice choice = choose_cargo(frontend);
    Arena arena = {0};
    Buffer cargo = {.arena = &arena};
    write_settings(&cargo, frontend);
    write_number(&cargo, frontend->input->cargo_number);
    write_number(&cargo, frontend->core->cargo_number);
    write_number(&cargo, frontend->stubs->cargo_number);
    write_assemblies(&cargo, &choice, thread_count);
    if (cargo.size > LARGEST_CARGO) {
        report_error(frontend->diagnostics, "%s: it would carry over 1 GB of assemblies", frontend->input->path);
        cargo.size = 0;
    }
    Data *data = program_add_data(frontend->program, "carried assemblies", (uint32_t)cargo.size, 8);
    data->bytes = arena_copy(frontend->arena, cargo.bytes, cargo.size);
    data->is_constant = true;
    arena_free(&arena);
    return data;
}
