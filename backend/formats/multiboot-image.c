// The file is loaded as it is. QEMU refuses a 64-bit ELF file, so the Multiboot header gives the addresses itself.
#include "backend/formats/multiboot-image.h"

#include <string.h>

#include "abi/multiboot.h"
#include "backend/formats/elf-file.h"

enum {
    MAGIC = 0x1badb002,
    WANTS_MEMORY_MAP = 1 << 1,
    WANTS_VIDEO_MODE = 1 << 2,
    GIVES_ADDRESSES = 1 << 16,
    PAGE_BYTES = 4096
};

static bool defines_symbol(const Piece *piece, const char *name) {
    if (!piece->section) return false;
    FOR_EACH (symbol, &piece->section->symbols)
        if (strcmp(symbol->name, name) == 0) return true;
    return false;
}

// An open kernel has every function of the runtime, so it is not enough that the function is there.
static bool calls_symbol(const Layout *layout, const char *name) {
    FOR_EACH (method, &layout->regions[REGION_METHODS])
        FOR_EACH (reference, &method->references)
            if (defines_symbol(reference.target.piece, name)) return true;
    return false;
}

static MultibootHeader multiboot_header(const Layout *layout) {
    const Segment *writable = &layout->segments[SEGMENT_WRITABLE];
    uint32_t flags = WANTS_MEMORY_MAP | GIVES_ADDRESSES;
    if (calls_symbol(layout, "pencil_open_framebuffer")) flags |= WANTS_VIDEO_MODE;
    return (MultibootHeader){
        .magic = MAGIC,
        .flags = flags,
        .checksum = -(MAGIC + flags),
        .header_address = MULTIBOOT_LOAD_ADDRESS + MULTIBOOT_HEADER_OFFSET,
        .load_address = MULTIBOOT_LOAD_ADDRESS,
        .load_end = (uint32_t)writable->address + writable->stored_size,
        .zeros_end = (uint32_t)writable->address + writable->size,
        .entry = (uint32_t)layout_address(layout, layout->entry),
        .width = 1024,
        .height = 768,
        .depth = 32,
    };
}

void write_multiboot_image(Layout *layout, bool has_symbols, Buffer *output) {
    ElfFile file = elf_begin(layout, MULTIBOOT_HEADER_OFFSET + sizeof(MultibootHeader));
    file.bias = MULTIBOOT_LOAD_ADDRESS;
    elf_add_segment(&file, SEGMENT_READ_ONLY);
    elf_add_segment(&file, SEGMENT_CODE);
    buffer_align(&file.bytes, PAGE_BYTES); // A write to a page of code is slow, and more so in an emulator.
    elf_add_segment(&file, SEGMENT_WRITABLE);
    elf_fill_segments(&file);
    elf_add_descriptions(&file, has_symbols);

    const MultibootHeader multiboot = multiboot_header(layout);
    memcpy(file.bytes.bytes + MULTIBOOT_HEADER_OFFSET, &multiboot, sizeof multiboot);
    const Elf64_Phdr whole = {
        .p_type = PT_LOAD,
        .p_flags = PF_R | PF_W | PF_X,
        .p_vaddr = MULTIBOOT_LOAD_ADDRESS,
        .p_paddr = MULTIBOOT_LOAD_ADDRESS,
        .p_filesz = multiboot.load_end - MULTIBOOT_LOAD_ADDRESS,
        .p_memsz = multiboot.zeros_end - MULTIBOOT_LOAD_ADDRESS,
        .p_align = PAGE_BYTES,
    };
    elf_finish(&file, ET_EXEC, multiboot.entry, &whole, 1, output);
}
