#include "driver/views/source-excerpt.h"

#include <string.h>

#include "ir/display-name.h"

enum { LONGEST_DECLARATION = 8 }; // In lines.

static char *cut_at(char *text, const char *ending) {
    char *found = strstr(text, ending);
    if (found && found > text) *found = 0;
    return text;
}

// The word that the method is declared with: a constructor has its type's name, and an accessor its property's.
static const char *declared_name(const Method *method, Arena *arena) {
    Method shown = displayed_method(arena, method);
    bool is_constructor = strcmp(shown.name, ".ctor") == 0 || strcmp(shown.name, ".cctor") == 0;
    char *name = cut_at(arena_format(arena, "%s", is_constructor ? shown.owner->name : shown.name), ".MoveNext");
    if (strrchr(name, '.')) name = strrchr(name, '.') + 1;
    if (strncmp(name, "get_", 4) == 0 || strncmp(name, "set_", 4) == 0) name += 4;
    return cut_at(cut_at(name, "`"), "<");
}

// A PDB knows only statements. The declaration is the nearest line above with the name, and closing braces follow.
SourcePlace source_excerpt(const Method *method, Arena *scratch) {
    SourcePlace extent = source_extent(method);
    if (!extent.line) return extent;
    StringList text = document_lines(extent.document);
    const char *name = declared_name(method, scratch);
    for (uint32_t line = extent.line; line && line <= text.count && line + LONGEST_DECLARATION > extent.line; line--) {
        const char *found = strstr(text.items[line - 1], name);
        // What the first statement itself has is a use.
        if (!found || (line == extent.line && found - text.items[line - 1] + 1 >= extent.column)) continue;
        extent.line = line;
        break;
    }
    int depth = 0;
    for (uint32_t line = extent.line; line <= text.count && (line <= extent.last_line || depth > 0); line++) {
        const char *next = text.items[line - 1];
        if (line > extent.last_line && next[strspn(next, " \t});")]) break;
        if (line > extent.last_line) extent.last_line = line;
        for (; *next; next++) depth += (*next == '{') - (*next == '}');
    }
    return extent;
}
