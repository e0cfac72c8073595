// How x86-64 code is linked. See the x86-64 psABI, 4.4 and B.2.
#include <elf.h>

#include "backend/x86/x86.h"

enum {
    OPCODE_MOV = 0x8b,
    OPCODE_LEA = 0x8d,
    OPCODE_INDIRECT = 0xff,
    MODRM_CALL_RIP = 0x15,
    MODRM_JUMP_RIP = 0x25,
    OPCODE_CALL = 0xe8,
    OPCODE_JUMP = 0xe9,
    OPCODE_BREAKPOINT = 0xcc,
    OPCODE_NOP = 0x90,
    PREFIX_ADDRESS_SIZE = 0x67,
};

enum { PE_MACHINE_X86_64 = 0x8664 };

static RelocationKind relocation_kind(uint32_t type) {
    switch (type) {
    case R_X86_64_64: return RELOCATION_POINTER;
    case R_X86_64_PC32: return RELOCATION_DIRECT;
    case R_X86_64_PLT32: return RELOCATION_CALL;
    case R_X86_64_GOTPCREL: return RELOCATION_SLOT;
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX: return RELOCATION_OPTIONAL_SLOT;
    default: return RELOCATION_UNSUPPORTED;
    }
}

static bool bypass_slot(uint8_t *displacement) {
    uint8_t *opcode = displacement - 2;
    if (opcode[0] == OPCODE_MOV) {
        opcode[0] = OPCODE_LEA;
        return true;
    }
    if (opcode[0] != OPCODE_INDIRECT || (opcode[1] != MODRM_CALL_RIP && opcode[1] != MODRM_JUMP_RIP)) return false;
    bool is_call = opcode[1] == MODRM_CALL_RIP;
    opcode[0] = is_call ? PREFIX_ADDRESS_SIZE : OPCODE_NOP;
    opcode[1] = is_call ? OPCODE_CALL : OPCODE_JUMP;
    return true;
}

static const uint8_t slot_jump[] = {OPCODE_INDIRECT, MODRM_JUMP_RIP, 0, 0, 0, 0};

static const uint8_t cell_jump[] = {
    0x4c, OPCODE_LEA,      0x1d, 0, 0, 0, 0, // lea r11, [rip + cell]
    0x41, OPCODE_INDIRECT, 0x23,             // jmp [r11]
};

const ProcessorAbi x86_abi = {
    .elf_machine = EM_X86_64,
    .pe_machine = PE_MACHINE_X86_64,
    .dynamic_loader = "/lib64/ld-linux-x86-64.so.2",
    .trap_byte = OPCODE_BREAKPOINT,
    .pointer_relocation = R_X86_64_64,
    .relative_relocation = R_X86_64_PC32,
    .offset_relocation = R_X86_64_32,
    .relocation_kind = relocation_kind,
    .bypass_slot = bypass_slot,
    .slot_jump = {slot_jump, sizeof slot_jump, .distance_offset = 2, .addend = -4},
    .cell_jump = {cell_jump, sizeof cell_jump, .distance_offset = 3, .addend = -4},
};
