#include "driver/views/sheet.h"

#include <string.h>

#include "driver/support/json.h"
#include "driver/views/source-excerpt.h"
#include "ir/display-name.h"

// An array whose entries each have a key, and are stored once.
typedef struct SharedList {
    json_t *array;
    BytesMap indexes; // Each is stored plus one.
} SharedList;

typedef struct Sheet {
    Directory *directory;
    const History *history;
    Arena arena;
    SharedList sources, origins, calls;
    Map names; // Of methods, as in metadata. They tell a method of one build from that of another.
} Sheet;

static json_int_t find_entry(const SharedList *list, const char *key) {
    return (json_int_t)(uintptr_t)string_map_get(&list->indexes, key) - 1;
}

static json_int_t add_entry(Sheet *sheet, SharedList *list, const char *key, json_t *value) {
    json_array_append_new(list->array, value);
    void *entry = (void *)(uintptr_t)json_array_size(list->array); // NOLINT(performance-no-int-to-ptr)
    string_map_put(&sheet->arena, &list->indexes, key, entry);
    return (json_int_t)json_array_size(list->array) - 1;
}

static const char *key_of(Sheet *sheet, const Method *method) {
    char *name = map_get(&sheet->names, (uintptr_t)method);
    if (!name)
        map_put(&sheet->arena, &sheet->names, (uintptr_t)method, name = (char *)method_name(&sheet->arena, method));
    return name;
}

static json_t *name_json(Sheet *sheet, const Method *method) {
    return json_text(method_display_name(&sheet->arena, method));
}

// Sources, and places in them.

static json_t *source_json(Sheet *sheet, const Method *method) {
    json_t *source =
        json_pack("{so si}", "name", name_json(sheet, method), "method", index_on_page(sheet->directory, method));
    SourcePlace extent = source_excerpt(method, &sheet->arena);
    if (!extent.line) {
        json_object_update_new(source, json_pack("{ss si}", "lack", explain_lack_of_lines(method), "moveNext",
                                                 index_of_move_next(sheet->directory, method, &sheet->arena)));
        return source;
    }
    StringList text = document_lines(extent.document);
    json_t *lines = json_array();
    for (uint32_t line = extent.line; line <= extent.last_line && line <= text.count; line++)
        json_array_append_new(lines, json_text(text.items[line - 1]));
    json_object_update_new(source, json_pack("{so si so}", "path", json_text(document_path(extent.document)), "first",
                                             (int)extent.line, "lines", lines));
    return source;
}

static json_int_t source_index(Sheet *sheet, const Method *method) {
    json_int_t index = find_entry(&sheet->sources, key_of(sheet, method));
    return index >= 0 ? index : add_entry(sheet, &sheet->sources, key_of(sheet, method), source_json(sheet, method));
}

// `host` is the method that the sites were inlined into. A line from another file than the method's first has no place.
static json_int_t origin_index(Sheet *sheet, const Method *host, uint32_t cil_offset, const InlineSite *site) {
    json_int_t caller = site ? origin_index(sheet, host, site->cil_offset, site->caller) : -1;
    const Method *method = site ? site->method : host;
    json_int_t source = source_index(sheet, method);
    SourcePlace place = source_place(method, cil_offset);
    const char *key = arena_format(&sheet->arena, "%lld %lld %u %u", caller, source, cil_offset, place.line);
    json_int_t index = find_entry(&sheet->origins, key);
    if (index >= 0) return index;
    if (place.line && place.document != source_extent(method).document) place = (SourcePlace){0};
    return add_entry(sheet, &sheet->origins, key,
                     json_pack("[IIiii]", caller, source, (int)cil_offset, (int)place.line, (int)place.last_line));
}

// Lines.

static json_int_t call_index(Sheet *sheet, const Mention *mention) {
    const char *key = arena_format(&sheet->arena, "%d %s", mention->is_virtual, key_of(sheet, mention->method));
    json_int_t index = find_entry(&sheet->calls, key);
    if (index >= 0) return index;
    json_t *call = json_pack("[o]", name_json(sheet, mention->method));
    IndexList callees = find_callees(sheet->directory, mention, &sheet->arena);
    FOR_EACH (callee, &callees) json_array_append_new(call, json_integer(callee));
    return add_entry(sheet, &sheet->calls, key, call);
}

static json_t *slice_json(Sheet *sheet, const char *text, uint32_t start, uint32_t end) {
    return json_text(arena_format(&sheet->arena, "%.*s", (int)(end - start), text + start));
}

static json_t *line_json(Sheet *sheet, const Method *host, const Line *line) {
    json_int_t origin = line->has_position ? origin_index(sheet, host, line->cil_offset, line->site) : -1;
    json_t *parts = json_pack("[iIi]", (int)line->kind, origin, (int)line->serial);
    uint32_t done = 0;
    FOR_EACH (mention, &line->mentions) {
        json_array_append_new(parts, slice_json(sheet, line->text, done, mention.start));
        json_t *text = slice_json(sheet, line->text, mention.start, mention.end);
        json_array_append_new(parts, mention.method ? json_pack("[oI]", text, call_index(sheet, &mention))
                                                    : json_pack("[ois?]", text, mention.variable, mention.name));
        done = mention.end;
    }
    json_array_append_new(parts, json_text(line->text + done));
    return parts;
}

// Stages.

static bool is_same_block(const ListedBlock *a, const ListedBlock *b) {
    if (a->is_cold != b->is_cold || a->edges.count != b->edges.count) return false;
    FOR_EACH (edge, &a->edges)
        if (edge.kind != b->edges.items[edge_index].kind || strcmp(edge.target, b->edges.items[edge_index].target) != 0)
            return false;
    return true;
}

static json_t *changed_blocks_json(const Listing *before, const Listing *listing, Arena *arena) {
    BytesMap earlier = {0};
    FOR_EACH (block, &before->blocks) string_map_put(arena, &earlier, block.name, &before->blocks.items[block_index]);
    json_t *blocks = json_array();
    FOR_EACH (block, &listing->blocks) {
        const ListedBlock *known = string_map_get(&earlier, block.name);
        if (known && is_same_block(known, &block)) continue;
        json_t *entry = json_pack("[sb]", block.name, block.is_cold);
        FOR_EACH (edge, &block.edges) json_array_append_new(entry, json_pack("[si]", edge.target, (int)edge.kind));
        json_array_append_new(blocks, entry);
    }
    return blocks;
}

// Of two equal lines, the one that is shown as removed must be the one whose instruction is gone.
static const char *traced_text(const Line *line, Arena *arena) { return numbered_text(line, line->serial, arena); }

static json_t *edits_json(Sheet *sheet, const Method *host, const Diff *diff) {
    json_t *edits = json_array();
    int run_length = 0;
    FOR_EACH (entry, diff) {
        run_length++;
        if (entry.change == LINE_ADDED)
            json_array_append_new(edits, line_json(sheet, host, entry.line));
        else if (entry_index + 1 < diff->count && diff->items[entry_index + 1].change == entry.change)
            continue;
        else
            json_array_append_new(edits, json_integer(entry.change == LINE_KEPT ? run_length : -run_length));
        run_length = 0;
    }
    return edits;
}

static json_t *stage_json(Sheet *sheet, const Method *host, const Stage *stage) {
    if (stage->listing == stage->before) return json_pack("{ss}", "name", stage->name);
    Arena scratch = {0};
    const Listing *before = stage->before ? stage->before : &(Listing){0};
    Diff diff = diff_listings(before, stage->listing, traced_text, &scratch);
    json_t *json =
        json_pack("{ss sb so so}", "name", stage->name, "isPass", stage->before != NULL, "edits",
                  edits_json(sheet, host, &diff), "blocks", changed_blocks_json(before, stage->listing, &scratch));
    arena_free(&scratch);
    return json;
}

static json_t *comparison_json(Sheet *sheet, const Comparison *comparison) {
    const History *history = sheet->history;
    Buffer changes = {.arena = &sheet->arena};
    FOR_EACH (entry, &comparison->diff) buffer_format(&changes, "%d", entry.change);
    const Stage *other = comparison->other;
    json_t *other_json =
        other ? stage_json(sheet, history->counterpart->method, &(Stage){other->name, other->listing, NULL}) : NULL;
    return json_pack("{ss? si so? ss}", "name", comparison->name, "own",
                     comparison->own ? (int)(comparison->own - history->stages.items) : -1, "other", other_json,
                     "changes", buffer_text(&changes));
}

// The rest.

static json_t *remark_json(Sheet *sheet, const PlacedRemark *placed) {
    const Remark *remark = &placed->remark;
    const Method *host = sheet->history->method;
    json_int_t origin = remark->method == host ? origin_index(sheet, host, remark->cil_offset, remark->site) : -1;
    bool is_in_excerpt = placed->place.document == source_extent(placed->method).document;
    return json_pack("[IiIso]", source_index(sheet, placed->method), is_in_excerpt ? (int)placed->place.line : 0,
                     origin, remark->pass, json_text(remark_text(placed, &sheet->arena)));
}

static json_t *callers_json(Sheet *sheet, const MethodList *callers) {
    SharedList list = {.array = json_array()};
    FOR_EACH (caller, callers) {
        int32_t index = index_on_page(sheet->directory, caller);
        if (find_entry(&list, key_of(sheet, caller)) < 0)
            add_entry(sheet, &list, key_of(sheet, caller),
                      index == NOT_ON_PAGE ? name_json(sheet, caller) : json_integer(index));
    }
    return list.array;
}

json_t *sheet_json(Directory *directory, uint32_t index, const ComparisonList *comparisons) {
    const History *history = directory->histories->items[index];
    Sheet sheet = {directory, history, .sources.array = json_array(), .origins.array = json_array(),
                   .calls.array = json_array()};
    source_index(&sheet, history->method);
    json_t *stages = json_array();
    FOR_EACH (stage, &history->stages) json_array_append_new(stages, stage_json(&sheet, history->method, &stage));
    json_t *compared = json_array();
    FOR_EACH (comparison, comparisons) json_array_append_new(compared, comparison_json(&sheet, &comparison));
    json_t *remarks = json_array();
    FOR_EACH (remark, &history->remarks) json_array_append_new(remarks, remark_json(&sheet, &remark));
    json_t *callers = callers_json(&sheet, &directory->callers[index]);
    arena_free(&sheet.arena);
    return json_pack("{ss? so so so so so so so}", "note", history->note, "sources", sheet.sources.array, "origins",
                     sheet.origins.array, "calls", sheet.calls.array, "stages", stages, "comparisons", compared,
                     "remarks", remarks, "callers", callers);
}
