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
    OPCODE_PUSH_RAX = 0x50,
    OPCODE_POP_RAX = 0x58,
    OPCODE_RETURN = 0xc3,
    PREFIX_WIDE = 0x48,
    PREFIX_OPERAND_SIZE = 0x66,
    PREFIX_ADDRESS_SIZE = 0x67,
};

enum { PE_MACHINE_X86_64 = 0x8664 };

static RelocationKind relocation_kind(uint32_t type) {
    switch (type) {
    case R_X86_64_NONE:
    case R_X86_64_TLSDESC_CALL: return RELOCATION_NONE;
    case R_X86_64_32: return RELOCATION_ADDRESS;
    case R_X86_64_32S: return RELOCATION_SIGNED_ADDRESS;
    case R_X86_64_64: return RELOCATION_POINTER;
    case R_X86_64_PC32: return RELOCATION_DIRECT;
    case R_X86_64_PLT32: return RELOCATION_CALL;
    case R_X86_64_GOTPCREL: return RELOCATION_SLOT;
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX: return RELOCATION_OPTIONAL_SLOT;
    case R_X86_64_TPOFF32:
    case R_X86_64_DTPOFF32: return RELOCATION_THREAD_OFFSET;
    case R_X86_64_GOTTPOFF: return RELOCATION_THREAD_SLOT;
    case R_X86_64_TLSGD:
    case R_X86_64_GOTPC32_TLSDESC: return RELOCATION_THREAD_DESCRIPTOR;
    case R_X86_64_TLSLD: return RELOCATION_THREAD_BASE;
    default: return RELOCATION_UNSUPPORTED;
    }
}

#define NAMED(type) [R_X86_64_##type] = "R_X86_64_" #type

static const char *relocation_name(uint32_t type) {
    static const char *const names[] = {
        NAMED(64),        NAMED(PC32),         NAMED(GOT32),    NAMED(PLT32),   NAMED(GOTPCREL), NAMED(32),
        NAMED(32S),       NAMED(16),           NAMED(PC16),     NAMED(8),       NAMED(PC8),      NAMED(DTPMOD64),
        NAMED(DTPOFF64),  NAMED(TPOFF64),      NAMED(TLSGD),    NAMED(TLSLD),   NAMED(DTPOFF32), NAMED(GOTTPOFF),
        NAMED(TPOFF32),   NAMED(PC64),         NAMED(GOTOFF64), NAMED(GOTPC32), NAMED(GOT64),    NAMED(GOTPCREL64),
        NAMED(GOTPC64),   NAMED(GOTPLT64),     NAMED(PLTOFF64), NAMED(SIZE32),  NAMED(SIZE64),   NAMED(GOTPC32_TLSDESC),
        NAMED(GOTPCRELX), NAMED(REX_GOTPCRELX)};
    return type < COUNT_OF(names) ? names[type] : NULL;
}

// With any other addend, the instruction reads only a part of the slot, or does not end with the field.
static bool bypass_slot(uint8_t *section, uint32_t field_offset, int32_t addend) {
    if (field_offset < 2 || addend != -4) return false;
    uint8_t *opcode = section + field_offset - 2;
    if (opcode[0] == OPCODE_MOV) {
        opcode[0] = OPCODE_LEA;
        return true;
    }
    if (opcode[0] != OPCODE_INDIRECT || (opcode[1] != MODRM_CALL_RIP && opcode[1] != MODRM_JUMP_RIP)) return false;
    // The call of __tls_get_addr is padded with these prefixes. Before a direct call, they could make it 16 bits wide.
    if (field_offset >= 4 && opcode[-2] == PREFIX_OPERAND_SIZE && opcode[-1] == PREFIX_WIDE) return false;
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

// The word keeps the stack aligned.
static const uint8_t function_start[] = {OPCODE_PUSH_RAX}, function_end[] = {OPCODE_POP_RAX, OPCODE_RETURN};

static const uint8_t descriptor_function[] = {PREFIX_WIDE, OPCODE_MOV, 0x40, 8, OPCODE_RETURN}; // mov rax, [rax + 8]

const ProcessorAbi x86_abi = {
    .elf_machine = EM_X86_64,
    .pe_machine = PE_MACHINE_X86_64,
    .dynamic_loader = "/lib64/ld-linux-x86-64.so.2",
    .trap_byte = OPCODE_BREAKPOINT,
    .pointer_relocation = R_X86_64_64,
    .relative_relocation = R_X86_64_PC32,
    .offset_relocation = R_X86_64_32,
    .copy_relocation = R_X86_64_COPY,
    .relocation_kind = relocation_kind,
    .relocation_name = relocation_name,
    .bypass_slot = bypass_slot,
    .slot_jump = {slot_jump, sizeof slot_jump, .distance_offset = 2, .addend = -4},
    .cell_jump = {cell_jump, sizeof cell_jump, .distance_offset = 3, .addend = -4},
    .function_start = {function_start, sizeof function_start},
    .function_end = {function_end, sizeof function_end},
    .descriptor_function = {descriptor_function, sizeof descriptor_function},
};
