#include "frontend/read/pe.h"

enum {
    PE32_MAGIC = 0x10b,
    PE32_PLUS_MAGIC = 0x20b,
    DEBUG_DIRECTORY = 6,
    CLI_DIRECTORY = 14,
    SECTION_HEADER_SIZE = 40,
    MOST_SECTIONS = 96,
    NATIVE_HEADER_OFFSET = 64, // In the CLI header.
    CLI_NATIVE_ENTRY_POINT = 0x10,
};

static const char truncated[] = "the file is cut short. Try building or copying it again";
static const char not_managed[] = "it is a native Windows binary, not a .NET assembly";

typedef struct Section {
    uint32_t address;
    Cursor bytes;
} Section;

static Section next_section(Cursor *headers, Cursor file) {
    Cursor header = cursor_at(cursor_take(headers, SECTION_HEADER_SIZE), 12);
    uint32_t address = cursor_u32(&header);
    uint32_t size = cursor_u32(&header);
    Cursor start = cursor_at(file, cursor_u32(&header));
    return (Section){address, cursor_take(&start, size)};
}

Cursor pe_bytes_at(const PeFile *pe, uint32_t address) {
    for (Cursor headers = pe->sections; cursor_left(&headers);) {
        Section section = next_section(&headers, pe->file);
        if (address < section.address || address - section.address >= section.bytes.size) continue;
        Cursor rest = cursor_at(section.bytes, address - section.address);
        return cursor_take(&rest, cursor_left(&rest));
    }
    return (Cursor){.has_failed = true};
}

static Cursor read_directory(const PeFile *pe, Cursor *entry) {
    Cursor start = pe_bytes_at(pe, cursor_u32(entry));
    return cursor_take(&start, cursor_u32(entry));
}

static const char *read_cli_header(PeFile *pe, Cursor optional_header) {
    uint16_t magic = cursor_u16(&optional_header);
    if (magic != PE32_MAGIC && magic != PE32_PLUS_MAGIC) return "its PE header is damaged";
    Cursor directories = cursor_at(optional_header, magic == PE32_MAGIC ? 92 : 108);
    if (cursor_u32(&directories) <= CLI_DIRECTORY) return not_managed;
    Cursor debug = cursor_at(directories, directories.offset + (size_t)DEBUG_DIRECTORY * 8);
    pe->debug_entries = read_directory(pe, &debug);
    cursor_take(&directories, (size_t)CLI_DIRECTORY * 8);
    Cursor entry = directories;
    if (!cursor_u32(&entry)) return not_managed;
    Cursor header = cursor_at(read_directory(pe, &directories), 8);
    pe->metadata = read_directory(pe, &header);
    uint32_t flags = cursor_u32(&header);
    pe->entry_point = cursor_u32(&header);
    pe->resources = read_directory(pe, &header);
    Cursor native_header = cursor_at(header, NATIVE_HEADER_OFFSET);
    pe->is_precompiled = cursor_u32(&native_header) != 0;
    if (header.has_failed || pe->metadata.has_failed) return "its CLI header is damaged";
    return flags & CLI_NATIVE_ENTRY_POINT ? "it mixes native code with CIL, which pencil does not support" : NULL;
}

const char *pe_read(PeFile *pe, Cursor file) {
    *pe = (PeFile){.file = file};
    if (file.size == 0) return "the file is empty, not a .NET assembly";
    if (file.size >= 4 && memcmp(file.bytes, "\177ELF", 4) == 0)
        return "it is a native ELF binary, not a .NET assembly. Give the program's .dll";
    if (cursor_u16(&file) != ('M' | 'Z' << 8)) return "it is not a .NET assembly";
    Cursor pointer = cursor_at(file, 0x3c);
    Cursor header = cursor_at(file, cursor_u32(&pointer));
    uint32_t signature = cursor_u32(&header);
    if (pointer.has_failed || header.has_failed) return truncated;
    if (signature != ('P' | 'E' << 8)) return "it is not a .NET assembly";
    cursor_u16(&header); // CIL is the same for every machine.
    uint32_t section_count = cursor_u16(&header);
    cursor_take(&header, 12);
    uint32_t optional_size = cursor_u16(&header);
    cursor_u16(&header);
    Cursor optional_header = cursor_take(&header, optional_size);
    if (section_count > MOST_SECTIONS) return "its PE header is damaged";
    pe->sections = cursor_take(&header, (size_t)section_count * SECTION_HEADER_SIZE);
    if (header.has_failed) return truncated;
    for (Cursor headers = pe->sections; cursor_left(&headers);)
        if (next_section(&headers, pe->file).bytes.has_failed) return truncated;
    return read_cli_header(pe, optional_header);
}
