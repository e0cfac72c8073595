// See the System V gABI, chapter 4.
#include "backend/formats/elf-file.h"

#include <string.h>

#include "backend/formats/elf-tables.h"

// A section holds the regions from `first` up to that of the next.
typedef struct LoadedSection {
    Region first;
    const char *name;
    uint32_t type, flags;
} LoadedSection;

static const LoadedSection loaded_sections[] = {
    {REGION_CONSTANTS, ".rodata", SHT_PROGBITS, 0},
    {REGION_UNWIND_INDEX, ".eh_frame_hdr", SHT_PROGBITS, 0},
    {REGION_UNWIND_TABLE, ".eh_frame", SHT_PROGBITS, 0},
    {REGION_LINKED_CODE, ".text", SHT_PROGBITS, SHF_EXECINSTR},
    {REGION_RELOCATED, ".data.rel.ro", SHT_PROGBITS, SHF_WRITE},
    {REGION_DATA, ".data", SHT_PROGBITS, SHF_WRITE},
    {REGION_ZEROED_ROOTS, ".bss", SHT_NOBITS, SHF_WRITE},
    {REGION_IMPORTS, NULL, 0, 0},
};

ElfFile elf_begin(Layout *layout, size_t header_size) {
    ElfFile file = {layout, {.arena = layout->arena}, .section_names = {.arena = layout->arena}};
    buffer_extend(&file.bytes, header_size);
    PUSH(layout->arena, &file.sections, (Elf64_Shdr){0});
    return file;
}

uint16_t elf_add_section(ElfFile *file, const char *name, Elf64_Shdr header, const void *contents) {
    if (!header.sh_addralign) header.sh_addralign = 1;
    buffer_align(&file->bytes, header.sh_addralign);
    header.sh_name = elf_add_string(&file->section_names, name);
    header.sh_offset = file->bytes.size;
    if (header.sh_flags & SHF_ALLOC) header.sh_addr = header.sh_offset + file->bias;
    if (contents)
        buffer_append(&file->bytes, contents, header.sh_size);
    else if (header.sh_type != SHT_NOBITS)
        buffer_extend(&file->bytes, header.sh_size);
    PUSH(file->layout->arena, &file->sections, header);
    return (uint16_t)(file->sections.count - 1);
}

uint8_t *elf_contents(const ElfFile *file, uint16_t section) {
    return file->bytes.bytes + file->sections.items[section].sh_offset;
}

// A linker would part the roots that are stored from those that are zero, so an object file stores both.
static Region first_region(const Layout *layout, const LoadedSection *section) {
    return section->first == REGION_ZEROED_ROOTS && layout->kind == OUTPUT_OBJECT ? REGION_ZEROS : section->first;
}

void elf_add_segment(ElfFile *file, SegmentKind kind) {
    Layout *layout = file->layout;
    Segment *segment = &layout->segments[kind];
    buffer_align(&file->bytes, segment->alignment);
    segment->address = file->bytes.size + file->bias;
    uint32_t start = 0;
    for (const LoadedSection *section = loaded_sections; section->name; section++) {
        Region first = first_region(layout, section), end = first_region(layout, section + 1);
        uint32_t size = layout->region_ends[end - 1] - start;
        bool is_unwinding = first == REGION_UNWIND_INDEX || first == REGION_UNWIND_TABLE;
        if (segment_of_region(first) != kind || (is_unwinding && !size)) continue;
        Elf64_Shdr header = {.sh_type = section->type,
                             .sh_flags = SHF_ALLOC | section->flags,
                             .sh_size = size,
                             .sh_addralign = start && first != REGION_ZEROS ? sizeof(uint64_t) : segment->alignment};
        uint16_t index = elf_add_section(file, section->name, header, NULL);
        for (Region region = first; region < end; region++) file->region_sections[region] = index;
        start += size;
    }
}

void elf_fill_segments(const ElfFile *file) {
    static const Region firsts[SEGMENT_COUNT] = {REGION_CONSTANTS, REGION_RUNTIME_CODE, REGION_DATA, REGION_RELOCATED};
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++)
        layout_write_segment(file->layout, kind, elf_contents(file, file->region_sections[firsts[kind]]));
}

void elf_add_debug_sections(ElfFile *file) {
    for (DebugSectionKind kind = 0; kind < DEBUG_SECTION_COUNT; kind++) {
        Buffer contents = layout_debug_section(file->layout, kind);
        if (!contents.size) continue;
        Elf64_Shdr header = {.sh_type = SHT_PROGBITS, .sh_size = contents.size};
        file->debug_sections[kind] = elf_add_section(file, debug_section_name(kind), header, contents.bytes);
    }
}

uint16_t elf_add_symbol_table(ElfFile *file, Buffer symbols, Buffer names, uint32_t local_count) {
    uint16_t link =
        elf_add_section(file, ".strtab", (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_size = names.size}, names.bytes);
    Elf64_Shdr header = {.sh_type = SHT_SYMTAB,
                         .sh_size = symbols.size,
                         .sh_link = link,
                         .sh_info = local_count,
                         .sh_addralign = _Alignof(Elf64_Sym),
                         .sh_entsize = sizeof(Elf64_Sym)};
    return elf_add_section(file, ".symtab", header, symbols.bytes);
}

void elf_add_descriptions(ElfFile *file, bool has_symbols) {
    elf_add_debug_sections(file);
    if (!has_symbols) return;
    SymbolTable table = elf_symbol_table(file->layout, file->region_sections);
    elf_add_symbol_table(file, table.symbols, table.strings, table.count);
}

void elf_finish(ElfFile *file, uint16_t type, uint64_t entry, const Elf64_Phdr *headers, uint16_t header_count,
                Buffer *output) {
    uint16_t names = elf_add_section(file, ".shstrtab", (Elf64_Shdr){.sh_type = SHT_STRTAB}, NULL);
    file->sections.items[names].sh_size = file->section_names.size;
    buffer_append(&file->bytes, file->section_names.bytes, file->section_names.size);
    buffer_align(&file->bytes, _Alignof(Elf64_Shdr));
    const Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, ELFOSABI_SYSV},
        .e_type = type,
        .e_machine = file->layout->abi->elf_machine,
        .e_version = EV_CURRENT,
        .e_entry = entry,
        .e_phoff = header_count ? sizeof header : 0,
        .e_shoff = file->bytes.size,
        .e_ehsize = sizeof header,
        .e_phentsize = header_count ? sizeof *headers : 0,
        .e_phnum = header_count,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (uint16_t)file->sections.count,
        .e_shstrndx = names,
    };
    memcpy(file->bytes.bytes, &header, sizeof header);
    if (header_count) memcpy(file->bytes.bytes + sizeof header, headers, header_count * sizeof *headers);
    buffer_append(output, file->bytes.bytes, file->bytes.size);
    buffer_append(output, file->sections.items, file->sections.count * sizeof(Elf64_Shdr));
}
