#include "ir/debug-info.h"

#include <string.h>

const SourceLine *source_line_at(const MethodLines *method, uint32_t cil_offset) {
    const SourceLine *first = method->lines.items;
    for (uint32_t count = method->lines.count; count > 1; count -= count / 2)
        if (first[count / 2].cil_offset <= cil_offset) first += count / 2;
    return first;
}

const char *field_source_name(Arena *arena, const Field *field) {
    const char *name = field->name;
    size_t length = strcspn(name, ">");
    if (!strcmp(name, "<>4__this")) return "outer";
    return name[0] == '<' && length > 1 ? arena_format(arena, "%.*s", (int)length - 1, name + 1) : name;
}
