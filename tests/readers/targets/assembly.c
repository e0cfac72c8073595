// PE, metadata and CIL: imports each method of an assembly. What the importer accepts must be valid IR.
#include <sanitizer/asan_interface.h>

#include "frontend/bodies.h"
#include "frontend/inspect.h"
#include "ir/verify.h"
#include "opt/pipeline.h"
#include "tests/readers/targets/common.h"

enum { PAGE_BYTES = 4096 };

static bool defines_everything(void *context, const char *symbol) {
    (void)context, (void)symbol;
    return true;
}

static void simplify(void *context, Function *function, Arena *scratch) {
    (void)context;
    bool is_input = method_input_row(function->method);
    if (is_input) require_no_fault(method_name(scratch, function->method), verify_function(function, scratch));
    optimize_early(&(PipelineOptions){.thread_count = 1, .verify = is_input}, function, scratch);
}

static void import_methods(Frontend *frontend) {
    // The rest of the mapping's last page can be read without a fault.
    Cursor file = frontend->input->pe.file;
    size_t slack = align_up(file.size, PAGE_BYTES) - file.size;
    ASAN_POISON_MEMORY_REGION(file.bytes + file.size, slack);
    frontend_name_variables(frontend);
    MethodList methods = frontend_input_methods(frontend, NULL);
    FOR_EACH (method, &methods)
        if (!has_failed(frontend)) load_body(frontend, method);
    ASAN_UNPOISON_MEMORY_REGION(file.bytes + file.size, slack);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    write_input("input.dll", bytes, size);
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    Program program = {.debug_level = size && bytes[size - 1] % 2 ? DEBUG_VARIABLES : DEBUG_NONE};
    FrontendOptions options = {.input = "input.dll",
                               .framework = framework_folder(),
                               .runtime_defines = defines_everything,
                               .simplify = simplify};
    Frontend *frontend = frontend_open(&program, &options, &diagnostics);
    if (frontend) {
        import_methods(frontend);
        frontend_close(frontend);
    }
    program_free(&program);
    arena_free(&arena);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t largest_size, unsigned seed) {
    return mutate_in_place(bytes, size, largest_size, seed);
}
