// Reads the text of a profile. Counts that are given twice are summed, which is how profiles merge.
#include "opt/profile/profile.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "abi/profile.h"

// Only the first few of a call's targets are ever used.
enum { MOST_TARGETS = 64 };

typedef struct Reader {
    Profile *profile;
    const char *path;
    Diagnostics *diagnostics;
    uint32_t line_number;
    char *rest; // Of the line.
    bool is_in_run;
    MethodCounts *method;
    CallCounts *call;
} Reader;

static void refuse(const Reader *reader, const char *cause) {
    report_error(reader->diagnostics, "%s:%u: the profile is damaged: %s", reader->path, reader->line_number, cause);
}

static const char *take_word(Reader *reader) {
    char *word = reader->rest + strspn(reader->rest, " \t");
    char *end = word + strcspn(word, " \t");
    reader->rest = end + (*end != '\0');
    *end = '\0';
    return word;
}

static const char *take_name(Reader *reader) {
    const char *name = reader->rest + strspn(reader->rest, " \t");
    if (!*name) refuse(reader, "a name is missing");
    reader->rest += strlen(reader->rest);
    return name;
}

static uint64_t take_number(Reader *reader, uint64_t most) {
    const char *word = take_word(reader);
    char *end;
    errno = 0;
    uint64_t number = strtoull(word, &end, 10);
    if (!isdigit((unsigned char)*word) || *end) refuse(reader, "a number is missing");
    if (errno || number > most) refuse(reader, "a number is too large");
    return number;
}

static uint64_t sum_of(uint64_t a, uint64_t b) { return a + b < a ? UINT64_MAX : a + b; }

static void add_count(Reader *reader, uint64_t *total) { *total = sum_of(*total, take_number(reader, UINT64_MAX)); }

static void note_runs(MethodCounts *method, uint64_t runs) {
    if (runs > method->busiest) method->busiest = runs;
}

static void read_method(Reader *reader) {
    Profile *profile = reader->profile;
    uint64_t runs = take_number(reader, UINT64_MAX);
    const char *name = take_name(reader);
    MethodCounts *method = string_map_get(&profile->by_name, name);
    if (!method) {
        string_map_put(profile->arena, &profile->by_name, name, method = NEW(profile->arena, MethodCounts));
        PUSH(profile->arena, &profile->methods, method);
    }
    method->runs = sum_of(method->runs, runs);
    note_runs(method, method->runs);
    reader->method = method;
    reader->call = NULL;
}

static void read_branch(Reader *reader) {
    Arena *arena = reader->profile->arena;
    uint32_t offset = (uint32_t)take_number(reader, UINT32_MAX);
    const char *word = take_word(reader);
    Condition condition = 0;
    while (condition < CONDITION_COUNT && strcmp(word, condition_name(condition)) != 0) condition++;
    if (condition == CONDITION_COUNT) refuse(reader, "a condition is missing");
    BranchCounts *branch = map_get(&reader->method->branches, branch_key(offset, condition));
    if (!branch)
        map_put(arena, &reader->method->branches, branch_key(offset, condition), branch = NEW(arena, BranchCounts));
    add_count(reader, &branch->counts[0]);
    add_count(reader, &branch->counts[1]);
    note_runs(reader->method, sum_of(branch->counts[0], branch->counts[1]));
}

static void read_call(Reader *reader) {
    Arena *arena = reader->profile->arena;
    uint64_t offset = take_number(reader, UINT32_MAX);
    reader->call = map_get(&reader->method->calls, offset);
    if (!reader->call) map_put(arena, &reader->method->calls, offset, reader->call = NEW(arena, CallCounts));
    add_count(reader, &reader->call->total);
}

static void read_target(Reader *reader) {
    Arena *arena = reader->profile->arena;
    uint64_t count = take_number(reader, UINT64_MAX);
    const char *name = take_name(reader);
    CallCounts *call = reader->call;
    uint32_t place = 0, rarest = 0;
    for (; place < call->targets.count && strcmp(call->targets.items[place].name, name) != 0; place++)
        if (call->targets.items[place].count < call->targets.items[rarest].count) rarest = place;
    if (place < call->targets.count) {
        call->targets.items[place].count = sum_of(call->targets.items[place].count, count);
        return;
    }
    TargetCount target = {arena_format(arena, "%s", name), count};
    if (place < MOST_TARGETS)
        PUSH(arena, &call->targets, target);
    else if (count > call->targets.items[rarest].count)
        call->targets.items[rarest] = target;
}

static void read_late(Reader *reader) {
    Profile *profile = reader->profile;
    const char *recipe = take_name(reader);
    if (string_map_get(&profile->known_recipes, recipe)) return;
    string_map_put(profile->arena, &profile->known_recipes, recipe, profile);
    PUSH(profile->arena, &profile->late_recipes, arena_format(profile->arena, "%s", recipe));
}

static void read_heading(Reader *reader, const char *word) {
    static const char mark[] = "\xef\xbb\xbf";
    if (strncmp(word, mark, strlen(mark)) == 0) word += strlen(mark);
    const char *version = take_word(reader);
    if (strcmp(word, PROFILE_HEADING) != 0 && reader->line_number == 1)
        report_error(reader->diagnostics,
                     "%s: it is not a profile. A program that is built with --instrument writes one", reader->path);
    else if (strcmp(word, PROFILE_HEADING) != 0)
        refuse(reader, "a run does not start with '" PROFILE_HEADING "'");
    else if (strcmp(version, PROFILE_VERSION) != 0)
        report_error(reader->diagnostics, "%s:%u: the profile has version '%.20s', and this pencil reads version %s",
                     reader->path, reader->line_number, version, PROFILE_VERSION);
    reader->is_in_run = true;
    reader->method = NULL;
    reader->call = NULL;
}

static void read_line(Reader *reader) {
    const char *word = take_word(reader);
    if (!*word) return;
    if (!reader->is_in_run)
        read_heading(reader, word);
    else if (strcmp(word, "method") == 0)
        read_method(reader);
    else if (strcmp(word, "branch") == 0 && reader->method)
        read_branch(reader);
    else if (strcmp(word, "call") == 0 && reader->method)
        read_call(reader);
    else if (strcmp(word, "target") == 0 && reader->call)
        read_target(reader);
    else if (strcmp(word, "late") == 0)
        read_late(reader);
    else if (strcmp(word, "end") == 0)
        reader->is_in_run = false;
    else
        refuse(reader, "the line does not belong here");
    if (*take_word(reader)) refuse(reader, "the line goes on for too long");
}

void read_profile(Profile *profile, const char *path, char *text, Diagnostics *diagnostics) {
    Reader reader = {.profile = profile, .path = path, .diagnostics = diagnostics};
    if (!text[strspn(text, " \t\r\n")]) report_error(diagnostics, "%s: the profile is empty", path);
    while (text && *text && !diagnostics->error) {
        reader.rest = strsep(&text, "\n");
        for (size_t length = strlen(reader.rest); length && strchr(" \t\r", reader.rest[length - 1]);)
            reader.rest[--length] = '\0';
        reader.line_number++;
        read_line(&reader);
    }
    if (reader.is_in_run) refuse(&reader, "it is cut short");
}

const char *name_in_profile(Arena *arena, const char *name) {
    char *copy = arena_format(arena, "%s", *name ? name : "?");
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c < ' ' || (*c == ' ' && (c == copy || !c[1]))) *c = '?';
    return copy;
}
