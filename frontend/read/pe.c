#include "frontend/read/pe.h"

enum {
    PE32_MAGIC = 0x10b,
    PE32_PLUS_MAGIC = 0x20b,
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
    Cursor header = cursor_at(cursor_take(headers, PE_SECTION_HEADER_SIZE), 12);
    uint32_t address = cursor_u32(&header);
    uint32_t size = cursor_u32(&header);
    Cursor start = cursor_at(file, cursor_u32(&header));
    return (Section){address, cursor_take(&start, size)};
}

Cursor pe_rest_of_section(const PeFile *pe, uint32_t address) {
    for (Cursor headers = pe->sections; cursor_left(&headers);) {
        Section section = next_section(&headers, pe->file);
        if (address < section.address || address - section.address >= section.bytes.size) continue;
        Cursor rest = cursor_at(section.bytes, address - section.address);
        return cursor_take(&rest, cursor_left(&rest));
    }
    return (Cursor){.has_failed = true};
}

Cursor pe_bytes_at(const PeFile *pe, uint32_t address, size_t most_bytes) {
    Cursor rest = pe_rest_of_section(pe, address);
    if (rest.size > most_bytes) rest.size = most_bytes;
    return unpacked(pe->packed, rest);
}

Cursor pe_resource(const PeFile *pe, uint32_t offset) {
    Cursor start = cursor_at(pe->resource_area, offset);
    Cursor size = unpacked(pe->packed, cursor_take(&start, 4));
    return unpacked(pe->packed, cursor_take(&start, cursor_u32(&size)));
}

static Cursor read_directory(const PeFile *pe, Cursor *entry) {
    Cursor start = pe_rest_of_section(pe, cursor_u32(entry));
    return cursor_take(&start, cursor_u32(entry));
}

static const char *read_cli_header(PeFile *pe, Cursor optional_header) {
    uint16_t magic = cursor_u16(&optional_header);
    if (magic != PE32_MAGIC && magic != PE32_PLUS_MAGIC) return "its PE header is damaged";
    Cursor directories = cursor_at(optional_header, magic == PE32_MAGIC ? 92 : 108);
    if (cursor_u32(&directories) <= PE_CLI_DIRECTORY) return not_managed;
    pe->directories = cursor_take(&directories, cursor_left(&directories));
    Cursor debug = cursor_at(pe->directories, (size_t)PE_DEBUG_DIRECTORY * 8);
    pe->debug_entries = unpacked(pe->packed, read_directory(pe, &debug));
    Cursor entry = cursor_at(pe->directories, (size_t)PE_CLI_DIRECTORY * 8);
    Cursor address = entry;
    if (!cursor_u32(&address)) return not_managed;
    Cursor header = cursor_at(unpacked(pe->packed, read_directory(pe, &entry)), 8);
    pe->metadata = read_directory(pe, &header);
    uint32_t flags = cursor_u32(&header);
    pe->entry_point = cursor_u32(&header);
    pe->resource_area = read_directory(pe, &header);
    Cursor native_header = cursor_at(header, NATIVE_HEADER_OFFSET);
    pe->is_precompiled = cursor_u32(&native_header) != 0;
    if (header.has_failed || pe->metadata.has_failed) return "its CLI header is damaged";
    return flags & CLI_NATIVE_ENTRY_POINT ? "it mixes native code with CIL, which pencil does not support" : NULL;
}

const char *pe_read(PeFile *pe) {
    Cursor file = pe->file;
    unpack(pe->packed, file.bytes, 1); // The first chunk has all the headers.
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
    if (section_count > PE_MOST_SECTIONS) return "its PE header is damaged";
    pe->sections = cursor_take(&header, (size_t)section_count * PE_SECTION_HEADER_SIZE);
    if (header.has_failed) return truncated;
    for (Cursor headers = pe->sections; cursor_left(&headers);)
        if (next_section(&headers, pe->file).bytes.has_failed) return truncated;
    return read_cli_header(pe, optional_header);
}
