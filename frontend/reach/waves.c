// Turning CIL into IR makes types and methods, whose ids decide the order of much in the output. So one thread does
// that, in the order of the list. The early passes, which take longer, change only their own function. They run while
// the loader is shut, and a function for which they turn out to need it is dropped, to be imported again by itself.
#include "frontend/reach/waves.h"

#include "base/parallel.h"
#include "frontend/bodies.h"
#include "frontend/load/recovery.h"
#include "frontend/reach/reach-state.h"
#include "ir/function.h"

// A wave's IR should stay in the cache, yet outweigh the start of its threads.
enum { SMALLEST_WAVE = 48, LARGEST_WAVE = 192, MOST_THREADS = 4 };

typedef struct Wave {
    const FrontendOptions *options;
    Method *const *methods;
} Wave;

// The loader's hooks are told of no function.
static _Thread_local bool has_needed_loader;

static void note_need(void *context, Type *type) {
    (void)context, (void)type;
    has_needed_loader = true;
}

static void load_with_parts(Type *type) {
    if (!type || (type->flags & TYPE_IS_OPEN)) return;
    type_load_hierarchy(type);
    if (type_is_array(type)) type_load_hierarchy(type->element);
}

// The passes ask only which types are assignable to which, to decide the tests of types.
static void load_tested_types(const Function *function) {
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (test, block) {
            if (test->op != OP_IS_INSTANCE && test->op != OP_CHECK_CAST && test->op != OP_CHECK_STORE) continue;
            load_with_parts(test->type);
            for (uint32_t i = 0; i < test->source_count; i++) load_with_parts(test->sources[i]->type);
        }
    }
}

static void simplify(void *context, uint32_t index, Arena *scratch) {
    const Wave *wave = context;
    Method *method = wave->methods[index];
    Function *function = method_source(method)->unsimplified;
    if (!function) return;
    method_source(method)->unsimplified = NULL;
    has_needed_loader = false;
    wave->options->simplify(wave->options->context, function, scratch);
    if (!has_needed_loader) method->body = function_clone(function);
    function_free(function);
}

uint32_t import_wave(Frontend *frontend, uint32_t first) {
    Program *program = frontend->program;
    uint32_t count = program->reached.count - first;
    if (count < SMALLEST_WAVE) return first + 1;
    if (count > LARGEST_WAVE) count = LARGEST_WAVE;
    Wave wave = {&frontend->options, program->reached.items + first};
    for (uint32_t i = 0; i < count && !has_failed(frontend); i++) {
        const Function *function = load_unsimplified_body(frontend, wave.methods[i]);
        if (function) load_tested_types(function);
        if (has_failed(frontend) && method_chain(wave.methods[i])->is_speculative) recover(frontend);
    }
    Loader loader = program->loader;
    program->loader.load_hierarchy = program->loader.lay_out = note_need;
    uint32_t thread_count = frontend->options.thread_count;
    parallel_for(thread_count < MOST_THREADS ? thread_count : MOST_THREADS, count, simplify, &wave);
    program->loader = loader;
    return first + count;
}
