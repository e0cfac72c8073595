// PE, metadata and CIL: imports each method of an assembly. What the importer accepts must be valid IR.
// Opening the framework takes far longer than that. So it is opened once, and each input gets a child process, which
// hands back its coverage.
#include <errno.h>
#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "frontend/bodies.h"
#include "frontend/debug/inspect.h"
#include "frontend/frontend.h"
#include "frontend/read/assembly-files.h"
#include "frontend/read/framework.h"
#include "frontend/read/type-index.h"
#include "ir/verify.h"
#include "opt/pipeline.h"
#include "tests/readers/targets/common.h"

enum { PAGE_BYTES = 4096, MOST_ALLOCATED_BYTES = 1 << 30 };

// The linker defines these around libFuzzer's counters.
extern uint8_t counters[] __asm__("__start___sancov_cntrs"), counters_end[] __asm__("__stop___sancov_cntrs");

static bool defines_everything(void *context, const char *symbol) {
    (void)context, (void)symbol;
    return true;
}

static void simplify(void *context, Function *function, Arena *scratch) {
    (void)context;
    bool is_input = method_input_row(function->method);
    if (is_input) require_no_fault(method_name(scratch, function->method), verify_function(function, scratch));
    optimize_early(&(PipelineOptions){.thread_count = 1, .verify = is_input ? verify_or_abort : NULL}, function,
                   scratch);
}

static Frontend *open_framework(void) {
    static const char *const usual_names[] = {"System.Runtime", "System.Collections", "System.Linq", "mscorlib"};
    static Arena arena;
    static Diagnostics diagnostics = {.arena = &arena};
    static Program program = {.cpu_level = CPU_X86_64_V3};
    const char *folder = find_framework(&arena);
    require_no_fault("the framework", folder ? NULL : "it was not found");
    FrontendOptions options = {.input = arena_format(&arena, "%s/System.dll", folder),
                               .framework = folder,
                               .runtime_defines = defines_everything,
                               .simplify = simplify};
    Frontend *frontend = frontend_open(&program, &options, &diagnostics);
    require_no_fault("the framework", diagnostics.error);
    for (size_t i = 0; i < COUNT_OF(usual_names); i++)
        assembly_type_token(assembly_find(frontend, usual_names[i]), 0, "", ""); // It builds the index.
    frontend->options.input = "input.dll";
    return frontend;
}

static void count_allocation(const volatile void *block, size_t size) {
    (void)block;
    static size_t total;
    total += size;
    require_no_fault("memory", total > MOST_ALLOCATED_BYTES ? "over 1 GB has been allocated" : NULL);
}

static void ignore_release(const volatile void *block) { (void)block; }

static void import_methods(Frontend *frontend) {
    frontend->input = assembly_open(frontend, frontend->options.input, false);
    if (!frontend->input) return;
    Cursor file = frontend->input->pe.file;
    // The rest of the mapping's last page could be read without a fault.
    ASAN_POISON_MEMORY_REGION(file.bytes + file.size, align_up(file.size, PAGE_BYTES) - file.size);
    frontend->program->debug_level = file.bytes[file.size - 1] % 2 ? DEBUG_VARIABLES : DEBUG_NONE;
    frontend_name_variables(frontend);
    MethodList methods = frontend_input_methods(frontend, NULL);
    FOR_EACH (method, &methods)
        if (!has_failed(frontend)) load_body(frontend, method);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static Frontend *frontend;
    static uint8_t *coverage;
    size_t counter_count = (uintptr_t)counters_end - (uintptr_t)counters;
    if (!frontend) {
        frontend = open_framework();
        coverage = mmap(NULL, counter_count, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    }
    write_input(frontend->options.input, bytes, size);
    pid_t child = fork();
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        __sanitizer_install_malloc_and_free_hooks(count_allocation, ignore_release);
        import_methods(frontend);
        memcpy(coverage, counters, counter_count);
        _exit(0);
    }
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    require_no_fault("the child process", status ? "it has failed" : NULL);
    memcpy(counters, coverage, counter_count);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t largest_size, unsigned seed) {
    return mutate_in_place(bytes, size, largest_size, seed);
}
