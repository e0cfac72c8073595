#include "frontend/reach/reach.h"

#include "frontend/load/recipes.h"
#include "frontend/reach/instance-limits.h"
#include "frontend/reach/open-program.h"
#include "frontend/reach/reflected-code.h"
#include "frontend/reach/search.h"
#include "frontend/reach/waves.h"

static void expect_own_methods(Reach *reach) {
    reach->has_own_prospects = true;
    if (reach->frontend->options.late_share != NOTHING_LATE) return;
    MethodList methods = find_own_methods(reach->frontend, reach->arena);
    FOR_EACH (method, &methods) take_prospect(reach, (Prospect){.method = method});
}

// These come last and pass every limit, so they take nothing's place.
static void reach_profiled_methods(Reach *reach) {
    reach->has_profiled_methods = true;
    if (reach->frontend->options.late_share != NOTHING_LATE) return;
    FOR_EACH (recipe, &reach->frontend->options.late_recipes) {
        MethodList methods = methods_of_recipe(reach->frontend, recipe, reach->arena);
        FOR_EACH (method, &methods) reach_profiled_method(reach, method);
    }
}

// Goes on once every direct call has been followed, until there is a method to scan or nothing is left. Prospects are
// taken a few at a time, so that the limits see what each leads to.
static void widen_search(Reach *reach) {
    enum { FEW_PROSPECTS = 192 };
    const Program *program = reach->program;
    uint32_t scanned_count = program->reached.count;
    while (!must_stop(reach->frontend)) {
        ProspectQueue *queue = has_waiting(&reach->prospects) ? &reach->prospects : &reach->poor_prospects;
        bool has_prospects = has_waiting(queue);
        if (reach->promoted.count) {
            Method *method = POP(&reach->promoted);
            if (method->body) scan_body(reach, method);
            scan_data(reach);
        } else if (program->reached.count > scanned_count) {
            return;
        } else if (has_limits(program) && !reach->has_own_prospects &&
                   (!has_prospects || is_half_full(reach->frontend))) {
            expect_own_methods(reach);
        } else if (has_prospects) {
            while (has_waiting(queue) && program->reached.count < scanned_count + FEW_PROSPECTS)
                take_prospect(reach, queue->all.items[queue->next++]);
        } else if (program->is_open && !reach->has_profiled_methods) {
            reach_profiled_methods(reach);
        } else {
            settle_program(reach);
            if (!has_more_to_follow(reach, scanned_count)) return;
        }
    }
}

void reach_program(Frontend *frontend) {
    Arena arena = {0};
    Program *program = frontend->program;
    Reach reach = {.frontend = frontend, .program = program, .arena = &arena, .constructed.arena = &arena};
    if (program->is_open) add_late_exports(frontend);
    FOR_EACH (method, &program->exports) reach_method(&reach, method);
    FOR_EACH (method, &program->kept) reach_method(&reach, method);
    construct_type(&reach, program->string_type);
    construct_type(&reach, program->runtime_type);
    construct_type(&reach, program->array_class);
    FOR_EACH (method, &frontend->reach->extra_roots) reach_method(&reach, method);
    FOR_EACH (type, &frontend->reach->extra_types) construct_if_possible(&reach, type);
    for (uint32_t next = 0, wave_end = 0; next < program->reached.count && !must_stop(frontend);) {
        if (next == wave_end) wave_end = import_wave(frontend, next);
        scan_method(&reach, program->reached.items[next++]);
        scan_data(&reach);
        if (next == program->reached.count) widen_search(&reach);
        if (next < program->reached.count && next >= reach.next_proof && needs_proof(reach.markers)) {
            // The sooner that a proof fails, the less is read twice.
            try_proof(&reach);
            reach.next_proof = next + next / 2;
        }
    }
    if (!must_stop(frontend)) finish_search(&reach);
    arena_free(&reach.scratch);
    arena_free(&reach.proof_arena);
    arena_free(&arena);
}
