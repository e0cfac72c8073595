#include "frontend/import/importer.h"

enum { DEEPEST_IMPORT = 8 };

void open_importer(Frontend *frontend, const ImportHooks *hooks) {
    frontend->importer = NEW(frontend->arena, ImporterState);
    frontend->importer->hooks = hooks;
}

void close_importer(Frontend *frontend) {
    FOR_EACH (scratch, &frontend->importer->scratch_arenas) arena_free(scratch);
}

Builder start_body(Frontend *frontend, Method *method) {
    if (frontend->importer->depth == frontend->importer->scratch_arenas.count)
        PUSH(frontend->arena, &frontend->importer->scratch_arenas, NEW(frontend->arena, Arena));
    method_source(method)->is_importing = true;
    return (Builder){.frontend = frontend,
                     .scratch = frontend->importer->scratch_arenas.items[frontend->importer->depth++],
                     .method = method,
                     .is_trusted = method->flags & METHOD_IS_TRUSTED};
}

void leave_unsimplified(Builder *builder) {
    MethodSource *source = method_source(builder->method);
    if (has_failed(builder->frontend))
        function_free(builder->function);
    else
        source->unsimplified = builder->function;
    arena_reset(builder->scratch);
    builder->frontend->importer->depth--;
    source->is_importing = false;
}

Function *finish_body(Builder *builder) {
    Frontend *frontend = builder->frontend;
    Method *method = builder->method;
    arena_reset(builder->scratch);
    uint32_t flags = method->flags;
    if (!has_failed(frontend))
        frontend->options.simplify(frontend->options.context, builder->function, builder->scratch);
    if (has_failed(frontend)) {
        method->flags = flags;
    } else {
        function_free(method->body);
        // A copy drops what importing and folding left behind, which is most of the memory. Late bodies do not last.
        method->body = frontend->options.cargo ? builder->function : function_clone(builder->function);
    }
    if (method->body != builder->function) function_free(builder->function);
    arena_reset(builder->scratch);
    frontend->importer->depth--;
    method_source(method)->is_importing = false;
    return method->body;
}

const Location *constant_result(Frontend *frontend, Method *method) {
    uint32_t flags = method->flags & (METHOD_IS_FRAMEWORK | METHOD_NO_INLINING);
    Storage storage = method->result->storage;
    if (flags != METHOD_IS_FRAMEWORK || method->parameters.count || storage == STORAGE_VOID ||
        storage == STORAGE_STRUCT)
        return NULL;
    const Function *body = frontend->importer->depth < DEEPEST_IMPORT
                               ? frontend->importer->hooks->load_body(frontend, method)
                               : method->body;
    if (!body || method_source(method)->is_provisional) return NULL;
    const Instruction *instruction = body->blocks.items[0]->first;
    for (uint32_t jumps = 0; jumps < body->blocks.count && (instruction->op == OP_NOP || instruction->op == OP_JUMP);) {
        jumps += instruction->op == OP_JUMP;
        instruction = instruction->next ? instruction->next : instruction->block->successors.items[0]->first;
    }
    if (instruction->op != OP_RETURN) return NULL;
    const Location *result = instruction->sources[0];
    return location_is_constant(result) && result->kind != LOCATION_SLOT_ADDRESS ? result : NULL;
}
