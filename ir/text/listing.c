#include "ir/text/listing.h"

#include <string.h>

const InlineSite *copy_site(Arena *arena, Map *copies, const InlineSite *site) {
    const InlineSite *first = NULL;
    for (const InlineSite **link = &first; site; site = site->caller) {
        if ((*link = map_get(copies, (uintptr_t)site))) break;
        InlineSite *copy = arena_copy(arena, site, sizeof *site);
        map_put(arena, copies, (uintptr_t)site, copy);
        *link = copy;
        link = &copy->caller;
    }
    return first;
}

void listing_mention(Listing *listing, const char *text, int32_t variable, const char *name) {
    Arena *arena = listing->text.arena;
    uint32_t start = (uint32_t)listing->text.size;
    buffer_print(&listing->text, text);
    PUSH(arena, &listing->mentions,
         (Mention){start, (uint32_t)listing->text.size, variable, .name = name ? printable(arena, name) : NULL});
}

void listing_mention_method(Listing *listing, size_t start, const Method *method, bool is_virtual) {
    PUSH(listing->text.arena, &listing->mentions,
         (Mention){(uint32_t)start, (uint32_t)listing->text.size, NO_VARIABLE, NULL, method, is_virtual});
}

void listing_end_line(Listing *listing, LineKind kind) {
    Arena *arena = listing->text.arena;
    buffer_extend(&listing->text, 0);
    PUSH(arena, &listing->lines,
         (Line){.kind = kind, .text = printable(arena, buffer_text(&listing->text)), .mentions = listing->mentions});
    listing->text.size = 0;
    listing->mentions = (MentionList){0};
}

void listing_end_cil(Listing *listing, uint32_t cil_offset) {
    listing_end_line(listing, LINE_INSTRUCTION);
    Line *line = &LAST(&listing->lines);
    line->has_position = true;
    line->cil_offset = cil_offset;
}

void listing_end_instruction(Listing *listing, const Instruction *instruction) {
    listing_end_cil(listing, instruction->cil_offset);
    Line *line = &LAST(&listing->lines);
    line->site = copy_site(listing->text.arena, &listing->sites, instruction->site);
    if (instruction->op != OP_NOP) line->address = (uintptr_t)instruction;
}

void listing_start_block(Listing *listing, const char *name, bool is_cold) {
    Arena *arena = listing->text.arena;
    PUSH(arena, &listing->blocks,
         (ListedBlock){.name = printable(arena, name), .first_line = listing->lines.count, .is_cold = is_cold});
}

void listing_add_edge(Listing *listing, const char *target, EdgeKind kind) {
    ListedBlock *block = &LAST(&listing->blocks);
    FOR_EACH (edge, &block->edges)
        if (edge.kind == kind && strcmp(edge.target, target) == 0) return;
    PUSH(listing->text.arena, &block->edges, (ListedEdge){printable(listing->text.arena, target), kind});
}

uint32_t listed_block_end(const Listing *listing, uint32_t block_index) {
    return block_index + 1 < listing->blocks.count ? listing->blocks.items[block_index + 1].first_line
                                                   : listing->lines.count;
}

uint32_t listing_instruction_count(const Listing *listing) {
    uint32_t count = 0;
    FOR_EACH (line, &listing->lines) count += line.kind == LINE_INSTRUCTION;
    return count;
}

bool listings_read_alike(const Listing *a, const Listing *b) {
    if (a->lines.count != b->lines.count) return false;
    FOR_EACH (line, &a->lines)
        if (strcmp(line.text, b->lines.items[line_index].text) != 0) return false;
    return true;
}

static const char *copy_text(Arena *arena, const char *text) {
    return text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

static bool have_same_mentions(const Line *a, const Line *b) {
    if (a->mentions.count != b->mentions.count) return false;
    FOR_EACH (mention, &a->mentions) {
        const Mention *other = &b->mentions.items[mention_index];
        bool has_same_name =
            mention.name && other->name ? !strcmp(mention.name, other->name) : !mention.name == !other->name;
        if (mention.variable != other->variable || mention.method != other->method || !has_same_name) return false;
    }
    return true;
}

static bool is_same_site(const InlineSite *a, const InlineSite *b) {
    for (; a && b && a->method == b->method && a->cil_offset == b->cil_offset; a = a->caller) b = b->caller;
    return !a && !b;
}

// The vector's items then have a copy of just their size.
#define COPY_ITEMS(arena, vector)          \
    ((vector)->capacity = (vector)->count, \
     (vector)->items =                     \
         (vector)->count ? arena_copy(arena, (vector)->items, (vector)->count * sizeof *(vector)->items) : NULL)

// `like` is an earlier line with the same text, or null.
static void copy_line(Arena *arena, Line *line, const Line *like, Map *sites) {
    line->text = like ? like->text : copy_text(arena, line->text);
    line->site = like && is_same_site(line->site, like->site) ? like->site : copy_site(arena, sites, line->site);
    if (like && have_same_mentions(line, like)) {
        line->mentions = like->mentions;
        return;
    }
    COPY_ITEMS(arena, &line->mentions);
    FOR_EACH (mention, &line->mentions) line->mentions.items[mention_index].name = copy_text(arena, mention.name);
}

static void copy_block(Arena *arena, ListedBlock *block) {
    block->name = copy_text(arena, block->name);
    COPY_ITEMS(arena, &block->edges);
    FOR_EACH (edge, &block->edges) block->edges.items[edge_index].target = copy_text(arena, edge.target);
}

Listing *listing_copy(Arena *arena, const Listing *listing, const Listing *earlier, Arena *scratch) {
    BytesMap by_text = {0};
    for (uint32_t i = 0; earlier && i < earlier->lines.count; i++)
        string_map_put(scratch, &by_text, earlier->lines.items[i].text, &earlier->lines.items[i]);
    Listing *copy = NEW(arena, Listing);
    *copy = (Listing){listing->lines, listing->blocks, .text = {.arena = arena}};
    COPY_ITEMS(arena, &copy->lines);
    COPY_ITEMS(arena, &copy->blocks);
    FOR_EACH (line, &listing->lines)
        copy_line(arena, &copy->lines.items[line_index], string_map_get(&by_text, line.text), &copy->sites);
    for (uint32_t i = 0; i < copy->blocks.count; i++) copy_block(arena, &copy->blocks.items[i]);
    return copy;
}
