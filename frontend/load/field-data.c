// A compiler's own fields, for array initialisers and spans, each get a constant copy of their bytes, which the linker
// drops if it is not used. Other fields may overlap, or be read past their ends, so those of one section of the file
// are offsets into one copy of it. An assembly that a running program builds has no sections.
#include "frontend/load/field-data.h"

#include "frontend/load/loader.h"

enum { LARGEST_ALIGNMENT = 8 };

static Cursor bytes_of_row(const Assembly *assembly, Token row) {
    if (assembly->metadata.growth) return metadata_blob(&assembly->metadata, row, FIELD_RVA_ADDRESS);
    return pe_rest_of_section(&assembly->pe, metadata_cell(&assembly->metadata, row, FIELD_RVA_ADDRESS));
}

static bool is_compilers_own(const Field *field) {
    static const char prefix[] = "<PrivateImplementationDetails";
    return field->is_read_only && !strncmp(field->owner->name, prefix, strlen(prefix));
}

static void copy_own_bytes(Frontend *frontend, Field *field, const char *name, const uint8_t *bytes, uint32_t size) {
    uint32_t alignment = field->type->alignment ? field->type->alignment : 1;
    // Spans of any primitive are made over such data.
    while (alignment < LARGEST_ALIGNMENT && size % (alignment * 2) == 0) alignment *= 2;
    Data *data = field->data = program_add_data(frontend->program, name, size, alignment);
    data->field = field;
    data->bytes = arena_copy(frontend->arena, bytes, size);
    data->is_constant = is_compilers_own(field);
}

// The fields' part of one section, by how many bytes are left in the section at its start and at its end.
typedef struct FieldSection {
    Data *data;
    uint32_t padding; // It keeps each field aligned as it is in the file.
    size_t left_at_start, left_at_end;
} FieldSection;

static bool is_in_section(Cursor rest, const uint8_t *section_end) {
    return !rest.has_failed && rest.bytes + rest.size == section_end;
}

// The part ends where code or the metadata follows the last field, as those may take megabytes.
static size_t left_after_fields(const Assembly *assembly, const uint8_t *section_end, size_t left_at_last) {
    const uint8_t *metadata = assembly->pe.metadata.bytes;
    size_t left =
        metadata > section_end - left_at_last && metadata < section_end ? (size_t)(section_end - metadata) : 0;
    for (uint32_t i = 1; i <= metadata_row_count(&assembly->metadata, TABLE_METHOD_DEF); i++) {
        uint32_t address = metadata_cell(&assembly->metadata, token_new(TABLE_METHOD_DEF, i), METHOD_DEF_ADDRESS);
        Cursor code = pe_rest_of_section(&assembly->pe, address);
        if (is_in_section(code, section_end) && code.size < left_at_last && code.size > left) left = code.size;
    }
    return left;
}

static FieldSection *copy_section(Frontend *frontend, const Assembly *assembly, const uint8_t *section_end) {
    FieldSection *section = NEW(frontend->arena, FieldSection);
    size_t left_at_last = SIZE_MAX;
    for (uint32_t i = 1; i <= metadata_row_count(&assembly->metadata, TABLE_FIELD_RVA); i++) {
        Token row = token_new(TABLE_FIELD_RVA, i);
        Cursor rest = bytes_of_row(assembly, row);
        if (!is_in_section(rest, section_end)) continue;
        if (rest.size < left_at_last) left_at_last = rest.size;
        if (rest.size <= section->left_at_start) continue;
        section->left_at_start = rest.size;
        section->padding = metadata_cell(&assembly->metadata, row, FIELD_RVA_ADDRESS) % LARGEST_ALIGNMENT;
    }
    section->left_at_end = left_after_fields(assembly, section_end, left_at_last);
    uint32_t size = (uint32_t)(section->left_at_start - section->left_at_end);
    const char *name = arena_format(frontend->arena, "data of %s", assembly->name);
    Data *data = section->data = program_add_data(frontend->program, name, section->padding + size, LARGEST_ALIGNMENT);
    data->bytes = arena_allocate(frontend->arena, data->size);
    unpack(assembly->pe.packed, section_end - section->left_at_start, size);
    memcpy(data->bytes + section->padding, section_end - section->left_at_start, size);
    return section;
}

bool place_field_with_data(Frontend *frontend, Field *field, const char *name, uint32_t size) {
    const Assembly *assembly = type_definition(field->owner)->assembly;
    const Metadata *metadata = &assembly->metadata;
    Token row = metadata_find_one(metadata, TABLE_FIELD_RVA, FIELD_RVA_FIELD, field_source(field)->token);
    if (!row) return false;
    Cursor rest = bytes_of_row(assembly, row);
    if (rest.size < size || field->type->storage == STORAGE_REF || (field->type->flags & TYPE_HAS_REFERENCES)) {
        metadata_report_damage(metadata, "the data of a field is missing, or holds references");
        return false;
    }
    if (is_compilers_own(field) || metadata->growth) {
        unpack(assembly->pe.packed, rest.bytes, size);
        copy_own_bytes(frontend, field, name, rest.bytes, size);
        return true;
    }
    const uint8_t *section_end = rest.bytes + rest.size;
    FieldSection *section = map_get(&frontend->loader->field_sections, (uintptr_t)section_end);
    if (!section) {
        section = copy_section(frontend, assembly, section_end);
        map_put(frontend->arena, &frontend->loader->field_sections, (uintptr_t)section_end, section);
    }
    if (rest.size - size < section->left_at_end) {
        metadata_report_damage(metadata, "the data of a field runs into code or metadata");
        return false;
    }
    field->data = section->data;
    field->offset = section->padding + (uint32_t)(section->left_at_start - rest.size);
    return true;
}
