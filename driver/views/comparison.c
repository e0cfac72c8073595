#include "driver/views/comparison.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "ir/text/syntax.h"

enum { SAME_NAME_WEIGHT = 3 };

// A name with a number that the compiler has chosen, such as t12, b3 or sum.2.
typedef struct NumberedName {
    const char *text;
    uint32_t start, stem_length; // In its line, and without the number.
} NumberedName;

typedef VECTOR(NumberedName) NumberedNameList;

// How often two names stand in the same place of two lines that are alike.
typedef struct Pairing {
    const char *own, *other;
    uint32_t count, order;
} Pairing;

typedef VECTOR(Pairing *) PairingList;

// Which name of one build stands for which of the other.
typedef struct Renumbering {
    BytesMap to_other, to_own;
} Renumbering;

static size_t quoted_length(const char *text) {
    size_t length = 1;
    while (text[length] && text[length] != *text) length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] != 0);
}

static bool has_serial_number(const char *word, size_t length) {
    static const char *const prefixes[] = {"t", "b", "h", "s", "L", "edge", "slow", "table"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        size_t start = strlen(prefixes[i]);
        if (strncmp(word, prefixes[i], start) == 0 && isdigit((uint8_t)word[start]))
            return start + strspn(word + start, "0123456789.") >= length;
    }
    return false;
}

// A named variable may have a number too, as in `sum.2`.
static bool is_variable_at(const Line *line, size_t start) {
    FOR_EACH (mention, &line->mentions)
        if (mention.start == start && !mention.method) return true;
    return false;
}

// Of the string, number, name or other character that the text starts with.
static size_t token_length(const char *text) {
    if (*text == '"' || *text == '\'') return quoted_length(text);
    size_t length = 0;
    while (isdigit((uint8_t)*text) && isalnum((uint8_t)text[length])) length++;
    return length ? length : word_length(text) ? local_name_length(text) : 1;
}

static NumberedNameList numbered_names(const Line *line, Arena *arena) {
    NumberedNameList names = {0};
    for (uint32_t start = 0, length; line->text[start]; start += length) {
        const char *token = line->text + start;
        length = (uint32_t)token_length(token);
        bool is_member = start > 1 && token[-1] == '.' && token[-2] != ' ';
        bool is_serial = !is_member && has_serial_number(token, length);
        size_t stem_length = is_serial ? strcspn(token, "0123456789") : word_length(token);
        if (is_serial || (stem_length && is_variable_at(line, start)))
            PUSH(arena, &names,
                 (NumberedName){arena_format(arena, "%.*s", (int)length, token), start, (uint32_t)stem_length});
    }
    return names;
}

// The line with the own build's names or, without a renumbering, with no numbers in its names.
static const char *renamed_text(const Line *line, const Renumbering *renumbering, Arena *arena) {
    Buffer text = {.arena = arena};
    NumberedNameList names = numbered_names(line, arena);
    size_t done = 0;
    FOR_EACH (name, &names) {
        buffer_append(&text, line->text + done, name.start - done);
        done = name.start + strlen(name.text);
        const char *own = renumbering ? string_map_get(&renumbering->to_own, name.text) : NULL;
        if (!renumbering)
            buffer_append(&text, name.text, name.stem_length);
        else if (own)
            buffer_print(&text, own);
        else // It keeps its name, but must not pass for one that is taken.
            buffer_format(&text, string_map_get(&renumbering->to_other, name.text) ? "%s\n" : "%s", name.text);
    }
    buffer_print(&text, line->text + done);
    return buffer_text(&text);
}

static const char *text_without_numbers(const Line *line, Arena *arena) { return renamed_text(line, NULL, arena); }

static PairingList count_pairings(const Diff *aligned, Arena *arena) {
    PairingList pairings = {0};
    BytesMap by_names = {0};
    FOR_EACH (entry, aligned) {
        if (entry.change != LINE_KEPT) continue;
        NumberedNameList own = numbered_names(entry.earlier, arena);
        NumberedNameList other = numbered_names(entry.line, arena);
        for (uint32_t i = 0; own.count == other.count && i < own.count; i++) {
            const char *key = arena_format(arena, "%s %s", own.items[i].text, other.items[i].text);
            Pairing *pairing = string_map_get(&by_names, key);
            if (!pairing) {
                pairing = NEW(arena, Pairing);
                *pairing = (Pairing){own.items[i].text, other.items[i].text, 0, pairings.count};
                string_map_put(arena, &by_names, key, pairing);
                PUSH(arena, &pairings, pairing);
            }
            // What the importer numbered has the same name in both builds, so that is the likelier pairing.
            pairing->count += strcmp(pairing->own, pairing->other) == 0 ? SAME_NAME_WEIGHT : 1;
        }
    }
    return pairings;
}

static int compare_pairings(const void *left, const void *right) {
    const Pairing *a = *(Pairing *const *)left;
    const Pairing *b = *(Pairing *const *)right;
    return a->count != b->count ? (a->count > b->count ? -1 : 1) : (a->order > b->order) - (a->order < b->order);
}

// Lines are first lined up without their numbers. Some are lined up wrongly, so the commonest pairings win.
static Renumbering find_renumbering(const Listing *own, const Listing *other, Arena *arena) {
    Diff aligned = diff_listings(own, other, text_without_numbers, arena);
    PairingList pairings = count_pairings(&aligned, arena);
    if (pairings.count) qsort(pairings.items, pairings.count, sizeof *pairings.items, compare_pairings);
    Renumbering renumbering = {0};
    FOR_EACH (pairing, &pairings) {
        if (string_map_get(&renumbering.to_other, pairing->own) || string_map_get(&renumbering.to_own, pairing->other))
            continue;
        string_map_put(arena, &renumbering.to_other, pairing->own, (void *)pairing->other);
        string_map_put(arena, &renumbering.to_own, pairing->other, (void *)pairing->own);
    }
    return renumbering;
}

static Diff diff_builds(const Listing *own, const Listing *other, Arena *arena) {
    Renumbering renumbering = find_renumbering(own, other, arena);
    Listing renamed = {0};
    FOR_EACH (line, &other->lines)
        PUSH(arena, &renamed.lines, (Line){.text = renamed_text(&line, &renumbering, arena)});
    Diff diff = diff_listings(own, &renamed, line_text, arena);
    FOR_EACH (entry, &diff)
        if (entry.change != LINE_REMOVED)
            diff.items[entry_index].line = &other->lines.items[entry.line - renamed.lines.items];
    return diff;
}

static void add_comparison(ComparisonList *list, const History *history, const char *name, Arena *arena) {
    Comparison comparison = {name, last_stage(history, name), last_stage(history->counterpart, name), {0}, false};
    if (comparison.own && comparison.other)
        comparison.diff = diff_builds(comparison.own->listing, comparison.other->listing, arena);
    comparison.differs = !comparison.own != !comparison.other;
    FOR_EACH (entry, &comparison.diff) comparison.differs |= entry.change != LINE_KEPT;
    if (comparison.own || comparison.other) PUSH(arena, list, comparison);
}

ComparisonList compare_builds(const History *history, const Options *options, Arena *arena) {
    ComparisonList list = {0};
    if (!history->counterpart) return list;
    const char *named = options->after && strcmp(options->after, AFTER_ALL) != 0 ? options->after : NULL;
    bool is_page = options->format == VIEW_HTML;
    if (named && !(is_page && is_machine_stage(named))) add_comparison(&list, history, named, arena);
    if (named && !is_page) return list;
    add_comparison(&list, history, NULL, arena);
    if (shows_stage(options, AFTER_REGALLOC)) add_comparison(&list, history, AFTER_REGALLOC, arena);
    add_comparison(&list, history, AFTER_ASM, arena);
    return list;
}

// Conversion operators differ only in their results.
static const char *identity_of(const History *history, Arena *arena) {
    const Method *method = history->method;
    return arena_format(arena, "%s %s", method_name(arena, method),
                        method->result ? type_name(arena, method->result) : "");
}

void pair_histories(HistoryList *own, const HistoryList *other, const Options *options, Arena *arena) {
    uint32_t own_count = own->count;
    BytesMap by_identity = {0};
    FOR_EACH (history, own) string_map_put(arena, &by_identity, identity_of(history, arena), history);
    FOR_EACH (history, other) {
        History *partner = string_map_get(&by_identity, identity_of(history, arena));
        if (partner)
            partner->counterpart = history;
        else
            PUSH(arena, own, history);
    }
    const char *flags = printable(arena, options->against);
    FOR_EACH (history, own)
        if (!history->counterpart)
            history->note = arena_format(arena,
                                         history_index >= own_count ? "Only the build with %s has this method."
                                                                    : "The build with %s does not have this method.",
                                         flags);
}
