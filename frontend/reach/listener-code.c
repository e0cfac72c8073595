// A mistake here costs only time: whatever is left out is compiled when it is called.
#include "frontend/reach/listener-code.h"

#include "frontend/load/definitions.h"
#include "frontend/read/assembly.h"

static bool is_of_event_source(const Method *method, const char *name) {
    return !strcmp(method->name, name) && type_is_known(method->owner, "System.Diagnostics.Tracing", "EventSource");
}

// The successor that is taken only if a source is enabled, or null.
static const Block *enabled_successor(const Block *block) {
    const Instruction *branch = block->last, *call = branch->previous;
    if (branch->op != OP_BRANCH || !location_is_integer(branch->sources[1], 0)) return NULL;
    while (call && call->destination != branch->sources[0]) call = call->previous;
    if (!call || call->op != OP_CALL || !is_of_event_source(call->method, "IsEnabled")) return NULL;
    return block->successors.items[branch->condition == CONDITION_EQ];
}

static void visit(Arena *arena, BlockList *pending, bool *can_run, Block *block) {
    if (!can_run[block->id]) PUSH(arena, pending, block);
    can_run[block->id] = true;
}

bool *find_blocks_without_listener(Arena *arena, const Function *function) {
    bool *can_run = NEW_ARRAY(arena, bool, function->block_id_limit);
    BlockList pending = {0};
    visit(arena, &pending, can_run, function->blocks.items[0]);
    FOR_EACH (block, &pending) {
        const Block *enabled = enabled_successor(block);
        FOR_EACH (successor, &block->successors)
            if (successor != enabled) visit(arena, &pending, can_run, successor);
        for (const Handler *handler = block->handler; handler; handler = handler->outer)
            visit(arena, &pending, can_run, handler->entry);
    }
    return can_run;
}

bool needs_a_listener(const Method *method) {
    const Assembly *assembly = method_definition(method)->owner->assembly;
    if (assembly == assembly->frontend->stubs && !strcmp(method->owner->name, "EventSources"))
        return !strcmp(method->name, "Wake") || !strcmp(method->name, "SetUp");
    return is_of_event_source(method, "ToString") || is_of_event_source(method, "SendManifest");
}
