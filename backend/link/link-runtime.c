// Turns the runtime's ELF relocations into references.
#include "backend/link/linker.h"

// What is made for a symbol on first need.
typedef struct SymbolPieces {
    Piece *import;
    Piece *slot; // The symbol's entry in the global offset table.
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
        *slot = piece_new(state->arena, relocated_region(state->linker), NULL, sizeof(uint64_t), sizeof(uint64_t));
        set_pointer(state, *slot, 0, symbol, 0);
    }
    return *slot;
}

static Piece *jump_to(RuntimeLinker *state, const RuntimeSymbol *symbol) {
    const SlotJump *code = &state->linker->abi->slot_jump;
    Piece **jump = &state->symbols[symbol->id].jump;
    if (!*jump) {
        *jump = piece_new(state->arena, REGION_RUNTIME_CODE, code->bytes, code->size, 1);
        piece_refer(state->arena, *jump, REFERENCE_RELATIVE, code->distance_offset,
                    (Place){slot_of(state, symbol), code->addend});
    }
    return *jump;
}

// A null piece means that the relocation cannot be done.
static Place relative_target_of(RuntimeLinker *state, const RuntimeRelocation *relocation, uint8_t *bytes) {
    const RuntimeSymbol *symbol = relocation->symbol;
    Place target = place_of(state, symbol);
    const ProcessorAbi *abi = state->linker->abi;
    switch (abi->relocation_kind(relocation->type)) {
    // For a library's variable this asks for a copy relocation. The attribute nodirect_extern_access avoids it.
    case RELOCATION_DIRECT: return symbol->import ? (Place){0} : target;
    case RELOCATION_CALL: return symbol->import ? (Place){jump_to(state, symbol), 0} : target;
    case RELOCATION_OPTIONAL_SLOT:
        if (target.piece->region < REGION_IMPORTS && abi->bypass_slot(bytes + relocation->offset)) return target;
        return (Place){slot_of(state, symbol), 0};
    case RELOCATION_SLOT: return (Place){slot_of(state, symbol), 0};
    default: return (Place){0};
    }
}

static void link_section(RuntimeLinker *state, const RuntimeSection *section) {
    if (!section->relocations.count) return;
    Piece *piece = state->linker->sections[section->id];
    uint8_t *bytes = arena_copy(state->arena, section->bytes, section->size);
    piece->bytes = bytes;
    FOR_EACH (relocation, &section->relocations) {
        if (state->linker->abi->relocation_kind(relocation.type) == RELOCATION_POINTER && section->is_writable) {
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
