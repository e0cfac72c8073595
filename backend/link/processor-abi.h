// What the linker and the writers of files need to know of a processor. The processor's folder fills one in.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// What an ELF relocation in the runtime's object asks for. All but a pointer are 32-bit distances. A "slot" is a word
// that holds the symbol's address: its entry in the global offset table.
typedef enum RelocationKind {
    RELOCATION_UNSUPPORTED,
    RELOCATION_POINTER,
    RELOCATION_DIRECT,        // To the symbol itself.
    RELOCATION_CALL,          // To the symbol, or to a jump through its slot.
    RELOCATION_SLOT,          // To its slot.
    RELOCATION_OPTIONAL_SLOT, // Likewise, unless bypass_slot can rewrite the instruction.
} RelocationKind;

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

    RelocationKind (*relocation_kind)(uint32_t type);
    // Rewrites an instruction that reads an address from a slot, so that the same field leads to that address itself.
    // Returns false, and changes nothing, if it cannot.
    bool (*bypass_slot)(uint8_t *field);
    SlotJump slot_jump;
    SlotJump cell_jump; // The same, but it leaves the slot's address in the scratch register. See LateCell.
} ProcessorAbi;
