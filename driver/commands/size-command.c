// pencil size. It compiles the program, and prints the tree of reports/sizes.h as tables, as JSON or as a page.
#include "driver/commands/commands.h"
#include "driver/compilation.h"
#include "driver/reports/earlier-sizes.h"
#include "driver/reports/size-tables.h"
#include "driver/support/files.h"
#include "driver/support/json.h"

extern const char embedded_treemap_head[], embedded_treemap_script[];

static json_t *node_json(const SizeNode *node, bool has_earlier) {
    json_t *object = json_pack("{so sI sI}", "name", json_text(node->name), "bytes", (json_int_t)node->bytes, "code",
                               (json_int_t)node->code_bytes);
    if (has_earlier) json_object_set_new(object, "before", json_integer((json_int_t)node->earlier_bytes));
    if (!node->children.count) return object;
    json_t *children = json_array();
    FOR_EACH (child, &node->children) json_array_append_new(children, node_json(child, has_earlier));
    json_object_set_new(object, "children", children);
    return object;
}

static void report_sizes(Compilation *compilation) {
    const Options *options = compilation->options;
    const SizeNode *root = compilation->sizes;
    const Palette *palette = palette_for(options->output ? NULL : stdout);
    Buffer text = {.arena = &compilation->arena};
    finish_sizes(text.arena, compilation->sizes, compilation->executable.size);
    if (options->format == VIEW_JSON) {
        print_json(&text, node_json(root, options->against), JSON_INDENT(2));
        buffer_print(&text, "\n");
    } else if (options->format == VIEW_HTML) {
        buffer_print(&text, embedded_treemap_head);
        print_json_element(&text, node_json(root, options->against));
        buffer_format(&text, "<script>\n%s</script>\n", embedded_treemap_script);
    } else if (options->against) {
        print_largest_changes(&text, root, options->against, palette);
    } else {
        print_largest_parts(&text, root, palette);
    }
    check_output(compilation, options->output);
    write_whole_file(options->output, &text, compilation->diagnostics);
}

void run_size_command(const Options *options, Diagnostics *diagnostics) {
    SizeNode root = {.name = options->name};
    Options own_options = *options;
    if (options->against) {
        if (!read_earlier_sizes(&root, options->against, diagnostics)) return;
        PUSH(diagnostics->arena, &own_options.sources, options->against);
    }
    Compilation compilation = {.options = &own_options, .diagnostics = diagnostics, .sizes = &root};
    if (compile_through(&compilation, PHASE_GENERATE)) report_sizes(&compilation);
    compilation_finish(&compilation);
}
