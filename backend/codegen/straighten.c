// Removes jumps from the layout, once allocation has settled which blocks are empty.
// It changes the layout and the successors, and leaves the predecessors stale.
#include "backend/codegen/machine.h"

#include <string.h>

static bool only_jumps(const MachineBlock *block) {
    const MachineInstruction *instruction = block->first;
    while (instruction->op == MACHINE_MOVE && instruction->operands[0].kind == OPERAND_REGISTER &&
           is_register(instruction->operands[1], instruction->operands[0].base))
        instruction = instruction->next;
    return instruction->op == MACHINE_JUMP && !block->opens_frame;
}

static void skip_empty_blocks(Machine *machine) {
    MachineBlock **targets = NEW_ARRAY(machine->arena, MachineBlock *, machine->layout.count);
    MachineBlockList chain = {0};
    MachineBlockList kept = {0};
    FOR_EACH (block, &machine->layout) {
        MachineBlock *end = block;
        while (!targets[end->id]) {
            targets[end->id] = end; // This ends the walk around a loop of empty blocks, of which one then stays.
            if (!only_jumps(end)) break;
            PUSH(machine->arena, &chain, end);
            end = end->successors.items[0];
        }
        while (chain.count) targets[POP(&chain)->id] = targets[end->id];
        if (targets[block->id] == block) PUSH(machine->arena, &kept, block);
    }
    FOR_EACH (block, &kept)
        FOR_EACH (successor, &block->successors) block->successors.items[successor_index] = targets[successor->id];
    machine->layout = kept;
}

static bool is_in_loop(const MachineBlock *block, const MachineLoop *loop) {
    return !block->is_cold && block->from >= loop->from && block->from < loop->to;
}

static bool can_leave(const MachineBlock *block, const MachineLoop *loop) {
    if (block->last->op != MACHINE_BRANCH || block->loop != loop) return false;
    FOR_EACH (successor, &block->successors)
        if (!successor->is_cold && !is_in_loop(successor, loop)) return true;
    return false;
}

// If the loop at `blocks` ends with a jump back, its blocks up to the first exit move to the end. Each pass then takes
// one jump fewer, and the entry one more.
static void rotate_loop(Machine *machine, MachineBlock **blocks, uint32_t limit) {
    const MachineLoop *loop = blocks[0]->loop;
    uint32_t count = 1;
    while (count < limit && is_in_loop(blocks[count], loop)) count++;
    const MachineBlock *last = blocks[count - 1];
    if (last->last->op != MACHINE_JUMP || last->successors.items[0] != blocks[0]) return;
    uint32_t moved = 1;
    while (moved < count && !can_leave(blocks[moved - 1], loop)) moved++;
    if (moved == count) return;
    MachineBlock **head = arena_copy(machine->arena, blocks, moved * sizeof *blocks);
    memmove(blocks, blocks + moved, (count - moved) * sizeof *blocks);
    memcpy(blocks + count - moved, head, moved * sizeof *blocks);
}

void straighten_jumps(Machine *machine) {
    skip_empty_blocks(machine);
    // Backwards, so that a loop is rotated after those inside it.
    for (uint32_t i = machine->layout.count; i-- > 1;) {
        MachineBlock **blocks = &machine->layout.items[i];
        if (blocks[0]->loop && blocks[0]->loop->header == blocks[0])
            rotate_loop(machine, blocks, machine->layout.count - i);
    }
}
