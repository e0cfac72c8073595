// What the register allocator does between blocks: it chooses the registers that each block starts with, and then
// makes every edge agree with that.
//
// A block takes over the registers of its most frequent predecessor, so the moves fall on the rarer edges. The header
// of a loop chooses afresh, by use in that loop, so that spills and loads fall outside it.
#include "backend/codegen/allocator.h"
#include "backend/codegen/parallel-move.h"

#include <stdlib.h>

static void mark_live_in(Allocator *allocator, const MachineBlock *block) {
    FOR_EACH (variable, &block->live_in) allocator->intervals[variable].live_in = block;
}

static Register find_holder(const RegisterFile *file, Register variable, Register likely) {
    if (file->holders[likely] == variable) return likely;
    RegisterSet set = file->occupied;
    for (Register reg; (reg = take_register(&set));)
        if (file->holders[reg] == variable) return reg;
    return NO_REGISTER;
}

// The registers at a predecessor's exit whose variables `block` needs.
static RegisterSet live_registers(const Allocator *allocator, const RegisterFile *exit, const MachineBlock *block) {
    RegisterSet live = 0;
    RegisterSet set = exit->occupied;
    for (Register reg; (reg = take_register(&set));)
        if (allocator->intervals[exit->holders[reg]].live_in == block) live |= ONLY(reg);
    return live;
}

// The exit of the predecessor that runs most often, weighted by how many registers it would hand over.
static const RegisterFile *find_leading_exit(const Allocator *allocator) {
    const RegisterFile *best = NULL;
    double best_score = 0;
    FOR_EACH (predecessor, &allocator->block->predecessors) {
        if (predecessor->id >= allocator->block->id) continue;
        const RegisterFile *exit = &allocator->exits[predecessor->id];
        double score = predecessor->frequency * (1 + register_count(live_registers(allocator, exit, allocator->block)));
        if (score <= best_score) continue;
        best = exit;
        best_score = score;
    }
    return best;
}

static void inherit_registers(Allocator *allocator, const RegisterFile *leader) {
    const MachineBlock *block = allocator->block;
    RegisterSet live = live_registers(allocator, leader, block);
    for (Register reg; (reg = take_register(&live));)
        occupy_register(allocator, reg, leader->holders[reg], leader->stored & ONLY(reg));
    if (block->predecessors.count == 1) return;
    FOR_EACH (predecessor, &block->predecessors) {
        if (predecessor->id >= block->id || predecessor->is_cold != block->is_cold) continue;
        const RegisterFile *exit = &allocator->exits[predecessor->id];
        RegisterSet unstored = live_registers(allocator, exit, block) & ~exit->stored;
        for (Register reg; (reg = take_register(&unstored));)
            allocator->file.stored &= ~ONLY(allocator->intervals[exit->holders[reg]].reg);
    }
}

// A variable that is live at a loop's header.
typedef struct Candidate {
    Register variable, old; // `old` is its register before the loop, if any.
    uint32_t rank;          // Variables that the loop uses, then constants, then variables that it does not.
    double weight, calls;
    bool is_chosen, is_callee_saved;
} Candidate;

typedef VECTOR(Candidate) CandidateList;

enum { RANK_USED, RANK_CONSTANT, RANK_UNUSED, RANK_COUNT };

static int compare_candidates(const void *left, const void *right) {
    const Candidate *a = left;
    const Candidate *b = right;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    if (a->weight != b->weight) return a->weight > b->weight ? -1 : 1;
    return (a->variable > b->variable) - (a->variable < b->variable);
}

static CandidateList find_candidates(const Allocator *allocator, const RegisterFile *before, uint32_t register_class,
                                     uint32_t counts[RANK_COUNT]) {
    static const double RARE_CALLS = 0.05;
    const MachineBlock *header = allocator->block;
    CandidateList candidates = {0};
    FOR_EACH (reg, &header->live_in) {
        const Variable *variable = variable_of(allocator->machine, reg);
        if (variable->is_float != (register_class == FLOAT_CLASS)) continue;
        Candidate candidate = {.variable = reg, .old = find_holder(before, reg, NO_REGISTER)};
        candidate.weight = weight_in_loop(&allocator->intervals[reg], header->loop);
        candidate.rank = candidate.weight > 0 ? RANK_USED : RANK_UNUSED;
        if (variable->is_constant) candidate.rank = RANK_CONSTANT;
        counts[candidate.rank]++;
        if (candidate.weight <= 0 && !candidate.old) continue;
        candidate.calls = calls_crossed(allocator->machine, variable, header->loop->from, header->loop->to);
        if (candidate.calls < RARE_CALLS * header->frequency) candidate.calls = 0;
        if (candidate.rank == RANK_USED || candidate.calls <= 0)
            PUSH(allocator->machine->arena, &candidates, candidate);
    }
    if (candidates.count) qsort(candidates.items, candidates.count, sizeof(Candidate), compare_candidates);
    return candidates;
}

// `spare` is how many registers the loop's own variables leave at its tightest point. It may be negative.
static void choose_candidates(const CandidateList *candidates, RegisterSet allowed, RegisterSet callee_saved,
                              int32_t spare, int32_t used_count) {
    enum { MOST_LEFT_FOR_TEMPORARIES = 4 };
    int32_t room = (int32_t)register_count(allowed);
    int32_t used_room = used_count + spare;
    if (used_room < room - MOST_LEFT_FOR_TEMPORARIES) used_room = room - MOST_LEFT_FOR_TEMPORARIES;
    uint32_t callee_saved_room = register_count(allowed & callee_saved);
    for (uint32_t i = 0; i < candidates->count && room > 0; i++) {
        Candidate *candidate = &candidates->items[i];
        if ((candidate->rank == RANK_USED ? used_room : spare) <= 0) continue;
        candidate->is_callee_saved = candidate->calls > 0 && callee_saved_room;
        // Saving the variable around each call would cost more than leaving it at home.
        if (!candidate->is_callee_saved && candidate->calls > candidate->weight / 2) continue;
        candidate->is_chosen = true;
        callee_saved_room -= candidate->is_callee_saved;
        room--;
        if (candidate->rank == RANK_USED)
            used_room--;
        else
            spare--;
    }
}

// Gives registers to the chosen candidates that want a callee-saved one, or to those that do not.
static void seat_candidates(Allocator *allocator, const CandidateList *candidates, const RegisterFile *before,
                            RegisterSet allowed, bool is_callee_saved) {
    for (uint32_t round = 0; round < 2; round++) { // Those that can stay where they are go first.
        FOR_EACH (candidate, candidates) {
            Interval *interval = &allocator->intervals[candidate.variable];
            if (!candidate.is_chosen || candidate.is_callee_saved != is_callee_saved || interval->reg) continue;
            RegisterSet free = allowed & ~allocator->file.occupied;
            if (round == 0 && !(free & ONLY(candidate.old))) continue;
            interval->preferred =
                round ? choose_register(allocator, candidate.variable, free, NO_REGISTER) : candidate.old;
            bool was_stored = !candidate.old || (before->stored & ONLY(candidate.old));
            occupy_register(allocator, interval->preferred, candidate.variable,
                            was_stored && interval->definition_count == 1);
        }
    }
}

static void choose_loop_registers(Allocator *allocator, const RegisterFile *before, uint32_t register_class) {
    const MachineLoop *loop = allocator->block->loop;
    const RegisterTable *registers = &allocator->machine->registers;
    RegisterSet all = registers->by_class[register_class];
    uint32_t counts[RANK_COUNT] = {0};
    CandidateList candidates = find_candidates(allocator, before, register_class, counts);
    int32_t spare = (int32_t)(register_count(all) + counts[RANK_UNUSED]) - (int32_t)loop->pressure[register_class];
    choose_candidates(&candidates, all & ~loop->clobbers, registers->callee_saved, spare, (int32_t)counts[RANK_USED]);
    seat_candidates(allocator, &candidates, before, registers->callee_saved, true);
    seat_candidates(allocator, &candidates, before, all & ~loop->clobbers, false);
}

void choose_entry_registers(Allocator *allocator) {
    const MachineBlock *block = allocator->block;
    if (block->is_handler_entry) return;
    mark_live_in(allocator, block);
    const RegisterFile *leader = find_leading_exit(allocator);
    if (!leader) return;
    if (!block->loop || block->loop->header != block) {
        inherit_registers(allocator, leader);
        return;
    }
    for (uint32_t register_class = 0; register_class < CLASS_COUNT; register_class++)
        choose_loop_registers(allocator, leader, register_class);
}

// Makes a block for the moves of an edge whose source has other edges too.
static MachineBlock *split_edge(Machine *machine, MachineBlock *from, MachineBlock *to) {
    MachineBlock *edge = NEW(machine->arena, MachineBlock);
    *edge = (MachineBlock){.id = machine->layout.count, .is_cold = true, .frequency = from->frequency};
    machine_insert(machine, edge, NULL, MACHINE_JUMP);
    PUSH(machine->arena, &edge->successors, to);
    PUSH(machine->arena, &machine->layout, edge);
    FOR_EACH (successor, &from->successors)
        if (successor == to) from->successors.items[successor_index] = edge;
    return edge;
}

static void resolve_edge(Allocator *allocator, MachineBlock *from, MachineBlock *to) {
    const RegisterFile *exit = &allocator->exits[from->id];
    const RegisterFile *entry = &allocator->entries[to->id];
    RegisterSet stores = 0;
    RegisterSet set = live_registers(allocator, exit, to) & ~exit->stored;
    for (Register reg; (reg = take_register(&set));) {
        Register target = find_holder(entry, exit->holders[reg], reg);
        if (!target || (entry->stored & ONLY(target))) stores |= ONLY(reg);
    }
    ParallelMove move;
    move.targets = 0;
    set = entry->occupied;
    for (Register reg; (reg = take_register(&set));) {
        const Variable *variable = variable_of(allocator->machine, entry->holders[reg]);
        Register source = find_holder(exit, entry->holders[reg], reg);
        parallel_move_add(&move, reg, source ? in_register(source) : variable->home, variable->size);
    }
    if (!stores && !move.targets) return;
    allocator->block = from->last->op == MACHINE_JUMP ? from : split_edge(allocator->machine, from, to);
    allocator->instruction = allocator->block->last;
    for (Register reg; (reg = take_register(&stores));) store_variable(allocator, exit->holders[reg], reg);
    parallel_move_insert(&move, allocator->machine, allocator->block, allocator->instruction);
}

void resolve_edges(Allocator *allocator) {
    FOR_EACH (block, &allocator->machine->order) {
        if (block->is_handler_entry || block->predecessors.count < 2) continue;
        mark_live_in(allocator, block);
        FOR_EACH (predecessor, &block->predecessors) resolve_edge(allocator, predecessor, block);
    }
}
