#include "driver/input/settings-json.h"

#include <string.h>
#include <unistd.h>

#include "driver/support/files.h"

enum { LARGEST_FILE = 64 << 20 };

// The host allows comments, as the SDK's own tools write them. Lines keep their numbers.
static void blank_comments(char *text) {
    for (bool is_quoted = false; *text; text++) {
        if (*text == '"') is_quoted = !is_quoted;
        if (is_quoted && *text == '\\' && text[1]) text++;
        if (is_quoted || *text != '/' || (text[1] != '/' && text[1] != '*')) continue;
        const char *close = text[1] == '*' ? strstr(text + 2, "*/") : NULL;
        for (const char *end = close ? close + 2 : strchrnul(text, '\n'); text < end; text++)
            if (*text != '\n') *text = ' ';
        text--;
    }
}

json_t *read_json(const char *path, Diagnostics *diagnostics) {
    Buffer text = {.arena = diagnostics->arena};
    if (access(path, F_OK) != 0 || !check_regular_file(path, LARGEST_FILE, diagnostics) ||
        !read_whole_file(path, &text, diagnostics))
        return NULL;
    if (text.size) blank_comments((char *)text.bytes);
    size_t mark_size = strncmp(buffer_text(&text), "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t fault;
    json_t *root = json_loadb(buffer_text(&text) + mark_size, text.size - mark_size, 0, &fault);
    if (!root) report_error(diagnostics, "%s:%d: it is not valid JSON: %s", path, fault.line, fault.text);
    return root;
}

const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}
