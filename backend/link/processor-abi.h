// What the linker and the writers of files need to know of a processor. The processor's folder fills one in.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// What an ELF relocation asks for. All but a pointer are 32 bits wide, and distances unless they say otherwise. A
// "slot" is a word that holds the symbol's address: its entry in the global offset table.
typedef enum RelocationKind {
    RELOCATION_UNSUPPORTED,
    RELOCATION_NONE,
    RELOCATION_POINTER,
    RELOCATION_ADDRESS, // The address, which is unsigned.
    RELOCATION_SIGNED_ADDRESS,
    RELOCATION_DIRECT,        // To the symbol itself.
    RELOCATION_CALL,          // To the symbol, or to a jump through its slot.
    RELOCATION_SLOT,          // To its slot.
    RELOCATION_OPTIONAL_SLOT, // Likewise, unless bypass_slot can rewrite the instruction.

    // The rest are for thread-local variables. A variable's "descriptor" is two words: a function that gives its offset
    // from the thread pointer, and that offset.
    RELOCATION_THREAD_OFFSET,     // The offset itself.
    RELOCATION_THREAD_SLOT,       // To a slot with the offset.
    RELOCATION_THREAD_DESCRIPTOR, // To its descriptor.
    RELOCATION_THREAD_BASE,       // To a descriptor with the offset zero.
} RelocationKind;

static inline uint32_t size_of_relocation(RelocationKind kind) {
    if (kind == RELOCATION_UNSUPPORTED) return 1;
    return kind == RELOCATION_POINTER ? sizeof(uint64_t) : sizeof(uint32_t);
}

typedef struct MachineCode {
    const uint8_t *bytes;
    uint32_t size;
} MachineCode;

// An instruction that jumps to the address in a slot.
typedef struct SlotJump {
    const uint8_t *bytes;
    uint32_t size;
    uint32_t distance_offset; // Where it holds the distance to the slot, plus `addend`.
    int32_t addend;
} SlotJump;

typedef struct ProcessorAbi {
    uint16_t elf_machine, pe_machine;
    const char *dynamic_loader; // Its path on Linux.
    uint8_t trap_byte;          // It fills the gaps between functions.
    // The types of ELF relocation for an address, for a 32-bit distance, and for a 32-bit offset in a section.
    uint32_t pointer_relocation, relative_relocation, offset_relocation;
    uint32_t copy_relocation; // It has the loader copy a library's variable into the program.

    RelocationKind (*relocation_kind)(uint32_t type);
    const char *(*relocation_name)(uint32_t type); // Null if it has none.
    // Rewrites an instruction that reads an address from a slot, so that the same field leads to that address itself.
    // Returns false, and changes nothing, if it cannot.
    bool (*bypass_slot)(uint8_t *section, uint32_t field_offset, int32_t addend);
    SlotJump slot_jump;
    SlotJump cell_jump; // The same, but it leaves the slot's address in the scratch register. See LateCell.
    MachineCode function_start, function_end; // What makes a function of a row of calls.
    MachineCode descriptor_function;          // That of each thread-local variable.
} ProcessorAbi;
