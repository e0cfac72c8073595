// The file has four loaded segments: read-only, code, read-only once relocated, and writable. Each starts a page
// further on in memory than it would by its place in the file, so no two share a page there and the file needs no
// padding.
#include "backend/formats/elf-executable.h"

#include <string.h>

#include "backend/formats/build-id.h"
#include "backend/formats/elf-file.h"
#include "backend/formats/elf-tables.h"

enum { PAGE_BYTES = 4096, MOST_PROGRAM_HEADERS = 12 };
// musl takes the size of a new thread's stack from the file, and would otherwise give it 128 KB.
enum { STATIC_STACK_SIZE = 8 << 20 };

typedef struct ElfWriter {
    ElfFile file;
    Layout *layout;
    bool is_shared;
    DynamicTables tables;
    // Indexes of sections.
    uint16_t interpreter, build_id, hash, symbols, names, versions, needed_versions, relocations, dynamic;
} ElfWriter;

static const Elf64_Shdr *section_at(const ElfWriter *writer, uint16_t index) {
    return &writer->file.sections.items[index];
}

static const Elf64_Shdr *section_of(const ElfWriter *writer, Region region) {
    return section_at(writer, writer->file.region_sections[region]);
}

static void add_tag(Buffer *dynamic, int64_t tag, uint64_t value) {
    buffer_append(dynamic, &(Elf64_Dyn){tag, {value}}, sizeof(Elf64_Dyn));
}

static Buffer dynamic_section(const ElfWriter *writer) {
    const IndexList *libraries = &writer->tables.libraries;
    Buffer dynamic = {.arena = writer->layout->arena};
    FOR_EACH (name, libraries) add_tag(&dynamic, DT_NEEDED, name);
    add_tag(&dynamic, DT_GNU_HASH, section_at(writer, writer->hash)->sh_addr);
    add_tag(&dynamic, DT_SYMTAB, section_at(writer, writer->symbols)->sh_addr);
    add_tag(&dynamic, DT_SYMENT, sizeof(Elf64_Sym));
    add_tag(&dynamic, DT_STRTAB, section_at(writer, writer->names)->sh_addr);
    add_tag(&dynamic, DT_STRSZ, section_at(writer, writer->names)->sh_size);
    if (libraries->count) {
        add_tag(&dynamic, DT_VERSYM, section_at(writer, writer->versions)->sh_addr);
        add_tag(&dynamic, DT_VERNEED, section_at(writer, writer->needed_versions)->sh_addr);
        add_tag(&dynamic, DT_VERNEEDNUM, libraries->count);
        add_tag(&dynamic, DT_RELA, section_at(writer, writer->relocations)->sh_addr);
        add_tag(&dynamic, DT_RELASZ, section_at(writer, writer->relocations)->sh_size);
        add_tag(&dynamic, DT_RELAENT, sizeof(Elf64_Rela));
    }
    add_tag(&dynamic, DT_FLAGS, DF_BIND_NOW);
    // A library cannot be unloaded, since its threads and its handlers of signals stay. To an executable's DT_DEBUG the
    // loader adds what debuggers need to know about the libraries.
    add_tag(&dynamic, DT_FLAGS_1, DF_1_NOW | (writer->is_shared ? DF_1_NODELETE : DF_1_PIE));
    if (writer->is_shared)
        add_tag(&dynamic, DT_INIT, layout_address(writer->layout, writer->layout->entry));
    else
        add_tag(&dynamic, DT_DEBUG, 0);
    add_tag(&dynamic, DT_NULL, 0);
    return dynamic;
}

static uint16_t add_table(ElfWriter *writer, const char *name, Elf64_Shdr header, Buffer contents) {
    header.sh_flags |= SHF_ALLOC;
    header.sh_size = contents.size;
    if (!header.sh_addralign) header.sh_addralign = sizeof(uint64_t);
    return elf_add_section(&writer->file, name, header, contents.bytes);
}

static void add_dynamic_tables(ElfWriter *writer) {
    const DynamicTables *tables = &writer->tables;
    uint16_t names = writer->names =
        add_table(writer, ".dynstr", (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_addralign = 1}, tables->strings);
    uint16_t symbols = writer->symbols =
        add_table(writer, ".dynsym",
                  (Elf64_Shdr){.sh_type = SHT_DYNSYM, .sh_link = names, .sh_info = 1, .sh_entsize = sizeof(Elf64_Sym)},
                  tables->symbols);
    writer->hash =
        add_table(writer, ".gnu.hash", (Elf64_Shdr){.sh_type = SHT_GNU_HASH, .sh_link = symbols}, tables->hash);
    writer->versions = add_table(
        writer, ".gnu.version",
        (Elf64_Shdr){
            .sh_type = SHT_GNU_versym, .sh_link = symbols, .sh_addralign = 2, .sh_entsize = sizeof(Elf64_Versym)},
        tables->versions);
    writer->needed_versions =
        add_table(writer, ".gnu.version_r",
                  (Elf64_Shdr){.sh_type = SHT_GNU_verneed, .sh_link = names, .sh_info = tables->libraries.count},
                  tables->needed_versions);
    writer->relocations = add_table(
        writer, ".rela.dyn", (Elf64_Shdr){.sh_type = SHT_RELA, .sh_link = symbols, .sh_entsize = sizeof(Elf64_Rela)},
        elf_import_relocations(writer->layout));
}

static void add_loaded_sections(ElfWriter *writer) {
    ElfFile *file = &writer->file;
    const char *interpreter = writer->layout->abi->dynamic_loader;
    Elf64_Shdr text = {.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC, .sh_size = strlen(interpreter) + 1};
    if (!writer->is_shared && !writer->layout->is_static)
        writer->interpreter = elf_add_section(file, ".interp", text, interpreter);
    Elf64_Shdr note = {.sh_type = SHT_NOTE, .sh_flags = SHF_ALLOC, .sh_size = sizeof(BuildIdNote), .sh_addralign = 4};
    writer->build_id = elf_add_section(file, ".note.gnu.build-id", note, NULL);
    add_dynamic_tables(writer);
    elf_add_segment(file, SEGMENT_READ_ONLY);
    file->bias += PAGE_BYTES;
    elf_add_segment(file, SEGMENT_CODE);
    file->bias += PAGE_BYTES;
    Elf64_Shdr dynamic = {
        .sh_type = SHT_DYNAMIC, .sh_flags = SHF_WRITE, .sh_link = writer->names, .sh_entsize = sizeof(Elf64_Dyn)};
    writer->dynamic = add_table(writer, ".dynamic", dynamic, dynamic_section(writer));
    elf_add_segment(file, SEGMENT_RELOCATED);
    file->bias += PAGE_BYTES;
    elf_add_segment(file, SEGMENT_WRITABLE);
}

// These were added before the addresses that they hold were known.
static void complete_tables(ElfWriter *writer) {
    ElfFile *file = &writer->file;
    Buffer relocations = elf_import_relocations(writer->layout);
    if (relocations.size) memcpy(elf_contents(file, writer->relocations), relocations.bytes, relocations.size);
    elf_locate_exports(writer->layout, file->region_sections, elf_contents(file, writer->symbols));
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

// The loader protects only whole pages.
static Elf64_Phdr protected_span(const Elf64_Shdr *first, const Elf64_Shdr *last) {
    Elf64_Phdr header = span(PT_GNU_RELRO, PF_R, first, last);
    header.p_memsz = align_up(header.p_vaddr + header.p_memsz, PAGE_BYTES) - header.p_vaddr;
    header.p_align = 1;
    return header;
}

static Elf64_Phdr thread_span(const ElfWriter *writer) {
    const Layout *layout = writer->layout;
    const Elf64_Shdr *data = section_of(writer, layout->thread_image->region);
    uint64_t address = layout_address(layout, (Place){layout->thread_image, 0});
    const Elf64_Shdr image = {.sh_addr = address,
                              .sh_offset = data->sh_offset + address - data->sh_addr,
                              .sh_size = layout->thread_image->size,
                              .sh_addralign = layout->thread_image->alignment};
    Elf64_Phdr header = span(PT_TLS, PF_R, &image, &image);
    header.p_memsz = layout->thread_block_size;
    return header;
}

static uint16_t list_program_headers(const ElfWriter *writer, Elf64_Phdr headers[MOST_PROGRAM_HEADERS]) {
    bool unwinds = writer->file.region_sections[REGION_UNWIND_INDEX];
    const Elf64_Shdr *code = section_of(writer, REGION_METHODS), *dynamic = section_at(writer, writer->dynamic);
    const Elf64_Shdr *index = section_of(writer, REGION_UNWIND_INDEX), *path = section_at(writer, writer->interpreter);
    const Elf64_Shdr *relocated = section_of(writer, REGION_RELOCATED), *note = section_at(writer, writer->build_id);
    uint16_t count = !writer->is_shared + (writer->interpreter != 0);
    headers[count++] = span(PT_LOAD, PF_R, section_at(writer, SHN_UNDEF), code - 1);
    headers[count++] = span(PT_LOAD, PF_R | PF_X, code, code);
    headers[count++] = span(PT_LOAD, PF_R | PF_W, dynamic, relocated);
    headers[count++] = span(PT_LOAD, PF_R | PF_W, section_of(writer, REGION_DATA), section_of(writer, REGION_ZEROS));
    headers[count++] = span(PT_DYNAMIC, PF_R | PF_W, dynamic, dynamic);
    headers[count++] = span(PT_NOTE, PF_R, note, note);
    headers[count++] = protected_span(dynamic, relocated);
    headers[count++] = (Elf64_Phdr){.p_type = PT_GNU_STACK,
                                    .p_flags = PF_R | PF_W,
                                    .p_memsz = writer->layout->is_static ? STATIC_STACK_SIZE : 0,
                                    .p_align = 16};
    if (writer->layout->thread_image) headers[count++] = thread_span(writer);
    if (unwinds) headers[count++] = span(PT_GNU_EH_FRAME, PF_R, index, index);
    if (writer->is_shared) return count;
    const Elf64_Shdr table = {.sh_addr = sizeof(Elf64_Ehdr),
                              .sh_offset = sizeof(Elf64_Ehdr),
                              .sh_size = count * sizeof *headers,
                              .sh_addralign = _Alignof(Elf64_Phdr)};
    headers[0] = span(PT_PHDR, PF_R, &table, &table);
    if (writer->interpreter) headers[1] = span(PT_INTERP, PF_R, path, path);
    return count;
}

void write_elf_executable(Layout *layout, bool has_symbols, Buffer *output) {
    Elf64_Phdr headers[MOST_PROGRAM_HEADERS];
    ElfWriter writer = {.file = elf_begin(layout, sizeof(Elf64_Ehdr) + sizeof headers),
                        .layout = layout,
                        .is_shared = layout->kind == OUTPUT_SHARED,
                        .tables = elf_dynamic_tables(layout)};
    add_loaded_sections(&writer);
    complete_tables(&writer);
    elf_fill_segments(&writer.file);
    const BuildIdNote note = build_id_note(&writer.file.bytes);
    memcpy(elf_contents(&writer.file, writer.build_id), &note, sizeof note);
    elf_add_descriptions(&writer.file, has_symbols);
    uint16_t count = list_program_headers(&writer, headers);
    elf_finish(&writer.file, ET_DYN, writer.is_shared ? 0 : layout_address(layout, layout->entry), headers, count,
               output);
}
