// A front end that has failed at random points, and recovered each time, must give what an undisturbed one gives.
#include "frontend/load/recovery.h"

#include "frontend/bodies.h"
#include "frontend/cargo/pack.h"
#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/methods.h"
#include "frontend/load/types.h"
#include "frontend/read/assembly-files.h"
#include "frontend/read/cargo.h"
#include "ir/text/print.h"
#include "opt/pipeline.h"
#include "tests/support/unit.h"

typedef struct Run {
    Program program;
    Diagnostics diagnostics;
    Frontend *frontend;
    Loader loader; // The program's real one.
    uint64_t seed; // Zero if it never fails.
    uint32_t failure_count;
} Run;

static Run *run_of(const Frontend *frontend) { return frontend->options.context; }

static void maybe_fail(Run *run, uint32_t rarity) {
    if (run->seed && !random_below(&run->seed, rarity)) report_error(&run->diagnostics, "on purpose");
}

static Assembly *resolve(void *context, Assembly *referrer, const char *name) {
    maybe_fail(context, 3);
    return has_failed(referrer->frontend) ? NULL : assembly_find(referrer->frontend, name);
}

static void load_hierarchy_or_fail(void *frontend, Type *type) {
    maybe_fail(run_of(frontend), 20);
    run_of(frontend)->loader.load_hierarchy(frontend, type);
}

static void lay_out_or_fail(void *frontend, Type *type) {
    maybe_fail(run_of(frontend), 10);
    run_of(frontend)->loader.lay_out(frontend, type);
}

static void simplify(void *context, Function *function, Arena *scratch) {
    optimize_early(&(PipelineOptions){.thread_count = 1}, function, scratch);
    maybe_fail(context, 20);
}

static bool defines_everything(void *context, const char *symbol) {
    (void)context, (void)symbol;
    return true;
}

static void start(Run *run, FrontendOptions options) {
    options.context = run;
    options.simplify = simplify;
    options.runtime_defines = defines_everything;
    run->diagnostics.arena = &run->program.arena;
    run->frontend = open_on_demand(&run->program, &options, &run->diagnostics);
    if (!run->frontend) fail_msg("%s", run->diagnostics.error);
}

static void finish(Run *run) {
    close_on_demand(run->frontend);
    program_free(&run->program);
}

static void describe_type(Buffer *text, Type *type) {
    type_lay_out(type);
    buffer_format(text, "%s %x %u %u %u %u %d\n", type_name(text->arena, type), type->flags, type->instance_size,
                  type->interfaces.count, type->reference_offsets.count, type->parts.count,
                  type_source(type)->problem != NULL);
    FOR_EACH (field, &type->fields) buffer_format(text, "%s %u\n", type_name(text->arena, field->type), field->offset);
}

// The method's type, slot and IR. A generic type gets `long` for each argument.
static const char *describe(Frontend *frontend, Assembly *assembly, Token token, Arena *arena) {
    Buffer text = {.arena = arena};
    Definition *owner = load_definition(assembly, metadata_owner(&assembly->metadata, token));
    if (has_failed(frontend)) return NULL;
    TypeList arguments = {0};
    while (arguments.count < owner->type->arguments.count)
        PUSH(arena, &arguments, primitive_type(frontend, ELEMENT_I8));
    Type *type = instantiate_type(frontend, owner, arguments.items);
    describe_type(&text, type);
    MethodDefinition *definition = load_method_definition(owner, token);
    buffer_format(&text, "%x\n", slot_of(frontend, definition)->token);
    if (cursor_peek(definition->signature) & SIGNATURE_GENERIC) return buffer_text(&text);
    Function *body = load_body(frontend, instantiate_method(frontend, definition, type, NULL));
    if (body && !has_failed(frontend)) print_function(&text, body, arena);
    return buffer_text(&text);
}

static const char *describe_until_done(Run *run, const char *assembly_name, uint32_t number, Arena *arena) {
    Assembly *assembly = assembly_find(run->frontend, assembly_name);
    Token token = token_new(TABLE_METHOD_DEF, 1 + number % metadata_row_count(&assembly->metadata, TABLE_METHOD_DEF));
    for (;; run->failure_count++) {
        const char *text = describe(run->frontend, assembly, token, arena);
        if (!run->diagnostics.error) return text;
        assert_string_equal(run->diagnostics.error, "on purpose");
        recover(run->frontend);
    }
}

TEST(failures_leave_no_trace) {
    static const char *names[] = {"System.Private.CoreLib", "System.Console", "System.Collections.Concurrent",
                                  "System.Linq"};
    static Run built;
    start(&built,
          (FrontendOptions){.source = &assembly_files, .input = "build/examples/primes.dll", .carried = {names, 4, 4}});
    const Data *cargo = pack_cargo(built.frontend, 2);
    for (uint64_t round = 1; round <= 4; round++) {
        Run calm = {0};
        Run troubled = {0};
        start(&calm, (FrontendOptions){.cargo = cargo->bytes});
        start(&troubled, (FrontendOptions){.cargo = cargo->bytes});
        troubled.seed = round;
        troubled.loader = troubled.program.loader;
        troubled.program.loader.load_hierarchy = load_hierarchy_or_fail;
        troubled.program.loader.lay_out = lay_out_or_fail;
        troubled.frontend->assemblies->resolve = resolve;
        troubled.frontend->assemblies->resolve_context = &troubled;
        uint64_t seed = round;
        for (int i = 0; i < 500; i++) {
            Arena arena = {0};
            const char *name = RANDOM_ITEM(&seed, names);
            uint32_t number = (uint32_t)random_bits(&seed);
            assert_string_equal(describe_until_done(&troubled, name, number, &arena),
                                describe_until_done(&calm, name, number, &arena));
            arena_free(&arena);
        }
        assert_true(troubled.failure_count > 100);
        finish(&calm);
        finish(&troubled);
    }
    finish(&built);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(failures_leave_no_trace)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
