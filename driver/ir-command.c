// pencil ir. Functions are printed as the passes go, and shown at the end in an order that no thread affects.
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "driver/commands.h"
#include "driver/compilation.h"
#include "ir/print.h"

typedef struct Listing {
    const char *name; // Null if the method is not wanted.
    Buffer text;
    const char *last_body;
} Listing;

typedef struct Listings {
    const Options *options;
    pthread_mutex_t lock; // Guards all below.
    Arena arena, scratch;
    Map by_method;
} Listings;

static bool is_after(const Options *options, const char *pass) {
    return options->after && strcmp(options->after, pass) == 0;
}

static Listing *find_listing(Listings *listings, const Method *method) {
    Listing *listing = map_get(&listings->by_method, (uintptr_t)method);
    if (listing) return listing;
    const char *pattern = listings->options->pattern;
    const char *name = method_name(&listings->arena, method);
    bool is_wanted = pattern ? strstr(name, pattern) != NULL : !(method->flags & METHOD_IS_LIBRARY);
    listing = NEW(&listings->arena, Listing);
    *listing = (Listing){.name = is_wanted ? name : NULL, .text = {.arena = &listings->arena}, .last_body = ""};
    map_put(&listings->arena, &listings->by_method, (uintptr_t)method, listing);
    return listing;
}

// A null pass stands for the end of the pipeline.
static void record(Listings *listings, const Function *function, const char *pass) {
    Listing *listing = find_listing(listings, function->method);
    if (!listing->name) return;
    Buffer body = {.arena = &listings->scratch};
    print_function(&body, function, &listings->scratch);
    bool keeps_each = is_after(listings->options, AFTER_ALL);
    if (!keeps_each) listing->text.size = 0;
    if (!keeps_each || strcmp(listing->last_body, buffer_text(&body)) != 0) {
        buffer_format(&listing->text, "%s; %s%s%s\n%s", listing->text.size ? "\n" : "", listing->name,
                      pass ? " after " : "", pass ? pass : "", buffer_text(&body));
        listing->last_body = arena_copy(&listings->arena, body.bytes, body.size + 1);
    } else {
        buffer_format(&listing->text, "; unchanged by %s\n", pass);
    }
    arena_reset(&listings->scratch);
}

static void observe(void *context, const Function *function, const char *pass) {
    Listings *listings = context;
    if (!is_after(listings->options, pass) && !is_after(listings->options, AFTER_ALL)) return;
    pthread_mutex_lock(&listings->lock);
    record(listings, function, pass);
    pthread_mutex_unlock(&listings->lock);
}

static void show(Listings *listings, const Program *program, Diagnostics *diagnostics) {
    const Options *options = listings->options;
    bool has_match = false;
    bool has_shown = false;
    FOR_EACH (method, &program->reached) {
        const Listing *listing = find_listing(listings, method);
        if (!listing->name || method->native_symbol) continue;
        has_match = true;
        if (!options->after && method->body) record(listings, method->body, NULL);
        if (!listing->text.size) continue;
        printf("%s%s", has_shown ? "\n" : "", buffer_text(&listing->text));
        has_shown = true;
    }
    if (!has_match)
        report_error(diagnostics, "%s: the program reaches no method whose name contains '%s'", options->input,
                     options->pattern ? options->pattern : "");
    else if (!has_shown && options->after)
        report_error(diagnostics, "%s: the pass '%s' did not run on any such method", options->input, options->after);
}

void run_ir_command(const Options *options, Diagnostics *diagnostics) {
    Listings listings = {.options = options, .lock = PTHREAD_MUTEX_INITIALIZER};
    Compilation compilation = {
        .options = options,
        .diagnostics = diagnostics,
        .pipeline = {.observe = observe, .observer_context = &listings},
    };
    Phase last = is_after(options, AFTER_IMPORT) ? PHASE_REACH : PHASE_OPTIMIZE;
    if (compile_through(&compilation, last)) show(&listings, &compilation.program, diagnostics);
    compilation_finish(&compilation);
    arena_free(&listings.arena);
    arena_free(&listings.scratch);
}
