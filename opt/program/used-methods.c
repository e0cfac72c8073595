#include "opt/program/used-methods.h"

typedef struct Search {
    Usage usage;
    Arena *arena;
    bool *is_dispatched; // By the id of a selector's method.
    MethodList pending;
} Search;

static void use_method(Search *search, Method *method) {
    if (!method || !method->body || search->usage.is_used[method->id]) return;
    search->usage.is_used[method->id] = true;
    PUSH(search->arena, &search->pending, method);
}

static void use_selector(Search *search, const Selector *selector, bool takes_addresses) {
    if (!selector) return;
    search->usage.takes_addresses[selector->method->id] |= takes_addresses;
    if (search->is_dispatched[selector->method->id]) return;
    search->is_dispatched[selector->method->id] = true;
    FOR_EACH (target, &selector->targets) use_method(search, target.method);
}

static void scan_function(Search *search, const Function *function) {
    const Handler *scanned = NULL;
    FOR_EACH (block, &function->blocks) {
        for (const Handler *handler = block->handler; handler && handler != scanned; handler = handler->outer)
            use_method(search, handler->filter);
        scanned = block->handler;
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (instruction->op == OP_CALL) use_method(search, instruction->method);
            if (instruction->op == OP_CALL_VIRTUAL || instruction->op == OP_VIRTUAL_FUNCTION)
                use_selector(search, instruction->method->selector, instruction->op == OP_VIRTUAL_FUNCTION);
            FOR_EACH_USE (use, instruction)
                if ((*use)->kind == LOCATION_FUNCTION) use_method(search, (*use)->method);
        }
    }
}

Usage find_usage(const Program *program, Arena *arena) {
    uint32_t count = program->methods.count;
    Search search = {
        .usage = {.is_used = NEW_ARRAY(arena, bool, count), .takes_addresses = NEW_ARRAY(arena, bool, count)},
        .arena = arena,
        .is_dispatched = NEW_ARRAY(arena, bool, count),
    };
    FOR_EACH (method, program->exports.count ? &program->exports : &program->reached) use_method(&search, method);
    FOR_EACH (method, &program->kept) use_method(&search, method);
    FOR_EACH (data, &program->data)
        FOR_EACH (pointer, &data->pointers) use_method(&search, pointer.method);
    FOR_EACH (method, &search.pending) scan_function(&search, method->body);
    FOR_EACH (method, &program->reached)
        if (search.usage.is_used[method->id]) PUSH(arena, &search.usage.methods, method);
    return search.usage;
}
