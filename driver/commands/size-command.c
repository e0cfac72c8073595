// pencil size. It compiles the program, and prints the tree of reports/sizes.h as a table, as JSON or as a page.
#include "driver/commands/commands.h"
#include "driver/compilation.h"
#include "driver/support/files.h"
#include "driver/support/json.h"
#include "driver/support/terminal.h"

extern const char embedded_treemap_body[], embedded_treemap_script[];

enum { MOST_ROWS = 15 };

static const char *full_name(Arena *arena, const SizeNode *node, int depth) {
    if (depth == 2) return arena_format(arena, "%s in %s", node->name, node->parent->name);
    bool has_namespace = depth == 3 && node->parent->name[0] != '[';
    return has_namespace ? arena_format(arena, "%s.%s", node->parent->name, node->name) : node->name;
}

static void print_rows(Buffer *text, const SizeNode *root, const SizeNodeList *nodes, const char *heading, int depth,
                       const Palette *palette) {
    buffer_format(text, "\n%s%10s %6s  %s%s\n", palette->bold, "Bytes", "Share", heading, palette->plain);
    uint64_t other_bytes = 0;
    FOR_EACH (node, nodes) {
        if (node_index >= MOST_ROWS)
            other_bytes += node->bytes;
        else
            buffer_format(text, "%10lu %5.1f%%  %s\n", node->bytes, 100.0 * (double)node->bytes / (double)root->bytes,
                          full_name(text->arena, node, depth));
    }
    if (nodes->count > MOST_ROWS)
        buffer_format(text, "%s%10lu %5.1f%%  %u more%s\n", palette->faint, other_bytes,
                      100.0 * (double)other_bytes / (double)root->bytes, nodes->count - MOST_ROWS, palette->plain);
}

static void print_table(Buffer *text, const SizeNode *root, const Palette *palette) {
    static const char *const headings[] = {[1] = "Assembly", "Namespace", "Type"};
    buffer_format(text, "%s has %lu bytes, of which %lu are code.\n", root->name, root->bytes, root->code_bytes);
    const SizeNode *cargo = string_map_get(&root->by_name, CARGO_NODE_NAME);
    SizeNodeList level = root->children;
    for (int depth = 1; depth < (int)COUNT_OF(headings); depth++) {
        print_rows(text, root, &level, headings[depth], depth, palette);
        SizeNodeList next = {0};
        FOR_EACH (node, &level)
            if (node != cargo)
                FOR_EACH (child, &node->children) PUSH(text->arena, &next, child);
        sort_by_size(&next);
        level = next;
    }
    if (cargo) print_rows(text, root, &cargo->children, "Carried for the late compiler", 1, palette);
}

static json_t *node_json(const SizeNode *node) {
    json_t *object = json_pack("{so sI sI}", "name", json_text(node->name), "bytes", (json_int_t)node->bytes, "code",
                               (json_int_t)node->code_bytes);
    if (!node->children.count) return object;
    json_t *children = json_array();
    FOR_EACH (child, &node->children) json_array_append_new(children, node_json(child));
    json_object_set_new(object, "children", children);
    return object;
}

static void report_sizes(Compilation *compilation) {
    const Options *options = compilation->options;
    Buffer text = {.arena = &compilation->arena};
    finish_sizes(text.arena, compilation->sizes, compilation->executable.size);
    if (options->format == VIEW_JSON) {
        print_json(&text, node_json(compilation->sizes), JSON_INDENT(2));
        buffer_print(&text, "\n");
    } else if (options->format == VIEW_HTML) {
        buffer_print(&text, embedded_treemap_body);
        print_json_element(&text, node_json(compilation->sizes));
        buffer_format(&text, "<script>\n%s</script>\n", embedded_treemap_script);
    } else {
        print_table(&text, compilation->sizes, palette_for(options->output ? NULL : stdout));
    }
    check_output(compilation, options->output);
    write_whole_file(options->output, &text, compilation->diagnostics);
}

void run_size_command(const Options *options, Diagnostics *diagnostics) {
    SizeNode root = {.name = options->name};
    Compilation compilation = {.options = options, .diagnostics = diagnostics, .sizes = &root};
    if (compile_through(&compilation, PHASE_GENERATE)) report_sizes(&compilation);
    compilation_finish(&compilation);
}
