// The function is laid out as if it were a whole program, so that the linker's own writers can describe it.
#include "late/debug-object.h"

#include "backend/debug/dwarf.h"
#include "backend/formats/elf-file.h"
#include "late/processor.h"

Buffer make_debug_object(Arena *arena, const Piece *code) {
    Piece piece = *code;
    piece.offset = 0;
    Layout layout = {.arena = arena, .abi = late_abi};
    layout.segments[SEGMENT_CODE].address = (uintptr_t)code->address;
    PUSH(arena, &layout.regions[REGION_METHODS], &piece);
    if (piece.source) describe_for_debuggers(NULL, &layout);

    ElfFile file = elf_begin(&layout, sizeof(Elf64_Ehdr));
    file.bias = (uintptr_t)code->address - file.bytes.size;
    Elf64_Shdr text = {.sh_type = SHT_NOBITS, .sh_flags = SHF_ALLOC | SHF_EXECINSTR, .sh_size = piece.size};
    file.region_sections[REGION_METHODS] = elf_add_section(&file, ".text", text, NULL);
    Buffer rules = frame_rules(arena, code);
    elf_add_section(&file, ".debug_frame", (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_size = rules.size}, rules.bytes);
    elf_add_descriptions(&file, true);
    Buffer output = {.arena = arena};
    elf_finish(&file, ET_EXEC, 0, NULL, 0, &output);
    return output;
}
