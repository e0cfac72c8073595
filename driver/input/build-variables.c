#include "driver/input/build-variables.h"

#include <ctype.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/input/cache.h"
#include "driver/support/files.h"

char *lower_case(Arena *arena, const char *text, size_t length) {
    char *copy = arena_allocate(arena, length + 1);
    for (size_t i = 0; i < length; i++) copy[i] = (char)tolower((unsigned char)text[i]);
    return copy;
}

void add_variable_name(VariableNames *names, const char *name, size_t length) {
    Arena *arena = names->list.arena;
    const char *key = lower_case(arena, name, length);
    if (!length || string_map_get(&names->known, key)) return;
    string_map_put(arena, &names->known, key, names);
    buffer_format(&names->list, "%s ", key);
}

void add_mentioned_variables(VariableNames *names, const char *text, const char *mark) {
    while ((text = strstr(text, mark))) {
        text += strlen(mark);
        text += strspn(text, " \t\r\n");
        size_t length = 0;
        while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '-') length++;
        add_variable_name(names, text, length);
    }
}

// The SDK either sets such a variable before reading it, or reads it only to publish, to run, or to find its own
// processes.
static bool is_irrelevant(const char *name) {
    static const char *const names[] = {"home",
                                        "language",
                                        "os",
                                        "password",
                                        "processor_architecture",
                                        "project",
                                        "target",
                                        "temp",
                                        "username",
                                        "userazorbuildserver",
                                        "userprofile",
                                        "usesharedcompilation",
                                        "windir",
                                        "website_site_name"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    return strncmp(name, "dotnet_", strlen("dotnet_")) == 0;
}

static Buffer search_sdk(Arena *arena, const char *folder) {
    VariableNames mentioned = {.list = {.arena = arena}};
    Buffer text = {.arena = arena};
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOSTAT | FTS_NOCHDIR, NULL);
    for (const FTSENT *file; walk && (file = fts_read(walk));) {
        text.size = 0;
        if ((has_extension(file->fts_name, ".props") || has_extension(file->fts_name, ".targets")) &&
            read_whole_file(file->fts_path, &text, &(Diagnostics){.arena = arena}))
            add_mentioned_variables(&mentioned, buffer_text(&text), "$(");
    }
    if (walk) fts_close(walk);
    return mentioned.list;
}

// An installed SDK does not change, so the cache keeps what the search has found.
void add_variables_of_sdk(VariableNames *names, const char *folder) {
    Arena scratch = {0};
    struct stat status = {0};
    stat(folder, &status);
    const char *path = arena_format(&scratch, "%s/sdk-%lx-%lx.variables", cache_root(&scratch),
                                    hash_bytes(folder, strlen(folder)), status.st_ctime);
    Buffer list = {.arena = &scratch};
    if (!read_whole_file(path, &list, &(Diagnostics){.arena = &scratch}) || !list.size) {
        list = search_sdk(&scratch, folder);
        write_whole_file(path, &list, &(Diagnostics){.arena = &scratch});
    }
    for (char *name, *rest = (char *)list.bytes; (name = strsep(&rest, " "));)
        if (!is_irrelevant(name)) add_variable_name(names, name, strlen(name));
    arena_free(&scratch);
}

static int compare_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// The list has thousands of names, and this runs at each start.
StringList variables_named(Arena *arena, const char *list) {
    BytesMap present = {0};
    for (char **next = environ; *next; next++)
        string_map_put(arena, &present, lower_case(arena, *next, strcspn(*next, "=")), *next);
    StringList found = {0};
    for (const char *name = list, *end; (end = strchr(name, ' ')); name = end + 1) {
        size_t length = (size_t)(end - name);
        bool is_prefix = length && end[-1] == '*';
        if (!is_prefix && !bytes_map_get(&present, name, length)) continue;
        for (char **next = environ; *next; next++)
            if (strncasecmp(*next, name, length - is_prefix) == 0 && (is_prefix || (*next)[length] == '='))
                PUSH(arena, &found, *next);
    }
    if (found.count) qsort(found.items, found.count, sizeof *found.items, compare_text);
    return found;
}
