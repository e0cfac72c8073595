// park-locals: in a huge function, keeps all but the busiest of the long-lived locals in the frame. They would end up
// there anyway, and ssa and the register allocator would first follow each through every block that it lives in.
// Needs: no dead blocks. Keeps SSA if it has it.
//   before:  x = add a, 1             after:  t1 = add a, 1; $x = t1
//            ... many blocks ...              ... many blocks ...
//            return x                         t2 = $x; return t2
#include <stdlib.h>

#include "ir/graph.h"
#include "opt/common/edit.h"
#include "opt/scalar/scalar-passes.h"

enum { FEWEST_BLOCKS = 500, LONG_LIFE_IN_EDGES = 100, MOST_LONG_LIVED = 100 };

typedef struct Local {
    Location *location;
    BlockList assigners, readers; // The readers are the blocks that read the local before they assign it.
    uint32_t use_count;
    Slot *slot;
} Local;

typedef struct Parker {
    Function *function;
    Arena *scratch;
    const Graph *graph;
    Local *locals;
    uint32_t local_count;
    uint32_t *visits; // By block id: one more than the id of the local that last came by.
    BlockList pending;
} Parker;

static void note_block(const Parker *parker, BlockList *blocks, Block *block) {
    if (!blocks->count || LAST(blocks) != block) PUSH(parker->scratch, blocks, block);
}

static void note_instruction(const Parker *parker, Instruction *instruction) {
    FOR_EACH_USE (use, instruction) {
        if ((*use)->kind != LOCATION_LOCAL) continue;
        Local *local = &parker->locals[(*use)->id];
        Block *block =
            instruction->op == OP_PHI ? instruction->incoming[use - instruction->sources] : instruction->block;
        local->location = *use;
        local->use_count++;
        if (!local->assigners.count || LAST(&local->assigners) != block) note_block(parker, &local->readers, block);
    }
    FOR_EACH_RESULT (result, instruction)
        note_block(parker, &parker->locals[(*result)->id].assigners, instruction->block);
}

static bool lives_long(Parker *parker, const Local *local) {
    uint32_t mark = local->location->id + 1;
    uint32_t edge_count = 0;
    parker->pending.count = 0;
    FOR_EACH (block, &local->assigners) parker->visits[block->id] = mark;
    FOR_EACH (block, &local->readers)
        if (!parker->function->is_ssa || parker->visits[block->id] != mark)
            PUSH(parker->scratch, &parker->pending, block);
    FOR_EACH (block, &parker->pending) {
        FOR_EACH (predecessor, &graph_node(parker->graph, block)->predecessors) {
            if (++edge_count > LONG_LIFE_IN_EDGES) return true;
            if (parker->visits[predecessor->id] != mark) PUSH(parker->scratch, &parker->pending, predecessor);
            parker->visits[predecessor->id] = mark;
        }
    }
    return false;
}

static int compare_busiest_first(const void *first, const void *second) {
    const Local *a = *(Local *const *)first;
    const Local *b = *(Local *const *)second;
    if (a->use_count != b->use_count) return a->use_count > b->use_count ? -1 : 1;
    return a->location->id < b->location->id ? -1 : 1;
}

static Location *cell_of(const Parker *parker, const Location *value) {
    if (value->kind != LOCATION_LOCAL || value->id >= parker->local_count) return NULL;
    Slot *slot = parker->locals[value->id].slot;
    return slot ? new_slot_access(parker->function, slot, 0, value->storage, value->type) : NULL;
}

static void rewrite(const Parker *parker, Instruction *instruction) {
    Function *function = parker->function;
    bool is_phi = instruction->op == OP_PHI;
    FOR_EACH_USE (use, instruction) {
        Location *cell = cell_of(parker, *use);
        if (!cell) continue;
        *use = new_local(function, cell->storage, cell->type);
        Instruction *reader = is_phi ? instruction->incoming[use - instruction->sources]->last : instruction;
        instruction_insert_before(reader, new_move(function, *use, cell));
    }
    FOR_EACH_RESULT (result, instruction) {
        Location *cell = cell_of(parker, *result);
        if (!cell) continue;
        *result = new_local(function, cell->storage, cell->type);
        instruction->is_tail_call = false;
        instruction_insert_after(is_phi ? block_body(instruction->block)->previous : instruction,
                                 new_move(function, cell, *result));
    }
}

// The slot is exposed, so that scalar-replace leaves it alone. A local that is read before any assignment is zero.
static void give_slot(const Parker *parker, Local *local) {
    Function *function = parker->function;
    Storage storage = local->location->storage;
    local->slot = new_slot(function, NULL, storage_size(storage), storage_size(storage));
    local->slot->name = local->location->name;
    local->slot->is_exposed = true;
    if (function->is_ssa) return;
    instruction_insert_before(function->blocks.items[0]->first,
                              new_move(function, cell_of(parker, local->location), new_zero(function, storage)));
}

bool park_locals(Function *function, const PassContext *context) {
    if (function->blocks.count < FEWEST_BLOCKS) return false;
    Arena *scratch = context->scratch;
    Parker parker = {
        .function = function,
        .scratch = scratch,
        .graph = graph_new(function, scratch),
        .locals = NEW_ARRAY(scratch, Local, function->variable_count),
        .local_count = function->variable_count,
        .visits = NEW_ARRAY(scratch, uint32_t, function->block_id_limit),
    };
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block) note_instruction(&parker, instruction);
    VECTOR(Local *) long_lived = {0};
    for (Local *local = parker.locals; local < parker.locals + parker.local_count; local++)
        if (local->readers.count && lives_long(&parker, local)) PUSH(scratch, &long_lived, local);
    if (long_lived.count <= MOST_LONG_LIVED) return false;
    qsort((void *)long_lived.items, long_lived.count, sizeof(Local *), compare_busiest_first);
    for (uint32_t i = MOST_LONG_LIVED; i < long_lived.count; i++) give_slot(&parker, long_lived.items[i]);
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block) rewrite(&parker, instruction);
    return true;
}
