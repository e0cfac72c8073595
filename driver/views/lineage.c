#include "driver/views/lineage.h"

#include "driver/views/diff.h"

typedef struct Succession {
    Arena *arena;
    Map heirs; // By serial: the line of the new listing that has taken it over.
} Succession;

static void inherit(Succession *succession, Line *line, const Line *earlier) {
    if (!earlier || !earlier->serial || line->serial || map_get(&succession->heirs, earlier->serial)) return;
    line->serial = earlier->serial;
    map_put(succession->arena, &succession->heirs, line->serial, line);
}

static Map lines_by_address(const Lineage *lineage, const Function *function, Arena *arena) {
    Map lines = {0};
    for (uint32_t i = 0; lineage->function == (uintptr_t)function && i < lineage->latest->lines.count; i++) {
        Line *line = &lineage->latest->lines.items[i];
        if (line->address) map_put(arena, &lines, line->address, line);
    }
    return lines;
}

// A pass may put an equal instruction in the place of another, and nops have no address.
static const char *placed_text(const Line *line, Arena *arena) { return numbered_text(line, line->cil_offset, arena); }

static void inherit_by_text(Succession *succession, const Listing *before, Listing *listing, bool is_copy) {
    Diff diff = diff_listings(before, listing, placed_text, succession->arena);
    Map rewritten = {0}; // By CIL offset.
    FOR_EACH (entry, &diff) {
        Line *line = entry.change == LINE_REMOVED ? NULL : (Line *)entry.line;
        if (line && entry.change == LINE_KEPT) inherit(succession, line, entry.earlier);
        if (!is_copy || !entry.line->address) continue;
        if (!line) map_put(succession->arena, &rewritten, entry.line->cil_offset, (void *)entry.line);
        if (line && entry.change == LINE_ADDED) inherit(succession, line, map_get(&rewritten, line->cil_offset));
    }
}

void trace_pass(Lineage *lineage, Listing *listing, const Function *function, Arena *scratch) {
    Line *lines = listing->lines.items;
    if (lineage->latest) {
        Succession succession = {.arena = scratch};
        Map by_address = lines_by_address(lineage, function, scratch);
        for (uint32_t i = 0; i < listing->lines.count; i++)
            if (lines[i].address) inherit(&succession, &lines[i], map_get(&by_address, lines[i].address));
        inherit_by_text(&succession, lineage->latest, listing, lineage->function != (uintptr_t)function);
    }
    for (uint32_t i = 0; i < listing->lines.count; i++)
        if (lines[i].kind == LINE_INSTRUCTION && !lines[i].serial) lines[i].serial = ++lineage->serial_count;
    lineage->latest = listing;
    lineage->function = (uintptr_t)function;
}

void trace_idle_pass(Lineage *lineage, const Listing *listing, const Function *function) {
    FOR_EACH (line, &listing->lines) lineage->latest->lines.items[line_index].address = line.address;
    lineage->function = (uintptr_t)function;
}

void trace_selection(const Lineage *lineage, Listing *listing, const Function *function) {
    Arena scratch = {0};
    Map by_address = lines_by_address(lineage, function, &scratch);
    FOR_EACH (line, &listing->lines) {
        const Line *origin = line.address ? map_get(&by_address, line.address) : NULL;
        if (origin) listing->lines.items[line_index].serial = origin->serial;
    }
    arena_free(&scratch);
}
