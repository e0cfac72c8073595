// simplify-phis: a phi that merges one value, apart from itself and other phis of that value, becomes that value.
// A phi that only phis read, or none, goes. Needs: SSA, no dead blocks.
//   before:  a = phi entry: x, latch: b      after:  return x
//            b = phi left: a, right: x
//            return b
//
// Each phi starts out as "no value yet", takes the one value that flows into it, and becomes a value of its own when a
// second one does. That news travels along a work list, so no chain is too long.
#include "opt/analysis/values.h"
#include "opt/scalar/scalar-passes.h"

typedef struct Phi {
    Instruction *instruction;
    Location *value; // Null for no value yet, or the value that the phi equals, or the phi's own destination.
    InstructionList readers;
    bool is_pending, is_live;
} Phi;

typedef struct Solver {
    Arena *scratch;
    Phi **phis; // By the id of the destination.
    VECTOR(Phi *) all, pending;
} Solver;

static Phi *phi_of(const Solver *solver, const Location *value) {
    return value->kind == LOCATION_LOCAL ? solver->phis[value->id] : NULL;
}

static void collect_phis(Solver *solver, const Function *function) {
    FOR_EACH (block, &function->blocks) {
        for (Instruction *instruction = block->first; instruction->op == OP_PHI; instruction = instruction->next) {
            if (!solver->phis) solver->phis = NEW_ARRAY(solver->scratch, Phi *, function->variable_count);
            Phi *phi = solver->phis[instruction->destination->id] = NEW(solver->scratch, Phi);
            phi->instruction = instruction;
            PUSH(solver->scratch, &solver->all, phi);
        }
    }
    FOR_EACH (phi, &solver->all) {
        FOR_EACH_USE (use, phi->instruction) {
            Phi *source = phi_of(solver, *use);
            if (source) PUSH(solver->scratch, &source->readers, phi->instruction);
        }
    }
}

static Location *merged_value(const Solver *solver, const Phi *phi) {
    Location *own = phi->instruction->destination;
    Location *merged = NULL;
    FOR_EACH_USE (use, phi->instruction) {
        const Phi *source = phi_of(solver, *use);
        Location *value = source ? source->value : *use;
        if (!value || source == phi) continue;
        if (merged && !same_value(merged, value)) return own;
        merged = value;
    }
    return merged;
}

static void queue(Solver *solver, Phi *phi) {
    if (phi->is_pending) return;
    phi->is_pending = true;
    PUSH(solver->scratch, &solver->pending, phi);
}

static void solve(Solver *solver) {
    FOR_EACH (phi, &solver->all) queue(solver, phi);
    FOR_EACH (phi, &solver->pending) {
        phi->is_pending = false;
        if (phi->value == phi->instruction->destination) continue;
        Location *value = merged_value(solver, phi);
        if (same_value(value, phi->value)) continue;
        phi->value = value;
        FOR_EACH (reader, &phi->readers) queue(solver, phi_of(solver, reader->destination));
    }
    solver->pending.count = 0;
}

// While the solver runs, a phi may see one source before a change has reached it and another after, and so wrongly
// become a value of its own. If its sources agree in the end, the phi takes their value after all.
static Location *final_value(const Phi *phi, const Values *values) {
    Location *own = phi->instruction->destination;
    if (phi->value != own) return phi->value ? value_resolve(values, phi->value) : own;
    Location *merged = NULL;
    FOR_EACH_USE (use, phi->instruction) {
        Location *value = value_resolve(values, *use);
        if (value == own) continue;
        if (merged && !same_value(merged, value)) return own;
        merged = value;
    }
    return merged ? merged : own;
}

static void mark_sources_live(Solver *solver, Instruction *instruction) {
    FOR_EACH_USE (use, instruction) {
        Phi *source = phi_of(solver, *use);
        if (!source || source->is_live) continue;
        source->is_live = true;
        PUSH(solver->scratch, &solver->pending, source);
    }
}

static bool remove_dead_phis(Solver *solver, const Function *function) {
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction->op != OP_PHI) mark_sources_live(solver, instruction);
    FOR_EACH (phi, &solver->pending) mark_sources_live(solver, phi->instruction);
    FOR_EACH (phi, &solver->all)
        if (!phi->is_live && phi->instruction->block) instruction_unlink(phi->instruction);
    return solver->pending.count != solver->all.count;
}

bool simplify_phis(Function *function, const PassContext *context) {
    Solver solver = {.scratch = context->scratch};
    collect_phis(&solver, function);
    if (!solver.all.count) return false;
    solve(&solver);
    Values values = values_new(function, context->scratch);
    bool has_replaced = false;
    FOR_EACH (phi, &solver.all) {
        Location *value = final_value(phi, &values);
        if (value == phi->instruction->destination) continue;
        values_replace(&values, phi->instruction, value);
        has_replaced = true;
    }
    if (has_replaced) values_resolve_all(&values);
    return remove_dead_phis(&solver, function);
}
