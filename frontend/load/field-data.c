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

// From the first field's bytes to the end of the section, which `rest` reaches too.
static Data *copy_section(Frontend *frontend, const Assembly *assembly, Cursor rest) {
    uint32_t size = 0;
    uint32_t padding = 0; // It keeps each field aligned as it is in the file.
    for (uint32_t i = 1; i <= metadata_row_count(&assembly->metadata, TABLE_FIELD_RVA); i++) {
        Token row = token_new(TABLE_FIELD_RVA, i);
        Cursor other = bytes_of_row(assembly, row);
        if (other.has_failed || other.bytes + other.size != rest.bytes + rest.size || other.size <= size) continue;
        size = (uint32_t)other.size;
        padding = metadata_cell(&assembly->metadata, row, FIELD_RVA_ADDRESS) % LARGEST_ALIGNMENT;
    }
    const char *name = arena_format(frontend->arena, "data of %s", assembly->name);
    Data *data = program_add_data(frontend->program, name, padding + size, LARGEST_ALIGNMENT);
    data->bytes = arena_allocate(frontend->arena, data->size);
    unpack(assembly->pe.packed, rest.bytes + rest.size - size, size);
    memcpy(data->bytes + padding, rest.bytes + rest.size - size, size);
    return data;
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
    uintptr_t section_end = (uintptr_t)(rest.bytes + rest.size);
    field->data = map_get(&frontend->loader->field_sections, section_end);
    if (!field->data) {
        field->data = copy_section(frontend, assembly, rest);
        map_put(frontend->arena, &frontend->loader->field_sections, section_end, field->data);
    }
    field->offset = field->data->size - (uint32_t)rest.size;
    return true;
}
