// Turns the ELF relocations of the runtime and of linked objects into references.
#include "backend/link/linker.h"

#include <string.h>

// What is made for a symbol on first need.
typedef struct SymbolPieces {
    Piece *slot;       // The symbol's entry in the global offset table.
    Piece *jump;       // Through the slot, for a direct call of an import.
    Piece *descriptor; // Of a thread-local variable.
} SymbolPieces;

typedef struct RuntimeLinker {
    Linker *linker;
    Arena *arena;
    SymbolPieces *symbols;    // By id.
    BytesMap imports, copies; // By name.
    Piece *descriptor_function, *base_descriptor;
} RuntimeLinker;

// A relocation, and where it applies.
typedef struct Site {
    const RuntimeSection *section;
    Piece *piece;
    uint8_t *bytes;
    RuntimeRelocation relocation;
    RelocationKind kind;
} Site;

static Place place_of(RuntimeLinker *state, const RuntimeSymbol *symbol) {
    if (symbol->section) return (Place){state->linker->sections[symbol->section->id], (int32_t)symbol->offset};
    if (symbol->fault) return (Place){piece_for_error(state->arena, "%s", symbol->fault), 0};
    if (!symbol->import) return place_of_symbol(state->linker, symbol->name);
    Piece *import = string_map_get(&state->imports, symbol->name);
    if (!import) {
        import = piece_new(state->arena, REGION_IMPORTS, NULL, 0, 1);
        import->import = symbol->import;
        string_map_put(state->arena, &state->imports, symbol->name, import);
    }
    return (Place){import, 0};
}

static void set_pointer(RuntimeLinker *state, Piece *piece, uint32_t offset, const RuntimeSymbol *symbol,
                        int32_t addend) {
    Place target = place_of(state, symbol);
    if (symbol->is_weak && !symbol->fault && target.piece->region == REGION_ERRORS) return;
    target.offset += addend;
    piece_refer(state->arena, piece, REFERENCE_POINTER, offset, target);
}

static Piece *new_words(RuntimeLinker *state, const int64_t *words, size_t count) {
    size_t size = count * sizeof *words;
    return piece_new(state->arena, relocated_region(state->linker), arena_copy(state->arena, words, size), size,
                     sizeof *words);
}

static Piece *slot_of(RuntimeLinker *state, const RuntimeSymbol *symbol) {
    Piece **slot = &state->symbols[symbol->id].slot;
    if (!*slot) {
        *slot = new_words(state, &(int64_t){symbol->is_absolute ? symbol->value : 0}, 1);
        if (!symbol->is_absolute) set_pointer(state, *slot, 0, symbol, 0);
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

static Piece *descriptor_with(RuntimeLinker *state, Piece **descriptor, int64_t offset) {
    if (*descriptor) return *descriptor;
    const MachineCode *code = &state->linker->abi->descriptor_function;
    if (!state->descriptor_function)
        state->descriptor_function = piece_new(state->arena, REGION_LINKED_CODE, code->bytes, code->size, 1);
    *descriptor = new_words(state, (const int64_t[]){0, offset}, 2);
    piece_refer(state->arena, *descriptor, REFERENCE_POINTER, 0, (Place){state->descriptor_function, 0});
    return *descriptor;
}

// Code that takes a library's variable to be near gets a copy, which the library then uses too.
static Piece *copy_of(RuntimeLinker *state, const Import *variable) {
    enum { MOST_ALIGNMENT = 32 };
    Piece *copy = string_map_get(&state->copies, variable->name);
    if (copy) return copy;
    copy = piece_new(state->arena, REGION_ZEROS, NULL, variable->size, MOST_ALIGNMENT);
    copy->import = variable;
    for (const Import *name = variable; !string_map_get(&state->copies, name->name); name = name->alias)
        string_map_put(state->arena, &state->copies, name->name, copy);
    return copy;
}

static Place refusal(RuntimeLinker *state, const Site *site, const char *why) {
    const RuntimeRelocation *relocation = &site->relocation;
    const char *type = state->linker->abi->relocation_name(relocation->type);
    if (!type) type = arena_format(state->arena, "of type %u", relocation->type);
    return (Place){piece_for_error(state->arena, "%s: %s has an unsupported relocation, %s for %s%s",
                                   site->section->file ? site->section->file : "the runtime", site->section->name, type,
                                   relocation->symbol->name, why),
                   0};
}

// The runtime has no copies: it declares a library's variables nodirect_extern_access.
static Place near_target_of(RuntimeLinker *state, const Site *site) {
    const RuntimeSymbol *symbol = site->relocation.symbol;
    if (!symbol->import && !symbol->is_absolute) return place_of(state, symbol);
    if (site->kind == RELOCATION_CALL) return (Place){jump_to(state, symbol), 0};
    if (symbol->is_absolute || !site->section->file) return refusal(state, site, "");
    if (!symbol->import->size) return (Place){jump_to(state, symbol), 0};
    if (state->linker->program->output_kind != OUTPUT_EXECUTABLE)
        return refusal(state, site, ". Compile it with -fPIC");
    return (Place){copy_of(state, symbol->import), 0};
}

static Place target_of_distance(RuntimeLinker *state, const Site *site) {
    const RuntimeRelocation *relocation = &site->relocation;
    const RuntimeSymbol *symbol = relocation->symbol;
    switch (site->kind) {
    case RELOCATION_DIRECT:
    case RELOCATION_CALL: return near_target_of(state, site);
    case RELOCATION_OPTIONAL_SLOT:
        if (!symbol->is_absolute && place_of(state, symbol).piece->region < REGION_IMPORTS &&
            state->linker->abi->bypass_slot(site->bytes, relocation->offset, relocation->addend))
            return place_of(state, symbol);
        return (Place){slot_of(state, symbol), 0};
    case RELOCATION_SLOT:
    case RELOCATION_THREAD_SLOT: return (Place){slot_of(state, symbol), 0};
    case RELOCATION_THREAD_DESCRIPTOR:
        return (Place){descriptor_with(state, &state->symbols[symbol->id].descriptor, symbol->value), 0};
    case RELOCATION_THREAD_BASE: return (Place){descriptor_with(state, &state->base_descriptor, 0), 0};
    default: return refusal(state, site, "");
    }
}

static void refer(RuntimeLinker *state, const Site *site, ReferenceKind kind, Place target) {
    target.offset += site->relocation.addend;
    piece_refer(state->arena, site->piece, kind, site->relocation.offset, target);
}

static void set_number(RuntimeLinker *state, const Site *site) {
    int64_t number = (int64_t)((uint64_t)site->relocation.symbol->value + (uint64_t)(int64_t)site->relocation.addend);
    bool fits = site->kind == RELOCATION_POINTER ||
                (site->kind == RELOCATION_ADDRESS ? number == (uint32_t)number : number == (int32_t)number);
    memcpy(site->bytes + site->relocation.offset, &number, size_of_relocation(site->kind));
    if (!fits) refer(state, site, REFERENCE_KEEP, refusal(state, site, ", whose value does not fit"));
}

// Only a kernel has an address that is known before it runs.
static void set_address(RuntimeLinker *state, const Site *site) {
    const RuntimeRelocation *relocation = &site->relocation;
    bool is_wide = site->kind == RELOCATION_POINTER;
    if (relocation->symbol->is_absolute)
        set_number(state, site);
    else if (is_wide && site->piece->region >= REGION_RELOCATED)
        set_pointer(state, site->piece, relocation->offset, relocation->symbol, relocation->addend);
    else if (state->linker->runtime->is_privileged)
        refer(state, site, is_wide ? REFERENCE_FIXED_64 : REFERENCE_FIXED_32, place_of(state, relocation->symbol));
    else
        refer(state, site, REFERENCE_KEEP, refusal(state, site, ". Compile it with -fPIC"));
}

static void link_site(RuntimeLinker *state, const Site *site) {
    const RuntimeSymbol *symbol = site->relocation.symbol;
    RelocationKind kind = site->kind;
    if (kind != RELOCATION_UNSUPPORTED && symbol->fault)
        refer(state, site, REFERENCE_KEEP, place_of(state, symbol));
    else if (symbol->is_thread_local != (kind >= RELOCATION_THREAD_OFFSET))
        refer(state, site, REFERENCE_KEEP, refusal(state, site, ""));
    else if (kind == RELOCATION_POINTER || kind == RELOCATION_ADDRESS || kind == RELOCATION_SIGNED_ADDRESS ||
             kind == RELOCATION_THREAD_OFFSET)
        set_address(state, site);
    else
        refer(state, site, REFERENCE_RELATIVE, target_of_distance(state, site));
}

static void link_section(RuntimeLinker *state, const RuntimeSection *section) {
    Piece *piece = state->linker->sections[section->id];
    if (section->frames) {
        piece->frames = state->linker->sections[section->frames->id];
        piece_refer(state->arena, piece, REFERENCE_KEEP, 0, (Place){piece->frames, 0});
    }
    if (!section->relocations.count) return;
    uint8_t *bytes = arena_copy(state->arena, section->bytes, section->size);
    piece->bytes = bytes;
    FOR_EACH (relocation, &section->relocations)
        link_site(state,
                  &(Site){section, piece, bytes, relocation, state->linker->abi->relocation_kind(relocation.type)});
}

void link_runtime(Linker *linker) {
    RuntimeLinker state = {linker, linker->arena,
                           .symbols = NEW_ARRAY(linker->arena, SymbolPieces, linker->runtime->symbol_count)};
    FOR_EACH (section, &linker->kept->sections) link_section(&state, section);
}
