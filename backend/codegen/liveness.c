// Numbers the instructions, and finds where each variable is live, its last uses, and the pressure in each loop.
//
// Each variable is followed backwards from its uses to its definition, so the work is in proportion to the result.
// What a handler needs is live through the whole of every block that it guards.
#include "backend/codegen/machine.h"

typedef struct UseBlock {
    MachineBlock *block;
    struct UseBlock *next;
} UseBlock;

static void number_instructions(Machine *machine) {
    VECTOR(double) calls_before = {0};
    double calls = 0;
    FOR_EACH (block, &machine->order) {
        block->from = 2 * calls_before.count;
        for (MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            instruction->position = 2 * calls_before.count;
            PUSH(machine->arena, &calls_before, calls);
            if (instruction->op == MACHINE_CALL && !block->is_cold) calls += block->frequency;
        }
        block->to = 2 * calls_before.count;
        if (!block->loop || block->is_cold) continue;
        if (block->loop->header == block) block->loop->from = block->from;
        block->loop->to = block->to;
    }
    PUSH(machine->arena, &calls_before, calls);
    machine->calls_before = calls_before.items;
}

// For each variable, the blocks that read it before they write it.
static UseBlock **find_use_blocks(Machine *machine) {
    UseBlock **lists = NEW_ARRAY(machine->arena, UseBlock *, machine->variables.count);
    FOR_EACH (block, &machine->order) {
        for (MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            Register *uses[MOST_USES];
            for (uint32_t i = list_uses(instruction, uses); i-- > 0;) {
                const Variable *variable = variable_of(machine, *uses[i]);
                UseBlock **list = &lists[*uses[i]];
                if ((variable->block == block && !variable->is_phi_input) || (*list && (*list)->block == block))
                    continue;
                *list = arena_copy(machine->arena, &(UseBlock){block, *list}, sizeof **list);
            }
        }
    }
    return lists;
}

static void find_live_in(Machine *machine) {
    UseBlock **use_blocks = find_use_blocks(machine);
    MachineBlockList pending = {0};
    for (Register reg = FIRST_VARIABLE; reg < machine->variables.count; reg++) {
        Variable *variable = variable_of(machine, reg);
        for (const UseBlock *use = use_blocks[reg]; use; use = use->next) PUSH(machine->arena, &pending, use->block);
        while (pending.count) {
            MachineBlock *block = POP(&pending);
            if (block->live_in.count && LAST(&block->live_in) == reg) continue;
            PUSH(machine->arena, &block->live_in, reg);
            variable->is_live_in_handler |= block->is_handler_entry;
            if (variable->is_phi_input) continue;
            FOR_EACH (predecessor, &block->predecessors)
                if (predecessor != variable->block) PUSH(machine->arena, &pending, predecessor);
        }
    }
}

// The state of the walk backwards through a block.
typedef struct Walk {
    Machine *machine;
    MachineBlock *block;
    const MachineBlock **live_block; // By variable: the current block if it is live here.
    uint32_t *live_until;
    uint32_t live_count[CLASS_COUNT];
} Walk;

// Returns whether the variable was dead, which makes this its last use.
static bool make_live(Walk *walk, Register reg, uint32_t until) {
    if (walk->live_block[reg] == walk->block) return false;
    walk->live_block[reg] = walk->block;
    walk->live_until[reg] = until;
    const Variable *variable = variable_of(walk->machine, reg);
    walk->live_count[variable->is_float] += !variable->is_constant;
    return true;
}

static void begin_range(Walk *walk, Register reg, uint32_t from) {
    Variable *variable = variable_of(walk->machine, reg);
    if (variable->is_constant) return;
    make_live(walk, reg, from + 1);
    walk->live_block[reg] = NULL;
    walk->live_count[variable->is_float]--;
    if (variable->ranges && variable->ranges->from == walk->live_until[reg]) {
        variable->ranges->from = from;
        return;
    }
    LiveRange range = {from, walk->live_until[reg], variable->ranges};
    variable->ranges = arena_copy(walk->machine->arena, &range, sizeof range);
    variable->range_count++;
}

static void note_pressure(const Walk *walk, const MachineInstruction *instruction) {
    MachineLoop *loop = walk->block->loop;
    if (!loop || walk->block->is_cold) return;
    for (uint32_t register_class = 0; register_class < CLASS_COUNT; register_class++) {
        uint32_t pressure =
            walk->live_count[register_class] + (register_class == INTEGER_CLASS ? instruction->temporary_count : 0);
        if (pressure > loop->pressure[register_class]) loop->pressure[register_class] = pressure;
    }
    if (instruction->constraints && instruction->op < MACHINE_CALL)
        loop->clobbers |= instruction->constraints->clobbers;
}

static void walk_block(Walk *walk) {
    MachineBlock *block = walk->block;
    FOR_EACH (successor, &block->successors)
        FOR_EACH (reg, &successor->live_in) make_live(walk, reg, block->to);
    for (const Handler *handler = block->handler; handler; handler = handler->outer)
        FOR_EACH (reg, &machine_block(walk->machine, handler->entry)->live_in) make_live(walk, reg, block->to);
    for (MachineInstruction *instruction = block->last; instruction; instruction = instruction->previous) {
        Register *places[MOST_USES];
        for (uint32_t i = list_results(instruction, places); i-- > 0;) {
            if (walk->live_block[*places[i]] != block) instruction->unused_results |= 1U << i;
            begin_range(walk, *places[i], instruction->position + 1);
        }
        for (uint32_t i = list_uses(instruction, places); i-- > 0;)
            if (make_live(walk, *places[i], instruction->position + 1)) instruction->last_uses |= 1U << i;
        note_pressure(walk, instruction);
    }
    FOR_EACH (reg, &block->live_in) begin_range(walk, reg, block->from);
}

static void add_to_outer_loop(const MachineLoop *loop) {
    MachineLoop *outer = loop->outer;
    if (loop->to > outer->to) outer->to = loop->to;
    outer->clobbers |= loop->clobbers;
    for (uint32_t register_class = 0; register_class < CLASS_COUNT; register_class++)
        if (loop->pressure[register_class] > outer->pressure[register_class])
            outer->pressure[register_class] = loop->pressure[register_class];
}

void find_live_ranges(Machine *machine) {
    number_instructions(machine);
    find_live_in(machine);
    const MachineBlock **live_block = NEW_ARRAY(machine->arena, const MachineBlock *, machine->variables.count);
    uint32_t *live_until = NEW_ARRAY(machine->arena, uint32_t, machine->variables.count);
    for (uint32_t i = machine->order.count; i-- > 0;)
        walk_block(&(Walk){machine, machine->order.items[i], live_block, live_until, {0}});
    for (uint32_t i = machine->loops.count; i-- > 0;)
        if (machine->loops.items[i]->outer) add_to_outer_loop(machine->loops.items[i]);
}
