// Finds the slots that are live at each call, among those that can keep an object alive.
//
// A slot is live where the code has touched it and may read it again. While its address stays in the function's
// variables, its reads are the instructions that name it or use one of those variables. Once the address is stored or
// passed to a call the slot is *captured*, and any instruction may read it for as long as CIL lets it exist: until the
// method that declared it returns. For a method that was inlined, that is the last instruction that came from it.
#include "backend/codegen/call-sites.h"
#include "backend/codegen/processor.h"

#include <string.h>

enum { NO_ROOT = 0 };

typedef struct SlotFlow {
    Machine *machine;
    uint32_t *slot_roots;     // By slot id: one more than its index in machine->root_slots, or NO_ROOT.
    uint32_t *variable_roots; // By variable: likewise, for the slot that it may point into.
    Bitset captured;
    Bitset shared;   // The slots that are shared with a filter, which may be the only code to touch them.
    Map scopes;      // By inline site: a Bitset of the captured slots that exist there.
    Bitset *live_in; // These two are by block id.
    Bitset *touched_out;
} SlotFlow;

static Bitset new_set(const SlotFlow *flow) {
    return bitset_new(flow->machine->arena, flow->machine->root_slots.count);
}

static void assign_set(Bitset set, Bitset other) { memcpy(set.words, other.words, set.word_count * sizeof *set.words); }

static void add_root(Bitset set, uint32_t root) {
    if (root != NO_ROOT) bitset_add(set, root - 1);
}

static void list_root(SlotFlow *flow, const WordRunList *words, const Slot *slot) {
    if (flow->slot_roots[slot->id] || !words[slot->id].count) return;
    PUSH(flow->machine->arena, &flow->machine->root_slots, (RootSlot){slot, words[slot->id]});
    flow->slot_roots[slot->id] = flow->machine->root_slots.count;
}

static void list_roots(SlotFlow *flow) {
    const Machine *machine = flow->machine;
    const WordRunList *words = find_slot_words(machine);
    FOR_EACH (variable, &machine->variables) {
        if (variable.home.anchor != ANCHOR_SLOT) continue;
        list_root(flow, words, variable.home.slot);
        flow->variable_roots[variable_index] = flow->slot_roots[variable.home.slot->id];
    }
    FOR_EACH (block, &machine->order) {
        for (const Handler *handler = block->handler; handler; handler = handler->outer)
            if (handler->shared) list_root(flow, words, handler->shared);
        for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next)
            for (uint32_t i = 0; i < MOST_OPERANDS; i++)
                if (instruction->operands[i].anchor == ANCHOR_SLOT)
                    list_root(flow, words, instruction->operands[i].slot);
    }
}

static uint32_t root_of_variable(const SlotFlow *flow, Register reg) {
    return is_variable(reg) ? flow->variable_roots[reg] : NO_ROOT;
}

static bool has_trait(const SlotFlow *flow, const MachineInstruction *instruction, AddressTraits trait) {
    return flow->machine->processor->address_traits(instruction) & trait;
}

// The instruction takes an address within the slot as a value. Returns whether a variable has newly got that address.
static bool pass_address(SlotFlow *flow, const MachineInstruction *instruction, uint32_t root) {
    if (root == NO_ROOT || has_trait(flow, instruction, ONLY_COMPARES)) return false;
    const Operand *result = &instruction->operands[0];
    bool only_computes = instruction->op <= MACHINE_COPY && result->kind == OPERAND_REGISTER &&
                         !instruction->constraints && !has_trait(flow, instruction, STORES_FIRST_SOURCE);
    if (only_computes && flow->variable_roots[result->base] == NO_ROOT) {
        flow->variable_roots[result->base] = root;
        return true;
    }
    // A variable follows one slot. A second one that flows into it counts as captured.
    if (!only_computes || flow->variable_roots[result->base] != root) add_root(flow->captured, root);
    return false;
}

static bool follow_addresses_in(SlotFlow *flow, const MachineInstruction *instruction) {
    bool has_changed = false;
    for (uint32_t i = instruction->operands[0].kind == OPERAND_REGISTER; i < MOST_OPERANDS; i++) {
        const Operand *operand = &instruction->operands[i];
        if (operand->kind == OPERAND_MEMORY && !has_trait(flow, instruction, TAKES_ADDRESS)) continue;
        if (operand->anchor == ANCHOR_SLOT)
            has_changed |= pass_address(flow, instruction, flow->slot_roots[operand->slot->id]);
        has_changed |= pass_address(flow, instruction, root_of_variable(flow, operand->base));
        has_changed |= pass_address(flow, instruction, root_of_variable(flow, operand->index));
    }
    const Constraints *constraints = instruction->constraints;
    for (uint32_t i = 0; constraints && i < constraints->input_count; i++)
        add_root(flow->captured, root_of_variable(flow, constraints->inputs[i].variable));
    return has_changed;
}

static void follow_addresses(SlotFlow *flow) {
    const Machine *machine = flow->machine;
    FOR_EACH (root, &machine->root_slots)
        if (root.slot->is_exposed) bitset_add(flow->captured, root_index);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        FOR_EACH (block, &machine->order) {
            for (const Handler *handler = block->handler; handler; handler = handler->outer)
                if (handler->shared) add_root(flow->shared, flow->slot_roots[handler->shared->id]);
            for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next)
                has_changed |= follow_addresses_in(flow, instruction);
        }
    }
}

static Bitset captured_in_scope(SlotFlow *flow, const InlineSite *site) {
    Machine *machine = flow->machine;
    uintptr_t key = (uintptr_t)site + 1;
    const Bitset *known = map_get(&flow->scopes, key);
    if (known) return *known;
    Bitset scope = new_set(flow);
    if (site) assign_set(scope, captured_in_scope(flow, site->caller));
    FOR_EACH_BIT (index, flow->captured)
        if (machine->root_slots.items[index].slot->site == site) bitset_add(scope, index);
    map_put(machine->arena, &flow->scopes, key, arena_copy(machine->arena, &scope, sizeof scope));
    return scope;
}

static void add_mentions(const SlotFlow *flow, MachineInstruction *instruction, Bitset set) {
    for (uint32_t i = 0; i < MOST_OPERANDS; i++)
        if (instruction->operands[i].anchor == ANCHOR_SLOT)
            add_root(set, flow->slot_roots[instruction->operands[i].slot->id]);
    Register *uses[MOST_USES];
    for (uint32_t i = list_uses(instruction, uses); i-- > 0;) add_root(set, flow->variable_roots[*uses[i]]);
}

// The root that an IR instruction fills with something that does not come from that slot, or NO_ROOT.
static uint32_t overwritten_root(const SlotFlow *flow, const Instruction *origin) {
    const Location *target = origin ? origin->destination : NULL;
    if (!target || target->kind != LOCATION_SLOT || target->index || location_size(target) != target->slot->size)
        return NO_ROOT;
    if (origin->op == OP_CLEAR) return flow->slot_roots[target->slot->id];
    if (origin->op != OP_MOVE) return NO_ROOT;
    // Selection may fold an earlier load of the slot into a scalar's store, and a pointer may lead back to the slot.
    const Location *source = origin->sources[0];
    bool is_independent = source->kind == LOCATION_SLOT ? source->slot != target->slot
                                                        : source->storage == STORAGE_REF && location_is_value(source);
    return is_independent ? flow->slot_roots[target->slot->id] : NO_ROOT;
}

// Takes `live` from the end of a block to its start, and leaves in each call's site what may be read from there on.
static void walk_backwards(SlotFlow *flow, const MachineBlock *block, Bitset live, Bitset guarded) {
    memset(guarded.words, 0, guarded.word_count * sizeof *guarded.words);
    for (const Handler *handler = block->handler; handler; handler = handler->outer)
        bitset_add_all(guarded, flow->live_in[machine_block(flow->machine, handler->entry)->id]);
    assign_set(live, guarded);
    FOR_EACH (successor, &block->successors) bitset_add_all(live, flow->live_in[successor->id]);
    const MachineInstruction *scoped = NULL; // The latest whose scope is all in `live`.
    for (MachineInstruction *instruction = block->last; instruction; instruction = instruction->previous) {
        if (!scoped || scoped->site != instruction->site)
            bitset_add_all(live, captured_in_scope(flow, instruction->site));
        scoped = instruction;
        add_mentions(flow, instruction, live);
        if (instruction->call_site) assign_set(instruction->call_site->slots, live);
        if (instruction->previous && instruction->previous->origin == instruction->origin) continue;
        uint32_t root = overwritten_root(flow, instruction->origin);
        if (root != NO_ROOT && !bitset_has(guarded, root - 1) && !bitset_has(flow->captured, root - 1))
            bitset_remove(live, root - 1);
    }
}

static void find_later_reads(SlotFlow *flow) {
    const MachineBlockList *order = &flow->machine->order;
    Bitset live = new_set(flow), guarded = new_set(flow);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = order->count; i-- > 0;) {
            walk_backwards(flow, order->items[i], live, guarded);
            has_changed |= bitset_add_all(flow->live_in[i], live);
        }
    }
}

// Takes `touched` through a block. With `narrows`, it drops from each call's site the slots that are yet untouched.
static void walk_forwards(const SlotFlow *flow, const MachineBlock *block, Bitset touched, bool narrows) {
    assign_set(touched, flow->shared);
    FOR_EACH (predecessor, &block->predecessors) bitset_add_all(touched, flow->touched_out[predecessor->id]);
    for (MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
        add_mentions(flow, instruction, touched);
        for (uint32_t i = 0; narrows && instruction->call_site && i < touched.word_count; i++)
            instruction->call_site->slots.words[i] &= touched.words[i];
    }
}

static void drop_untouched(const SlotFlow *flow) {
    Bitset touched = new_set(flow);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        FOR_EACH (block, &flow->machine->order) {
            walk_forwards(flow, block, touched, false);
            has_changed |= bitset_add_all(flow->touched_out[block->id], touched);
        }
    }
    FOR_EACH (block, &flow->machine->order) walk_forwards(flow, block, touched, true);
}

// A loop's site has the slots that are live at the header's start or that the header mentions, less those that are
// still untouched at its end.
static void describe_loop_site(const SlotFlow *flow, const MachineBlock *header) {
    Bitset slots = header->loop_site->slots = flow->live_in[header->id];
    for (MachineInstruction *instruction = header->first; instruction; instruction = instruction->next)
        add_mentions(flow, instruction, slots);
    for (uint32_t i = 0; i < slots.word_count; i++) slots.words[i] &= flow->touched_out[header->id].words[i];
}

void find_live_slots(Machine *machine) {
    if (!machine->function->slots.count || (!machine->calls.count && !machine->loops.count)) return;
    SlotFlow flow = {.machine = machine,
                     .slot_roots = NEW_ARRAY(machine->arena, uint32_t, machine->function->slots.count),
                     .variable_roots = NEW_ARRAY(machine->arena, uint32_t, machine->variables.count)};
    list_roots(&flow);
    if (!machine->root_slots.count) return;
    flow.captured = new_set(&flow);
    flow.shared = new_set(&flow);
    flow.live_in = NEW_ARRAY(machine->arena, Bitset, machine->order.count);
    flow.touched_out = NEW_ARRAY(machine->arena, Bitset, machine->order.count);
    FOR_EACH (block, &machine->order) {
        flow.live_in[block->id] = new_set(&flow);
        flow.touched_out[block->id] = new_set(&flow);
    }
    FOR_EACH (call, &machine->calls) call->call_site->slots = new_set(&flow);
    follow_addresses(&flow);
    find_later_reads(&flow);
    drop_untouched(&flow);
    FOR_EACH (block, &machine->order)
        if (block->loop_site) describe_loop_site(&flow, block);
}
