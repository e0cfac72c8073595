// The page is the files of driver/views/page, and the JSON that page.js describes. Each method's sheet is packed on its
// own, so that the browser unpacks only the one that it shows.
#include <string.h>
#include <zlib.h>

#include "driver/support/json.h"
#include "driver/views/sheet.h"
#include "driver/views/views.h"

extern const char embedded_page_head[], embedded_page_script[];

// RFC 4648, without the padding.
static void print_base64(Buffer *text, const uint8_t *bytes, size_t size_in_bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t bit = 0; bit < 8 * size_in_bytes; bit += 6) {
        size_t index = bit / 8;
        uint32_t pair = (uint32_t)bytes[index] << 8 | (index + 1 < size_in_bytes ? bytes[index + 1] : 0);
        buffer_append(text, &digits[pair >> (10 - bit % 8) & 63], 1);
    }
}

static json_t *packed_json(json_t *value, Arena *scratch) {
    Buffer text = {.arena = scratch};
    print_json(&text, value, JSON_COMPACT);
    uLongf size = compressBound(text.size);
    uint8_t *deflated = arena_allocate(scratch, size);
    compress(deflated, &size, text.bytes, text.size);
    Buffer encoded = {.arena = scratch};
    print_base64(&encoded, deflated, size);
    return json_string_nocheck(buffer_text(&encoded));
}

// The source may have been compiled on Windows.
static const char *file_name_of(const char *path) {
    const char *backslash = strrchr(path, '\\');
    return basename(backslash ? backslash + 1 : path);
}

static json_t *method_json(Directory *directory, uint32_t index, const Options *options, Arena *scratch) {
    const History *history = directory->histories->items[index];
    ComparisonList comparisons = compare_builds(history, options, scratch);
    json_t *method = json_pack("{ss si so}", "name", history->name, "bytes", (int)history->code_size_in_bytes, "sheet",
                               packed_json(sheet_json(directory, index, &comparisons), scratch));
    const char *stored_name = printable(scratch, method_name(scratch, history->method));
    if (strcmp(stored_name, history->name) != 0) json_object_set_new(method, "storedName", json_text(stored_name));
    SourcePlace extent = source_extent(history->method);
    if (extent.line)
        json_object_set_new(
            method, "place",
            json_text(arena_format(scratch, "%s:%u", file_name_of(document_path(extent.document)), extent.line)));
    bool differs = false;
    FOR_EACH (comparison, &comparisons) differs |= comparison.differs;
    if (differs) json_object_set_new(method, "otherBytes", json_integer(history->counterpart->code_size_in_bytes));
    return method;
}

static json_t *summaries_json(void) {
    json_t *summaries = json_object();
    for (uint32_t i = 0; pipeline_pass(i); i++)
        json_object_set_new(summaries, pipeline_pass(i)->name, json_string(pipeline_pass(i)->summary));
    return summaries;
}

static json_t *library_namespaces_json(const HistoryList *histories, Arena *arena) {
    json_t *names = json_array();
    Map programs = {0};
    BytesMap counts = {0};
    FOR_EACH (history, histories) {
        Program *program = history->method->owner ? history->method->owner->program : NULL;
        if (!program || map_get(&programs, (uintptr_t)program)) continue;
        map_put(arena, &programs, (uintptr_t)program, program);
        FOR_EACH (type, &program->types) {
            const char *name = type->name_space ? type->name_space : "";
            bool is_library = strcmp(name, "System") == 0 || strncmp(name, "System.", strlen("System.")) == 0;
            if (is_library && count_name_use(arena, &counts, name) == 1) json_array_append_new(names, json_text(name));
        }
    }
    return names;
}

void view_page(Buffer *text, const HistoryList *histories, const Options *options) {
    Directory directory = make_directory(histories, text->arena);
    json_t *methods = json_array();
    Arena scratch = {0};
    for (uint32_t i = 0; i < histories->count; i++) {
        json_array_append_new(methods, method_json(&directory, i, options, &scratch));
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    buffer_print(text, embedded_page_head);
    print_json_element(text,
                       json_pack("{ss? so? so so so}", "focus", options->after, "against",
                                 options->against ? json_text(options->against) : NULL, "summaries", summaries_json(),
                                 "namespaces", library_namespaces_json(histories, text->arena), "methods", methods));
    buffer_format(text, "<script>\n%s</script>\n", embedded_page_script);
}
