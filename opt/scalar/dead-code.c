// dead-code: removes nops, and what no effect depends on. A store into a slot or a new object counts only if something
// live reads that memory or has its address, so an object that is only filled in goes, and so does such a slot.
// Needs: SSA.
//   before:  box = new int          after:  return x
//            [box + 8] = x
//            return x
#include "ir/graph.h"
#include "opt/common/edit.h"
#include "opt/scalar/scalar-passes.h"

typedef struct Store {
    Instruction *instruction;
    struct Store *next;
} Store;

// A variable or a slot, with the stores that matter only if it is live.
typedef struct Owner {
    Store *stores;
    bool is_live;
} Owner;

typedef struct Marker {
    Arena *scratch;
    Instruction **definitions;
    Owner *variables, *slots;
    InstructionList pending;
} Marker;

static bool is_removable_allocation(const Instruction *instruction) {
    return instruction && (opcode_effects(instruction->op) & IS_UNIQUE) &&
           !(instruction_effects(instruction) & IS_PINNED);
}

// What must be live for this store to matter. Null if the store always matters, or if the instruction is no store.
static Owner *store_owner(const Marker *marker, const Instruction *instruction, uint32_t effects) {
    const Location *stored = instruction_stored(instruction);
    if (!stored || (effects & (IS_PINNED | MAY_THROW))) return NULL;
    if (stored->kind == LOCATION_SLOT) return &marker->slots[stored->slot->id];
    if (stored->kind == LOCATION_STATIC || stored->base->kind != LOCATION_LOCAL) return NULL;
    return is_removable_allocation(marker->definitions[stored->base->id]) ? &marker->variables[stored->base->id] : NULL;
}

static bool has_effect(uint32_t effects) {
    if (effects & IS_UNIQUE) return effects & IS_PINNED;
    return effects & (MAY_THROW | WRITES_MEMORY | ENDS_BLOCK | IS_PINNED);
}

static bool mark_owner(Marker *marker, Owner *owner) {
    if (owner->is_live) return false;
    owner->is_live = true;
    for (const Store *store = owner->stores; store; store = store->next)
        PUSH(marker->scratch, &marker->pending, store->instruction);
    return true;
}

static void mark_operands(Marker *marker, Instruction *instruction) {
    FOR_EACH_USE (use, instruction) {
        const Location *value = *use;
        if (value->kind == LOCATION_SLOT_ADDRESS) mark_owner(marker, &marker->slots[value->slot->id]);
        if (value->kind == LOCATION_LOCAL && mark_owner(marker, &marker->variables[value->id]))
            PUSH(marker->scratch, &marker->pending, marker->definitions[value->id]);
    }
    FOR_EACH_OPERAND (operand, instruction)
        if ((*operand)->kind == LOCATION_SLOT) mark_owner(marker, &marker->slots[(*operand)->slot->id]);
}

static void find_roots(Marker *marker, const Function *function) {
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            uint32_t effects = instruction_effects(instruction);
            Owner *owner = store_owner(marker, instruction, effects);
            if (owner) {
                Store *store = NEW(marker->scratch, Store);
                *store = (Store){instruction, owner->stores};
                owner->stores = store;
            } else if (has_effect(effects)) {
                PUSH(marker->scratch, &marker->pending, instruction);
            }
        }
    }
    FOR_EACH (slot, &function->slots)
        if (slot->is_exposed) mark_owner(marker, &marker->slots[slot->id]);
}

static bool is_live(const Marker *marker, Instruction *instruction) {
    FOR_EACH_RESULT (result, instruction)
        if (marker->variables[(*result)->id].is_live) return true;
    uint32_t effects = instruction_effects(instruction);
    const Owner *owner = store_owner(marker, instruction, effects);
    return owner ? owner->is_live : has_effect(effects);
}

static bool remove_dead_slots(const Marker *marker, Function *function) {
    uint32_t old_count = function->slots.count;
    uint32_t count = 0;
    FOR_EACH (slot, &function->slots) {
        if (!marker->slots[slot_index].is_live) continue;
        slot->id = count;
        function->slots.items[count++] = slot;
    }
    function->slots.count = count;
    return count != old_count;
}

bool remove_dead_code(Function *function, const PassContext *context) {
    Marker marker = {
        .scratch = context->scratch,
        .definitions = find_definitions(function, context->scratch),
        .variables = NEW_ARRAY(context->scratch, Owner, function->variable_count),
        .slots = NEW_ARRAY(context->scratch, Owner, function->slots.count),
    };
    find_roots(&marker, function);
    while (marker.pending.count) mark_operands(&marker, POP(&marker.pending));
    bool has_changed = false;
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (is_live(&marker, instruction)) continue;
            instruction_unlink(instruction);
            has_changed = true;
        }
    }
    return remove_dead_slots(&marker, function) || has_changed;
}
