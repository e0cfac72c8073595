#include "tests/opt/on-demand.h"

static const Summary *summarise_as_it_is(void *arena, Method *callee) {
    Summary summary = callee->body ? summarise(callee->body, arena) : (Summary){0};
    return arena_copy(arena, &summary, sizeof summary);
}

void optimize_each_on_demand(const PipelineOptions *options, Program *program, Arena *arena) {
    FOR_EACH (method, &program->methods)
        if (method->body) optimize_on_demand(options, method->body, (CalleeSource){summarise_as_it_is, arena}, arena);
    FOR_EACH (method, &program->methods)
        if (method->body) lower_on_demand(options, method->body, arena);
}
