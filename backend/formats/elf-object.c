// The sections first get addresses as in an executable. Whatever leads from one to another then becomes a relocation.
#include "backend/formats/elf-object.h"

#include <string.h>

#include "backend/formats/elf-file.h"
#include "backend/formats/elf-tables.h"

typedef struct ObjectWriter {
    ElfFile file;
    Layout *layout;
    uint32_t section_count; // Of the sections that have a symbol. Each such symbol has its section's index.
    uint32_t first_import;
    Buffer *relocations; // By section.
} ObjectWriter;

static uint16_t section_of(const ObjectWriter *writer, Place place) {
    return writer->file.region_sections[place.piece->region];
}

static uint64_t offset_of(const ObjectWriter *writer, Place place) {
    return layout_address(writer->layout, place) - writer->file.sections.items[section_of(writer, place)].sh_addr;
}

static void add_relocation(ObjectWriter *writer, uint16_t section, uint64_t offset, uint32_t type, uint32_t symbol,
                           uint64_t addend) {
    memset(elf_contents(&writer->file, section) + offset, 0, type == writer->layout->abi->pointer_relocation ? 8 : 4);
    Elf64_Rela relocation = {offset, ELF64_R_INFO(symbol, type), (int64_t)addend};
    buffer_append(&writer->relocations[section], &relocation, sizeof relocation);
}

static void relocate(ObjectWriter *writer, uint16_t section, uint64_t offset, uint32_t type, Place target) {
    if (target.piece->region == REGION_IMPORTS)
        add_relocation(writer, section, offset, type, writer->first_import + target.piece->offset,
                       (uint64_t)target.offset);
    else
        add_relocation(writer, section, offset, type, section_of(writer, target), offset_of(writer, target));
}

static void relocate_piece(ObjectWriter *writer, Piece *piece) {
    const ProcessorAbi *abi = writer->layout->abi;
    FOR_EACH (reference, &piece->references) {
        Place place = {piece, (int32_t)reference.offset};
        uint16_t section = section_of(writer, place);
        if (reference.kind == REFERENCE_POINTER)
            relocate(writer, section, offset_of(writer, place), abi->pointer_relocation, reference.target);
        else if (reference.kind == REFERENCE_RELATIVE && section != section_of(writer, reference.target))
            relocate(writer, section, offset_of(writer, place), abi->relative_relocation, reference.target);
    }
}

static void relocate_debug_section(ObjectWriter *writer, DebugSectionKind kind) {
    const ProcessorAbi *abi = writer->layout->abi;
    const uint16_t *sections = writer->file.debug_sections;
    FOR_EACH (link, &writer->layout->debug_sections[kind].links) {
        if (link.place.piece)
            relocate(writer, sections[kind], link.offset, abi->pointer_relocation, link.place);
        else
            add_relocation(writer, sections[kind], link.offset, abi->offset_relocation, sections[link.section],
                           (uint64_t)link.place.offset);
    }
}

static void add_symbol(Buffer *symbols, Elf64_Sym symbol) { buffer_append(symbols, &symbol, sizeof symbol); }

static uint16_t add_symbols(ObjectWriter *writer, bool has_symbols) {
    const Layout *layout = writer->layout;
    Buffer symbols = {.arena = layout->arena};
    buffer_extend(&symbols, sizeof(Elf64_Sym));
    for (uint32_t i = 1; i < writer->section_count; i++)
        add_symbol(&symbols, (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION), .st_shndx = (uint16_t)i});
    SymbolTable locals = has_symbols ? elf_symbol_table(layout, writer->file.region_sections)
                                     : (SymbolTable){.strings = {.arena = layout->arena}};
    for (uint32_t i = 1; i < locals.count; i++) {
        Elf64_Sym symbol = ((const Elf64_Sym *)locals.symbols.bytes)[i];
        symbol.st_value -= writer->file.sections.items[symbol.st_shndx].sh_addr;
        add_symbol(&symbols, symbol);
    }
    writer->first_import = (uint32_t)(symbols.size / sizeof(Elf64_Sym));
    FOR_EACH (piece, &layout->regions[REGION_IMPORTS])
        add_symbol(&symbols, (Elf64_Sym){.st_name = elf_add_string(&locals.strings, piece->import->name),
                                         .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)});
    FOR_EACH (export, &layout->exports)
        add_symbol(&symbols,
                   (Elf64_Sym){elf_add_string(&locals.strings, export.name), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                               STV_DEFAULT, section_of(writer, export.place), offset_of(writer, export.place),
                               export.place.piece->size});
    return elf_add_symbol_table(&writer->file, symbols, locals.strings, writer->first_import);
}

static void add_relocation_sections(ObjectWriter *writer, uint16_t symbols) {
    ElfFile *file = &writer->file;
    for (uint32_t i = 1; i < writer->section_count; i++) {
        const Buffer *relocations = &writer->relocations[i];
        file->sections.items[i].sh_addr = 0;
        if (!relocations->size) continue;
        const char *name =
            arena_format(writer->layout->arena, ".rela%s", file->section_names.bytes + file->sections.items[i].sh_name);
        Elf64_Shdr header = {.sh_type = SHT_RELA,
                             .sh_flags = SHF_INFO_LINK,
                             .sh_size = relocations->size,
                             .sh_link = symbols,
                             .sh_info = i,
                             .sh_addralign = _Alignof(Elf64_Rela),
                             .sh_entsize = sizeof(Elf64_Rela)};
        elf_add_section(file, name, header, relocations->bytes);
    }
}

void write_elf_object(Layout *layout, bool has_symbols, Buffer *output) {
    ObjectWriter writer = {.file = elf_begin(layout, sizeof(Elf64_Ehdr)), .layout = layout};
    ElfFile *file = &writer.file;
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++) elf_add_segment(file, kind);
    elf_fill_segments(file);
    // With the first priority that is open to programs, so that their own constructors can call the library.
    Elf64_Shdr constructors = {.sh_type = SHT_INIT_ARRAY,
                               .sh_flags = SHF_ALLOC | SHF_WRITE,
                               .sh_size = sizeof(uint64_t),
                               .sh_addralign = sizeof(uint64_t),
                               .sh_entsize = sizeof(uint64_t)};
    uint16_t start = elf_add_section(file, ".init_array.00101", constructors, NULL);
    elf_add_debug_sections(file);
    writer.section_count = file->sections.count;
    uint16_t symbols = add_symbols(&writer, has_symbols);

    writer.relocations = NEW_ARRAY(layout->arena, Buffer, writer.section_count);
    for (uint32_t i = 0; i < writer.section_count; i++) writer.relocations[i].arena = layout->arena;
    relocate(&writer, start, 0, layout->abi->pointer_relocation, layout->entry);
    for (Region region = 0; region < REGION_ZEROED_ROOTS; region++)
        FOR_EACH (piece, &layout->regions[region]) relocate_piece(&writer, piece);
    for (DebugSectionKind kind = 0; kind < DEBUG_SECTION_COUNT; kind++) relocate_debug_section(&writer, kind);
    add_relocation_sections(&writer, symbols);
    elf_add_section(file, ".note.GNU-stack", (Elf64_Shdr){.sh_type = SHT_PROGBITS}, NULL);
    elf_finish(file, ET_REL, 0, NULL, 0, output);
}
