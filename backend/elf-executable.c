// The file has three loaded segments: read-only, code and writable. Each starts a page further on in memory than it
// would by its place in the file, so no two share a page there and the file needs no padding.
#include "backend/elf-executable.h"

#include <elf.h>
#include <string.h>

#include "backend/elf-tables.h"

static const char interpreter[] = "/lib64/ld-linux-x86-64.so.2";

enum { PAGE_BYTES = 4096, PROGRAM_HEADER_COUNT = 7 };

// In the order of the file. Those for symbols come last, so that leaving them out changes no index.
typedef enum SectionIndex {
    SECTION_NONE,
    SECTION_INTERPRETER,
    SECTION_HASH,
    SECTION_IMPORTS,
    SECTION_IMPORT_NAMES,
    SECTION_VERSIONS,
    SECTION_NEEDED_VERSIONS,
    SECTION_RELOCATIONS,
    SECTION_READ_ONLY,
    SECTION_CODE,
    SECTION_DYNAMIC,
    SECTION_DATA,
    SECTION_ZEROS,
    SECTION_SECTION_NAMES,
    SECTION_SYMBOLS,
    SECTION_SYMBOL_NAMES,
    SECTION_COUNT,
} SectionIndex;

typedef struct SectionKind {
    const char *name;
    uint32_t type, flags, alignment, entry_size;
    SectionIndex link;
} SectionKind;

static const SectionKind section_kinds[SECTION_COUNT] = {
    [SECTION_INTERPRETER] = {".interp", SHT_PROGBITS, SHF_ALLOC, 1, 0, SECTION_NONE},
    [SECTION_HASH] = {".gnu.hash", SHT_GNU_HASH, SHF_ALLOC, 8, 0, SECTION_IMPORTS},
    [SECTION_IMPORTS] = {".dynsym", SHT_DYNSYM, SHF_ALLOC, 8, sizeof(Elf64_Sym), SECTION_IMPORT_NAMES},
    [SECTION_IMPORT_NAMES] = {".dynstr", SHT_STRTAB, SHF_ALLOC, 1, 0, SECTION_NONE},
    [SECTION_VERSIONS] = {".gnu.version", SHT_GNU_versym, SHF_ALLOC, 2, sizeof(Elf64_Versym), SECTION_IMPORTS},
    [SECTION_NEEDED_VERSIONS] = {".gnu.version_r", SHT_GNU_verneed, SHF_ALLOC, 8, 0, SECTION_IMPORT_NAMES},
    [SECTION_RELOCATIONS] = {".rela.dyn", SHT_RELA, SHF_ALLOC, 8, sizeof(Elf64_Rela), SECTION_IMPORTS},
    [SECTION_READ_ONLY] = {".rodata", SHT_PROGBITS, SHF_ALLOC, 1, 0, SECTION_NONE},
    [SECTION_CODE] = {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 1, 0, SECTION_NONE},
    [SECTION_DYNAMIC] = {".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, 8, sizeof(Elf64_Dyn), SECTION_IMPORT_NAMES},
    [SECTION_DATA] = {".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 1, 0, SECTION_NONE},
    [SECTION_ZEROS] = {".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE, 8, 0, SECTION_NONE},
    [SECTION_SECTION_NAMES] = {".shstrtab", SHT_STRTAB, 0, 1, 0, SECTION_NONE},
    [SECTION_SYMBOLS] = {".symtab", SHT_SYMTAB, 0, 8, sizeof(Elf64_Sym), SECTION_SYMBOL_NAMES},
    [SECTION_SYMBOL_NAMES] = {".strtab", SHT_STRTAB, 0, 1, 0, SECTION_NONE},
};

static const SectionIndex segment_sections[SEGMENT_COUNT] = {SECTION_READ_ONLY, SECTION_CODE, SECTION_DATA};

typedef struct ElfWriter {
    Layout *layout;
    ImportTables imports;
    uint32_t section_count;
    Elf64_Shdr sections[SECTION_COUNT];
    const void *contents[SECTION_COUNT]; // Null for those that hold a segment.
    uint64_t size_in_bytes;              // Of what has been placed so far.
} ElfWriter;

static void set_contents(ElfWriter *writer, SectionIndex index, Buffer contents) {
    writer->contents[index] = contents.bytes;
    writer->sections[index].sh_size = contents.size;
}

static void add_tag(Buffer *dynamic, int64_t tag, uint64_t value) {
    buffer_append(dynamic, &(Elf64_Dyn){tag, {value}}, sizeof(Elf64_Dyn));
}

static Buffer dynamic_section(const ElfWriter *writer) {
    const Elf64_Shdr *sections = writer->sections;
    const IndexList *libraries = &writer->imports.libraries;
    Buffer dynamic = {.arena = writer->layout->arena};
    FOR_EACH (name, libraries) add_tag(&dynamic, DT_NEEDED, name);
    add_tag(&dynamic, DT_GNU_HASH, sections[SECTION_HASH].sh_addr);
    add_tag(&dynamic, DT_SYMTAB, sections[SECTION_IMPORTS].sh_addr);
    add_tag(&dynamic, DT_SYMENT, sizeof(Elf64_Sym));
    add_tag(&dynamic, DT_STRTAB, sections[SECTION_IMPORT_NAMES].sh_addr);
    add_tag(&dynamic, DT_STRSZ, sections[SECTION_IMPORT_NAMES].sh_size);
    if (libraries->count) {
        add_tag(&dynamic, DT_VERSYM, sections[SECTION_VERSIONS].sh_addr);
        add_tag(&dynamic, DT_VERNEED, sections[SECTION_NEEDED_VERSIONS].sh_addr);
        add_tag(&dynamic, DT_VERNEEDNUM, libraries->count);
        add_tag(&dynamic, DT_RELA, sections[SECTION_RELOCATIONS].sh_addr);
        add_tag(&dynamic, DT_RELASZ, sections[SECTION_RELOCATIONS].sh_size);
        add_tag(&dynamic, DT_RELAENT, sizeof(Elf64_Rela));
    }
    add_tag(&dynamic, DT_FLAGS_1, DF_1_PIE | DF_1_NOW);
    add_tag(&dynamic, DT_DEBUG, 0); // The loader tells debuggers about the libraries here.
    add_tag(&dynamic, DT_NULL, 0);
    return dynamic;
}

static void describe_sections(ElfWriter *writer) {
    Buffer names = {.arena = writer->layout->arena};
    for (SectionIndex index = SECTION_INTERPRETER; index < writer->section_count; index++) {
        const SectionKind *kind = &section_kinds[index];
        writer->sections[index] = (Elf64_Shdr){
            .sh_name = elf_add_string(&names, kind->name),
            .sh_type = kind->type,
            .sh_flags = kind->flags,
            .sh_link = kind->link,
            .sh_addralign = kind->alignment,
            .sh_entsize = kind->entry_size,
        };
    }
    set_contents(writer, SECTION_SECTION_NAMES, names);
}

static void size_loaded_sections(ElfWriter *writer) {
    const Layout *layout = writer->layout;
    Elf64_Shdr *sections = writer->sections;
    writer->contents[SECTION_INTERPRETER] = interpreter;
    sections[SECTION_INTERPRETER].sh_size = sizeof interpreter;
    set_contents(writer, SECTION_HASH, writer->imports.hash);
    set_contents(writer, SECTION_IMPORTS, writer->imports.symbols);
    sections[SECTION_IMPORTS].sh_info = 1; // The first global symbol.
    set_contents(writer, SECTION_IMPORT_NAMES, writer->imports.strings);
    set_contents(writer, SECTION_VERSIONS, writer->imports.versions);
    set_contents(writer, SECTION_NEEDED_VERSIONS, writer->imports.needed_versions);
    sections[SECTION_NEEDED_VERSIONS].sh_info = writer->imports.libraries.count;
    sections[SECTION_RELOCATIONS].sh_size = layout->imported_pointers.count * sizeof(Elf64_Rela);
    sections[SECTION_DYNAMIC].sh_size = dynamic_section(writer).size;
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++) {
        sections[segment_sections[kind]].sh_size = layout->segments[kind].stored_size;
        sections[segment_sections[kind]].sh_addralign = layout->segments[kind].alignment;
    }
    const Segment *writable = &layout->segments[SEGMENT_WRITABLE];
    sections[SECTION_ZEROS].sh_size = writable->size - writable->stored_size;
}

static void place_sections(ElfWriter *writer, SectionIndex first, SectionIndex last, uint32_t pages_ahead) {
    for (SectionIndex index = first; index <= last; index++) {
        Elf64_Shdr *section = &writer->sections[index];
        section->sh_offset = align_up(writer->size_in_bytes, section->sh_addralign);
        if (section->sh_flags & SHF_ALLOC) section->sh_addr = section->sh_offset + (uint64_t)pages_ahead * PAGE_BYTES;
        if (section->sh_type != SHT_NOBITS) writer->size_in_bytes = section->sh_offset + section->sh_size;
    }
}

static void place_loaded_sections(ElfWriter *writer) {
    writer->size_in_bytes = sizeof(Elf64_Ehdr) + PROGRAM_HEADER_COUNT * sizeof(Elf64_Phdr);
    place_sections(writer, SECTION_INTERPRETER, SECTION_READ_ONLY, 0);
    place_sections(writer, SECTION_CODE, SECTION_CODE, 1);
    place_sections(writer, SECTION_DYNAMIC, SECTION_ZEROS, 2);
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++)
        writer->layout->segments[kind].address = writer->sections[segment_sections[kind]].sh_addr;
    set_contents(writer, SECTION_RELOCATIONS, elf_import_relocations(writer->layout));
    set_contents(writer, SECTION_DYNAMIC, dynamic_section(writer));
}

static void add_symbol_table(ElfWriter *writer) {
    SymbolTable table = elf_symbol_table(writer->layout, SECTION_READ_ONLY, SECTION_CODE, SECTION_DATA, SECTION_ZEROS);
    set_contents(writer, SECTION_SYMBOLS, table.symbols);
    set_contents(writer, SECTION_SYMBOL_NAMES, table.strings);
    writer->sections[SECTION_SYMBOLS].sh_info = table.count; // All are local.
}

static Elf64_Phdr span(uint32_t type, uint32_t flags, const Elf64_Shdr *first, const Elf64_Shdr *last) {
    uint64_t size = last->sh_addr + last->sh_size - first->sh_addr;
    return (Elf64_Phdr){
        .p_type = type,
        .p_flags = flags,
        .p_offset = first->sh_offset,
        .p_vaddr = first->sh_addr,
        .p_paddr = first->sh_addr,
        .p_filesz = last->sh_type == SHT_NOBITS ? size - last->sh_size : size,
        .p_memsz = size,
        .p_align = type == PT_LOAD ? PAGE_BYTES : first->sh_addralign,
    };
}

static void write_program_headers(const ElfWriter *writer, uint8_t *bytes) {
    const Elf64_Shdr *sections = writer->sections;
    const Elf64_Shdr table = {.sh_addr = sizeof(Elf64_Ehdr),
                              .sh_offset = sizeof(Elf64_Ehdr),
                              .sh_size = PROGRAM_HEADER_COUNT * sizeof(Elf64_Phdr),
                              .sh_addralign = _Alignof(Elf64_Phdr)};
    const Elf64_Phdr headers[PROGRAM_HEADER_COUNT] = {
        span(PT_PHDR, PF_R, &table, &table),
        span(PT_INTERP, PF_R, &sections[SECTION_INTERPRETER], &sections[SECTION_INTERPRETER]),
        span(PT_LOAD, PF_R, &sections[SECTION_NONE], &sections[SECTION_READ_ONLY]),
        span(PT_LOAD, PF_R | PF_X, &sections[SECTION_CODE], &sections[SECTION_CODE]),
        span(PT_LOAD, PF_R | PF_W, &sections[SECTION_DYNAMIC], &sections[SECTION_ZEROS]),
        span(PT_DYNAMIC, PF_R | PF_W, &sections[SECTION_DYNAMIC], &sections[SECTION_DYNAMIC]),
        {.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W, .p_align = 16},
    };
    memcpy(bytes, headers, sizeof headers);
}

static void write_file(const ElfWriter *writer, Buffer *output) {
    const Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, ELFOSABI_SYSV},
        .e_type = ET_DYN,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_entry = layout_address(writer->layout, writer->layout->entry),
        .e_phoff = sizeof header,
        .e_shoff = align_up(writer->size_in_bytes, _Alignof(Elf64_Shdr)),
        .e_ehsize = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = PROGRAM_HEADER_COUNT,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (uint16_t)writer->section_count,
        .e_shstrndx = SECTION_SECTION_NAMES,
    };
    size_t section_table_size = writer->section_count * sizeof(Elf64_Shdr);
    uint8_t *bytes = buffer_extend(output, header.e_shoff + section_table_size);
    memcpy(bytes, &header, sizeof header);
    write_program_headers(writer, bytes + header.e_phoff);
    for (SectionIndex index = 0; index < writer->section_count; index++) {
        const Elf64_Shdr *section = &writer->sections[index];
        if (writer->contents[index]) memcpy(bytes + section->sh_offset, writer->contents[index], section->sh_size);
    }
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++)
        layout_write_segment(writer->layout, kind, bytes + writer->sections[segment_sections[kind]].sh_offset);
    memcpy(bytes + header.e_shoff, writer->sections, section_table_size);
}

void write_elf_executable(Layout *layout, bool has_symbols, Buffer *output) {
    ElfWriter writer = {
        .layout = layout,
        .imports = elf_import_tables(layout),
        .section_count = has_symbols ? SECTION_COUNT : SECTION_SYMBOLS,
    };
    describe_sections(&writer);
    size_loaded_sections(&writer);
    place_loaded_sections(&writer);
    if (has_symbols) add_symbol_table(&writer);
    place_sections(&writer, SECTION_SECTION_NAMES, writer.section_count - 1, 0);
    write_file(&writer, output);
}
