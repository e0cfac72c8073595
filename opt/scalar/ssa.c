// ssa: gives each assignment a local of its own, and adds the phis that are live. A local that is read before any
// assignment is zero. Phis may be there already, so a pass may copy or assign locals, clear is_ssa and leave the rest
// to this one. Needs: no dead blocks.
//
// A handler has no phis. If a handler could see more than one value of a local, each assignment also writes a slot, and
// the handler starts by reading that. Other reads stay in registers.
//   before:  x = 1                      after:  x1 = 1; slot = x1
//            try { x = 2; call f }              try { x2 = 2; slot = x2; call f }
//            catch { return x }                 catch { x3 = slot; return x3 }
#include "ir/graph.h"
#include "opt/common/edit.h"
#include "opt/scalar/scalar-passes.h"

typedef struct Assignment {
    Instruction *instruction;
    struct Assignment *next;
} Assignment;

typedef struct BlockLink {
    Block *block;
    struct BlockLink *next;
} BlockLink;

typedef struct Variable {
    Location *location;
    Assignment *assignments;
    BlockLink *readers;     // The blocks that read it before they assign it.
    BlockLink *end_readers; // The blocks at whose end a phi reads it.
    Location *current;      // While renaming.
    bool needs_renaming;
} Variable;

// Facts about one block. Each holds the number of the last search that found it true, so nothing is cleared between
// the searches for different variables.
typedef struct Marks {
    uint32_t assigns, is_live_in, has_phi;
} Marks;

typedef struct Builder {
    Function *function;
    Arena *scratch;
    Graph *graph;
    Variable *variables;
    uint32_t variable_count;
    BlockList *frontiers; // By block id. Null until a phi may be needed.
    Marks *marks;
    uint32_t search;
    BlockList live, joins, pending;
} Builder;

static void link_block(Builder *builder, BlockLink **list, Block *block) {
    if (*list && (*list)->block == block) return;
    BlockLink *link = NEW(builder->scratch, BlockLink);
    *link = (BlockLink){block, *list};
    *list = link;
}

static void add_assignment(Builder *builder, Variable *variable, Instruction *instruction) {
    Assignment *assignment = NEW(builder->scratch, Assignment);
    *assignment = (Assignment){instruction, variable->assignments};
    variable->assignments = assignment;
}

static void scan_instruction(Builder *builder, Instruction *instruction) {
    FOR_EACH_USE (use, instruction) {
        if ((*use)->kind != LOCATION_LOCAL) continue;
        Variable *variable = &builder->variables[(*use)->id];
        variable->location = *use;
        if (instruction->op == OP_PHI) {
            link_block(builder, &variable->end_readers, instruction->incoming[use - instruction->sources]);
        } else if (!variable->assignments || variable->assignments->instruction->block != instruction->block) {
            link_block(builder, &variable->readers, instruction->block);
        }
    }
    FOR_EACH_RESULT (result, instruction) {
        builder->variables[(*result)->id].location = *result;
        add_assignment(builder, &builder->variables[(*result)->id], instruction);
    }
}

static bool is_in_ssa(const Builder *builder, const Variable *variable) {
    if (!variable->assignments || variable->assignments->next) return false;
    const Block *home = variable->assignments->instruction->block;
    for (const BlockLink *reader = variable->readers; reader; reader = reader->next)
        if (reader->block == home || !block_dominates(builder->graph, home, reader->block)) return false;
    for (const BlockLink *reader = variable->end_readers; reader; reader = reader->next)
        if (!block_dominates(builder->graph, home, reader->block)) return false;
    return true;
}

static void find_frontiers(Builder *builder) {
    const Graph *graph = builder->graph;
    builder->frontiers = NEW_ARRAY(builder->scratch, BlockList, builder->function->block_id_limit);
    builder->marks = NEW_ARRAY(builder->scratch, Marks, builder->function->block_id_limit);
    FOR_EACH (join, &graph->order) {
        const Node *node = graph_node(graph, join);
        FOR_EACH (predecessor, &node->predecessors) {
            // An edge to a handler leaves the start of a block, where values are those of its dominator.
            Block *runner = node->is_handler_entry ? graph_node(graph, predecessor)->dominator : predecessor;
            for (; runner != node->dominator; runner = graph_node(graph, runner)->dominator) {
                BlockList *frontier = &builder->frontiers[runner->id];
                if (frontier->count && LAST(frontier) == join) break;
                PUSH(builder->scratch, frontier, join);
            }
        }
    }
}

static void mark_live_in(Builder *builder, Block *block) {
    if (builder->marks[block->id].is_live_in == builder->search) return;
    builder->marks[block->id].is_live_in = builder->search;
    PUSH(builder->scratch, &builder->live, block);
}

static void mark_live_out(Builder *builder, Block *block) {
    if (builder->marks[block->id].assigns != builder->search) mark_live_in(builder, block);
}

static void find_live_blocks(Builder *builder, const Variable *variable, bool handlers_reload) {
    builder->live.count = 0;
    for (const BlockLink *reader = variable->readers; reader; reader = reader->next)
        mark_live_in(builder, reader->block);
    for (const BlockLink *reader = variable->end_readers; reader; reader = reader->next)
        mark_live_out(builder, reader->block);
    FOR_EACH (block, &builder->live) {
        const Node *node = graph_node(builder->graph, block);
        if (node->is_handler_entry && handlers_reload) continue;
        FOR_EACH (predecessor, &node->predecessors)
            (node->is_handler_entry ? mark_live_in : mark_live_out)(builder, predecessor);
    }
}

// Fills `live` with the blocks that the variable is live into, and `joins` with those of them that need a phi.
static void find_joins(Builder *builder, const Variable *variable, bool handlers_reload) {
    uint32_t search = ++builder->search;
    builder->joins.count = 0;
    for (const Assignment *assignment = variable->assignments; assignment; assignment = assignment->next) {
        Block *block = assignment->instruction->block;
        if (builder->marks[block->id].assigns != search) PUSH(builder->scratch, &builder->pending, block);
        builder->marks[block->id].assigns = search;
    }
    find_live_blocks(builder, variable, handlers_reload);
    while (builder->pending.count) {
        const BlockList *frontier = &builder->frontiers[POP(&builder->pending)->id];
        FOR_EACH (join, frontier) {
            Marks *marks = &builder->marks[join->id];
            if (marks->has_phi == search || marks->is_live_in != search) continue;
            marks->has_phi = search;
            PUSH(builder->scratch, &builder->joins, join);
            if (marks->assigns != search) PUSH(builder->scratch, &builder->pending, join);
        }
    }
}

static bool handler_sees_change(const Builder *builder) {
    FOR_EACH (block, &builder->live) {
        const Node *node = graph_node(builder->graph, block);
        if (!node->is_handler_entry) continue;
        if (builder->marks[block->id].has_phi == builder->search) return true;
        FOR_EACH (guarded, &node->predecessors) {
            const Marks *marks = &builder->marks[guarded->id];
            if (marks->assigns == builder->search || marks->has_phi == builder->search) return true;
        }
    }
    return false;
}

static void write_through_slot(Builder *builder, Variable *variable) {
    Function *function = builder->function;
    Location *local = variable->location;
    uint32_t size = storage_size(local->storage);
    Slot *slot = new_slot(function, NULL, size, size);
    slot->name = local->name;
    Location *cell = new_slot_access(function, slot, 0, local->storage, local->type);
    const Assignment *originals = variable->assignments;
    FOR_EACH (block, &builder->live) {
        if (!graph_node(builder->graph, block)->is_handler_entry) continue;
        Instruction *reload = new_move(function, local, copy_operand(function, cell));
        instruction_insert_after(block->first, reload);
        add_assignment(builder, variable, reload);
    }
    // These come second, so that the store of what a catch gives lands before the reload.
    for (const Assignment *assignment = originals; assignment; assignment = assignment->next) {
        Instruction *position = assignment->instruction;
        if (position->op == OP_PHI) position = block_body(position->block)->previous;
        position->is_tail_call = false;
        instruction_insert_after(position, new_move(function, copy_operand(function, cell), local));
    }
}

static void place_phis(Builder *builder, Variable *variable) {
    if (!builder->frontiers) find_frontiers(builder);
    find_joins(builder, variable, false);
    if (handler_sees_change(builder)) {
        write_through_slot(builder, variable);
        find_joins(builder, variable, true);
    }
    FOR_EACH (join, &builder->joins) {
        const Node *node = graph_node(builder->graph, join);
        if (node->is_handler_entry) continue;
        Instruction *phi =
            instruction_new(builder->function, OP_PHI, variable->location, node->predecessors.count, NULL);
        FOR_EACH (predecessor, &node->predecessors) {
            phi->sources[predecessor_index] = variable->location;
            phi->incoming[predecessor_index] = predecessor;
        }
        instruction_insert_before(join->first, phi);
    }
}

// A variable's earlier value, which comes back when renaming leaves the blocks that `block` dominates.
typedef struct Shadowed {
    Variable *variable;
    Location *value;
    const Block *block; // Where it was shadowed.
} Shadowed;
typedef VECTOR(Shadowed) ShadowedList;

static Variable *renamed_variable(const Builder *builder, const Location *location) {
    if (location->kind != LOCATION_LOCAL || location->id >= builder->variable_count) return NULL;
    return builder->variables[location->id].needs_renaming ? &builder->variables[location->id] : NULL;
}

static void rename_use(Builder *builder, Location **use) {
    const Variable *variable = renamed_variable(builder, *use);
    if (variable) *use = variable->current ? variable->current : new_zero(builder->function, (*use)->storage);
}

static void rename_block(Builder *builder, Block *block, ShadowedList *shadowed) {
    FOR_EACH_INSTRUCTION (instruction, block) {
        if (instruction->op != OP_PHI) {
            FOR_EACH_USE (use, instruction) rename_use(builder, use);
        }
        FOR_EACH_RESULT (result, instruction) {
            Variable *variable = renamed_variable(builder, *result);
            if (!variable) continue;
            PUSH(builder->scratch, shadowed, (Shadowed){variable, variable->current, block});
            *result = variable->current = new_local(builder->function, (*result)->storage, (*result)->type);
            (*result)->name = variable->location->name;
        }
    }
    FOR_EACH (successor, &block->successors)
        for (Instruction *phi = successor->first; phi->op == OP_PHI; phi = phi->next)
            rename_use(builder, phi_source(phi, block));
}

static void rename_variables(Builder *builder) {
    const Graph *graph = builder->graph;
    Block **preorder = NEW_ARRAY(builder->scratch, Block *, graph->order.count);
    FOR_EACH (block, &graph->order) preorder[graph_node(graph, block)->tree_first] = block;
    ShadowedList shadowed = {0};
    for (uint32_t i = 0; i < graph->order.count; i++) {
        while (shadowed.count && !block_dominates(graph, LAST(&shadowed).block, preorder[i])) {
            Shadowed old = POP(&shadowed);
            old.variable->current = old.value;
        }
        rename_block(builder, preorder[i], &shadowed);
    }
}

bool build_ssa(Function *function, const PassContext *context) {
    if (function->is_ssa) return false;
    Builder builder = {.function = function, .scratch = context->scratch, .variable_count = function->variable_count};
    builder.graph = graph_new(function, builder.scratch);
    graph_find_dominators(builder.graph);
    builder.variables = NEW_ARRAY(builder.scratch, Variable, builder.variable_count);
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block) scan_instruction(&builder, instruction);
    bool needs_renaming = false;
    // Backwards, because each phi goes before those that are there.
    for (uint32_t id = builder.variable_count; id-- > 0;) {
        Variable *variable = &builder.variables[id];
        if (!variable->location || is_in_ssa(&builder, variable)) continue;
        needs_renaming = variable->needs_renaming = true;
        if (variable->readers || variable->end_readers) place_phis(&builder, variable);
    }
    if (needs_renaming) rename_variables(&builder);
    function->is_ssa = true;
    return true;
}
