#include "driver/reports/size-tables.h"

#include <stdlib.h>
#include <string.h>

#include "base/unicode.h"

enum { MOST_ROWS = 15 };

static const char *const headings[] = {
    [LEVEL_ASSEMBLY] = "Assembly", [LEVEL_NAMESPACE] = "Namespace", [LEVEL_TYPE] = "Type", [LEVEL_MEMBER] = "Member"};
static const char cargo_heading[] = "Carried for the late compiler";

static const char *full_name(Arena *arena, const SizeNode *node, SizeLevel level) {
    if (level == LEVEL_NAMESPACE) return arena_format(arena, "%s in %s", node->name, node->parent->name);
    if (level == LEVEL_MEMBER)
        return arena_format(arena, "%s%s%s", full_name(arena, node->parent, LEVEL_TYPE),
                            node->name[0] == '[' ? " " : ".", node->name);
    bool has_namespace = level == LEVEL_TYPE && node->parent->name[0] != '[';
    return has_namespace ? arena_format(arena, "%s.%s", node->parent->name, node->name) : node->name;
}

static const SizeNode *cargo_of(const SizeNode *root) { return string_map_get(&root->by_name, CARGO_NODE_NAME); }

// The largest first. The carried assemblies have a table of their own.
static SizeNodeList next_level(Arena *arena, const SizeNode *root, const SizeNodeList *nodes) {
    SizeNodeList next = {0};
    FOR_EACH (node, nodes)
        if (node != cargo_of(root))
            FOR_EACH (child, &node->children) PUSH(arena, &next, child);
    sort_by_size(&next);
    return next;
}

static void print_sizes(Buffer *text, const SizeNode *root, const SizeNodeList *nodes, const char *heading,
                        SizeLevel level, const Palette *palette) {
    buffer_format(text, "\n%s%10s %6s  %s%s\n", palette->bold, "Bytes", "Share", heading, palette->plain);
    uint64_t other_bytes = 0;
    FOR_EACH (node, nodes) {
        if (node_index >= MOST_ROWS)
            other_bytes += node->bytes;
        else
            buffer_format(text, "%10lu %5.1f%%  %s\n", node->bytes, 100.0 * (double)node->bytes / (double)root->bytes,
                          full_name(text->arena, node, level));
    }
    if (nodes->count > MOST_ROWS)
        buffer_format(text, "%s%10lu %5.1f%%  %u more%s\n", palette->faint, other_bytes,
                      100.0 * (double)other_bytes / (double)root->bytes, nodes->count - MOST_ROWS, palette->plain);
}

void print_largest_parts(Buffer *text, const SizeNode *root, const Palette *palette) {
    buffer_format(text, "%s has %lu bytes, of which %lu are code.\n", root->name, root->bytes, root->code_bytes);
    SizeNodeList nodes = root->children;
    for (SizeLevel level = LEVEL_ASSEMBLY; level <= LEVEL_TYPE; level++) {
        print_sizes(text, root, &nodes, headings[level], level, palette);
        nodes = next_level(text->arena, root, &nodes);
    }
    if (cargo_of(root)) print_sizes(text, root, &cargo_of(root)->children, cargo_heading, LEVEL_ASSEMBLY, palette);
}

typedef struct Growth {
    int64_t bytes;
    const SizeNode *node;
    const char *name;
} Growth;

static int64_t growth_of(const SizeNode *node) { return (int64_t)node->bytes - (int64_t)node->earlier_bytes; }

static int compare_growths(const void *left, const void *right) {
    const Growth *a = left;
    const Growth *b = right;
    return a->bytes != b->bytes ? (a->bytes > b->bytes ? -1 : 1) : strcmp(a->name, b->name);
}

static void print_growth(Buffer *text, const Growth *growth, const Palette *palette) {
    const SizeNode *node = growth->node;
    const char *fate = !node->earlier_bytes ? " (new)" : !node->bytes ? " (gone)" : "";
    buffer_format(text, "%s%+10ld%s %10lu %10lu  %s%s\n", growth->bytes > 0 ? palette->red : palette->green,
                  growth->bytes, palette->plain, node->earlier_bytes, node->bytes, growth->name, fate);
}

// The rows go from the most growth to the most loss, so the small changes that are left out lie in the middle.
static void print_changes(Buffer *text, const SizeNodeList *nodes, const char *heading, SizeLevel level,
                          const Palette *palette) {
    VECTOR(Growth) rows = {0};
    FOR_EACH (node, nodes)
        if (growth_of(node))
            PUSH(text->arena, &rows, (Growth){growth_of(node), node, full_name(text->arena, node, level)});
    if (!rows.count) return;
    qsort(rows.items, rows.count, sizeof *rows.items, compare_growths);
    uint32_t start = 0;
    uint32_t end = rows.count;
    for (uint32_t i = 0; i < MOST_ROWS && start < end; i++) {
        if (rows.items[start].bytes >= -rows.items[end - 1].bytes)
            start++;
        else
            end--;
    }
    buffer_format(text, "\n%s%10s %10s %10s  %s%s\n", palette->bold, "Change", "Before", "Now", heading,
                  palette->plain);
    int64_t other_bytes = 0;
    FOR_EACH (row, &rows) {
        if (row_index < start || row_index >= end)
            print_growth(text, &row, palette);
        else
            other_bytes += row.bytes;
    }
    if (start < end)
        buffer_format(text, "%s%+10ld %21s  %u more%s\n", palette->faint, other_bytes, "", end - start, palette->plain);
}

void print_largest_changes(Buffer *text, const SizeNode *root, const char *earlier_path, const Palette *palette) {
    int64_t growth = growth_of(root);
    buffer_format(text, "%s has %lu bytes, ", root->name, root->bytes);
    if (growth)
        buffer_format(text, "%ld (%.1f%%) %s than", labs(growth),
                      100.0 * (double)labs(growth) / (double)root->earlier_bytes, growth > 0 ? "more" : "fewer");
    buffer_format(text, "%s in %s.\n", growth ? "" : "as", printable(text->arena, earlier_path));
    SizeNodeList nodes = root->children;
    for (SizeLevel level = LEVEL_ASSEMBLY; level <= LEVEL_MEMBER; level++) {
        print_changes(text, &nodes, headings[level], level, palette);
        nodes = next_level(text->arena, root, &nodes);
    }
    if (cargo_of(root)) print_changes(text, &cargo_of(root)->children, cargo_heading, LEVEL_ASSEMBLY, palette);
}
