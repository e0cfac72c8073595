// pencil why: of the methods and of the types that match, the one nearest to a root, with the calls that lead there.
// With --late, the calls that open the program.
#include <stdio.h>
#include <string.h>

#include "driver/commands/commands.h"
#include "driver/compilation.h"
#include "driver/support/nearest.h"
#include "driver/support/pattern.h"
#include "ir/display-name.h"

typedef struct Nearest {
    const char *name;
    const Method *end; // The method itself, or the one that makes the type. Null if the image has the object.
    uint32_t distance;
    uint32_t match_count;
    Match match;
} Nearest;

static void consider(Nearest *nearest, Match match, const char *name, const Method *end) {
    if (!match || match < nearest->match) return;
    if (match > nearest->match) nearest->match_count = 0;
    uint32_t distance = 0;
    for (const Method *method = end; method; method = method_reached_from(method)) distance++;
    if (nearest->match_count++ && distance >= nearest->distance) return;
    *nearest = (Nearest){name, end, distance, nearest->match_count, match};
}

static void print_chain(const Nearest *nearest, const char *noun, const char *verb, Arena *arena) {
    if (!nearest->match_count) return;
    printf("The %s %s is %s%s\n", noun, nearest->name, verb, nearest->end ? " through:" : " from the start.");
    MethodList chain = {0};
    for (const Method *method = nearest->end; method; method = method_reached_from(method))
        PUSH(arena, &chain, (Method *)method);
    while (chain.count) printf("    %s\n", method_display_name(arena, POP(&chain)));
    if (nearest->match_count > 1) printf("It is the nearest of %u %ss that match.\n", nearest->match_count, noun);
}

static void explain(Compilation *compilation) {
    const char *pattern = compilation->options->pattern;
    Arena *arena = &compilation->arena;
    Nearest nearest_method = {0};
    Nearest nearest_type = {0};
    StringList names = {0};
    FOR_EACH (method, &compilation->program.reached) {
        PUSH(arena, &names, method_display_name(arena, method));
        consider(&nearest_method, match_method(pattern, method, arena), LAST(&names), method);
    }
    FOR_EACH (type, &compilation->program.constructed) {
        PUSH(arena, &names, type_name(arena, type));
        consider(&nearest_type, match_pattern(pattern, LAST(&names), arena), LAST(&names), type_constructed_by(type));
    }
    print_chain(&nearest_type, "type", "constructed", arena);
    if (nearest_type.match_count && nearest_method.match_count) putchar('\n');
    print_chain(&nearest_method, "method", "reached", arena);
    if (!nearest_type.match_count && !nearest_method.match_count)
        report_error(compilation->diagnostics, "%s: the program keeps no method or type whose name contains '%s'%s",
                     compilation->options->input, pattern, suggest_names(arena, pattern, &names, 0));
}

// The answer is about the program itself, whatever --open or --closed would make of it.
static void explain_opening(Options options, Diagnostics *diagnostics) {
    options.is_open = options.is_closed = false;
    Compilation compilation = {.options = &options, .diagnostics = diagnostics};
    if (compile_through(&compilation, PHASE_REACH)) {
        const char *opening = compilation.frontend_options.findings.opening;
        if (opening)
            printf("The program is open, as %s\n", opening);
        else
            puts("The program is closed: nothing in it needs the late compiler.");
    }
    compilation_finish(&compilation);
}

void run_why_command(const Options *options, Diagnostics *diagnostics) {
    if (options->explains_opening) {
        explain_opening(*options, diagnostics);
        return;
    }
    Compilation compilation = {.options = options, .diagnostics = diagnostics};
    if (compile_through(&compilation, PHASE_REACH)) explain(&compilation);
    compilation_finish(&compilation);
}
