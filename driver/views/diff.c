// Patience diff: lines that occur once on each side are anchors, and the gaps between anchors are compared in turn.
// Most lines of IR are unique, so it takes O(n log n) even when a pass rewrites everything.
#include "driver/views/diff.h"

#include <string.h>

enum { DEEPEST_GAP = 32 };

typedef struct Span {
    const Line *start, *end;
} Span;

typedef struct Occurrences {
    uint32_t before_count, after_count;
    const Line *before;
} Occurrences;

typedef struct Anchor {
    const Line *before, *after;
    struct Anchor *link;
} Anchor;

static bool read_alike(const Line *a, const Line *b) { return strcmp(a->text, b->text) == 0; }

static void add_lines(Diff *diff, Span span, Change change, Arena *arena) {
    for (const Line *line = span.start; line < span.end; line++) PUSH(arena, diff, (DiffLine){change, line});
}

static Occurrences *occurrences_of(BytesMap *by_text, const Line *line, Arena *arena) {
    Occurrences *found = string_map_get(by_text, line->text);
    if (!found) string_map_put(arena, by_text, line->text, found = NEW(arena, Occurrences));
    return found;
}

// The longest run of unique lines that are in the same order on both sides, as a list from the first.
static const Anchor *find_anchors(Span before, Span after, Arena *arena) {
    BytesMap by_text = {0};
    for (const Line *line = before.start; line < before.end; line++) {
        Occurrences *found = occurrences_of(&by_text, line, arena);
        found->before_count++;
        found->before = line;
    }
    for (const Line *line = after.start; line < after.end; line++) occurrences_of(&by_text, line, arena)->after_count++;
    VECTOR(Anchor *) runs = {0}; // By length: the run whose first line is the latest.
    for (const Line *line = after.end; line-- > after.start;) {
        const Occurrences *found = occurrences_of(&by_text, line, arena);
        if (found->before_count != 1 || found->after_count != 1) continue;
        uint32_t low = 0;
        for (uint32_t high = runs.count; low < high;) {
            uint32_t middle = (low + high) / 2;
            if (runs.items[middle]->before > found->before)
                low = middle + 1;
            else
                high = middle;
        }
        if (low == runs.count) PUSH(arena, &runs, NULL);
        runs.items[low] = NEW(arena, Anchor);
        *runs.items[low] = (Anchor){found->before, line, low ? runs.items[low - 1] : NULL};
    }
    return runs.count ? LAST(&runs) : NULL;
}

static void compare(Diff *diff, Span before, Span after, uint32_t depth, Arena *arena) {
    for (; before.start < before.end && after.start < after.end && read_alike(before.start, after.start);
         before.start++)
        PUSH(arena, diff, (DiffLine){LINE_KEPT, after.start++});
    Span tail = {after.end, after.end};
    for (; before.start < before.end && after.start < after.end && read_alike(before.end - 1, after.end - 1);
         before.end--)
        tail.start = --after.end;
    const Anchor *anchor = depth < DEEPEST_GAP ? find_anchors(before, after, arena) : NULL;
    if (anchor) {
        for (; anchor; anchor = anchor->link) {
            compare(diff, (Span){before.start, anchor->before}, (Span){after.start, anchor->after}, depth + 1, arena);
            PUSH(arena, diff, (DiffLine){LINE_KEPT, anchor->after});
            before.start = anchor->before + 1;
            after.start = anchor->after + 1;
        }
        compare(diff, before, after, depth + 1, arena);
    } else {
        add_lines(diff, before, LINE_REMOVED, arena);
        add_lines(diff, after, LINE_ADDED, arena);
    }
    add_lines(diff, tail, LINE_KEPT, arena);
}

static Span all_lines(const Listing *listing) {
    return (Span){listing->lines.items, listing->lines.items + listing->lines.count};
}

Diff diff_listings(const Listing *before, const Listing *after, Arena *arena) {
    Diff diff = {0};
    compare(&diff, all_lines(before ? before : after), all_lines(after), 0, arena);
    return diff;
}
