#include "driver/reports/text-check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ir/text/parse.h"
#include "ir/text/print.h"

static const char *excerpt_of(const Function *function, Arena *arena) {
    Buffer text = {.arena = arena};
    Labels labels = {.arena = arena};
    print_function_in_module(&text, function, &labels, true);
    print_excerpt_declarations(&text, function->program, &labels);
    return buffer_text(&text);
}

static void compare_lines(const char *first, const char *second, Diagnostics *diagnostics) {
    while ((*first || *second) && !diagnostics->error) {
        int lengths[] = {(int)strcspn(first, "\n"), (int)strcspn(second, "\n")};
        if (strncmp(first, second, (size_t)lengths[0] + 1) != 0)
            report_error(diagnostics, "`%.*s` became `%.*s`", lengths[0], first, lengths[1], second);
        first += lengths[0] + 1;
        second += lengths[1] + 1;
    }
}

static void check_round_trip(const Function *function, const char *pass) {
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    Program copy = {0};
    const char *text = excerpt_of(function, &arena);
    if (parse_and_verify(&copy, "its text", text, &diagnostics))
        compare_lines(text, excerpt_of(copy.methods.items[0]->body, &arena), &diagnostics);
    if (diagnostics.error) {
        fprintf(stderr, "%spencil: internal error: %s, after %s: %s\n", text, method_name(&arena, function->method),
                pass, diagnostics.error);
        abort();
    }
    program_free(&copy);
    arena_free(&arena);
}

void check_text(void *context, const Function *function, const char *pass) {
    TextCheck *check = context;
    Arena scratch = {0};
    Buffer text = {.arena = &scratch};
    print_function_in_module(&text, function, &(Labels){.arena = &scratch}, true);
    uint64_t hash = hash_combine(hash_bytes(text.bytes, text.size), function->method->id);
    arena_free(&scratch);
    pthread_mutex_lock(&check->lock);
    bool is_new = !map_get(&check->seen, hash);
    map_put(&check->arena, &check->seen, hash, check);
    pthread_mutex_unlock(&check->lock);
    if (is_new) check_round_trip(function, pass);
}
