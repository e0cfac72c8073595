// pencil why: of the methods and of the types that match, the one nearest to a root, with the calls that lead there.
#include <stdio.h>
#include <string.h>

#include "driver/commands.h"
#include "driver/compilation.h"

typedef struct Nearest {
    const char *name;
    const Method *end; // The method itself, or the one that makes the type. Null if the image has the object.
    uint32_t distance;
    uint32_t match_count;
} Nearest;

static void consider(Nearest *nearest, const char *pattern, const char *name, const Method *end, Arena *arena) {
    if (!strstr(name, pattern)) return;
    uint32_t distance = 0;
    for (const Method *method = end; method; method = method_reached_from(method)) distance++;
    if (nearest->match_count++ && distance >= nearest->distance) return;
    *nearest = (Nearest){arena_format(arena, "%s", name), end, distance, nearest->match_count};
}

static void print_chain(const Nearest *nearest, const char *noun, const char *verb, Arena *arena) {
    if (!nearest->match_count) return;
    printf("The %s %s is %s%s\n", noun, nearest->name, verb, nearest->end ? " through:" : " from the start.");
    MethodList chain = {0};
    for (const Method *method = nearest->end; method; method = method_reached_from(method))
        PUSH(arena, &chain, (Method *)method);
    while (chain.count) printf("    %s\n", method_name(arena, POP(&chain)));
    if (nearest->match_count > 1) printf("It is the nearest of %u %ss that match.\n", nearest->match_count, noun);
}

static void explain(Compilation *compilation) {
    const char *pattern = compilation->options->pattern;
    Arena *arena = &compilation->arena;
    Arena scratch = {0};
    Nearest nearest_method = {0};
    Nearest nearest_type = {0};
    FOR_EACH (method, &compilation->program.reached) {
        consider(&nearest_method, pattern, method_name(&scratch, method), method, arena);
        arena_reset(&scratch);
    }
    FOR_EACH (type, &compilation->program.constructed) {
        consider(&nearest_type, pattern, type_name(&scratch, type), type_constructed_by(type), arena);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    print_chain(&nearest_type, "type", "constructed", arena);
    if (nearest_type.match_count && nearest_method.match_count) putchar('\n');
    print_chain(&nearest_method, "method", "reached", arena);
    if (!nearest_type.match_count && !nearest_method.match_count)
        report_error(compilation->diagnostics, "%s: the program keeps no method or type whose name contains '%s'",
                     compilation->options->input, pattern);
}

void run_why_command(const Options *options, Diagnostics *diagnostics) {
    Compilation compilation = {.options = options, .diagnostics = diagnostics};
    if (compile_through(&compilation, PHASE_REACH)) explain(&compilation);
    compilation_finish(&compilation);
}
