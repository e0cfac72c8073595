// thread-jumps: where the phis of a short block decide its branch for one predecessor, that predecessor gets a copy of
// the block that jumps straight on. This is what makes an inlined MoveNext or TryGetValue cost nothing.
// A predecessor that gives the branch the result of a comparison gets a copy that branches, which fold makes direct.
// A loop's header is left alone, as the loop would gain a second entry. Needs: SSA. Leaves the function for ssa.
//   before:  found: jump join                    after:  found: jump yes
//            join:  ok = phi found: 1, other: x          join:  branch ne x, 0: yes, no
//                   branch ne ok, 0: yes, no
#include "ir/graph.h"
#include "opt/scalar/scalar-passes.h"
#include "opt/scalar/simplify.h"

static bool is_short_choice(const Graph *graph, const Block *block) {
    enum { MOST_COPIED_INSTRUCTIONS = 4 };
    if (block->first->op != OP_PHI || (block->last->op != OP_BRANCH && block->last->op != OP_SWITCH)) return false;
    const Node *node = graph_node(graph, block);
    if (graph_node(graph, LAST(&node->predecessors))->order >= node->order) return false;
    uint32_t count = 0;
    for (const Instruction *instruction = block_body(block); instruction != block->last;
         instruction = instruction->next)
        if (++count > MOST_COPIED_INSTRUCTIONS || (opcode_effects(instruction->op) & (WRITES_MEMORY | IS_UNIQUE)))
            return false;
    return true;
}

// What the value is when control comes from this predecessor. Null if the block itself computes the value.
static Location *value_from(const Values *values, Location *value, const Block *block, const Block *predecessor) {
    Instruction *definition = value_definition(values, value);
    if (!definition || definition->block != block) return value;
    return definition->op == OP_PHI ? *phi_source(definition, predecessor) : NULL;
}

static Block *decide_for(const Values *values, const Block *block, const Block *predecessor) {
    Location *sources[2] = {NULL, NULL};
    Instruction end = *block->last;
    for (uint32_t i = 0; i < end.source_count; i++) {
        sources[i] = value_from(values, end.sources[i], block, predecessor);
        if (!sources[i]) return NULL;
    }
    end.sources = sources;
    return decide_successor(values, &end);
}

static bool passes_comparison(const Values *values, const Block *block, const Block *predecessor) {
    const Instruction *end = block->last;
    if (end->op != OP_BRANCH || end->sources[1]->kind != LOCATION_INTEGER || predecessor->last->op != OP_JUMP)
        return false;
    const Location *tested = value_from(values, end->sources[0], block, predecessor);
    const Instruction *comparison = tested && tested != end->sources[0] ? value_definition(values, tested) : NULL;
    return comparison && (comparison->op == OP_COMPARE || comparison->op == OP_IS_INSTANCE) &&
           block->successors.items[0] != block->successors.items[1];
}

static void append_copy(Function *function, Block *block, const Instruction *original, Instruction *copy) {
    copy->cil_offset = original->cil_offset;
    copy->site = original->site;
    FOR_EACH_OPERAND (operand, copy) *operand = copy_operand(function, *operand);
    block_append(block, copy);
}

// Without a target, the copy keeps the branch.
static void thread(Function *function, Block *predecessor, Block *block, Block *target) {
    Block *copy = function_add_block(function, block->handler);
    copy->is_cold = block->is_cold;
    for (Instruction *original = block->first; original != block->last; original = original->next) {
        Instruction *instruction = NULL;
        if (original->op == OP_PHI) {
            instruction =
                instruction_new(function, OP_PHI, original->destination, 1, phi_source(original, predecessor));
            instruction->incoming[0] = predecessor;
        } else {
            instruction = arena_copy(&function->arena, original, sizeof *original);
            instruction->sources =
                arena_copy(&function->arena, original->sources, original->source_count * sizeof(Location *));
        }
        append_copy(function, copy, original, instruction);
    }
    Instruction *end =
        instruction_new(function, target ? OP_JUMP : OP_BRANCH, NULL, target ? 0 : 2, block->last->sources);
    end->condition = block->last->condition;
    end->odds = block->last->odds;
    append_copy(function, copy, block->last, end);
    for (uint32_t i = 0; i < (target ? 1 : 2); i++) {
        Block *successor = target ? target : block->successors.items[i];
        PUSH(&function->arena, &copy->successors, successor);
        for (Instruction *phi = successor->first; phi->op == OP_PHI; phi = phi->next)
            phi_add_source(function, phi, copy, *phi_source(phi, block));
    }
    block_redirect(predecessor, block, copy);
    block_forget_predecessor(block, predecessor);
}

typedef struct Shortcut {
    Block *predecessor, *block, *target;
} Shortcut;

bool thread_jumps(Function *function, const PassContext *context) {
    enum { FEWEST_BLOCKS = 4 };
    if (function->blocks.count < FEWEST_BLOCKS) return false;
    const Graph *graph = graph_new(function, context->scratch);
    Values values = values_new(function, context->scratch);
    VECTOR(Shortcut) shortcuts = {0};
    FOR_EACH (block, &graph->order) {
        if (!is_short_choice(graph, block)) continue;
        FOR_EACH (predecessor, &graph_node(graph, block)->predecessors) {
            Block *target = decide_for(&values, block, predecessor);
            if (target || passes_comparison(&values, block, predecessor))
                PUSH(context->scratch, &shortcuts, (Shortcut){predecessor, block, target});
        }
    }
    if (!shortcuts.count) return false;
    // In reverse postorder, so a block's own edges are still as they were when its copies are made.
    FOR_EACH (shortcut, &shortcuts) thread(function, shortcut.predecessor, shortcut.block, shortcut.target);
    remove_unreachable_blocks(function, context->scratch);
    function->is_ssa = false;
    return true;
}
