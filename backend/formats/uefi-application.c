// See Microsoft's "PE Format". The image relocates itself, so the loader's own table of relocations is empty.
#include "backend/formats/uefi-application.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "backend/formats/elf-tables.h"

enum {
    // Firmware tries this address first, which is what lets a debugger use the symbols as they are.
    IMAGE_BASE = 32 << 20,
    SECTION_ALIGNMENT = 4096,
    FILE_ALIGNMENT = 512,
    HEADERS_SIZE = 2 * FILE_ALIGNMENT,
    RELOCATION_SECTION = KERNEL_SEGMENT_COUNT,
    MOST_SECTIONS = RELOCATION_SECTION + 1 + DEBUG_SECTION_COUNT,

    CANNOT_BE_MOVED = 1,
    EXECUTABLE_WITH_LARGE_ADDRESSES = 0x22,
    PE32_PLUS = 0x20b,
    EFI_APPLICATION = 10,
    RELOCATION_DIRECTORY = 5,
    DIRECTORY_COUNT = 16,

    HOLDS_CODE = 0x20,
    HOLDS_DATA = 0x40,
    DISCARDABLE = 1 << 25,
    EXECUTABLE = 1 << 29,
    READABLE = 1 << 30,
    DESCRIPTION = HOLDS_DATA | READABLE | DISCARDABLE,

    FUNCTION_SYMBOL = 0x20,
    EXTERNAL_SYMBOL = 2,
};

#define WRITABLE (UINT32_C(1) << 31)

typedef struct Section {
    char name[8];
    uint32_t size, address, stored_size, offset, unused[3], flags;
} Section;

typedef struct Headers {
    char dos_magic[60];
    uint32_t signature_offset;
    char signature[4];

    uint16_t machine, section_count;
    uint32_t time, symbols_offset, symbol_count;
    uint16_t optional_size, flags;

    uint16_t magic, linker_version;
    uint32_t code_size, data_size, zeros_size, entry, code_address;
    uint64_t image_base;
    uint32_t section_alignment, file_alignment, versions[4], image_size, headers_size, checksum;
    uint16_t subsystem, library_flags;
    uint64_t stack_and_heap_sizes[4];
    uint32_t loader_flags, directory_count, directories[DIRECTORY_COUNT][2];

    Section sections[MOST_SECTIONS];
} Headers;

_Static_assert(sizeof(Headers) == 64 + 24 + 240 + 40 * MOST_SECTIONS && sizeof(Headers) <= HEADERS_SIZE, "no padding");

// One block, for the first page of the first section, with two entries that do nothing.
static const uint32_t relocations[] = {SECTION_ALIGNMENT, 12, 0};

// The section goes at the end of the file and of the image. Null contents are zeros.
static void add_section(Headers *headers, Buffer *file, Section section, const void *contents) {
    section.address = headers->image_size;
    section.offset = (uint32_t)file->size;
    uint8_t *bytes = buffer_extend(file, align_up(section.stored_size, FILE_ALIGNMENT));
    if (contents) memcpy(bytes, contents, section.stored_size);
    section.stored_size = (uint32_t)file->size - section.offset;
    headers->image_size += (uint32_t)align_up(section.size, SECTION_ALIGNMENT);
    headers->sections[headers->section_count++] = section;
}

static void add_loaded_sections(Layout *layout, Headers *headers, Buffer *file) {
    static const Section kinds[KERNEL_SEGMENT_COUNT] = {
        {".rdata", .flags = HOLDS_DATA | READABLE},
        {".text", .flags = HOLDS_CODE | READABLE | EXECUTABLE},
        {".data", .flags = HOLDS_DATA | READABLE | WRITABLE},
    };
    for (SegmentKind kind = 0; kind < KERNEL_SEGMENT_COUNT; kind++) {
        Segment *segment = &layout->segments[kind];
        Section section = kinds[kind];
        section.size = segment->size;
        section.stored_size = segment->stored_size;
        segment->address = IMAGE_BASE + headers->image_size;
        add_section(headers, file, section, NULL);
    }
    for (SegmentKind kind = 0; kind < KERNEL_SEGMENT_COUNT; kind++)
        layout_write_segment(layout, kind, file->bytes + headers->sections[kind].offset);
    add_section(headers, file,
                (Section){".reloc", sizeof relocations, .stored_size = sizeof relocations, .flags = DESCRIPTION},
                relocations);
}

// A long name is a slash, and then its offset in the table of names.
static void add_debug_sections(const Layout *layout, Headers *headers, Buffer *file, Buffer *names) {
    for (DebugSectionKind kind = 0; kind < DEBUG_SECTION_COUNT; kind++) {
        Buffer contents = layout_debug_section(layout, kind);
        if (!contents.size) continue;
        Section section = {
            .size = (uint32_t)contents.size, .stored_size = (uint32_t)contents.size, .flags = DESCRIPTION};
        snprintf(section.name, sizeof section.name, "/%u",
                 (uint8_t)(sizeof(uint32_t) + elf_add_string(names, debug_section_name(kind))));
        add_section(headers, file, section, contents.bytes);
    }
}

// Appends the debug sections, and COFF's symbols and names. The names follow the size of their table.
static void add_descriptions(const Layout *layout, Headers *headers, Buffer *file) {
    Buffer names = {.arena = layout->arena};
    add_debug_sections(layout, headers, file, &names);
    uint16_t sections[REGION_COUNT];
    for (Region region = 0; region < REGION_COUNT; region++) sections[region] = 1 + segment_of_region(region);
    SymbolTable table = elf_symbol_table(layout, sections);
    headers->symbols_offset = (uint32_t)file->size;
    headers->symbol_count = table.count - 1;
    for (uint32_t i = 1; i < table.count; i++) {
        Elf64_Sym symbol;
        memcpy(&symbol, table.symbols.bytes + i * sizeof symbol, sizeof symbol);
        buffer_append_integer(file, 0, 4);
        buffer_append_integer(file, sizeof(uint32_t) + names.size + symbol.st_name, 4);
        buffer_append_integer(file, symbol.st_value - layout->segments[symbol.st_shndx - 1].address, 4);
        buffer_append_integer(file, symbol.st_shndx, 2);
        buffer_append_integer(file, ELF64_ST_TYPE(symbol.st_info) == STT_FUNC ? FUNCTION_SYMBOL : 0, 2);
        buffer_append_integer(file, EXTERNAL_SYMBOL, 2);
    }
    buffer_append_integer(file, sizeof(uint32_t) + names.size + table.strings.size, 4);
    if (names.size) buffer_append(file, names.bytes, names.size);
    buffer_append(file, table.strings.bytes, table.strings.size);
}

void write_uefi_application(Layout *layout, bool has_symbols, Buffer *output) {
    Headers headers = {
        .dos_magic = "MZ",
        .signature_offset = offsetof(Headers, signature),
        .signature = "PE",
        .machine = layout->abi->pe_machine,
        .image_size = SECTION_ALIGNMENT,
        .optional_size = offsetof(Headers, sections) - offsetof(Headers, magic),
        .flags = EXECUTABLE_WITH_LARGE_ADDRESSES | (has_fixed_addresses(layout) ? CANNOT_BE_MOVED : 0),
        .magic = PE32_PLUS,
        .image_base = IMAGE_BASE,
        .section_alignment = SECTION_ALIGNMENT,
        .file_alignment = FILE_ALIGNMENT,
        .headers_size = HEADERS_SIZE,
        .subsystem = EFI_APPLICATION,
        .directory_count = DIRECTORY_COUNT,
    };
    Buffer file = {.arena = layout->arena};
    buffer_extend(&file, HEADERS_SIZE);
    add_loaded_sections(layout, &headers, &file);
    const Section *sections = headers.sections;
    headers.entry = (uint32_t)(layout_address(layout, layout->entry) - IMAGE_BASE);
    headers.code_address = sections[SEGMENT_CODE].address;
    headers.code_size = sections[SEGMENT_CODE].stored_size;
    headers.data_size = (uint32_t)file.size - HEADERS_SIZE - headers.code_size;
    headers.directories[RELOCATION_DIRECTORY][0] = sections[RELOCATION_SECTION].address;
    headers.directories[RELOCATION_DIRECTORY][1] = sizeof relocations;
    if (has_symbols) add_descriptions(layout, &headers, &file);
    memcpy(file.bytes, &headers, sizeof headers);
    buffer_append(output, file.bytes, file.size);
}
