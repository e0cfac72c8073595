// Patience diff: lines that occur once on each side are anchors, and the gaps between anchors are compared in turn.
// Most lines of IR are unique, so it takes O(n log n) even when a pass rewrites everything. A small gap without anchors
// gets its longest common subsequence.
#include "driver/views/diff.h"

#include <string.h>

enum { DEEPEST_GAP = 32, MOST_CELLS = 1 << 18 };

// Equal keys have the same address.
typedef struct Item {
    const char *key;
    const Line *line;
} Item;

typedef struct Span {
    const Item *start, *end;
} Span;

typedef struct Occurrences {
    uint32_t before_count, after_count;
    const Item *before;
} Occurrences;

typedef struct Anchor {
    const Item *before, *after;
    struct Anchor *link;
} Anchor;

const char *line_text(const Line *line, Arena *arena) {
    (void)arena;
    return line->text;
}

// Six bits go in each letter. A large page makes millions of keys, and printf would take a sixth of its time.
const char *numbered_text(const Line *line, uint32_t number, Arena *arena) {
    enum { LETTER_COUNT = 6 };
    size_t size = strlen(line->text) + 1;
    char *key = arena_allocate(arena, LETTER_COUNT + size);
    for (uint32_t i = 0; i < LETTER_COUNT; i++) key[i] = (char)('0' + (number >> 6 * i & 63));
    memcpy(key + LETTER_COUNT, line->text, size);
    return key;
}

static void replace(Diff *diff, Span before, Span after, Arena *arena) {
    for (; before.start < before.end; before.start++)
        PUSH(arena, diff, (DiffLine){LINE_REMOVED, before.start->line, NULL});
    for (; after.start < after.end; after.start++) PUSH(arena, diff, (DiffLine){LINE_ADDED, after.start->line, NULL});
}

static void keep(Diff *diff, const Item *before, const Item *after, Arena *arena) {
    PUSH(arena, diff, (DiffLine){LINE_KEPT, after->line, before->line});
}

static Occurrences *occurrences_of(Map *by_key, const Item *item, Arena *arena) {
    Occurrences *found = map_get(by_key, (uintptr_t)item->key);
    if (!found) map_put(arena, by_key, (uintptr_t)item->key, found = NEW(arena, Occurrences));
    return found;
}

// The longest run of unique lines that are in the same order on both sides, as a list from the first.
static const Anchor *find_anchors(Span before, Span after, Arena *arena) {
    Map by_key = {0};
    for (const Item *item = before.start; item < before.end; item++) {
        Occurrences *found = occurrences_of(&by_key, item, arena);
        found->before_count++;
        found->before = item;
    }
    for (const Item *item = after.start; item < after.end; item++) occurrences_of(&by_key, item, arena)->after_count++;
    VECTOR(Anchor *) runs = {0}; // By length: the run whose first line is the latest.
    for (const Item *item = after.end; item-- > after.start;) {
        const Occurrences *found = occurrences_of(&by_key, item, arena);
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
        *runs.items[low] = (Anchor){found->before, item, low ? runs.items[low - 1] : NULL};
    }
    return runs.count ? LAST(&runs) : NULL;
}

static void compare_gap(Diff *diff, Span before, Span after, Arena *arena) {
    size_t height = (size_t)(before.end - before.start);
    size_t width = (size_t)(after.end - after.start);
    if (!height || !width || height * width > MOST_CELLS) {
        replace(diff, before, after, arena);
        return;
    }
    // Each cell has the length of the longest subsequence that is common to what follows it on both sides.
    Arena scratch = {0};
    size_t stride = width + 1;
    uint16_t *lengths = NEW_ARRAY(&scratch, uint16_t, (height + 1) * stride);
    for (size_t i = height; i--;) {
        for (size_t j = width; j--;) {
            uint16_t *cell = &lengths[i * stride + j];
            uint16_t longer = cell[stride] > cell[1] ? cell[stride] : cell[1];
            *cell = before.start[i].key == after.start[j].key ? (uint16_t)(cell[stride + 1] + 1) : longer;
        }
    }
    const uint16_t *cell = lengths;
    for (const Item *old = before.start, *new = after.start; *cell;) {
        bool is_kept = old->key == new->key;
        bool leaves_old = is_kept || cell[stride] >= cell[1];
        bool leaves_new = is_kept || !leaves_old;
        if (is_kept) {
            replace(diff, (Span){before.start, old}, (Span){after.start, new}, arena);
            keep(diff, old, new, arena);
            before.start = old + 1;
            after.start = new + 1;
        }
        old += leaves_old;
        new += leaves_new;
        cell += leaves_old * stride + leaves_new;
    }
    replace(diff, before, after, arena);
    arena_free(&scratch);
}

static bool are_both_left(Span before, Span after) { return before.start < before.end && after.start < after.end; }

static void compare(Diff *diff, Span before, Span after, uint32_t depth, Arena *arena) {
    while (are_both_left(before, after) && before.start->key == after.start->key)
        keep(diff, before.start++, after.start++, arena);
    const Item *last = after.end;
    for (; are_both_left(before, after) && before.end[-1].key == after.end[-1].key; before.end--) after.end--;
    bool may_have_anchors = depth < DEEPEST_GAP && are_both_left(before, after);
    const Anchor *anchor = may_have_anchors ? find_anchors(before, after, arena) : NULL;
    if (anchor) {
        for (; anchor; anchor = anchor->link) {
            compare(diff, (Span){before.start, anchor->before}, (Span){after.start, anchor->after}, depth + 1, arena);
            keep(diff, anchor->before, anchor->after, arena);
            before.start = anchor->before + 1;
            after.start = anchor->after + 1;
        }
        compare(diff, before, after, depth + 1, arena);
    } else {
        compare_gap(diff, before, after, arena);
    }
    while (after.end < last) keep(diff, before.end++, after.end++, arena);
}

static Span all_items(const Listing *listing, LineKey *key_of, BytesMap *keys, Arena *arena) {
    Item *items = NEW_ARRAY(arena, Item, listing->lines.count + 1);
    for (uint32_t i = 0; i < listing->lines.count; i++) {
        const char *key = key_of(&listing->lines.items[i], arena);
        const char *known = string_map_get(keys, key);
        if (!known) string_map_put(arena, keys, key, (void *)key);
        items[i] = (Item){known ? known : key, &listing->lines.items[i]};
    }
    return (Span){items, items + listing->lines.count};
}

Diff diff_listings(const Listing *before, const Listing *after, LineKey *key_of, Arena *arena) {
    Diff diff = {0};
    BytesMap keys = {0};
    Span old_items = all_items(before, key_of, &keys, arena);
    compare(&diff, old_items, all_items(after, key_of, &keys, arena), 0, arena);
    return diff;
}
