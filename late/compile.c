// As ahead of time, callees are optimised before their callers inline them. But only those with little CIL are loaded.
#include "late/compile.h"

#include "backend/codegen/source-map.h"
#include "frontend/bodies.h"
#include "frontend/load/methods.h"
#include "frontend/load/recipes.h"
#include "frontend/load/recovery.h"
#include "frontend/load/trace-names.h"
#include "frontend/read/cil.h"
#include "late/early-names.h"
#include "late/link.h"
#include "late/platform.h"
#include "late/processor.h"
#include "late/quick-code.h"
#include "late/selectors.h"
#include "opt/pipeline.h"
#include "runtime/late-runtime.h"
#include "runtime/platform.h"

enum {
    // In instructions of CIL.
    LARGEST_LIBRARY_CALLEE = 40,
    LARGEST_USER_CALLEE = 200,
    LARGEST_AGGRESSIVE_CALLEE = 2000,
    DEEPEST_CALLEE = 16,
    MOST_NEW_CALLEES = 500, // For one method. Generic recursion can have a new callee at each call.
};

typedef struct LateCompiler {
    PipelineOptions pipeline;
    Map summaries;  // By the id of the method. One without a body is not to be inlined, or is being optimised.
    uint32_t depth; // Of callees that are being optimised.
    uint32_t new_callee_count;
    VECTOR(TypeRange) ranges; // By the id of the type.
} LateCompiler;

void open_late_compiler(Late *late) {
    late->compiler = NEW(late->arena, LateCompiler);
    late->compiler->pipeline = (PipelineOptions){.level = late_index()->optimization_level, .thread_count = 1};
}

// Does for one function what reachability does ahead of time.
static void load_mentioned_types(Late *late, const Function *function) {
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (instruction->op == OP_CHECK_INIT)
                update_initialization(late, instruction->type);
            else if (instruction->type)
                type_lay_out(instruction->type);
        }
    }
}

void simplify_late(void *context, Function *function, Arena *scratch) {
    Late *late = context;
    load_mentioned_types(late, function);
    optimize_early(&late->compiler->pipeline, function, scratch);
}

static bool is_small(Late *late, const Method *method) {
    if (method->native_symbol || (method->flags & METHOD_NO_INLINING)) return false;
    const MethodDefinition *definition = method_code(method);
    if (!definition) return method_source(method)->kind != METHOD_DEFINED;
    uint32_t most = method->flags & METHOD_AGGRESSIVE_INLINING ? LARGEST_AGGRESSIVE_CALLEE
                    : method->flags & METHOD_KEEPS_SMALL       ? LARGEST_LIBRARY_CALLEE
                                                               : LARGEST_USER_CALLEE;
    CilBody body = {0};
    const char *fault = decode_body(&body, definition->owner->assembly, definition->token, &late->scratch);
    return !fault && body.instructions.count <= most;
}

static const Summary *summarise_callee(void *context, Method *callee);

// The caller owns the result, which is null after an error.
static Function *take_body(Late *late, Method *method) {
    if (!method->trace_assembly) name_for_traces(late->frontend, method);
    Function *function = load_body(late->frontend, method);
    method->body = NULL;
    return function;
}

static void optimise(Late *late, Function *function, Arena *scratch) {
    optimize_on_demand(&late->compiler->pipeline, function, (CalleeSource){summarise_callee, late}, scratch);
}

static bool can_return(const Function *function) {
    FOR_EACH (block, &function->blocks)
        if (block->last->op == OP_RETURN) return true;
    return false;
}

static const Summary *summarise_callee(void *context, Method *callee) {
    static const Summary opaque;
    Late *late = context;
    LateCompiler *compiler = late->compiler;
    Summary *summary = map_get(&compiler->summaries, callee->id);
    if (summary) return summary;
    bool has_budget = compiler->depth < DEEPEST_CALLEE && compiler->new_callee_count < MOST_NEW_CALLEES;
    if (!has_budget || late_has_failed(late)) return &opaque;
    compiler->new_callee_count++;
    map_put(late->arena, &compiler->summaries, callee->id, (void *)&opaque);
    Arena scratch = {0};
    compiler->depth++;
    Function *function = is_small(late, callee) ? take_body(late, callee) : NULL;
    if (function) optimise(late, function, &scratch);
    compiler->depth--;
    if (function && !has_failed(late->frontend)) {
        if (!can_return(function)) callee->flags |= METHOD_NEVER_RETURNS;
        summary = NEW(late->arena, Summary);
        *summary = summarise(function_clone(function), &scratch);
        map_put(late->arena, &compiler->summaries, callee->id, summary);
    }
    // A fault in the callee is thrown when it is called, and is none of the caller's.
    recover(late->frontend);
    function_free(function);
    arena_free(&scratch);
    return summary ? summary : &opaque;
}

static void add_range(Late *late, Type *type, LinkFacts *facts) {
    LateCompiler *compiler = late->compiler;
    while (compiler->ranges.count <= type->id) PUSH(late->arena, &compiler->ranges, (TypeRange){0});
    // An empty range makes the code ask the runtime, as for a late type.
    const TypeDescriptor *early = early_descriptor(late, type);
    bool is_unlisted = early && (early->flags & TYPE_IS_UNLISTED);
    compiler->ranges.items[type->id] = is_unlisted ? (TypeRange){.number = 1} : range_of_type(late, type);
    facts->type_ranges = compiler->ranges.items;
}

static LinkFacts facts_for(Late *late, const Function *function) {
    LinkFacts facts = {.tail_call_room = late_index()->tail_call_room};
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            Opcode op = instruction->op;
            if (op == OP_CALL_VIRTUAL || op == OP_VIRTUAL_FUNCTION) add_selector(late, instruction->method, &facts);
            if (op != OP_IS_INSTANCE && op != OP_CHECK_CAST && op != OP_CHECK_UNBOX) continue;
            Type *type = instruction->type;
            add_range(late, type->flags & TYPE_IS_NULLABLE ? type->element : type, &facts);
        }
    }
    return facts;
}

static LateFunction *generate(Late *late, Function *function, bool is_quick, Arena *scratch) {
    static const PipelineOptions quick_pipeline = {.level = OPTIMIZE_NONE, .thread_count = 1};
    const PipelineOptions *pipeline = is_quick ? &quick_pipeline : &late->compiler->pipeline;
    load_mentioned_types(late, function);
    lower_on_demand(pipeline, function, scratch);
    CodeOptions options = {.processor = late_processor,
                           .link = facts_for(late, function),
                           .prefers_size = pipeline->level == OPTIMIZE_SIZE};
    if (late_has_failed(late)) return NULL;
    const SourceMap *map = NULL;
    const Code *code = generate_mapped_code(function, &options, scratch, &map);
    LateFunction *linked = link_function(late, function->method, code, map);
    // The callbacks that it names must be ready before another thread can run it.
    compile_urgent_methods(late);
    return late_has_failed(late) ? NULL : linked;
}

// With a cell, the code may be quick. The cell's `calls_left` then says whether it is.
static LateFunction *compile(Late *late, Method *method, LateCell *cell) {
    uint64_t start = late_platform_logs() ? platform_nanoseconds() : 0;
    Arena scratch = {0};
    late->compiler->new_callee_count = 0;
    const Summary *summary = map_get(&late->compiler->summaries, method->id);
    bool is_optimised = summary && summary->body;
    Function *function = is_optimised ? function_clone(summary->body) : take_body(late, method);
    bool is_quick = cell && function && !is_optimised && make_quick(late, function, cell, &scratch);
    if (cell) cell->calls_left = is_quick ? QUICK_ROUNDS : 0;
    if (function && !is_optimised && !is_quick) optimise(late, function, &scratch);
    const char *fault = late->diagnostics.error;
    if (fault) late_fail(late, FAILS_AS_INVALID_PROGRAM, NULL, fault);
    LateFunction *compiled = late_has_failed(late) ? NULL : generate(late, function, is_quick, &scratch);
    if (compiled && start)
        late_platform_log(method_name(&scratch, method), relative_target(&compiled->entry.code), compiled->code_size,
                          platform_nanoseconds() - start);
    const char *recipe = compiled && note_late_method ? recipe_of(&scratch, method) : NULL;
    if (recipe) note_late_method(recipe);
    function_free(function);
    arena_free(&scratch);
    return compiled;
}

LateFunction *compile_apart(Late *late, Method *method) { return compile(late, method, NULL); }

const void *make_callable(Late *late, Method *method) {
    if (code_of_method(late, method) || late->compiler->pipeline.level == OPTIMIZE_NONE)
        return compile_method(late, method);
    LateCell *cell = cell_of_method(late, method);
    if (cell->quick_code) return cell->calls_left > 0 ? entry_of_method(late, method) : compile_method(late, method);
    const LateFunction *function = compile(late, method, cell);
    if (!function) return NULL;
    const void *code = relative_target(&function->entry.code);
    if (!cell->calls_left) {
        publish_code(late, method, code);
        return code;
    }
    cell->quick_code = code;
    __atomic_store_n(&cell->target, late_count_call, __ATOMIC_RELEASE);
    return entry_of_method(late, method);
}

const void *compile_method(Late *late, Method *method) {
    const void *code = code_of_method(late, method);
    const LateFunction *function = code ? NULL : compile_apart(late, method);
    if (!function) return code;
    code = relative_target(&function->entry.code);
    publish_code(late, method, code);
    return code;
}

void compile_urgent_methods(Late *late) {
    for (Method *method; !late_has_failed(late) && (method = next_urgent_method(late));) compile_method(late, method);
}

static uintptr_t compile_cell(Late *late, const void *request) {
    const LateCell *cell = request;
    Method *method = cell->method % 2 ? method_of_name(late, (NameId)cell->method - 1) : (Method *)cell->method;
    return (uintptr_t)make_callable(late, method);
}

const void *late_compile_cell(LateCell *cell) { return (const void *)late_request(compile_cell, cell); }
