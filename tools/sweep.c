// Usage: build/tools/sweep [--list] PROGRAM.dll [ASSEMBLY...]
// Compiles to machine code, with --verify, every non-generic method that has CIL in the framework's assemblies, as if
// the program reached it. It prints a table of how many are unsupported, and fails after a crash or an error.
// --list also prints each unsupported method with its reason.
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/compilation.h"
#include "frontend/debug/inspect.h"
#include "frontend/import/importer.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/read/assembly.h"
#include "frontend/read/cil.h"
#include "frontend/read/framework.h"

// docs/compatibility.md lists these as refused.
static const char *const refused_prefixes[] = {
    "System.Reflection.Emit.",
    "System.Runtime.Loader.",
    "System.Diagnostics.Tracing.",
    "System.Runtime.Intrinsics.Arm.",
    "System.Runtime.Intrinsics.Wasm.",
    "System.Runtime.Intrinsics.X86.Avx512",
    "System.Runtime.Intrinsics.X86.Avx10",
    "System.Runtime.Intrinsics.X86.AvxVnni",
    "System.Runtime.Intrinsics.X86.Gfni",
};

typedef struct Counts {
    uint32_t methods, unsupported;
    uint32_t refused, refused_unsupported; // Those of the above that are in a refused area.
} Counts;

static bool is_generic(const Assembly *assembly, Token owner) {
    return metadata_find_one(&assembly->metadata, TABLE_GENERIC_PARAM, GENERIC_PARAM_OWNER, owner);
}

static MethodList plain_methods(Assembly *assembly) {
    Frontend *frontend = assembly->frontend;
    MethodList methods = {0};
    for (uint32_t row = 1; row <= metadata_row_count(&assembly->metadata, TABLE_TYPE_DEF); row++) {
        Definition *definition = load_definition(assembly, token_new(TABLE_TYPE_DEF, row));
        if (is_generic(assembly, definition->token)) continue;
        for (Token token = definition->methods.first; token < definition->methods.end; token++) {
            MethodDefinition *code = load_method_definition(definition, token);
            if (!has_cil(code) || is_generic(assembly, token)) continue;
            Method *method = instantiate_method(frontend, code, definition->type, NULL);
            PUSH(frontend->arena, &methods, method);
        }
    }
    return methods;
}

// A callee without CIL has no row of its own in the count, so its throw counts as its caller's.
static const Problem *first_problem(Frontend *frontend, const Method *method, bool follows_calls) {
    for (uint32_t i = 0; method->body && i < method->body->blocks.count; i++) {
        FOR_EACH_INSTRUCTION (instruction, method->body->blocks.items[i]) {
            const Problem *problem = NULL;
            if (instruction->op == OP_UNSUPPORTED)
                problem = map_get(&frontend->importer->problems, instruction->sources[0]->data->id);
            else if (follows_calls && instruction->op == OP_CALL && !method_has_cil(instruction->method))
                problem = first_problem(frontend, instruction->method, false);
            if (problem) return problem;
        }
    }
    return NULL;
}

static void count_method(Frontend *frontend, const Method *method, bool lists, Counts *counts) {
    const char *name = method_name(frontend->arena, method);
    const Problem *problem = first_problem(frontend, method, true);
    bool is_refused = false;
    for (size_t i = 0; i < COUNT_OF(refused_prefixes); i++)
        is_refused |= !strncmp(name, refused_prefixes[i], strlen(refused_prefixes[i]));
    counts->methods++;
    counts->unsupported += problem != NULL;
    counts->refused += is_refused;
    counts->refused_unsupported += is_refused && problem;
    if (lists && problem) printf("    %s: %s\n", name, problem->message);
}

static bool sweep_assembly(char *program, const char *name, bool lists, Counts *counts) {
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    Options options;
    parse_options(6, (char *[]){"pencil", "build", "--open", "--verify", "--cpu=x86-64-v3", program, NULL}, &options,
                  &diagnostics);
    options.assembly = program;
    Compilation compilation = {.options = &options, .diagnostics = &diagnostics};
    Assembly *assembly = compile_through(&compilation, PHASE_OPEN) ? assembly_find(compilation.frontend, name) : NULL;
    if (!assembly) report_error(&diagnostics, "there is no such assembly");
    MethodList methods = assembly ? plain_methods(assembly) : (MethodList){0};
    if (methods.count) {
        frontend_add_roots(compilation.frontend, &methods);
        compile_through(&compilation, PHASE_REACH);
        FOR_EACH (method, &methods) {
            count_method(compilation.frontend, method, lists, counts);
            PUSH(&compilation.program.arena, &compilation.program.kept, method);
        }
        compile_through(&compilation, PHASE_GENERATE);
    }
    if (diagnostics.error) fprintf(stderr, "%s: %s\n", name, diagnostics.error);
    return !diagnostics.error;
}

// Each assembly gets a process, so that a crash ends only its own row. `counts` is shared with it.
static bool sweep_in_child(char *program, const char *name, bool lists, Counts *counts) {
    *counts = (Counts){0};
    (void)fflush(stdout);
    pid_t child = fork();
    if (!child) exit(!sweep_assembly(program, name, lists, counts));
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void print_row(const char *name, Counts counts, bool is_sound) {
    uint32_t others = counts.methods - counts.refused, missing = counts.unsupported - counts.refused_unsupported;
    printf("| %s | %u | %u | %u | %.2f%% |%s\n", name, counts.methods, counts.unsupported, missing,
           others ? 100.0 * missing / others : 0, is_sound ? "" : " FAILED");
}

static StringList framework_assemblies(Arena *arena) {
    StringList names = {0};
    const char *folder = find_framework(arena);
    glob_t files;
    if (!folder || glob(arena_format(arena, "%s/*.dll", folder), 0, NULL, &files)) return names;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *file = strrchr(files.gl_pathv[i], '/') + 1;
        PUSH(arena, &names, arena_format(arena, "%.*s", (int)(strlen(file) - strlen(".dll")), file));
    }
    globfree(&files);
    return names;
}

int main(int count, char **arguments) {
    bool lists = count > 1 && !strcmp(arguments[1], "--list");
    Arena arena = {0};
    StringList names = {0};
    for (int i = 2 + lists; i < count; i++) PUSH(&arena, &names, arguments[i]);
    if (!names.count) names = framework_assemblies(&arena);
    Counts *counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (count < 2 + lists || !names.count || counts == MAP_FAILED) {
        (void)fputs("Usage: build/tools/sweep [--list] PROGRAM.dll [ASSEMBLY...]\nIt needs .NET 10.\n", stderr);
        return 2;
    }
    puts("| Assembly | Methods | Unsupported | Outside refused areas | Share |\n|---|--:|--:|--:|--:|");
    Counts total = {0};
    bool are_all_sound = true;
    FOR_EACH (name, &names) {
        bool is_sound = sweep_in_child(arguments[1 + lists], name, lists, counts);
        if (counts->methods || !is_sound) print_row(name, *counts, is_sound);
        are_all_sound &= is_sound;
        total = (Counts){total.methods + counts->methods, total.unsupported + counts->unsupported,
                         total.refused + counts->refused, total.refused_unsupported + counts->refused_unsupported};
    }
    print_row("All", total, are_all_sound);
    return !are_all_sound;
}
