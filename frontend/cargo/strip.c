#include "frontend/cargo/strip.h"

#include <stdlib.h>

#include "abi/element-code.h"
#include "frontend/cargo/order-names.h"
#include "frontend/read/cil.h"

enum { DIRECTORY_SIZE = 8, DIRECTORY_COUNT = 16, CLI_METADATA_OFFSET = 8, CLI_RESOURCES_OFFSET = 24 };

// Bytes to keep, all in one section of the original.
typedef struct Extent {
    uint32_t address, size;
    const uint8_t *bytes, *section_end;
} Extent;
typedef VECTOR(Extent) ExtentList;

typedef struct Stripper {
    const Assembly *assembly;
    Arena *arena;
    ExtentList kept;
} Stripper;

static void keep(Stripper *stripper, uint32_t address, size_t most_bytes) {
    Cursor rest = pe_rest_of_section(&stripper->assembly->pe, address);
    uint32_t size = (uint32_t)(rest.size < most_bytes ? rest.size : most_bytes);
    if (address && size)
        PUSH(stripper->arena, &stripper->kept, (Extent){address, size, rest.bytes, rest.bytes + rest.size});
}

// `entry` has an address and a size. Gives the bytes there.
static Cursor keep_directory(Stripper *stripper, Cursor entry) {
    uint32_t address = cursor_u32(&entry);
    uint32_t size = cursor_u32(&entry);
    keep(stripper, address, size);
    return pe_bytes_at(&stripper->assembly->pe, address, size);
}

// At least the size of the field's type. Only a primitive or a struct that states its size gives a bound.
static size_t field_size_bound(const Metadata *metadata, Token field) {
    Cursor signature = cursor_at(metadata_blob(metadata, field, FIELD_SIGNATURE), 1);
    uint8_t code = cursor_u8(&signature);
    if (is_primitive_code(code)) return sizeof(uint64_t);
    uint32_t type = cursor_compressed(&signature); // A TypeDef has the tag 0.
    if (code != ELEMENT_VALUE_TYPE || (type & 3)) return SIZE_MAX;
    Token layout =
        metadata_find_one(metadata, TABLE_CLASS_LAYOUT, CLASS_LAYOUT_PARENT, token_new(TABLE_TYPE_DEF, type >> 2));
    TokenRange fields = metadata_list(metadata, token_new(TABLE_TYPE_DEF, type >> 2), TYPE_DEF_FIELDS);
    return layout && fields.first == fields.end ? metadata_cell(metadata, layout, CLASS_LAYOUT_SIZE) + (size_t)1
                                                : SIZE_MAX;
}

static void find_extents(Stripper *stripper) {
    const PeFile *pe = &stripper->assembly->pe;
    const Metadata *metadata = &stripper->assembly->metadata;
    Cursor header = keep_directory(stripper, cursor_at(pe->directories, (size_t)PE_CLI_DIRECTORY * DIRECTORY_SIZE));
    keep_directory(stripper, cursor_at(header, CLI_METADATA_OFFSET));
    keep_directory(stripper, cursor_at(header, CLI_RESOURCES_OFFSET));
    for (uint32_t i = 1; i <= metadata_row_count(metadata, TABLE_METHOD_DEF); i++) {
        Token row = token_new(TABLE_METHOD_DEF, i);
        keep(stripper, metadata_cell(metadata, row, METHOD_DEF_ADDRESS),
             method_body_bytes(stripper->assembly, row).size);
    }
    // A program may read past the end of a field, unless the ReadyToRun compiler has moved the fields apart.
    for (uint32_t i = 1; i <= metadata_row_count(metadata, TABLE_FIELD_RVA); i++) {
        Token row = token_new(TABLE_FIELD_RVA, i);
        keep(stripper, metadata_cell(metadata, row, FIELD_RVA_ADDRESS),
             pe->is_precompiled ? field_size_bound(metadata, metadata_cell(metadata, row, FIELD_RVA_FIELD)) : SIZE_MAX);
    }
}

static int compare_extents(const void *first, const void *second) {
    const Extent *a = first;
    const Extent *b = second;
    if (a->address != b->address) return a->address < b->address ? -1 : 1;
    return (a->size > b->size) - (a->size < b->size);
}

static uint64_t end_of(const Extent *extent) { return (uint64_t)extent->address + extent->size; }

// Each run of extents that lie close together becomes a section.
static ExtentList join_extents(const Stripper *stripper, uint64_t widest_gap) {
    ExtentList runs = {0};
    FOR_EACH (extent, &stripper->kept) {
        Extent *run = runs.count ? &LAST(&runs) : NULL;
        if (!run || run->section_end != extent.section_end || extent.address > end_of(run) + widest_gap)
            PUSH(stripper->arena, &runs, extent);
        else if (end_of(&extent) > end_of(run))
            run->size = (uint32_t)(end_of(&extent) - run->address);
    }
    return runs;
}

static ExtentList choose_sections(const Stripper *stripper) {
    enum { FEW_SECTIONS = 8 }; // Finding an address looks at each.
    ExtentList runs = {0};
    for (uint64_t gap = 4096; gap <= UINT32_MAX && (!runs.count || runs.count > FEW_SECTIONS); gap *= 4)
        runs = join_extents(stripper, gap);
    if (runs.count > PE_MOST_SECTIONS) runs.count = PE_MOST_SECTIONS; // The original's sections overlap.
    return runs;
}

static void append_at(Buffer *file, size_t offset, uint64_t value, size_t size_in_bytes) {
    buffer_extend(file, offset - file->size);
    buffer_append_integer(file, value, size_in_bytes);
}

// ECMA-335 II.25.2, with only the fields that pe.c reads.
static void write_headers(Buffer *file, const PeFile *pe, uint32_t section_count) {
    enum { SIGNATURE = 0x40, OPTIONAL_HEADER = SIGNATURE + 24, DIRECTORIES = OPTIONAL_HEADER + 96, PE32_MAGIC = 0x10b };
    enum { END = DIRECTORIES + DIRECTORY_COUNT * DIRECTORY_SIZE, CLI_ENTRY = PE_CLI_DIRECTORY * DIRECTORY_SIZE };
    Cursor cli_entry = cursor_at(pe->directories, CLI_ENTRY);
    buffer_print(file, "MZ");
    append_at(file, 0x3c, SIGNATURE, 4);
    append_at(file, SIGNATURE, 'P' | 'E' << 8, 4);
    append_at(file, SIGNATURE + 6, section_count, 2);
    append_at(file, SIGNATURE + 20, END - OPTIONAL_HEADER, 2);
    append_at(file, OPTIONAL_HEADER, PE32_MAGIC, 2);
    append_at(file, DIRECTORIES - 4, DIRECTORY_COUNT, 4);
    append_at(file, DIRECTORIES + CLI_ENTRY, cursor_integer(&cli_entry, DIRECTORY_SIZE), DIRECTORY_SIZE);
    buffer_extend(file, END - file->size);
}

// Where a section goes. Its bytes keep their alignment.
static size_t place_section(size_t end_of_last, const Extent *section) {
    enum { ALIGNMENT = 16 };
    return align_up(end_of_last, ALIGNMENT) + section->address % ALIGNMENT;
}

// The debug entries' data may lie among what a field's data runs on into.
static void wipe_debug_data(const PeFile *pe, const Extent *section, uint8_t *copy) {
    enum { ENTRY_SIZE = 28, SIZE_OFFSET = 16, POSITION_OFFSET = 24 };
    uint64_t section_start = (uint64_t)(section->bytes - pe->file.bytes);
    for (Cursor entries = pe->debug_entries; cursor_left(&entries) >= ENTRY_SIZE;) {
        Cursor entry = cursor_at(cursor_take(&entries, ENTRY_SIZE), SIZE_OFFSET);
        uint64_t size = cursor_u32(&entry);
        entry = cursor_at(entry, POSITION_OFFSET);
        uint64_t start = cursor_u32(&entry);
        if (start >= section_start && start + size <= section_start + section->size)
            memset(copy + (start - section_start), 0, size);
    }
}

static void write_sections(Buffer *file, const Stripper *stripper, const ExtentList *sections) {
    size_t end = file->size + (size_t)sections->count * PE_SECTION_HEADER_SIZE;
    FOR_EACH (section, sections) {
        size_t header = file->size;
        append_at(file, header + 12, section.address, 4);
        buffer_append_integer(file, section.size, 4);
        buffer_append_integer(file, place_section(end, &section), 4);
        buffer_extend(file, header + PE_SECTION_HEADER_SIZE - file->size);
        end = place_section(end, &section) + section.size;
    }
    const Extent *extent = stripper->kept.items;
    const Extent *last = &LAST(&stripper->kept);
    FOR_EACH (section, sections) {
        buffer_extend(file, place_section(file->size, &section) - file->size);
        uint8_t *copy = buffer_extend(file, section.size);
        uint64_t copied = section.address;
        for (; extent <= last && extent->section_end == section.section_end && end_of(extent) <= end_of(&section);
             extent++) {
            if (extent->address > copied) copied = extent->address;
            if (end_of(extent) <= copied) continue;
            memcpy(copy + (copied - section.address), extent->bytes + (copied - extent->address),
                   end_of(extent) - copied);
            copied = end_of(extent);
        }
        wipe_debug_data(&stripper->assembly->pe, &section, copy);
    }
}

Buffer strip_assembly(const Assembly *assembly, Metadata *metadata, Arena *arena) {
    Diagnostics damage = {.arena = arena};
    Assembly quiet = *assembly;
    quiet.metadata.diagnostics = &damage;
    Stripper stripper = {.assembly = &quiet, .arena = arena};
    find_extents(&stripper);
    qsort(stripper.kept.items, stripper.kept.count, sizeof(Extent), compare_extents);
    ExtentList sections = choose_sections(&stripper);
    Buffer file = {.arena = arena};
    write_headers(&file, &assembly->pe, sections.count);
    write_sections(&file, &stripper, &sections);
    PeFile stripped = {.file = {.bytes = file.bytes, .size = file.size}};
    if (!pe_read(&stripped) && !metadata_read(metadata, stripped.metadata))
        order_names(metadata, arena);
    else
        *metadata = (Metadata){0};
    return file;
}
