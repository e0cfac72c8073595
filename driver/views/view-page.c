// The page is the files of driver/views/page, and JSON that columns.js describes.
#include <string.h>

#include "driver/support/json.h"
#include "driver/views/diff.h"
#include "driver/views/views.h"

extern const char embedded_page_body[], embedded_page_style[], embedded_page_graph[], embedded_page_columns[];

// One method's part of the page. Its stages share most of their lines, so each line is stored once.
typedef struct Sheet {
    const History *history;
    Arena arena;
    json_t *lines, *origins, *sources;
    BytesMap line_indexes, origin_indexes;
    Map source_indexes; // By method. A number is stored as itself plus one.
} Sheet;

static json_int_t stored_index(const void *entry) { return (json_int_t)(uintptr_t)entry - 1; }

static void *append_entry(json_t *array, json_t *value) {
    json_array_append_new(array, value);
    return (void *)(uintptr_t)json_array_size(array); // NOLINT(performance-no-int-to-ptr)
}

// A PDB knows only statements. The declaration is the nearest line above with the name, and closing braces follow.
static SourcePlace with_declaration(SourcePlace extent, const StringList *text, const char *name) {
    enum { LONGEST_DECLARATION = 8 };
    for (uint32_t line = extent.line; line && line <= text->count && line + LONGEST_DECLARATION > extent.line; line--) {
        if (!strstr(text->items[line - 1], name)) continue;
        extent.line = line;
        break;
    }
    int depth = 0;
    for (uint32_t line = extent.line; line <= text->count && (line <= extent.last_line || depth > 0); line++) {
        const char *next = text->items[line - 1];
        if (line > extent.last_line && next[strspn(next, " \t}")]) break;
        if (line > extent.last_line) extent.last_line = line;
        for (; *next; next++) depth += (*next == '{') - (*next == '}');
    }
    return extent;
}

static json_t *source_json(Sheet *sheet, const Method *method) {
    json_t *source = json_pack("{so}", "method", json_text(method_name(&sheet->arena, method)));
    SourcePlace extent = source_extent(method);
    if (!extent.line) return source;
    StringList text = document_lines(extent.document);
    extent = with_declaration(extent, &text, method->name);
    json_t *lines = json_array();
    for (uint32_t line = extent.line; line <= extent.last_line && line <= text.count; line++)
        json_array_append_new(lines, json_text(text.items[line - 1]));
    json_object_update_new(source, json_pack("{so si so}", "path", json_text(document_path(extent.document)), "first",
                                             (int)extent.line, "lines", lines));
    return source;
}

static json_int_t source_index(Sheet *sheet, const Method *method) {
    void *entry = map_get(&sheet->source_indexes, (uintptr_t)method);
    if (!entry) entry = append_entry(sheet->sources, source_json(sheet, method));
    map_put(&sheet->arena, &sheet->source_indexes, (uintptr_t)method, entry);
    return stored_index(entry);
}

// Gives the index of the value in the array, which takes it if it has no equal yet.
static json_int_t intern(Sheet *sheet, json_t *array, BytesMap *indexes, json_t *value) {
    Arena scratch = {0};
    Buffer key = {.arena = &scratch};
    print_json(&key, json_incref(value), JSON_COMPACT);
    void *entry = string_map_get(indexes, buffer_text(&key));
    if (entry)
        json_decref(value);
    else
        string_map_put(&sheet->arena, indexes, buffer_text(&key), entry = append_entry(array, value));
    arena_free(&scratch);
    return stored_index(entry);
}

static json_int_t origin_index(Sheet *sheet, uint32_t cil_offset, const InlineSite *site) {
    json_t *frames = json_array();
    for (;; cil_offset = site->cil_offset, site = site->caller) {
        const Method *method = site ? site->method : sheet->history->method;
        SourcePlace place = source_place(method, cil_offset);
        json_array_insert_new(frames, 0,
                              json_pack("[Iii]", source_index(sheet, method), (int)place.line, (int)cil_offset));
        if (!site) return intern(sheet, sheet->origins, &sheet->origin_indexes, frames);
    }
}

static json_t *slice_json(Sheet *sheet, const char *text, uint32_t start, uint32_t end) {
    return json_text(arena_format(&sheet->arena, "%.*s", (int)(end - start), text + start));
}

static json_int_t line_index(Sheet *sheet, const Line *line) {
    json_int_t origin = line->has_position ? origin_index(sheet, line->cil_offset, line->site) : -1;
    json_t *parts = json_pack("[iI]", (int)line->kind, origin);
    uint32_t done = 0;
    FOR_EACH (mention, &line->mentions) {
        json_array_append_new(parts, slice_json(sheet, line->text, done, mention.start));
        json_array_append_new(parts, json_pack("[ois?]", slice_json(sheet, line->text, mention.start, mention.end),
                                               mention.variable, mention.name));
        done = mention.end;
    }
    json_array_append_new(parts, json_text(line->text + done));
    return intern(sheet, sheet->lines, &sheet->line_indexes, parts);
}

static json_t *blocks_json(const Listing *listing) {
    json_t *blocks = json_array();
    FOR_EACH (block, &listing->blocks) {
        json_t *edges = json_array();
        FOR_EACH (edge, &block.edges) json_array_append_new(edges, json_pack("[si]", edge.target, (int)edge.kind));
        json_array_append_new(blocks, json_pack("[sibo]", block.name, (int)block.first_line, block.is_cold, edges));
    }
    return blocks;
}

static json_t *stage_json(Sheet *sheet, const Stage *stage) {
    if (stage->listing == stage->before) return json_pack("{ss}", "name", stage->name);
    Diff diff = diff_listings(stage->before, stage->listing, &sheet->arena);
    json_t *rows = json_array();
    FOR_EACH (entry, &diff) json_array_append_new(rows, json_integer(line_index(sheet, entry.line) * 3 + entry.change));
    return json_pack("{ss sb so so}", "name", stage->name, "isPass", stage->before != NULL, "rows", rows, "blocks",
                     blocks_json(stage->listing));
}

static json_t *history_json(const History *history) {
    Sheet sheet = {.history = history, .lines = json_array(), .origins = json_array(), .sources = json_array()};
    source_index(&sheet, history->method);
    json_t *stages = json_array();
    FOR_EACH (stage, &history->stages) json_array_append_new(stages, stage_json(&sheet, &stage));
    json_t *remarks = json_array();
    FOR_EACH (remark, &history->remarks)
        json_array_append_new(remarks, json_pack("[Iis]", source_index(&sheet, remark.method), (int)remark.place.line,
                                                 remark_text(&remark, &sheet.arena)));
    arena_free(&sheet.arena);
    return json_pack("{ss ss? so so so so so}", "name", history->name, "note", history->note, "sources", sheet.sources,
                     "origins", sheet.origins, "lines", sheet.lines, "stages", stages, "remarks", remarks);
}

void view_page(Buffer *text, const HistoryList *histories, const Options *options) {
    json_t *methods = json_array();
    FOR_EACH (history, histories) json_array_append_new(methods, history_json(history));
    buffer_format(text, "%s<style>\n%s</style>\n", embedded_page_body, embedded_page_style);
    print_json_element(text, json_pack("{ss? so}", "focus", options->after, "methods", methods));
    buffer_format(text, "<script>\n%s\n%s</script>\n", embedded_page_graph, embedded_page_columns);
}
