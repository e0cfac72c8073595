#include "driver/reports/remark-list.h"

#include <stdlib.h>
#include <string.h>

#include "driver/support/files.h"
#include "driver/support/terminal.h"
#include "ir/display-name.h"
#include "ir/text/listing.h"

void collect_remark(void *context, const Remark *remark) {
    Remarks *remarks = context;
    pthread_mutex_lock(&remarks->lock);
    PlacedRemark placed = {.remark = *remark};
    placed.remark.text = printable(&remarks->arena, remark->text);
    placed.remark.site = copy_site(&remarks->arena, &(Map){0}, remark->site);
    PUSH(&remarks->arena, &remarks->list, placed);
    pthread_mutex_unlock(&remarks->lock);
}

// Without any lines, the user's own method is the best place that there is.
static bool is_passed_over(const Method *inlined, const Method *host) {
    return (inlined->flags & METHOD_IS_FRAMEWORK) || (!source_extent(inlined).line && source_extent(host).line);
}

static void find_place(PlacedRemark *placed) {
    const InlineSite *site = placed->remark.site;
    placed->cil_offset = placed->remark.cil_offset;
    for (; site && is_passed_over(site->method, placed->remark.method); site = site->caller)
        placed->cil_offset = site->cil_offset;
    placed->method = site ? site->method : placed->remark.method;
    placed->place = source_place(placed->method, placed->cil_offset);
}

// The method without source that the user's code calls there, or null.
static const Method *passed_over_method(const PlacedRemark *placed) {
    const Method *method = NULL;
    for (const InlineSite *site = placed->remark.site; site && site->method != placed->method; site = site->caller)
        method = site->method;
    return method;
}

static const char *path_of(const PlacedRemark *placed) {
    return placed->place.document ? document_path(placed->place.document) : "";
}

static int compare_numbers(uint32_t a, uint32_t b) { return (a > b) - (a < b); }
static uint32_t id_of(const Method *method) { return method ? method->id : UINT32_MAX; }

static int compare_remarks(const void *left, const void *right) {
    const PlacedRemark *a = left;
    const PlacedRemark *b = right;
    int order = strcmp(path_of(a), path_of(b));
    if (!order) order = compare_numbers(a->place.line, b->place.line);
    if (!order) order = compare_numbers(a->place.column, b->place.column);
    if (!order) order = compare_numbers(a->remark.method->id, b->remark.method->id);
    if (!order && !a->place.line) order = compare_numbers(a->method->id, b->method->id);
    if (!order && !a->place.line) order = compare_numbers(a->cil_offset, b->cil_offset);
    if (!order) order = strcmp(a->remark.text, b->remark.text);
    if (!order) order = compare_numbers(id_of(passed_over_method(a)), id_of(passed_over_method(b)));
    return order ? order : strcmp(a->remark.pass, b->remark.pass);
}

void place_remarks(Remarks *remarks) {
    PlacedRemarkList *list = &remarks->list;
    if (!list->count) return;
    for (uint32_t i = 0; i < list->count; i++) find_place(&list->items[i]);
    qsort(list->items, list->count, sizeof *list->items, compare_remarks);
    uint32_t count = 1;
    FOR_EACH (placed, list)
        if (compare_remarks(&placed, &list->items[count - 1]) != 0) list->items[count++] = placed;
    list->count = count;
}

const char *remark_text(const PlacedRemark *remark, Arena *arena) {
    const Method *method = passed_over_method(remark);
    if (!method) return remark->remark.text;
    return printable(arena,
                     arena_format(arena, "inside %s: %s", method_display_name(arena, method), remark->remark.text));
}

static const char *place_text(const PlacedRemark *placed, Arena *arena) {
    if (!placed->place.line)
        return arena_format(arena, "%s+IL_%04x", method_display_name(arena, placed->method), placed->cil_offset);
    return arena_format(arena, "%s:%u:%u", shortest_path(arena, path_of(placed)), placed->place.line,
                        placed->place.column);
}

static void print_source_line(SourcePlace place, const Palette *palette, Arena *scratch) {
    StringList lines = place.line ? document_lines(place.document) : (StringList){0};
    if (!place.line || place.line > lines.count) return;
    const char *text = lines.items[place.line - 1];
    fprintf(stderr, "%s%6u |%s %s\n", palette->faint, place.line, palette->plain,
            printable(scratch, arena_format(scratch, "%.200s", text + strspn(text, " \t"))));
}

void print_remarks(const PlacedRemarkList *list, Arena *scratch) {
    const Palette *palette = palette_for(stderr);
    FOR_EACH (placed, list) {
        fprintf(stderr, "%s%s: %sremark:%s %s %s[%s, in %s]%s\n", palette->bold,
                printable(scratch, place_text(&placed, scratch)), palette->cyan, palette->plain,
                remark_text(&placed, scratch), palette->faint, placed.remark.pass,
                printable(scratch, method_display_name(scratch, placed.remark.method)), palette->plain);
        SourcePlace next = placed_index + 1 < list->count ? list->items[placed_index + 1].place : (SourcePlace){0};
        if (next.document != placed.place.document || next.line != placed.place.line)
            print_source_line(placed.place, palette, scratch);
    }
}
