#include "driver/reports/sizes.h"

#include <stdlib.h>
#include <string.h>

#include "ir/display-name.h"
#include "ir/text/listing.h"

typedef struct Census {
    Arena *arena;
    SizeNode *root;
    const Program *program;
    Map type_nodes, counted;
} Census;

SizeNode *child_named(Arena *arena, SizeNode *parent, const char *name) {
    name = printable(arena, name); // As an earlier report has it.
    SizeNode *child = string_map_get(&parent->by_name, name);
    if (child) return child;
    child = NEW(arena, SizeNode);
    *child = (SizeNode){.name = name, .parent = parent};
    string_map_put(arena, &parent->by_name, name, child);
    PUSH(arena, &parent->children, child);
    return child;
}

SizeNode *member_node(Arena *arena, SizeNode *type, const char *holder, const char *name) {
    if (*name == '[') return child_named(arena, type, name);
    const char *shown = member_display_name(arena, holder, name);
    return child_named(arena, type, shown ? shown : holder ? "[closures]" : name);
}

static const char *holder_name(const Type *type) {
    return type && type->enclosing && is_generated_holder(type->name) ? type->name : NULL;
}

static void add_bytes(SizeNode *node, uint64_t bytes, bool is_code) {
    for (; node; node = node->parent) {
        node->bytes += bytes;
        if (is_code) node->code_bytes += bytes;
    }
}

// As metadata names it, so that List`1 stands for all lists.
static const char *short_name(Arena *arena, const Type *type) {
    return type->enclosing ? arena_format(arena, "%s.%s", short_name(arena, type->enclosing), type->name) : type->name;
}

static SizeNode *node_of_type(Census *census, const Type *type) {
    Arena *arena = census->arena;
    while (type && type->element && !(type->flags & TYPE_IS_ENUM) && !type->definition) type = type->element;
    if (type && type->definition) type = type->definition;
    while (holder_name(type)) type = type->enclosing;
    if (!type || !type->name || !type->assembly) return child_named(arena, census->root, "[other types]");
    SizeNode *node = map_get(&census->type_nodes, type->id);
    if (node) return node;
    const Type *outermost = type;
    while (outermost->enclosing) outermost = outermost->enclosing;
    node = child_named(arena, census->root,
                       arena_format(arena, "%.*s", (int)strcspn(type->assembly, ","), type->assembly));
    node =
        child_named(arena, node, outermost->name_space && *outermost->name_space ? outermost->name_space : "[global]");
    node = child_named(arena, node, short_name(arena, type));
    map_put(arena, &census->type_nodes, type->id, node);
    return node;
}

static bool is_catalog(const Piece *piece) {
    return piece->data && piece->data->name && strcmp(piece->data->name, "reflection catalog") == 0;
}

// The image refers to the tables that list all methods, so no method or type is charged for it.
static bool is_image(const Piece *piece) { return piece->symbol && strcmp(piece->symbol, IMAGE_SYMBOL) == 0; }

static bool has_own_name(const Piece *piece) {
    return piece->method || piece->type || piece->section || piece->region == REGION_RUNTIME_CODE ||
           is_catalog(piece) || (piece->data && piece->data->field);
}

// A member of an archive is named ARCHIVE(MEMBER).
static SizeNode *node_of_linked_file(Census *census, const char *file) {
    Arena *arena = census->arena;
    const char *member = strrchr(file, '(');
    if (!member || file[strlen(file) - 1] != ')')
        return child_named(arena, census->root, arena_format(arena, "[%s]", basename(file)));
    const char *archive = basename(arena_format(arena, "%.*s", (int)(member - file), file));
    return child_named(arena, child_named(arena, census->root, arena_format(arena, "[%s]", archive)),
                       arena_format(arena, "%.*s", (int)strlen(member) - 2, member + 1));
}

static SizeNode *node_of_piece(Census *census, const Piece *piece) {
    Arena *arena = census->arena;
    const Method *method = piece->method;
    if (method)
        return member_node(arena, node_of_type(census, method->owner), holder_name(method->owner), method->name);
    if (piece->type) return child_named(arena, node_of_type(census, piece->type), "[descriptors]");
    if (is_catalog(piece)) return child_named(arena, census->root, "[reflection]");
    if (piece->data && piece->data->field)
        return child_named(arena, node_of_type(census, piece->data->field->owner), "[statics]");
    if (piece->section && piece->section->file) return node_of_linked_file(census, piece->section->file);
    if (has_own_name(piece))
        return child_named(arena, census->root, census->program->is_open ? "[runtime and late compiler]" : "[runtime]");
    return child_named(arena, census->root, "[stack traces and tables]");
}

// Counts a piece with the nameless pieces that it leads to. Zeros take no room in the file.
static void count_piece(Census *census, Piece *first) {
    if (map_get(&census->counted, (uintptr_t)first)) return;
    SizeNode *node = node_of_piece(census, first);
    PieceList pending = {0};
    PUSH(census->arena, &pending, first);
    while (pending.count) {
        Piece *piece = POP(&pending);
        if (map_get(&census->counted, (uintptr_t)piece)) continue;
        map_put(census->arena, &census->counted, (uintptr_t)piece, node);
        if (piece->region >= REGION_ZEROED_ROOTS || (piece->data && piece->data == census->program->cargo)) continue;
        add_bytes(node, piece->size, segment_of(piece) == SEGMENT_CODE);
        FOR_EACH (reference, &piece->references)
            if (reference.target.piece->is_reached && !is_image(reference.target.piece) &&
                !has_own_name(reference.target.piece))
                PUSH(census->arena, &pending, reference.target.piece);
    }
}

// A translation counts under the name of its satellite assembly.
static void count_cargo(Census *census) {
    SizeNode *cargo = child_named(census->arena, census->root, CARGO_NODE_NAME);
    FOR_EACH (share, &census->program->cargo_shares)
        add_bytes(child_named(census->arena, cargo, share.name), share.size_in_bytes, false);
    add_bytes(child_named(census->arena, cargo, "[settings]"), census->program->cargo->size - cargo->bytes, false);
}

void measure_layout(Arena *arena, SizeNode *root, const Program *program, const Layout *layout) {
    Census census = {.arena = arena, .root = root, .program = program};
    if (program->cargo) count_cargo(&census);
    for (int round = 0; round < 2; round++)
        for (Region region = 0; region < REGION_ZEROED_ROOTS; region++)
            FOR_EACH (piece, &layout->regions[region])
                if (round || has_own_name(piece)) count_piece(&census, piece);
}

static int compare_nodes(const void *left, const void *right) {
    const SizeNode *a = *(SizeNode *const *)left;
    const SizeNode *b = *(SizeNode *const *)right;
    return a->bytes != b->bytes ? (a->bytes > b->bytes ? -1 : 1) : strcmp(a->name, b->name);
}

void sort_by_size(SizeNodeList *nodes) {
    if (nodes->count) qsort(nodes->items, nodes->count, sizeof *nodes->items, compare_nodes);
}

static void sort_tree(SizeNode *node) {
    sort_by_size(&node->children);
    FOR_EACH (child, &node->children) sort_tree(child);
}

void finish_sizes(Arena *arena, SizeNode *root, uint64_t file_bytes) {
    add_bytes(child_named(arena, root, "[symbols, headers and padding]"), file_bytes - root->bytes, false);
    sort_tree(root);
}
