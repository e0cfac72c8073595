#include "opt/loops/loops.h"

#include "ir/cold.h"

// A cycle goes backwards somewhere in any order of the blocks.
static bool goes_backwards(const Function *function, Arena *scratch) {
    if (function->blocks.count < 2) return false;
    bool *is_passed = NEW_ARRAY(scratch, bool, function->block_id_limit);
    FOR_EACH (block, &function->blocks) {
        is_passed[block->id] = true;
        FOR_EACH (successor, &block->successors)
            if (is_passed[successor->id]) return true;
    }
    return false;
}

bool loops_find(Loops *loops, Function *function, Arena *scratch) {
    if (function->has_memory_operands || !goes_backwards(function, scratch)) return false;
    Graph *graph = graph_new(function, scratch);
    graph_find_dominators(graph);
    graph_find_loops(graph);
    if (!graph->loops.count) return false;
    *loops = (Loops){function,
                     scratch,
                     graph,
                     values_new(function, scratch),
                     find_cold_blocks(function, graph, scratch),
                     function->block_id_limit};
    return true;
}

bool loop_shape(const Loops *loops, const Loop *loop, Shape *shape) {
    const Node *header = graph_node(loops->graph, loop->header);
    if (loops->is_cold[loop->header->id] || header->is_handler_entry || header->predecessors.count != 2) return false;
    *shape = (Shape){loop, header->predecessors.items[0], header->predecessors.items[1]};
    return !loop_contains(loops->graph, loop, shape->preheader) && shape->preheader->last->op == OP_JUMP &&
           shape->preheader->successors.items[0] == loop->header;
}

bool is_from_outside(const Loops *loops, const Loop *loop, const Location *value) {
    const Instruction *definition = value_definition(&loops->values, value);
    return !definition || definition->block->id >= loops->block_id_limit ||
           !loop_contains(loops->graph, loop, definition->block);
}

static Instruction *header_phi(const Loops *loops, const Shape *shape, const Location *value) {
    Instruction *phi = value_defined_by(&loops->values, value, OP_PHI);
    return phi && phi->block == shape->loop->header ? phi : NULL;
}

Location *counter_step(const Loops *loops, const Shape *shape, const Location *value) {
    Instruction *phi = header_phi(loops, shape, value);
    const Instruction *sum = phi ? value_defined_by(&loops->values, *phi_source(phi, shape->latch), OP_ADD) : NULL;
    if (!sum || (sum->sources[0] != value && sum->sources[1] != value)) return NULL;
    Location *step = sum->sources[sum->sources[0] == value];
    return is_from_outside(loops, shape->loop, step) ? step : NULL;
}

Location *initial_value(const Loops *loops, const Shape *shape, Location *value) {
    Instruction *phi = header_phi(loops, shape, value);
    return phi ? *phi_source(phi, shape->preheader) : value;
}

static Block *copy_of(const Map *copies, Block *block) {
    Block *copy = map_get(copies, block->id);
    return copy ? copy : block;
}

static Instruction *copy_instruction(Function *function, const Map *copies, const Instruction *original) {
    Instruction *copy = arena_copy(&function->arena, original, sizeof *original);
    copy->sources = arena_copy(&function->arena, original->sources, original->source_count * sizeof(Location *));
    copy->extra_results =
        arena_copy(&function->arena, original->extra_results, original->extra_result_count * sizeof(Location *));
    copy->grown_sources = NULL;
    FOR_EACH_OPERAND (operand, copy) *operand = copy_operand(function, *operand);
    if (original->op != OP_PHI) return copy;
    copy->incoming = NEW_ARRAY(&function->arena, Block *, original->source_count);
    for (uint32_t i = 0; i < original->source_count; i++) copy->incoming[i] = copy_of(copies, original->incoming[i]);
    return copy;
}

Block *copy_loop(const Loops *loops, const Shape *shape, Block *entry, bool is_cold) {
    Function *function = loops->function;
    Map copies = {0};
    FOR_EACH (block, &shape->loop->blocks)
        map_put(loops->scratch, &copies, block->id, function_add_block(function, block->handler));
    FOR_EACH (block, &shape->loop->blocks) {
        Block *copy = copy_of(&copies, block);
        copy->is_cold = is_cold || block->is_cold;
        FOR_EACH_INSTRUCTION (original, block) block_append(copy, copy_instruction(function, &copies, original));
        FOR_EACH (successor, &block->successors) {
            Block *target = copy_of(&copies, successor);
            bool is_new_exit = target == successor && !block_has_successor(copy, target);
            for (Instruction *phi = target->first; is_new_exit && phi->op == OP_PHI; phi = phi->next)
                phi_add_source(function, phi, copy, *phi_source(phi, block));
            PUSH(&function->arena, &copy->successors, target);
        }
    }
    Block *header = copy_of(&copies, shape->loop->header);
    block_rename_predecessor(header, shape->preheader, entry);
    function->is_ssa = false;
    return header;
}
