#include "late/quick-code.h"

#include "frontend/load/sources.h"
#include "frontend/shared-instances.h"
#include "ir/graph.h"
#include "late/link.h"
#include "opt/common/edit.h"

static bool leads_back(const Graph *graph, const Block *block) {
    FOR_EACH (successor, &block->successors)
        if (graph_node(graph, successor)->order <= graph_node(graph, block)->order) return true;
    return false;
}

// A plug-in's and emitted code count too.
static bool is_own_code(const Late *late, const Method *method) {
    const MethodDefinition *definition = method_definition(method);
    const Assembly *assembly = definition ? definition->owner->assembly : NULL;
    return !assembly || assembly == late->frontend->input || !assembly->cargo_number;
}

// Nothing takes a running call out of its quick code, and one call may be all of the program's work. That is likely
// only in the program's own code. It is also very costly in a loop of vectors, whose operations are mostly calls.
static bool must_start_fast(const Late *late, const Function *function, Graph *graph) {
    if (is_own_code(late, function->method)) return true;
    graph_find_dominators(graph);
    graph_find_loops(graph);
    FOR_EACH (block, &graph->order) {
        if (!graph_node(graph, block)->loop) continue;
        FOR_EACH_INSTRUCTION (call, block)
            if (call->op == OP_CALL && call->destination && storage_is_vector(call->destination->storage)) return true;
    }
    return false;
}

// Threads that race lose a round, which does no harm.
static void count_round(Function *function, Instruction *end, LateCell *cell) {
    Location *address = new_local(function, STORAGE_I8, NULL);
    Location *before = new_local(function, STORAGE_I8, NULL);
    Location *after = new_local(function, STORAGE_I8, NULL);
    Location *operands[] = {before, new_integer(function, STORAGE_I8, 1)};
    Instruction *steps[] = {
        new_move(function, address, new_integer(function, STORAGE_I8, (intptr_t)&cell->calls_left)),
        new_move(function, before, new_indirect(function, address, 0, STORAGE_I8, NULL)),
        instruction_new(function, OP_SUB, after, 2, operands),
        new_move(function, new_indirect(function, address, 0, STORAGE_I8, NULL), after),
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) instruction_insert_before(end, steps[i]);
}

static void share_callees(Late *late, const Function *function) {
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (call, block) {
            if (call->op != OP_CALL || !(call->method->arguments.count || call->method->owner->definition)) continue;
            Method *shared = code_of_method(late, call->method) ? NULL : shared_instance(late->frontend, call->method);
            if (shared) call->method = shared;
        }
    }
}

bool make_quick(Late *late, Function *function, LateCell *cell, Arena *scratch) {
    Graph *graph = graph_new(function, scratch);
    BlockList latches = {0};
    FOR_EACH (block, &graph->order)
        if (leads_back(graph, block)) PUSH(scratch, &latches, block);
    if (latches.count && must_start_fast(late, function, graph)) return false;
    FOR_EACH (latch, &latches) count_round(function, latch->last, cell);
    share_callees(late, function);
    return true;
}
