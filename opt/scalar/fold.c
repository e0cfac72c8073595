// fold: propagates constants and copies, applies the rules of simplify.h, and removes the edges that are never taken.
// What follows a call that never returns, or a check that must fail, is unreachable. Needs: SSA.
//   before:  a = move 2                   after:  return 5
//            b = add a, 3
//            branch lt b, 9: yes, no
//     yes:   return b
//
// It sweeps in reverse postorder and enters only blocks that a taken edge leads to, so a phi ignores dead sources at
// once. Another sweep follows if that left a loop's phi with one value, or if constants.h shows that one has.
#include "ir/graph.h"
#include "opt/scalar/constants.h"
#include "opt/scalar/scalar-passes.h"
#include "opt/scalar/simplify.h"

typedef struct Folder {
    Values values;
    Graph *graph;
    bool *is_live; // By block id.
    bool has_changed, has_cut_edge;
} Folder;

static bool comes_before(const Folder *folder, const Block *a, const Block *b) {
    return graph_node(folder->graph, a)->order < graph_node(folder->graph, b)->order;
}

// An edge from a later block may yet turn out to be taken.
static bool may_be_entered(const Folder *folder, const Block *block) {
    const BlockList *predecessors = &graph_node(folder->graph, block)->predecessors;
    return folder->is_live[block->id] || !comes_before(folder, LAST(predecessors), block);
}

static Location *sole_source(const Folder *folder, const Instruction *phi) {
    Location *sole = NULL;
    bool enters_from_above = false;
    for (uint32_t i = 0; i < phi->source_count; i++) {
        bool is_above = comes_before(folder, phi->incoming[i], phi->block);
        if (is_above && !folder->is_live[phi->incoming[i]->id]) continue;
        Location *source = value_resolve(&folder->values, phi->sources[i]);
        if (source == phi->destination) continue;
        if (sole && !same_value(sole, source)) return NULL;
        sole = source;
        enters_from_above |= is_above;
    }
    return enters_from_above ? sole : NULL;
}

static bool never_continues(const Instruction *instruction) {
    if (instruction->op == OP_CALL) return instruction->method->flags & METHOD_NEVER_RETURNS;
    return instruction->op == OP_CHECK_NULL && location_is_integer(instruction->sources[0], 0);
}

static void cut_after(Folder *folder, Instruction *instruction) {
    Block *block = instruction->block;
    if (instruction->next->op == OP_UNREACHABLE) return;
    instruction->is_tail_call = false;
    while (instruction->next != block->last) instruction_unlink(instruction->next);
    block_keep_successor(folder->values.function, block, NULL);
    folder->has_changed = folder->has_cut_edge = true;
}

static void fold_instruction(Folder *folder, Instruction *instruction) {
    Values *values = &folder->values;
    Location *value = NULL;
    if (instruction->op == OP_PHI) {
        value = sole_source(folder, instruction);
    } else {
        values_resolve_uses(values, instruction);
        folder->has_changed |= simplify_instruction(values, instruction);
        if (instruction_is_copy(instruction)) value = instruction->sources[0];
    }
    if (!value && instruction->op != OP_NOP) return;
    if (value) {
        values_replace(values, instruction, value);
    } else {
        instruction_unlink(instruction);
    }
    folder->has_changed = true;
}

static void set_checked(Folder *folder, const Instruction *instruction, bool is_checked) {
    if (instruction->op == OP_CHECK_NULL && location_is_variable(instruction->sources[0]))
        value_entry(&folder->values, instruction->sources[0])->fact.is_not_null = is_checked;
}

static void fold_block(Folder *folder, Block *block) {
    folder->is_live[block->id] = true;
    FOR_EACH_INSTRUCTION (instruction, block) {
        fold_instruction(folder, instruction);
        set_checked(folder, instruction, true);
        if (!never_continues(instruction)) continue;
        cut_after(folder, instruction);
        break;
    }
    Block *taken = decide_successor(&folder->values, block->last);
    if (taken) {
        block_keep_successor(folder->values.function, block, taken);
        folder->has_changed = folder->has_cut_edge = true;
    }
    FOR_EACH_INSTRUCTION (instruction, block) set_checked(folder, instruction, false);
    FOR_EACH (successor, &block->successors) folder->is_live[successor->id] = true;
    for (const Handler *handler = block->handler; handler; handler = handler->outer)
        folder->is_live[handler->entry->id] = true;
}

static bool has_needless_phi(const Folder *folder) {
    FOR_EACH (block, &folder->values.function->blocks)
        for (const Instruction *phi = block->first; phi->op == OP_PHI; phi = phi->next)
            if (sole_source(folder, phi)) return true;
    return false;
}

// Whether the phi is worth the search of constants.h. A counter is not, but a flag that a loop only passes round may
// be.
static bool may_stay_constant(const Folder *folder, const Instruction *phi) {
    const Location *constant = NULL;
    bool goes_round = false;
    for (uint32_t i = 0; i < phi->source_count; i++) {
        const Location *source = phi->sources[i];
        if (source->kind == LOCATION_INTEGER && (!constant || same_value(constant, source))) {
            constant = source;
        } else if (value_defined_by(&folder->values, source, OP_PHI)) {
            goes_round |= !comes_before(folder, phi->incoming[i], phi->block);
        } else {
            return false;
        }
    }
    return constant && goes_round;
}

static bool has_flag_in_loop(const Folder *folder) {
    FOR_EACH (block, &folder->values.function->blocks)
        for (const Instruction *phi = block->first; phi->op == OP_PHI; phi = phi->next)
            if (may_stay_constant(folder, phi)) return true;
    return false;
}

// Returns whether another sweep would find more.
static bool sweep(Folder *folder) {
    Function *function = folder->values.function;
    Arena *scratch = folder->values.scratch;
    folder->graph = graph_new(function, scratch);
    folder->is_live = NEW_ARRAY(scratch, bool, function->block_id_limit);
    folder->is_live[function->blocks.items[0]->id] = true;
    folder->has_cut_edge = false;
    FOR_EACH (block, &folder->graph->order)
        if (may_be_entered(folder, block)) fold_block(folder, block);
    if (folder->has_cut_edge) remove_unreachable_blocks(function, scratch);
    values_resolve_phis(&folder->values);
    return has_needless_phi(folder);
}

bool fold(Function *function, const PassContext *context) {
    enum { MOST_SWEEPS = 16 };
    Folder folder = {.values = values_new(function, context->scratch)};
    for (int count = 1; count < MOST_SWEEPS; count++) {
        if (sweep(&folder)) continue;
        if (!has_flag_in_loop(&folder) || !replace_constant_phis(&folder.values)) return folder.has_changed;
        folder.has_changed = true;
    }
    sweep(&folder);
    return folder.has_changed;
}
