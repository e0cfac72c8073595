// The allocator's heuristics: where and how often each variable is used, which to evict, and which register to pick.
#include "backend/codegen/allocator.h"

// A variable that lives through calls at least this often in each run of the function wants a callee-saved register.
static const double FREQUENT_CALLS = 0.25;

static void count_occurrences(Allocator *allocator) {
    FOR_EACH (block, &allocator->machine->order) {
        for (MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            Register *places[MOST_USES];
            for (uint32_t i = list_uses(instruction, places); i-- > 0;)
                allocator->intervals[*places[i]].occurrence_count++;
            for (uint32_t i = list_results(instruction, places); i-- > 0;)
                allocator->intervals[*places[i]].occurrence_count++;
        }
    }
}

static void add_occurrence(Interval *interval, uint32_t position, double weight) {
    Occurrence *occurrence = &interval->occurrences[interval->occurrence_count++];
    occurrence->position = position;
    occurrence[1] = (Occurrence){UINT32_MAX, occurrence->weight_before + weight};
}

static void add_hints(Allocator *allocator, const MachineInstruction *instruction) {
    const Constraints *constraints = instruction->constraints;
    for (uint32_t i = 0; constraints && i < constraints->input_count; i++) {
        Interval *interval = &allocator->intervals[constraints->inputs[i].variable];
        if (!interval->hint) interval->hint = constraints->inputs[i].reg;
    }
    const Operand *operands = instruction->operands;
    if (is_tied(instruction) && is_variable(operands[1].base) && (instruction->last_uses & 1) &&
        operands[1].base != operands[0].base && !allocator->intervals[operands[1].base].hint)
        allocator->intervals[operands[1].base].hint = operands[0].base;
}

static void add_occurrences(Allocator *allocator, const MachineBlock *block, MachineInstruction *instruction) {
    // Loading a constant costs no more than copying it.
    bool only_copies = instruction->op == MACHINE_COPY || instruction->op >= MACHINE_CALL;
    Register *places[MOST_USES];
    for (uint32_t i = list_uses(instruction, places); i-- > 0;) {
        bool is_free = only_copies && variable_of(allocator->machine, *places[i])->is_constant;
        add_occurrence(&allocator->intervals[*places[i]], instruction->position, is_free ? 0 : block->frequency);
    }
    for (uint32_t i = list_results(instruction, places); i-- > 0;) {
        Interval *interval = &allocator->intervals[*places[i]];
        add_occurrence(interval, instruction->position + 1, block->frequency);
        interval->definition_count++;
        interval->definition_weight += block->frequency;
    }
    add_hints(allocator, instruction);
}

void build_intervals(Allocator *allocator) {
    Machine *machine = allocator->machine;
    allocator->intervals = NEW_ARRAY(machine->arena, Interval, machine->variables.count);
    count_occurrences(allocator);
    for (Register reg = FIRST_VARIABLE; reg < machine->variables.count; reg++) {
        Interval *interval = &allocator->intervals[reg];
        const Variable *variable = variable_of(machine, reg);
        interval->occurrences = NEW_ARRAY(machine->arena, Occurrence, interval->occurrence_count + 1);
        interval->occurrence_count = 0;
        if (!variable->is_constant && !variable->is_float)
            interval->call_weight = calls_crossed(machine, variable, 0, LAST(&machine->order)->to);
    }
    FOR_EACH (block, &machine->order)
        for (MachineInstruction *instruction = block->first; instruction; instruction = instruction->next)
            add_occurrences(allocator, block, instruction);
}

static const Occurrence *occurrence_from(const Interval *interval, uint32_t position) {
    uint32_t low = 0;
    uint32_t high = interval->occurrence_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (interval->occurrences[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return &interval->occurrences[low];
}

double weight_in_loop(const Interval *interval, const MachineLoop *loop) {
    return occurrence_from(interval, loop->to)->weight_before - occurrence_from(interval, loop->from)->weight_before;
}

// Within a block the nearest use wins. Beyond it paths part, so the weight in the closest loop decides, which also
// keeps the choice the same all around that loop.
double keeping_priority(const Allocator *allocator, Register variable) {
    static const double IN_THIS_BLOCK = 1e30;
    static const double PER_OUTER_LOOP = 1e-6;
    static const double OUTSIDE_LOOPS = 1e-100;
    const Interval *interval = &allocator->intervals[variable];
    uint32_t position = allocator->instruction->position;
    uint32_t next = occurrence_from(interval, position + 1)->position;
    double cost = allocator->file.stored & ONLY(interval->reg) ? 0.5 : 1;
    if (variable_of(allocator->machine, variable)->is_constant) cost = 0.25;
    if (next < allocator->block->to) return IN_THIS_BLOCK * cost / (next - position);
    for (const MachineLoop *loop = allocator->block->loop; loop; loop = loop->outer) {
        double weight = weight_in_loop(interval, loop);
        if (weight > 0) return weight * cost;
        cost *= PER_OUTER_LOOP;
    }
    return OUTSIDE_LOOPS * cost / (next - position);
}

static Register follow_hints(const Allocator *allocator, const Interval *interval) {
    enum { LONGEST_CHAIN = 6 };
    for (uint32_t i = 0; i < LONGEST_CHAIN && is_variable(interval->hint); i++) {
        interval = &allocator->intervals[interval->hint];
        if (interval->preferred) return interval->preferred;
    }
    return is_variable(interval->hint) ? NO_REGISTER : interval->hint;
}

// The wanted ones of the set, or the whole set if it has none of them.
static RegisterSet narrowed(RegisterSet set, RegisterSet wanted) { return set & wanted ? set & wanted : set; }

Register choose_register(const Allocator *allocator, Register variable, RegisterSet free, Register suggested) {
    const Interval *interval = &allocator->intervals[variable];
    if (free & ONLY(interval->preferred)) return interval->preferred;
    const RegisterTable *registers = &allocator->machine->registers;
    RegisterSet costless = registers->caller_saved | allocator->used;
    if (interval->call_weight >= FREQUENT_CALLS && !allocator->block->is_cold)
        free = narrowed(free, registers->callee_saved);
    // Until its end, a loop needs back the registers that it started with.
    const MachineLoop *loop = allocator->block->loop;
    RegisterSet reserved = loop ? allocator->entries[loop->header->id].occupied : 0;
    Register hint = follow_hints(allocator, interval);
    if (free & ONLY(hint)) return hint;
    if (free & ONLY(suggested)) return suggested;
    if (allocator->block->is_cold) free = narrowed(free, costless);
    free = narrowed(narrowed(narrowed(free, ~reserved), costless), registers->caller_saved);
    return first_register(free);
}
