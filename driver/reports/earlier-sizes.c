#include "driver/reports/earlier-sizes.h"

#include <jansson.h>
#include <string.h>

#include "base/unicode.h"
#include "driver/support/files.h"
#include "ir/display-name.h"

enum { LARGEST_REPORT = 256 << 20 };
static const json_int_t most_bytes = (json_int_t)1 << 40;

typedef struct Reader {
    const char *path;
    Diagnostics *diagnostics;
} Reader;

static void refuse(const Reader *reader, const char *cause) {
    report_error(reader->diagnostics, "%s: it is no report of 'pencil size --format json': %s", reader->path, cause);
}

static json_int_t bytes_of(const json_t *part) { return json_integer_value(json_object_get(part, "bytes")); }
static const char *name_of(const json_t *part) { return json_string_value(json_object_get(part, "name")); }

static bool is_part(const json_t *part) {
    const json_t *children = json_object_get(part, "children");
    return name_of(part) && json_is_integer(json_object_get(part, "bytes")) && bytes_of(part) >= 0 &&
           bytes_of(part) <= most_bytes && (!children || json_is_array(children));
}

// Reports of pencil 0.1 list closures and state machines as types. Gives the name of the innermost of those, or null,
// and cuts them all off the type's name.
static const char *cut_holders(char *type_name) {
    const char *holder = NULL;
    for (char *dot; (dot = strrchr(type_name, '.')) && is_generated_holder(dot + 1); *dot = 0)
        if (!holder) holder = dot + 1;
    return holder;
}

static void read_part(const Reader *reader, const json_t *part, SizeNode *node, SizeLevel level, const char *holder) {
    Arena *arena = reader->diagnostics->arena;
    const json_t *children = json_object_get(part, "children");
    if (json_array_size(children) && level == LEVEL_MEMBER) refuse(reader, "its parts nest too deeply");
    json_int_t sum = 0;
    for (size_t i = 0; i < json_array_size(children) && !reader->diagnostics->error; i++) {
        const json_t *child = json_array_get(children, i);
        if (!is_part(child)) refuse(reader, "a part lacks its name or its bytes");
        if (!is_part(child) || !bytes_of(child)) continue;
        char *name = arena_format(arena, "%s", name_of(child));
        const char *child_holder = level + 1 == LEVEL_TYPE ? cut_holders(name) : NULL;
        read_part(reader, child,
                  level == LEVEL_TYPE ? member_node(arena, node, holder, name) : child_named(arena, node, name),
                  level + 1, child_holder);
        sum += bytes_of(child);
    }
    if (json_array_size(children) && sum != bytes_of(part))
        refuse(reader, arena_format(arena, "the parts of '%.200s' do not add up", printable(arena, name_of(part))));
    for (; node && !json_array_size(children); node = node->parent) node->earlier_bytes += (uint64_t)bytes_of(part);
}

bool read_earlier_sizes(SizeNode *root, const char *path, Diagnostics *diagnostics) {
    Arena scratch = {0};
    Buffer text = {.arena = &scratch};
    Reader reader = {path, diagnostics};
    if (read_file_within(path, LARGEST_REPORT, &text, diagnostics)) {
        decode_saved_text(&text);
        size_t mark_size = strncmp(buffer_text(&text), "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        json_error_t fault;
        json_t *report = json_loadb(buffer_text(&text) + mark_size, text.size - mark_size, 0, &fault);
        if (!report)
            refuse(&reader, arena_format(&scratch, "line %d: %s", fault.line, printable(&scratch, fault.text)));
        else if (!is_part(report) || !bytes_of(report) || !json_array_size(json_object_get(report, "children")))
            refuse(&reader, "it lacks a name, bytes or children");
        else
            read_part(&reader, report, root, LEVEL_FILE, NULL);
        json_decref(report);
    }
    arena_free(&scratch);
    return !diagnostics->error;
}
