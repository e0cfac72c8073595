// Each stage of each method is a cluster, so that one run of `dot` draws them all.
#include <string.h>

#include "driver/views/views.h"

enum { LONGEST_LINE = 1000 }; // Graphviz refuses long strings. Shorter ones may be joined with +.

// Graphviz reads entities such as &lt; in plain strings too.
static void print_string(Buffer *text, const char *contents, const char *ending) {
    buffer_print(text, "\"");
    for (const char *next = contents; *next; next++) {
        if (next - contents >= LONGEST_LINE && (*next & 0xc0) != 0x80) {
            buffer_print(text, "...");
            break;
        }
        if (*next == '"' || *next == '\\') buffer_print(text, "\\");
        buffer_append(text, next, 1);
        if (*next == '&') buffer_print(text, "amp;");
    }
    buffer_format(text, "%s\"", ending);
}

static void print_lines(Buffer *text, const Listing *listing, uint32_t start, uint32_t end) {
    for (uint32_t i = start; i < end; i++) {
        buffer_print(text, " +\n            ");
        print_string(text, listing->lines.items[i].text, "\\l");
    }
}

static void print_blocks(Buffer *text, const Listing *listing, uint32_t cluster) {
    static const char *const styles[] = {[EDGE_PLAIN] = "",
                                         [EDGE_TRUE] = " [color=darkgreen, label=T]",
                                         [EDGE_FALSE] = " [color=firebrick, label=F]",
                                         [EDGE_EXCEPTION] = " [style=dashed, color=darkorange]"};
    BytesMap blocks = {0};
    FOR_EACH (block, &listing->blocks) {
        string_map_put(text->arena, &blocks, block.name, &listing->blocks.items[block_index]);
        buffer_format(text, "        n%u_%u [%slabel=\"\"", cluster, block_index,
                      block.is_cold ? "style=filled, fillcolor=gray94, " : "");
        print_lines(text, listing, block.first_line, listed_block_end(listing, block_index));
        buffer_print(text, "];\n");
    }
    FOR_EACH (block, &listing->blocks) {
        FOR_EACH (edge, &block.edges) {
            const ListedBlock *target = string_map_get(&blocks, edge.target);
            if (!target) continue;
            buffer_format(text, "        n%u_%u -> n%u_%td%s;\n", cluster, block_index, cluster,
                          target - listing->blocks.items, styles[edge.kind]);
        }
    }
}

void view_dot(Buffer *text, const HistoryList *histories, const Options *options) {
    buffer_print(text, "digraph pencil {\n"
                       "    graph [fontname=monospace, fontsize=11, labeljust=l];\n"
                       "    node [shape=box, fontname=monospace, fontsize=10];\n"
                       "    edge [fontname=monospace, fontsize=9];\n");
    uint32_t cluster = 0;
    FOR_EACH (history, histories) {
        StageList stages = chosen_stages(history, options, text->arena);
        FOR_EACH (stage, &stages) {
            const Listing *listing = stage.listing;
            if (listing == stage.before) continue;
            buffer_format(text, "    subgraph cluster_%u {\n        label=", ++cluster);
            print_string(text, arena_format(text->arena, "%s after %s", history->name, stage.name), "\\l");
            print_lines(text, listing, 0,
                        listing->blocks.count ? listing->blocks.items[0].first_line : listing->lines.count);
            buffer_print(text, ";\n");
            print_blocks(text, listing, cluster);
            buffer_print(text, "    }\n");
        }
    }
    buffer_print(text, "}\n");
}
