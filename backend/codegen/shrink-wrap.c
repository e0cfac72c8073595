// Lets the paths that need no callee-saved register and no stack skip that part of the prologue and the epilogue.
// The frame pointer's link is always made, and unwinding restores nothing else, so the runtime need not know.
#include "backend/codegen/machine.h"

// Each block that opens the frame has its own copy of the code that saves registers.
// A large frame is probed with a register that is free only at the entry.
enum { MOST_OPENINGS = 2, LARGEST_WRAPPED_FRAME = 1024 };

static bool needs_full_frame(const Machine *machine, const MachineInstruction *instruction) {
    RegisterSet named = 0;
    for (uint32_t i = 0; i < instruction->temporary_count; i++) named |= ONLY(instruction->temporaries[i]);
    for (uint32_t i = 0; i < MOST_OPERANDS; i++) {
        const Operand *operand = &instruction->operands[i];
        if (operand->anchor == ANCHOR_SLOT || operand->anchor == ANCHOR_SPILL) return true;
        named |= ONLY(operand->base) | ONLY(operand->index);
    }
    return named & (machine->registers.callee_saved | ONLY(machine->registers.stack_pointer));
}

static void mark(Machine *machine, MachineBlockList *pending, MachineBlock *block, bool *is_full) {
    if (is_full[block->id]) return;
    is_full[block->id] = true;
    PUSH(machine->arena, pending, block);
}

// A block is "full" if it runs with the whole frame: because it needs that, follows a full block, or shares a successor
// with one. `is_entered_full` marks the blocks that follow a full one. The other full blocks must open the frame.
static void find_full_blocks(Machine *machine, bool *is_full, bool *is_entered_full) {
    MachineBlockList pending = {0};
    FOR_EACH (block, &machine->order)
        for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next)
            if (needs_full_frame(machine, instruction)) mark(machine, &pending, block, is_full);
    while (pending.count) {
        const MachineBlock *block = POP(&pending);
        FOR_EACH (successor, &block->successors) {
            if (is_entered_full[successor->id]) continue;
            is_entered_full[successor->id] = true;
            mark(machine, &pending, successor, is_full);
            FOR_EACH (predecessor, &successor->predecessors) mark(machine, &pending, predecessor, is_full);
        }
    }
}

void shrink_wrap(Machine *machine) {
    const Frame *frame = &machine->frame;
    MachineBlock *entry = machine->order.items[0];
    entry->opens_frame = true;
    bool has_split_edges = machine->layout.count != machine->order.count; // They are missing from `predecessors`.
    if (!frame->size || frame->size > LARGEST_WRAPPED_FRAME || frame->is_dynamic || machine->has_handlers ||
        has_split_edges)
        return;
    bool *is_full = NEW_ARRAY(machine->arena, bool, machine->order.count);
    bool *is_entered_full = NEW_ARRAY(machine->arena, bool, machine->order.count);
    find_full_blocks(machine, is_full, is_entered_full);
    uint32_t opening_count = 0;
    bool gains = false;
    FOR_EACH (block, &machine->order) {
        opening_count += is_full[block->id] && !is_entered_full[block->id];
        gains |= !is_full[block->id] && !block->is_cold &&
                 (block->last->op == MACHINE_RETURN || block->last->op == MACHINE_TAIL_CALL);
    }
    if (!gains || opening_count > MOST_OPENINGS) return;
    FOR_EACH (block, &machine->order) {
        block->opens_frame = is_full[block->id] && !is_entered_full[block->id];
        block->has_only_link = !is_full[block->id];
    }
}
