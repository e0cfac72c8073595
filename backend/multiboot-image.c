// The file is loaded as it is. QEMU refuses a 64-bit ELF file, so the Multiboot header gives the addresses itself.
#include "backend/multiboot-image.h"

#include <elf.h>
#include <string.h>

#include "abi/multiboot.h"
#include "backend/elf-tables.h"

enum { MAGIC = 0x1badb002, WANTS_MEMORY_MAP = 1 << 1, WANTS_VIDEO_MODE = 1 << 2, GIVES_ADDRESSES = 1 << 16 };

// The first three after SECTION_NONE hold the segments.
enum {
    SECTION_NONE,
    SECTION_READ_ONLY,
    SECTION_CODE,
    SECTION_DATA,
    SECTION_ZEROS,
    SECTION_SECTION_NAMES,
    SECTION_SYMBOLS,
    SECTION_SYMBOL_NAMES,
    SECTION_COUNT,
};

typedef struct KernelWriter {
    Layout *layout;
    Buffer file, section_names;
    Elf64_Shdr sections[SECTION_COUNT];
    uint16_t section_count;
} KernelWriter;

// Makes room for it at the end of the file.
static Elf64_Shdr *add_section(KernelWriter *writer, const char *name, uint32_t type, uint64_t flags, uint64_t size,
                               uint32_t alignment) {
    buffer_align(&writer->file, alignment);
    Elf64_Shdr *section = &writer->sections[writer->section_count++];
    *section = (Elf64_Shdr){
        .sh_name = elf_add_string(&writer->section_names, name),
        .sh_type = type,
        .sh_flags = flags,
        .sh_addr = flags & SHF_ALLOC ? MULTIBOOT_LOAD_ADDRESS + writer->file.size : 0,
        .sh_offset = writer->file.size,
        .sh_size = size,
        .sh_addralign = alignment,
    };
    if (type != SHT_NOBITS) buffer_extend(&writer->file, size);
    return section;
}

static void add_segments(KernelWriter *writer) {
    static const char *const names[SEGMENT_COUNT] = {".rodata", ".text", ".data"};
    static const uint32_t flags[SEGMENT_COUNT] = {0, SHF_EXECINSTR, SHF_WRITE};
    Segment *segments = writer->layout->segments;
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++) {
        // A write to a page of code is slow, on a processor and more so in an emulator.
        uint32_t alignment =
            kind == SEGMENT_WRITABLE && segments[kind].alignment < 4096 ? 4096 : segments[kind].alignment;
        segments[kind].address = add_section(writer, names[kind], SHT_PROGBITS, SHF_ALLOC | flags[kind],
                                             segments[kind].stored_size, alignment)
                                     ->sh_addr;
    }
    const Segment *writable = &segments[SEGMENT_WRITABLE];
    add_section(writer, ".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE, writable->size - writable->stored_size, 1);
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++)
        layout_write_segment(writer->layout, kind,
                             writer->file.bytes + writer->sections[SECTION_READ_ONLY + kind].sh_offset);
}

static Elf64_Shdr *add_table(KernelWriter *writer, const char *name, uint32_t type, const Buffer *contents) {
    Elf64_Shdr *section = add_section(writer, name, type, 0, contents->size, 8);
    memcpy(writer->file.bytes + section->sh_offset, contents->bytes, contents->size);
    return section;
}

static void add_tables(KernelWriter *writer, bool has_symbols) {
    Elf64_Shdr *names = add_section(writer, ".shstrtab", SHT_STRTAB, 0, 0, 1);
    if (has_symbols) {
        SymbolTable table =
            elf_symbol_table(writer->layout, SECTION_READ_ONLY, SECTION_CODE, SECTION_DATA, SECTION_ZEROS);
        Elf64_Shdr *symbols = add_table(writer, ".symtab", SHT_SYMTAB, &table.symbols);
        symbols->sh_link = SECTION_SYMBOL_NAMES;
        symbols->sh_info = table.count; // All are local.
        symbols->sh_entsize = sizeof(Elf64_Sym);
        add_table(writer, ".strtab", SHT_STRTAB, &table.strings);
    }
    names->sh_offset = writer->file.size;
    names->sh_size = writer->section_names.size;
    buffer_append(&writer->file, writer->section_names.bytes, writer->section_names.size);
}

static bool reaches_symbol(const Layout *layout, const char *name) {
    FOR_EACH (piece, &layout->regions[REGION_RUNTIME_CODE]) {
        if (!piece->section) continue;
        FOR_EACH (symbol, &piece->section->symbols)
            if (strcmp(symbol->name, name) == 0) return true;
    }
    return false;
}

static MultibootHeader multiboot_header(const KernelWriter *writer) {
    const Elf64_Shdr *zeros = &writer->sections[SECTION_ZEROS];
    uint32_t flags = WANTS_MEMORY_MAP | GIVES_ADDRESSES;
    if (reaches_symbol(writer->layout, "pencil_open_framebuffer")) flags |= WANTS_VIDEO_MODE;
    return (MultibootHeader){
        .magic = MAGIC,
        .flags = flags,
        .checksum = -(MAGIC + flags),
        .header_address = MULTIBOOT_LOAD_ADDRESS + MULTIBOOT_HEADER_OFFSET,
        .load_address = MULTIBOOT_LOAD_ADDRESS,
        .load_end = (uint32_t)zeros->sh_addr,
        .zeros_end = (uint32_t)(zeros->sh_addr + zeros->sh_size),
        .entry = (uint32_t)layout_address(writer->layout, writer->layout->entry),
        .width = 1024,
        .height = 768,
        .depth = 32,
    };
}

static void write_headers(KernelWriter *writer) {
    buffer_align(&writer->file, _Alignof(Elf64_Shdr));
    const MultibootHeader multiboot = multiboot_header(writer);
    const Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, ELFOSABI_SYSV},
        .e_type = ET_EXEC,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_entry = multiboot.entry,
        .e_phoff = sizeof header,
        .e_shoff = writer->file.size,
        .e_ehsize = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = 1,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = writer->section_count,
        .e_shstrndx = SECTION_SECTION_NAMES,
    };
    const Elf64_Phdr whole = {
        .p_type = PT_LOAD,
        .p_flags = PF_R | PF_W | PF_X,
        .p_vaddr = MULTIBOOT_LOAD_ADDRESS,
        .p_paddr = MULTIBOOT_LOAD_ADDRESS,
        .p_filesz = multiboot.load_end - MULTIBOOT_LOAD_ADDRESS,
        .p_memsz = multiboot.zeros_end - MULTIBOOT_LOAD_ADDRESS,
        .p_align = 4096,
    };
    buffer_append(&writer->file, writer->sections, writer->section_count * sizeof(Elf64_Shdr));
    memcpy(writer->file.bytes, &header, sizeof header);
    memcpy(writer->file.bytes + header.e_phoff, &whole, sizeof whole);
    memcpy(writer->file.bytes + MULTIBOOT_HEADER_OFFSET, &multiboot, sizeof multiboot);
}

void write_multiboot_image(Layout *layout, bool has_symbols, Buffer *output) {
    KernelWriter writer = {layout, {.arena = layout->arena}, {.arena = layout->arena}, .section_count = 1};
    buffer_extend(&writer.file, MULTIBOOT_HEADER_OFFSET + sizeof(MultibootHeader));
    add_segments(&writer);
    add_tables(&writer, has_symbols);
    write_headers(&writer);
    buffer_append(output, writer.file.bytes, writer.file.size);
}
