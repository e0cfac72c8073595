// The loader, the importer, the passes and the code generator work by themselves, one method at a time.
// rules.mk links this test with those alone, so it does not build if one of them comes to need another part.
#include <sys/mman.h>

#include "backend/codegen/code.h"
#include "backend/x86/x86.h"
#include "frontend/bodies.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/read/assembly-files.h"
#include "opt/pipeline.h"
#include "tests/support/unit.h"

enum { IMAGE_SIZE = 1 << 16 };

typedef int64_t Sample(int64_t a, int64_t b);

static const PipelineOptions pipeline = {.level = OPTIMIZE_SPEED, .thread_count = 1};

// A front end, and the memory that its methods are compiled into.
typedef struct Session {
    Arena arena;
    Diagnostics diagnostics;
    Program program;
    Frontend *frontend;
    uint8_t *image; // It starts with a trap, which stands for all that the runtime would supply.
    size_t image_size;
    Map starts; // By the id of the method.
} Session;

static bool defines_nothing(void *context, const char *symbol) {
    (void)context, (void)symbol;
    return false;
}

static void simplify(void *context, Function *function, Arena *scratch) {
    (void)context;
    optimize_early(&pipeline, function, scratch);
}

static int open_session(void **state) {
    static const uint8_t trap[] = {0x0f, 0x0b}; // ud2
    Session *session = *state = test_calloc(1, sizeof *session);
    session->diagnostics.arena = &session->arena;
    session->program = (Program){.has_threads = true, .disguises = DISGUISED_EVERYTHING};
    FrontendOptions options = {.source = &assembly_files,
                               .input = "build/tests/frontend/on-demand.dll",
                               .runtime_defines = defines_nothing,
                               .simplify = simplify};
    session->frontend = open_on_demand(&session->program, &options, &session->diagnostics);
    if (!session->frontend) fail_msg("%s", session->diagnostics.error);
    session->image = mmap(NULL, IMAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(session->image != MAP_FAILED);
    memcpy(session->image, trap, sizeof trap);
    session->image_size = sizeof trap;
    return 0;
}

static int close_session(void **state) {
    Session *session = *state;
    munmap(session->image, IMAGE_SIZE);
    close_on_demand(session->frontend);
    program_free(&session->program);
    arena_free(&session->arena);
    test_free(session);
    return 0;
}

static const Summary *look_at_no_callee(void *context, Method *callee) {
    static const Summary opaque;
    (void)context, (void)callee;
    return &opaque;
}

// Compiles the method, and then each that it calls. Gives where its code starts.
static uint8_t *compile(Session *session, Method *method) {
    uint8_t *start = map_get(&session->starts, method->id);
    if (start) return start;
    const Function *body = load_body(session->frontend, method);
    assert_non_null(body);
    Function *function = function_clone(body);
    Arena scratch = {0};
    optimize_on_demand(&pipeline, function, (CalleeSource){.summarise = look_at_no_callee}, &scratch);
    lower_on_demand(&pipeline, function, &scratch);
    const Code *code = generate_code(function, &(CodeOptions){.processor = &x86_processor}, &scratch);
    arena_free(&scratch);

    start = session->image + align_up(session->image_size, code->alignment);
    session->image_size = (size_t)(start - session->image) + code->bytes.size;
    assert_true(session->image_size <= IMAGE_SIZE);
    memcpy(start, code->bytes.bytes, code->bytes.size);
    map_put(&session->arena, &session->starts, method->id, start);
    FOR_EACH (fixup, &code->fixups) {
        const uint8_t *target = fixup.kind == FIXUP_METHOD ? compile(session, fixup.method) : session->image;
        int32_t distance = (int32_t)(target + fixup.addend - (start + fixup.offset));
        memcpy(start + fixup.offset, &distance, sizeof distance);
    }
    function_free(function);
    return start;
}

static Sample *compile_sample(Session *session, const char *name) {
    Definition *samples = find_definition(session->frontend->input, "Samples");
    MethodDefinition *definition = methods_named(samples, name);
    assert_non_null(definition);
    uint8_t *start = compile(session, instantiate_method(session->frontend, definition, samples->type, NULL));
    assert_int_equal(mprotect(session->image, IMAGE_SIZE, PROT_READ | PROT_EXEC), 0);
    return (Sample *)start;
}

TEST(a_method_becomes_bytes_that_run) {
    Sample *divisor = compile_sample(*state, "GreatestCommonDivisor");
    assert_int_equal(divisor(1071, 462), 21);
    assert_int_equal(divisor(17, 0), 17);
}

TEST(so_do_the_methods_of_the_library_that_it_calls) {
    Sample *sample = compile_sample(*state, "UseTheLibrary");
    assert_int_equal(sample(0xff, 1000), 1008);
    assert_int_equal(sample(7, -1), 10);
}

TEST(generic_instances_are_made_when_they_are_met) {
    assert_int_equal(compile_sample(*state, "UseGenerics")(3, 10), 7);
}

TEST(nothing_is_reached_or_imported_unasked) {
    Session *session = *state;
    compile_sample(session, "UseGenerics");
    assert_int_equal(session->program.reached.count, 0);
    assert_false(session->program.is_complete);
    FOR_EACH (method, &session->program.methods) assert_string_not_equal(method->name, "NeverAskedFor");
}

#define IN_SESSION(test) cmocka_unit_test_setup_teardown(test, open_session, close_session)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SESSION(a_method_becomes_bytes_that_run),
        IN_SESSION(so_do_the_methods_of_the_library_that_it_calls),
        IN_SESSION(generic_instances_are_made_when_they_are_met),
        IN_SESSION(nothing_is_reached_or_imported_unasked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
