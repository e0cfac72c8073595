// Turns the runtime's ELF relocations into references. See the x86-64 psABI, 4.4 and B.2.
#include <elf.h>
#include <string.h>

#include "backend/link/linker.h"

enum {
    OPCODE_MOV = 0x8b,
    OPCODE_LEA = 0x8d,
    OPCODE_INDIRECT = 0xff,
    MODRM_CALL_RIP = 0x15,
    MODRM_JUMP_RIP = 0x25,
    OPCODE_CALL = 0xe8,
    OPCODE_JUMP = 0xe9,
    OPCODE_NOP = 0x90,
    PREFIX_ADDRESS_SIZE = 0x67,
};

// What is made for a symbol on first need.
typedef struct SymbolPieces {
    Piece *import;
    Piece *slot; // Its entry in the global offset table.
    Piece *jump; // Through the slot, for a direct call of an import.
} SymbolPieces;

typedef struct RuntimeLinker {
    Linker *linker;
    Arena *arena;
    SymbolPieces *symbols; // By id.
} RuntimeLinker;

static Place place_of(RuntimeLinker *state, const RuntimeSymbol *symbol) {
    if (symbol->section) return (Place){state->linker->sections[symbol->section->id], (int32_t)symbol->offset};
    if (!symbol->import) return place_of_symbol(state->linker, symbol->name);
    Piece **import = &state->symbols[symbol->id].import;
    if (!*import) {
        *import = piece_new(state->arena, REGION_IMPORTS, NULL, 0, 1);
        (*import)->import = symbol->import;
    }
    return (Place){*import, 0};
}

static void set_pointer(RuntimeLinker *state, Piece *piece, uint32_t offset, const RuntimeSymbol *symbol,
                        int32_t addend) {
    Place target = place_of(state, symbol);
    if (symbol->is_weak && target.piece->region == REGION_ERRORS) return;
    target.offset += addend;
    piece_refer(state->arena, piece, REFERENCE_POINTER, offset, target);
}

static Piece *slot_of(RuntimeLinker *state, const RuntimeSymbol *symbol) {
    Piece **slot = &state->symbols[symbol->id].slot;
    if (!*slot) {
        *slot = piece_new(state->arena, REGION_DATA, NULL, sizeof(uint64_t), sizeof(uint64_t));
        set_pointer(state, *slot, 0, symbol, 0);
    }
    return *slot;
}

static Piece *jump_to(RuntimeLinker *state, const RuntimeSymbol *symbol) {
    static const uint8_t code[] = {OPCODE_INDIRECT, MODRM_JUMP_RIP, 0, 0, 0, 0};
    Piece **jump = &state->symbols[symbol->id].jump;
    if (!*jump) {
        *jump = piece_new(state->arena, REGION_RUNTIME_CODE, code, sizeof code, 1);
        piece_refer(state->arena, *jump, REFERENCE_RELATIVE, 2, (Place){slot_of(state, symbol), -4});
    }
    return *jump;
}

// Rewrites an instruction that reads an address from a slot so that its displacement gives the address itself.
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

// A null piece means that the relocation cannot be done.
static Place relative_target_of(RuntimeLinker *state, const RuntimeRelocation *relocation, uint8_t *bytes) {
    const RuntimeSymbol *symbol = relocation->symbol;
    Place target = place_of(state, symbol);
    switch (relocation->type) {
    // For a library's variable this asks for a copy relocation. The attribute nodirect_extern_access avoids it.
    case R_X86_64_PC32: return symbol->import ? (Place){0} : target;
    case R_X86_64_PLT32: return symbol->import ? (Place){jump_to(state, symbol), 0} : target;
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
        if (target.piece->region < REGION_IMPORTS && bypass_slot(bytes + relocation->offset)) return target;
        return (Place){slot_of(state, symbol), 0};
    case R_X86_64_GOTPCREL: return (Place){slot_of(state, symbol), 0};
    default: return (Place){0};
    }
}

static void link_section(RuntimeLinker *state, const RuntimeSection *section) {
    if (!section->relocations.count) return;
    Piece *piece = state->linker->sections[section->id];
    uint8_t *bytes = arena_copy(state->arena, section->bytes, section->size);
    piece->bytes = bytes;
    FOR_EACH (relocation, &section->relocations) {
        if (relocation.type == R_X86_64_64 && section->is_writable) {
            set_pointer(state, piece, relocation.offset, relocation.symbol, relocation.addend);
            continue;
        }
        Place target = relative_target_of(state, &relocation, bytes);
        if (!target.piece)
            target.piece = piece_for_error(state->arena, "the runtime's %s has an unsupported relocation (%u) for %s",
                                           section->name, relocation.type, relocation.symbol->name);
        target.offset += relocation.addend;
        piece_refer(state->arena, piece, REFERENCE_RELATIVE, relocation.offset, target);
    }
}

void link_runtime(Linker *linker) {
    RuntimeLinker state = {linker, linker->arena,
                           NEW_ARRAY(linker->arena, SymbolPieces, linker->runtime->symbol_count)};
    FOR_EACH (section, &linker->kept->sections) link_section(&state, section);
}
