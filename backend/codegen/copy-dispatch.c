// Gives each case of a switch in a loop its own copy of the way back to that switch. An interpreter then takes one jump
// for each step, not three, and the processor predicts the next case from the one that it leaves.
// Registers are already given out, so the copies need no moves. It leaves the predecessors stale.
#include "backend/codegen/machine.h"

enum { LONGEST_WAY = 20, MOST_WAY_BLOCKS = 6, FEWEST_CASES = 4, MOST_COPIES = 256, LONGEST_TAIL = 4 };

static const double LEAST_TAIL_FREQUENCY = 0.2;

// The blocks from the end of a case, through the loop's header, to the switch.
typedef struct Way {
    MachineBlock *blocks[MOST_WAY_BLOCKS];
    uint32_t count;
} Way;

static bool stays_in(const MachineBlock *block, const MachineLoop *loop) {
    return block->loop == loop && !block->is_cold;
}

// The one successor that stays in the loop, or null.
static MachineBlock *onward(const MachineBlock *block) {
    MachineBlock *found = NULL;
    FOR_EACH (successor, &block->successors) {
        if (!stays_in(successor, block->loop)) continue;
        if (found) return NULL;
        found = successor;
    }
    return found;
}

static bool uses_table(const MachineBlock *block) {
    return block->last->op == MACHINE_SWITCH && block->last->temporary_count && block->successors.count > FEWEST_CASES;
}

static bool find_way(const MachineBlock *start, Way *way) {
    uint32_t length = 0;
    bool passes_header = false;
    way->count = 0;
    for (MachineBlock *block = onward(start); block && way->count < MOST_WAY_BLOCKS; block = onward(block)) {
        if (block->opens_frame) return false;
        for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next)
            if (++length > LONGEST_WAY) return false;
        way->blocks[way->count++] = block;
        passes_header |= block == block->loop->header;
        if (block->last->op == MACHINE_SWITCH) return passes_header && uses_table(block);
    }
    return false;
}

static MachineBlock *copy_block(Machine *machine, const MachineBlock *original) {
    MachineBlock *copy = arena_copy(machine->arena, original, sizeof *original);
    copy->first = copy->last = NULL;
    for (const MachineInstruction *instruction = original->first; instruction; instruction = instruction->next) {
        MachineInstruction *copied = machine_insert(machine, copy, NULL, instruction->op);
        MachineInstruction *previous = copied->previous;
        *copied = *instruction;
        copied->previous = previous;
        copied->next = NULL;
    }
    return copy;
}

// The last copy keeps the very list of successors that the switch has, and so shares its table. An original block on
// the way may by now jump to an earlier copy of the next one, so a lone successor is redirected whatever it is.
static void append_way(Machine *machine, MachineBlockList *layout, const Way *way) {
    for (uint32_t i = 0; i < way->count; i++) {
        MachineBlock *copy = copy_block(machine, way->blocks[i]);
        MachineBlockList *edges = &LAST(layout)->successors;
        MachineBlockList redirected = {0};
        FOR_EACH (target, edges)
            PUSH(machine->arena, &redirected, edges->count == 1 || target == way->blocks[i] ? copy : target);
        *edges = redirected;
        PUSH(machine->arena, layout, copy);
    }
}

void copy_dispatch(Machine *machine) {
    if (!machine->loops.count || machine->prefers_size || method_keeps_small(machine->function->method)) return;
    // All ways are found first, while the edges are as they were.
    Way *ways = NEW_ARRAY(machine->arena, Way, machine->layout.count);
    uint32_t copy_count = 0;
    FOR_EACH (block, &machine->layout) {
        const MachineBlock *next =
            block_index + 1 < machine->layout.count ? machine->layout.items[block_index + 1] : NULL;
        bool jumps = block->last->op == MACHINE_JUMP && block->successors.items[0] != next;
        if (jumps && block->loop && !block->is_cold && find_way(block, &ways[block_index]))
            copy_count++;
        else
            ways[block_index].count = 0;
    }
    if (!copy_count || copy_count > MOST_COPIES) return;
    MachineBlockList layout = {0};
    FOR_EACH (block, &machine->layout) {
        PUSH(machine->arena, &layout, block);
        append_way(machine, &layout, &ways[block_index]);
    }
    machine->layout = layout;
}

static bool is_short_tail(const MachineBlock *block) {
    uint32_t length = 0;
    for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next)
        if (++length > LONGEST_TAIL || instruction->op == MACHINE_CALL) return false;
    return !block->opens_frame && (block->last->op == MACHINE_BRANCH || block->last->op == MACHINE_RETURN);
}

void copy_tails(Machine *machine) {
    if (machine->prefers_size || method_keeps_small(machine->function->method)) return;
    MachineBlockList layout = {0};
    FOR_EACH (block, &machine->layout) {
        PUSH(machine->arena, &layout, block);
        if (block->last->op != MACHINE_JUMP || block->is_cold || block->frequency < LEAST_TAIL_FREQUENCY) continue;
        MachineBlock *tail = block->successors.items[0];
        bool is_next = block_index + 1 < machine->layout.count && machine->layout.items[block_index + 1] == tail;
        if (is_next || tail->is_cold || !is_short_tail(tail)) continue;
        append_way(machine, &layout, &(Way){{tail}, 1});
        LAST(&layout)->loop = block->loop;
    }
    machine->layout = layout;
}
