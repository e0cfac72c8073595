#include "driver/support/nearest.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "ir/text/listing.h"

enum { MOST_SUGGESTIONS = 3, LONGEST_TYPED = 255 };

typedef struct Candidate {
    const char *name;
    uint32_t distance;
} Candidate;

static bool is_same_letter(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }
static uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

// Sellers's edit distance to the best part of the name. Swapping two letters is one edit.
static uint32_t distance_to_part(const char *typed, const char *name) {
    uint32_t length = (uint32_t)strnlen(typed, LONGEST_TYPED);
    uint32_t rows[3][LONGEST_TYPED + 1];
    for (uint32_t i = 0; i <= length; i++) rows[0][i] = i;
    uint32_t best = length;
    for (size_t n = 1; name[n - 1]; n++) {
        uint32_t *row = rows[n % 3];
        const uint32_t *above = rows[(n - 1) % 3];
        row[0] = 0;
        for (uint32_t i = 1; i <= length; i++) {
            row[i] = least(least(above[i], row[i - 1]) + 1, above[i - 1] + !is_same_letter(typed[i - 1], name[n - 1]));
            if (n > 1 && i > 1 && is_same_letter(typed[i - 1], name[n - 2]) &&
                is_same_letter(typed[i - 2], name[n - 1]))
                row[i] = least(row[i], rows[(n - 2) % 3][i - 2] + 1);
        }
        best = least(best, row[length]);
    }
    return best;
}

static int compare_candidates(const void *left, const void *right) {
    const Candidate *a = left;
    const Candidate *b = right;
    if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
    if (strlen(a->name) != strlen(b->name)) return strlen(a->name) < strlen(b->name) ? -1 : 1;
    return strcmp(a->name, b->name);
}

const char *suggest_names(Arena *arena, const char *typed, const StringList *names, uint32_t favoured_count) {
    Candidate *candidates = NEW_ARRAY(arena, Candidate, names->count + 1);
    FOR_EACH (name, names) {
        uint32_t distance = 2 * distance_to_part(typed, name);
        candidates[name_index] = (Candidate){name, name_index < favoured_count ? distance : distance + 3};
    }
    qsort(candidates, names->count, sizeof *candidates, compare_candidates);
    StringList nearest = {0};
    for (uint32_t i = 0; i < names->count && nearest.count < MOST_SUGGESTIONS; i++) {
        if (candidates[i].distance > candidates[0].distance) break;
        if (!i || strcmp(candidates[i].name, candidates[i - 1].name) != 0) PUSH(arena, &nearest, candidates[i].name);
    }
    Buffer text = {.arena = arena};
    FOR_EACH (name, &nearest)
        buffer_format(&text, "%s'%s'",
                      !name_index                       ? ". Did you mean "
                      : name_index + 1 == nearest.count ? " or "
                                                        : ", ",
                      name);
    if (nearest.count) buffer_print(&text, "?");
    return printable(arena, buffer_text(&text));
}

const char *suggest_near_names(Arena *arena, const char *typed, const StringList *names) {
    StringList near = {0};
    size_t letter_count = strlen(typed + strspn(typed, "-"));
    FOR_EACH (name, names)
        if (letter_count > 1 && distance_to_part(typed, name) <= letter_count / 3) PUSH(arena, &near, name);
    return suggest_names(arena, typed, &near, 0);
}
