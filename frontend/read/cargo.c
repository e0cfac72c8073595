#include "frontend/read/cargo.h"

#include <strings.h>

typedef struct Cargo {
    VECTOR(CarriedFile) files;
    StringList left_behind;
} Cargo;

uint32_t carried_count(const Frontend *frontend) { return frontend->assemblies->cargo->files.count; }

const CarriedFile *carried_file(const Frontend *frontend, uint32_t cargo_number) {
    return &frontend->assemblies->cargo->files.items[cargo_number - 1];
}

Assembly *carried_assembly(Frontend *frontend, uint32_t cargo_number) {
    CarriedFile *file = &frontend->assemblies->cargo->files.items[cargo_number - 1];
    if (file->assembly) return file->assembly;
    PackedFile *packed = open_packed_file(frontend->arena, file->packed);
    file->assembly = assembly_from_packed(frontend, file->file_name, packed, file->flags & CARRIED_FRAMEWORK);
    if (!file->assembly) {
        close_packed_file(packed);
        return NULL;
    }
    file->assembly->cargo_number = cargo_number;
    PUSH(frontend->arena, &frontend->assemblies->open, file->assembly);
    return file->assembly;
}

const char *carry_advice(const Frontend *frontend, const char *name) {
    if (!frontend->assemblies->cargo) return "";
    FOR_EACH (known, &frontend->assemblies->cargo->left_behind)
        if (!strcasecmp(known, name))
            return arena_format(frontend->arena, "This program does not carry it. Build it with --carry %s\n", known);
    return "";
}

static const char *read_text(Cursor *cargo) {
    const char *text = (const char *)cargo->bytes + cargo->offset;
    cursor_take(cargo, strlen(text) + 1);
    return text;
}

static void read_settings(Frontend *frontend, Cursor *cargo) {
    Program *program = frontend->program;
    program->cpu_level = cursor_u32(cargo);
    program->platform = cursor_u32(cargo);
    program->output_kind = cursor_u32(cargo);
    program->debug_level = cursor_u32(cargo);
    program->has_linked_code = cursor_u32(cargo);
    Findings *findings = &frontend->options.findings;
    findings->has_dynamic_casts = cursor_u32(cargo);
    findings->has_missing_targets = cursor_u32(cargo);
    for (uint32_t count = cursor_u32(cargo); count; count--)
        PUSH(frontend->arena, &findings->written_statics, read_text(cargo));
    for (uint32_t count = cursor_u32(cargo); count; count--) {
        const char *name = read_text(cargo);
        PUSH(frontend->arena, &frontend->options.switches, (Switch){name, read_text(cargo)});
    }
}

static void read_files(Frontend *frontend, Cursor *cargo) {
    Cargo *list = frontend->assemblies->cargo = NEW(frontend->arena, Cargo);
    for (uint32_t count = cursor_u32(cargo); count; count--)
        PUSH(frontend->arena, &list->left_behind, read_text(cargo));
    IndexList sizes = {0};
    for (uint32_t count = cursor_u32(cargo); count; count--) {
        CarriedFile file = {.name = read_text(cargo)};
        file.culture = read_text(cargo);
        file.file_name = read_text(cargo);
        file.flags = cursor_u32(cargo);
        PUSH(frontend->arena, &list->files, file);
        PUSH(frontend->arena, &sizes, cursor_u32(cargo));
        PUSH(frontend->arena, &sizes, cursor_u32(cargo));
    }
    for (uint32_t i = 0; i < list->files.count; i++) {
        list->files.items[i].packed = cursor_take(cargo, sizes.items[(size_t)i * 2]).bytes;
        Cursor pdb = cursor_take(cargo, sizes.items[i * 2 + 1]);
        if (pdb.size) list->files.items[i].packed_pdb = pdb.bytes;
    }
}

static void open_cargo(Frontend *frontend) {
    Cursor cargo = {.bytes = frontend->options.cargo, .size = UINT32_MAX};
    read_settings(frontend, &cargo);
    uint32_t input = cursor_u32(&cargo);
    uint32_t core = cursor_u32(&cargo);
    uint32_t stubs = cursor_u32(&cargo);
    read_files(frontend, &cargo);
    frontend->options.input = carried_file(frontend, input)->file_name;
    frontend->assemblies->framework = "the framework that this program carries";
    frontend->input = carried_assembly(frontend, input);
    frontend->core = carried_assembly(frontend, core);
    frontend->stubs = carried_assembly(frontend, stubs);
}

static Assembly *find_with(Frontend *frontend, const char *name, CarriedFlags flag) {
    FOR_EACH (file, &frontend->assemblies->cargo->files)
        if ((file.flags & flag) && !strcasecmp(file.name, name)) return carried_assembly(frontend, file_index + 1);
    return NULL;
}

static Assembly *find_by_name(Frontend *frontend, const char *name) {
    return find_with(frontend, name, CARRIED_BY_NAME);
}

static Assembly *find_in_framework(Frontend *frontend, const char *name) {
    return find_with(frontend, name, CARRIED_FRAMEWORK);
}

static const char *read_carried_pdb(const Assembly *assembly, const char *file_name, Cursor *bytes) {
    (void)file_name;
    Arena *arena = assembly->frontend->arena;
    const uint8_t *packed =
        assembly->cargo_number ? carried_file(assembly->frontend, assembly->cargo_number)->packed_pdb : NULL;
    if (!packed) return NULL;
    PackedFile *file = open_packed_file(arena, packed);
    unpack(file, file->bytes, file->size);
    *bytes = (Cursor){.bytes = arena_copy(arena, file->bytes, file->size), .size = file->size};
    close_packed_file(file);
    return assembly->path;
}

static void close_carried(Assembly *assembly) {
    if (assembly->pe.packed) close_packed_file(assembly->pe.packed);
}

const AssemblySource carried_assemblies = {open_cargo, find_by_name, find_in_framework, read_carried_pdb,
                                           close_carried};
