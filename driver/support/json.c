#include "driver/support/json.h"

#include "ir/text/listing.h"

json_t *json_text(const char *text) {
    json_t *string = json_string(text);
    if (string) return string;
    Arena scratch = {0};
    string = json_string(printable(&scratch, text));
    arena_free(&scratch);
    return string;
}

static int append(const char *bytes, size_t size_in_bytes, void *text) {
    buffer_append(text, bytes, size_in_bytes);
    return 0;
}

void print_json(Buffer *text, json_t *value, size_t flags) {
    json_dump_callback(value, append, text, flags);
    json_decref(value);
}

void print_json_element(Buffer *text, json_t *value) {
    Buffer json = {.arena = text->arena};
    print_json(&json, value, JSON_COMPACT);
    buffer_print(text, "<script id=\"data\" type=\"application/json\">");
    for (const char *next = buffer_text(&json); *next; next++) {
        if (*next == '<')
            buffer_print(text, "\\u003c");
        else
            buffer_append(text, next, 1);
    }
    buffer_print(text, "</script>\n");
}
