// Merges the two variables of a copy if they are never live at once, the most frequent copies first.
// This is what removes phis: afterwards a variable may have several definitions.
#include "backend/codegen/machine.h"

#include <stdlib.h>

// A merge walks both lists of ranges. Past this length a copy stays, so that the time is not quadratic.
enum { MOST_MERGED_RANGES = 1024 };

typedef struct Copy {
    double frequency;
    uint32_t position;
    Register to, from;
} Copy;

static int compare_copies(const void *left, const void *right) {
    const Copy *a = left;
    const Copy *b = right;
    if (a->frequency != b->frequency) return a->frequency > b->frequency ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static Register find_leader(Register *leaders, Register reg) {
    while (leaders[reg] != reg) {
        leaders[reg] = leaders[leaders[reg]];
        reg = leaders[reg];
    }
    return reg;
}

static bool ranges_overlap(const LiveRange *a, const LiveRange *b) {
    while (a && b) {
        if (a->to <= b->from)
            a = a->next;
        else if (b->to <= a->from)
            b = b->next;
        else
            return true;
    }
    return false;
}

// A range that ends at a call stays apart from one that starts there: the variable does not live through the call.
static bool can_join(const Machine *machine, const LiveRange *first, const LiveRange *second) {
    const double *calls = machine->calls_before;
    return first->to == second->from && calls[first->to / 2] == calls[(first->to + 1) / 2];
}

static void merge_variables(const Machine *machine, Variable *into, Variable *from) {
    LiveRange *a = into->ranges;
    LiveRange *b = from->ranges;
    LiveRange *last = NULL;
    into->range_count = 0;
    while (a || b) {
        LiveRange **source = !b || (a && a->from < b->from) ? &a : &b;
        LiveRange *range = *source;
        *source = range->next;
        if (last && can_join(machine, last, range)) {
            last->to = range->to;
            continue;
        }
        *(last ? &last->next : &into->ranges) = range;
        last = range;
        into->range_count++;
    }
    if (last) last->next = NULL;
    if (from->size > into->size) into->size = from->size;
    into->is_object &= from->is_object;
    from->ranges = NULL;
}

// A variable that a handler needs is stored at each definition, and a merge would add definitions.
static bool can_merge(const Variable *variable) { return !variable->is_constant && !variable->is_live_in_handler; }

static void rename_variables(Machine *machine, Register *leaders) {
    FOR_EACH (block, &machine->order) {
        FOR_EACH (reg, &block->live_in) block->live_in.items[reg_index] = find_leader(leaders, reg);
        for (MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            Register *places[MOST_USES];
            for (uint32_t i = list_uses(instruction, places); i-- > 0;) *places[i] = find_leader(leaders, *places[i]);
            for (uint32_t i = list_results(instruction, places); i-- > 0;)
                *places[i] = find_leader(leaders, *places[i]);
            if (instruction->op == MACHINE_COPY && instruction->operands[0].base == instruction->operands[1].base &&
                !instruction->unused_results)
                machine_unlink(block, instruction);
        }
    }
}

void coalesce_copies(Machine *machine) {
    VECTOR(Copy) copies = {0};
    FOR_EACH (block, &machine->order) {
        for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            if (instruction->op != MACHINE_COPY) continue;
            const Operand *operands = instruction->operands;
            Copy copy = {block->frequency, instruction->position, operands[0].base, operands[1].base};
            if (can_merge(variable_of(machine, copy.to)) && can_merge(variable_of(machine, copy.from)))
                PUSH(machine->arena, &copies, copy);
        }
    }
    if (!copies.count) return;
    qsort(copies.items, copies.count, sizeof *copies.items, compare_copies);
    Register *leaders = NEW_ARRAY(machine->arena, Register, machine->variables.count);
    for (Register reg = 0; reg < machine->variables.count; reg++) leaders[reg] = reg;
    FOR_EACH (copy, &copies) {
        Register to = find_leader(leaders, copy.to);
        Register from = find_leader(leaders, copy.from);
        Variable *kept = variable_of(machine, to);
        Variable *merged = variable_of(machine, from);
        if (to == from || kept->range_count + merged->range_count > MOST_MERGED_RANGES ||
            ranges_overlap(kept->ranges, merged->ranges))
            continue;
        merge_variables(machine, kept, merged);
        leaders[from] = to;
    }
    rename_variables(machine, leaders);
}
